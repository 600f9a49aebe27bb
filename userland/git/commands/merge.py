"""git merge."""

import re

from userland.diff.merge import Favour
from userland.git import committing
from userland.git.checkout import WouldOverwrite, switch_files
from userland.git.diff.output import print_changes
from userland.git.errors import GitError, Refusal, Stop
from userland.git.history import Walk, merge_bases
from userland.git.index import Index
from userland.git.main import run_subcommand
from userland.git.merge import TreeMerge, apply_merge, merge_commits
from userland.git.paths import in_order
from userland.git.refs import HEADS, REMOTES, TAGS, short_name
from userland.git.repository import Repository
from userland.git.revisions import expand_previous, full_ref_name, lookup
from userland.git.subcommand import Args, Subcommand
from userland.git.tracking import upstream_of
from userland.git.trees import differing_files, differing_paths, write_tree

FAVOUR_OPTION = "-X, --strategy-option=SIDE  settle conflicting lines in favour of ours or theirs"
_OPTIONS = f"""
    -m, --message=MESSAGE  the merge commit's message
    -F, --file=FILE  read the message from FILE
    -e, --edit  edit the message
    --no-edit  do not edit the message
    --ff  fast-forward where possible
    --no-ff  always make a merge commit
    --ff-only  refuse unless a fast-forward is possible
    --squash  stage the result as an ordinary change
    --commit  commit the result
    --no-commit  stop before committing
    -s, --strategy=NAME  ort (also called recursive), or ours
    {FAVOUR_OPTION}
    --allow-unrelated-histories  merge even without a common ancestor
    --autostash  set local changes aside for the merge
    --no-autostash  do not
    --signoff  add a Signed-off-by line
    --no-verify  skip the hooks
    --stat  show what changed
    -n, --no-stat  do not show what changed
    -q, --quiet  print less
    --abort  give up, and go back to before the merge
    --quit  forget the merge, and leave the files as they are
    --continue  commit a merge whose conflicts are resolved
"""


def favour_of(args: Args) -> Favour:
    side = args.get("strategy-option", "")
    if side not in ("", "ours", "theirs"):
        raise GitError(f"unknown strategy option: -X{side}")
    return "ours" if side == "ours" else "theirs" if side else ""


@Subcommand("merge", "[OPTION]... [COMMIT]", _OPTIONS)
async def merge(repo: Repository, args: Args) -> int:
    merging = await repo.directory.has("MERGE_HEAD")
    if action := args.last_of("abort", "continue", "quit"):
        return await _resume(repo, action, merging)
    committing.require_resolved(await repo.index(), "Merging")
    if merging or await repo.directory.has("CHERRY_PICK_HEAD"):
        what = "merge (MERGE_HEAD exists)" if merging else "cherry-pick (CHERRY_PICK_HEAD exists)"
        raise GitError(f"You have not concluded your {what}.\nPlease, commit your changes before you merge.")
    if len(args.operands) > 1:
        raise GitError("merging several branches at once is not supported: merge them one at a time")
    name = (
        await expand_previous(repo, args.operands[0])
        if args.operands
        else upstream_of(repo, await repo.branch() or "")
    )
    if name is None:
        raise GitError("No remote for the current branch.")
    if not (theirs := await lookup(repo, name, "commit")):
        raise Stop(f"merge: {name} - not something we can merge")
    if not args.switch("autostash", repo.config.flag("merge.autostash")):
        return await _merge(repo, args, name, theirs)
    from userland.git.stash import begin_autostash, end_autostash

    await begin_autostash(repo, "MERGE_AUTOSTASH")
    try:
        return await _merge(repo, args, name, theirs)
    finally:
        if not await repo.directory.has("MERGE_HEAD"):
            await end_autostash(repo, "MERGE_AUTOSTASH")


async def _resume(repo: Repository, action: str, merging: bool) -> int:
    if action == "quit":
        await repo.directory.remove(*committing.OPERATION_FILES)
        return 0
    if not merging:
        raise GitError(
            f"There is no merge {'to abort' if action == 'abort' else 'in progress'} (MERGE_HEAD missing)."
        )
    commit = ["commit"] if committing.editor_of(repo) else ["commit", "--no-edit", "--cleanup=strip"]
    return await run_subcommand(repo.session, ["reset", "-q", "--merge"] if action == "abort" else commit)


async def _merge(repo: Repository, args: Args, name: str, theirs: str) -> int:
    head, index, quiet = await repo.head(), await repo.index(), "quiet" in args
    action = repo.task.env.get("GIT_REFLOG_ACTION", f"merge {name}")
    if head is None:
        await switch_files(repo, index, {}, await repo.files_of(theirs), "merge")
        await repo.refs.set("HEAD", theirs, "initial pull")
        return 0
    configured = {"false": "no-ff", "only": "ff-only"}.get(repo.config.choice("merge.ff"), "ff")
    forward = args.last_of("ff", "no-ff", "ff-only") or configured
    if "squash" in args and "no-ff" in args:
        raise GitError("options '--squash' and '--no-ff.' cannot be used together")
    bases = await merge_bases(repo.objects, head, theirs)
    if not bases and "allow-unrelated-histories" not in args:
        raise GitError("refusing to merge unrelated histories")
    await repo.refs.set("ORIG_HEAD", head)
    if theirs in bases:
        repo.session.write(b"" if quiet else b"Already up to date.\n")
        return 0
    if head in bases and forward != "no-ff":
        if not quiet:
            repo.session.print(f"Updating {await repo.abbreviate(head)}..{await repo.abbreviate(theirs)}")
        sides = await differing_files(repo.objects, await repo.tree_of(head), await repo.tree_of(theirs))
        await switch_files(repo, index, *sides, "merge")
        repo.session.write(b"" if quiet else b"Fast-forward\n")
        if "squash" in args:
            await _note_squash(repo, head, theirs)
        else:
            await repo.refs.set("HEAD", theirs, f"{action}: Fast-forward", expected=head)
        return await _report(repo, args, head, theirs)
    if forward == "ff-only":
        raise GitError("Not possible to fast-forward, aborting.")
    message = await committing.message_from(repo, args.all("message"), args.get("file"))
    message = message or await _title(repo, name)
    if "signoff" in args:
        message = committing.with_trailer(message, f"Signed-off-by: {repo.signature().person}")
    merged = await _merge_trees(repo, args, index, head, theirs, name)
    return await _conclude(repo, args, merged, head, theirs, message, action)


async def _merge_trees(
    repo: Repository, args: Args, index: Index, head: str, theirs: str, name: str
) -> TreeMerge:
    strategy = args.get("strategy", "ort")
    if strategy not in ("ort", "recursive", "ours"):
        raise Stop(
            f"Could not find merge strategy '{strategy}'.\nAvailable strategies are: ort ours recursive."
        )
    ours = await repo.files_of(head)
    try:
        if staged := differing_paths(ours, index.staged()):
            what = "Your local changes to the following files would be overwritten by merge"
            raise WouldOverwrite(f"{what}:\n  {' '.join(in_order(staged))}")
        if strategy == "ours":
            return TreeMerge(ours, ours)
        merged = await merge_commits(
            repo, head, theirs, ("HEAD", theirs if name == "FETCH_HEAD" else name), favour_of(args)
        )
        await apply_merge(repo, index, merged)
    except WouldOverwrite as failure:
        raise Refusal(f"{failure}\nMerge with strategy {strategy} failed.", 2) from None
    return merged


async def _conclude(
    repo: Repository, args: Args, merged: TreeMerge, head: str, theirs: str, message: str, action: str
) -> int:
    conflicts = committing.conflict_list(merged.conflicts) if merged.conflicts else ""
    if "squash" in args:
        await _note_squash(repo, head, theirs)
        await repo.directory.write("MERGE_MSG", conflicts)
    else:
        await repo.directory.write("MERGE_MSG", message + conflicts)
        await repo.directory.write("MERGE_MODE", "no-ff" if "no-ff" in args else "")
        await repo.refs.set("MERGE_HEAD", theirs)
    if conflicts:
        repo.session.print("Automatic merge failed; fix conflicts and then commit the result.")
        return 1
    if "squash" in args or not args.switch("commit", True):
        await repo.session.warn("Automatic merge went well; stopped before committing as requested")
        return 0
    asks = (
        repo.session.on_terminal and "message" not in args and repo.task.env.get("GIT_MERGE_AUTOEDIT") != "no"
    )
    edit, verify = args.switch("edit", asks), "no-verify" not in args
    try:
        if verify:
            await committing.require_hook(repo, "pre-merge-commit")
        draft = message + ("\n" + committing.commented(committing.EDITING_ADVICE) if edit else "")
        draft = await committing.settle_message(
            repo, draft, edit=edit, verify=verify, source=["merge"], name="MERGE_MSG"
        )
        if not (message := committing.clean_message(draft, comments=edit)):
            raise Refusal("Empty commit message.")
    except GitError as failure:
        advice = "Not committing merge; use 'git commit' to complete the merge."
        raise Stop(f"{failure.label}{failure}\n{advice}".lstrip()) from None
    id = await committing.write_commit(
        repo, await write_tree(repo.objects, merged.files), [head, theirs], message
    )
    outcome = f"Merge made by the '{args.get('strategy', 'ort')}' strategy."
    await repo.refs.set("HEAD", id, f"{action}: {outcome}", expected=head)
    await repo.directory.remove(*committing.OPERATION_FILES)
    if "quiet" not in args:
        repo.session.print(outcome)
    return await _report(repo, args, head, id)


async def _report(repo: Repository, args: Args, old: str, new: str) -> int:
    if "quiet" not in args and args.switch("stat", repo.config.flag("merge.stat", True)):
        await print_changes(repo, await repo.tree_of(old), await repo.tree_of(new), "stat", "summary")
    await repo.hook("post-merge", str(int("squash" in args)))
    return 0


async def _title(repo: Repository, name: str) -> str:
    ref, branch = await full_ref_name(repo, name) or "", await repo.branch() or "HEAD"
    kinds = {HEADS: "branch", REMOTES: "remote-tracking branch", TAGS: "tag"}
    kind = next((kind for prefix, kind in kinds.items() if ref.startswith(prefix)), "commit")
    what = f"{kind} '{short_name(ref) if '@{' in name else name}'"
    if (early := re.fullmatch(r"(.+?)(?:\^+|~[0-9]*)", name)) and await repo.refs.get(HEADS + early[1]):
        what = f"branch '{early[1]}' (early part)"
    elif name == "FETCH_HEAD":
        what = (await repo.directory.text(name)).partition("\n")[0].split("\t")[-1].removesuffix(" of .")
    title = f"Merge {what}{'' if branch in ('master', 'main') else ' into ' + branch}\n"
    if id := await lookup(repo, name, "tag"):
        title += "\n" + (await repo.objects.tag(id)).message
    return title


async def _note_squash(repo: Repository, head: str, theirs: str) -> None:
    from userland.git.log.pretty import Pretty

    pretty = Pretty(repo, "medium", plain=True)
    entries = [await pretty.format(commit) async for commit in Walk(repo.objects, [theirs], [head])]
    await repo.directory.write("SQUASH_MSG", "\n".join(["Squashed commit of the following:\n", *entries]))
    repo.session.print("Squash commit -- not updating HEAD")
