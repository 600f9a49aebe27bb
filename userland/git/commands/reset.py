"""git reset."""

from userland.git.checkout import WouldOverwrite, reset_files, switch_files, undo_merge
from userland.git.committing import OPERATION_FILES
from userland.git.errors import GitError, Refusal
from userland.git.index import Index
from userland.git.paths import in_order
from userland.git.repository import Repository
from userland.git.revisions import lookup, require_paths
from userland.git.staging import unstage
from userland.git.subcommand import Args, Subcommand
from userland.git.survey import survey
from userland.git.trees import read_files

_OPTIONS = """
    --soft  move only the branch
    --mixed  reset the index too (the default)
    --hard  reset the index and the work tree
    --merge  as --hard, but keep changes that are not staged
    --keep  as --hard, but keep local changes, or refuse
    -q, --quiet  print nothing
"""


@Subcommand("reset", "[OPTION]... [COMMIT]\n[OPTION]... [TREE] [--] PATH...", _OPTIONS)
async def reset(repo: Repository, args: Args) -> int:
    mode = args.last_of("soft", "mixed", "hard", "merge", "keep") or "mixed"
    named = bool(args.before) and (
        args.after is not None or await lookup(repo, args.before[0], "tree") is not None
    )
    name, paths = args.before[0] if named else "HEAD", args.operands[named:]
    if args.after is None and not named:
        await require_paths(repo, paths[:1])
    if paths and mode != "mixed":
        raise GitError(f"Cannot do {mode} reset with paths.")
    head, target = await repo.head(), await lookup(repo, name, "tree" if paths else "commit")
    if not target and name != "HEAD":
        raise GitError(f"Failed to resolve '{name}' as a valid revision.")
    index = await repo.index()
    if paths:
        pathspec = repo.pathspec(paths)
        unstage(index, await read_files(repo.objects, target, pathspec) if target else {}, pathspec)
        await index.save()
    else:
        await _reset_contents(repo, index, mode, head, target, name)
        if head:
            await repo.refs.set("ORIG_HEAD", head)
        if target:
            await repo.refs.set("HEAD", target, f"reset: moving to {name}")
        await repo.directory.remove(*OPERATION_FILES)
        if await repo.directory.has("MERGE_AUTOSTASH"):
            from userland.git.stash import end_autostash

            await end_autostash(repo, "MERGE_AUTOSTASH")
    if "quiet" not in args and mode == "hard" and target:
        repo.session.print(f"HEAD is now at {await repo.describe(target)}")
    elif "quiet" not in args and mode == "mixed" and (changed := (await survey(repo, index)).changed):
        repo.session.print("Unstaged changes after reset:")
        for path in in_order(changed):
            repo.session.print(f"{'U' if path in index.conflicts else 'M' if changed[path] else 'D'}\t{path}")
    return 0


async def _reset_contents(
    repo: Repository, index: Index, mode: str, head: str | None, target: str | None, name: str
) -> None:
    if mode in ("soft", "keep") and (index.conflicts or await repo.directory.has("MERGE_HEAD")):
        raise GitError(f"Cannot do a {mode} reset in the middle of a merge.")
    if mode == "soft":
        return
    files = await repo.files_of(target)
    try:
        if mode == "hard":
            await reset_files(repo, index, files)
        elif mode == "merge":
            await undo_merge(repo, index, files)
        else:
            if mode == "keep":
                await switch_files(repo, index, await repo.files_of(head), files, "reset")
            unstage(index, files)
            await index.save()
    except WouldOverwrite as failure:
        raise Refusal(f"{failure}\nfatal: Could not reset index file to revision '{name}'.", 128) from None
