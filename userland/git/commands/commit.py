"""git commit."""

import re
from dataclasses import replace

from kernel.text import decode
from userland.git import committing
from userland.git.dates import read_date
from userland.git.errors import GitError, Stop
from userland.git.history import Walk
from userland.git.index import Index
from userland.git.objects import Commit, Files, Signature
from userland.git.paths import in_order
from userland.git.repository import Repository
from userland.git.revisions import all_tips, lookup, matcher
from userland.git.staging import require_matches, stage
from userland.git.status import read_status
from userland.git.status_text import long_status
from userland.git.subcommand import Args, Subcommand
from userland.git.trees import differing_files, write_tree

_OPTIONS = """
    -m, --message=MESSAGE  the message; several make paragraphs
    -F, --file=FILE  read the message from FILE, or from standard input for -
    -C, --reuse-message=COMMIT  take the message and the author from COMMIT
    -c, --reedit-message=COMMIT  the same, and edit the message
    --fixup=COMMIT  make a commit that `rebase --autosquash` folds into COMMIT
    --squash=COMMIT  the same, keeping this message too
    -e, --edit  edit the message
    --no-edit  do not edit the message
    --cleanup=MODE  strip, whitespace or verbatim
    -s, --signoff  add a Signed-off-by line
    --trailer=LINE  add a line such as 'Reviewed-by: NAME'
    -a, --all  first stage all changes to tracked files
    -i, --include  first stage the given paths
    -o, --only  commit only the given paths
    --amend  replace the last commit
    --author=AUTHOR  'Name <address>', or a pattern that matches an earlier author
    --date=DATE  the author's date
    --reset-author  become the author, as of now
    --allow-empty  commit even if nothing has changed
    --allow-empty-message  commit even without a message
    -n, --no-verify  skip the pre-commit and commit-msg hooks
    --no-gpg-sign  do not sign
    -v, --verbose  show the changes in the editor
    --dry-run  only show what would be committed
    -q, --quiet  print no summary
"""


_SCISSORS = "# ------------------------ >8 ------------------------\n"


@Subcommand("commit", "[OPTION]... [--] [PATH]...", _OPTIONS)
async def commit(repo: Repository, args: Args) -> int:
    head, merging = await repo.head(), (await repo.directory.text("MERGE_HEAD")).split()
    picked = await repo.refs.get("CHERRY_PICK_HEAD")
    _check_combination(args, head, "merge" if merging else "cherry-pick" if picked else "")
    amended = await repo.objects.commit(head) if head and "amend" in args else None
    parents = list(amended.parents) if amended else [*filter(None, [head]), *merging]
    index, files = await _gather(repo, args, head)
    tree = await write_tree(repo.objects, files)
    empty = len(parents) < 2 and tree == await repo.tree_of(parents[0] if parents else None)
    if "dry-run" in args or (empty and "allow-empty" not in args):
        status = await read_status(repo, index=index)
        repo.session.print(await long_status(repo, status, committing=True), end="")
        if empty and (amended or picked):
            what = "Amending the last commit would make it" if amended else "The previous cherry-pick is now"
            await repo.session.warn(f"{what} empty. To commit it anyway, use --allow-empty.")
        return int(empty)
    model = await _model(repo, args.get("reuse-message") or args.get("reedit-message")) or amended
    inherited = None if "reset-author" in args else model or await _model(repo, picked)
    author = await _author(repo, args, inherited)
    message = await _message(
        repo, args, model, index, (await repo.tree_of(parents[0] if parents else None), tree)
    )
    id = await committing.write_commit(repo, tree, parents, message, author, unsigned="no-gpg-sign" in args)
    if files == index.files:
        index.note_tree(tree)
    await index.save()
    kind = (
        "amend" if amended else "merge" if merging else "cherry-pick" if picked else "" if head else "initial"
    )
    await committing.advance_head(repo, head, id, f"commit ({kind})" if kind else "commit")
    await _finish_operations(repo)
    await repo.hook("post-commit")
    if "quiet" not in args:
        await committing.print_commit(repo, id, with_date=bool(inherited) or "date" in args)
    return 0


def _check_combination(args: Args, head: str | None, operation: str) -> None:
    if "amend" in args and not head:
        raise GitError("You have nothing to amend.")
    if "amend" in args and operation:
        raise GitError(f"You are in the middle of a {operation} -- cannot amend.")
    if args.operands and "all" in args:
        raise GitError(f"paths '{args.operands[0]} ...' with -a does not make sense")
    if args.operands and operation and "include" not in args:
        raise GitError(f"cannot do a partial commit during a {operation}.")
    if args.get("cleanup", "default") not in ("default", "strip", "whitespace", "verbatim"):
        raise GitError(f"Invalid cleanup mode {args.get('cleanup')}")


async def _finish_operations(repo: Repository) -> None:
    if (
        await repo.directory.has("sequencer")
        and (await repo.directory.text("sequencer/todo")).count("\n") < 2
    ):
        await repo.directory.remove_tree("sequencer")
    if await repo.directory.has("MERGE_AUTOSTASH"):
        from userland.git.stash import end_autostash

        await end_autostash(repo, "MERGE_AUTOSTASH")


async def _gather(repo: Repository, args: Args, head: str | None) -> tuple[Index, Files]:
    """The index as it will be saved if the commit is made, and the files to commit."""
    index, pathspec = await repo.index(), repo.pathspec(args.operands)
    partial = "include" not in args and (bool(pathspec) or "only" in args)
    files = dict(await repo.files_of(head)) if partial else {}
    require_matches(pathspec, [*files, *index.files, *index.conflicts] if pathspec else ())
    if pathspec or "all" in args:
        await stage(repo, index, pathspec, untracked=False)
    for path in in_order(index.conflicts):
        repo.session.print(f"U\t{path}")
    committing.require_resolved(index, "Committing")

    def chosen(index: Index) -> Files:
        if not partial:
            return index.staged()
        kept = {path: entry for path, entry in files.items() if not (pathspec and pathspec.matches(path))}
        return kept | {path: index.files[path] for path in (pathspec.select(index.files) if pathspec else ())}

    if "no-verify" not in args and "dry-run" not in args and await repo.hook_path("pre-commit"):
        # The hook sees what is to be committed in an index of its own, and may stage more there.
        trial = await Index(repo.directory, repo.objects, f"next-index-{repo.task.pid}").load()
        trial.files = dict(chosen(index))
        try:
            await trial.save()
            if await repo.hook("pre-commit", env={"GIT_INDEX_FILE": f"{repo.directory.path}/{trial.name}"}):
                raise Stop("")
            after = (await Index(repo.directory, repo.objects, trial.name).load()).files
        finally:
            await repo.directory.remove(trial.name)
        for path in after.keys() | trial.files.keys():
            if after.get(path) != trial.files.get(path):
                index.put(path, after.get(path))
        return index, after
    return index, chosen(index)


async def _model(repo: Repository, name: str | None) -> Commit | None:
    if name is None:
        return None
    if not (id := await lookup(repo, name, "commit")):
        raise GitError(f"could not lookup commit {name}")
    return await repo.objects.commit(id)


async def _author(repo: Repository, args: Args, inherited: Commit | None) -> Signature:
    author = inherited.author if inherited else repo.signature("author")
    if given := args.get("author"):
        if found := re.fullmatch(r"\s*([^<>\n]+?)\s*<([^<>\n]*)>\s*", given):
            author = replace(author, name=found[1], email=found[2])
        else:
            matches = matcher(given, "BASIC", ignore_case=True)
            known = [
                c.author async for c in Walk(repo.objects, await all_tips(repo)) if matches(c.author.person)
            ]
            if not known:
                raise GitError(f"--author '{given}' is not 'Name <email>' and matches no existing author")
            author = replace(author, name=known[0].name, email=known[0].email)
    if date := args.get("date"):
        time, zone = read_date(date, repo.task.kernel.now(), repo.task.env)
        author = replace(author, time=time, zone=zone)
    return author


async def _draft(repo: Repository, args: Args, model: Commit | None) -> tuple[str, list[str], bool]:
    """The message so far, where it came from, and whether it needs editing."""
    given = await committing.message_from(repo, args.all("message"), args.get("file"))
    if kind := args.last_of("fixup", "squash"):
        target = await _model(repo, args.get(kind, ""))
        return (
            f"{kind}! {target and target.subject}\n\n{given or ''}",
            ["message"],
            kind == "squash" and not given,
        )
    if given is not None:
        return given, ["message"], False
    if model:
        return model.message, ["commit", model.id], "reuse-message" not in args
    squashed, merged = await repo.directory.text("SQUASH_MSG"), await repo.directory.text("MERGE_MSG")
    return squashed + merged, ["squash"] if squashed else ["merge"] if merged else [], True


async def _guidance(repo: Repository, index: Index, trees: tuple[str, str] | None) -> str:
    """What the editor shows below the message."""
    from userland.git.diff.options import DiffOptions
    from userland.git.diff.output import render, select_changes

    coloured, repo.session.coloured = repo.session.coloured, False
    status = await long_status(repo, await read_status(repo, index=index), committing=True)
    text = "\n" + committing.commented(
        committing.EDITING_ADVICE + "\n" + re.sub(r"(?m)^  \(use .*\n", "", status)
    )
    if trees:
        changes = await select_changes(repo, *await differing_files(repo.objects, *trees), DiffOptions())
        text += _SCISSORS + decode(await render(repo, changes, DiffOptions()))
    repo.session.coloured = coloured
    return text


async def _message(
    repo: Repository, args: Args, model: Commit | None, index: Index, trees: tuple[str, str]
) -> str:
    draft, source, unfinished = await _draft(repo, args, model)
    edit = args.switch("edit", unfinished)
    cleanup = args.get("cleanup", "default").replace("default", "strip" if edit else "whitespace")
    trailers = [f"Signed-off-by: {repo.signature().person}"] if "signoff" in args else []
    for trailer in trailers + [re.sub(r"\s*[:=]\s*", ": ", line, count=1) for line in args.all("trailer")]:
        draft = committing.with_trailer(draft, trailer)
    verbose = edit and ("verbose" in args or repo.config.flag("commit.verbose"))
    draft += await _guidance(repo, index, trees if verbose else None) if edit else ""
    message = await committing.settle_message(
        repo, draft, edit=edit, verify="no-verify" not in args, source=source
    )
    message = message.partition(_SCISSORS)[0] if verbose else message
    if cleanup != "verbatim":
        message = committing.clean_message(message, comments=cleanup == "strip")
    if not re.sub(r"(?m)^Signed-off-by: .*", "", message).strip() and "allow-empty-message" not in args:
        raise Stop("Aborting commit due to empty commit message.")
    return message
