"""git restore, which is also the form of git checkout that takes paths."""

from userland.git.checkout import write_files
from userland.git.errors import GitError, Refusal
from userland.git.index import Index
from userland.git.objects import Entry
from userland.git.pathspec import Pathspec
from userland.git.repository import Repository
from userland.git.revisions import lookup
from userland.git.staging import require_matches, unstage
from userland.git.subcommand import Args, Subcommand
from userland.git.survey import survey
from userland.git.trees import read_files

SIDE_OPTIONS = """
    -2, --ours  for a file in conflict, take our version
    -3, --theirs  for a file in conflict, take their version
"""
_OPTIONS = f"""
    -s, --source=TREE  restore from TREE; by default the index, or HEAD with --staged
    -S, --staged  restore the index
    -W, --worktree  restore the work tree (the default)
    --overlay  remove no file that the source lacks
    -q, --quiet  print nothing{SIDE_OPTIONS}"""


@Subcommand("restore", "[OPTION]... [--] PATH...", _OPTIONS)
async def restore(repo: Repository, args: Args) -> int:
    if not args.operands:
        raise GitError("you must specify path(s) to restore")
    staged = "staged" in args
    source = args.get("source") or ("HEAD" if staged else None)
    tree = source and await lookup(repo, source, "tree")
    if source and not tree:
        raise GitError(f"could not resolve {source}")
    pathspec, work = repo.pathspec(args.operands), "worktree" in args or not staged
    await restore_files(repo, args, pathspec, tree, staged=staged, work=work, overlay="overlay" in args)
    return 0


async def restore_files(
    repo: Repository,
    args: Args,
    pathspec: Pathspec,
    tree: str | None,
    *,
    staged: bool,
    work: bool = True,
    overlay: bool,
) -> int:
    """Take files from `tree`, or else from the index, and tell how many were written."""
    index = await repo.index()
    pathspec.take_literally(index)
    known = pathspec.select(index.paths())
    wanted: dict[str, Entry | None]
    if tree:
        files = await read_files(repo.objects, tree, pathspec)
        wanted = {**dict.fromkeys(() if overlay else known), **files}
    else:
        wanted = {path: index.files.get(path) or _side(args, index, path) for path in known}
    require_matches(pathspec, wanted)
    if not work:
        unstage(index, {**index.files, **files} if overlay else files, pathspec)
        await index.save()
        return 0
    dirty = (await survey(repo, index, pathspec)).changed
    updates = {
        path: entry for path, entry in wanted.items() if path in dirty or entry != index.files.get(path)
    }
    await write_files(repo, index, updates, stage=staged)
    return len(updates)


def _side(args: Args, index: Index, path: str) -> Entry:
    side = args.last_of("ours", "theirs")
    if side is None:
        raise Refusal(f"path '{path}' is unmerged")
    if entry := index.conflicts[path][1 if side == "ours" else 2]:
        return entry
    raise Refusal(f"path '{path}' does not have {side[:-1]} version")
