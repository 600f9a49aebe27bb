"""The plumbing that makes objects and changes the index."""

import re

from kernel.text import decode
from userland.git import objects
from userland.git.checkout import check_paths, drop_displaced
from userland.git.committing import message_from, write_commit
from userland.git.errors import GitError, Refusal
from userland.git.index import ASSUME_UNCHANGED, SKIP_WORK_TREE, Index
from userland.git.objects import EXECUTABLE, KINDS, REGULAR, Entry
from userland.git.paths import in_order
from userland.git.pathspec import from_top
from userland.git.repository import Repository, any_repository, open_repository
from userland.git.revisions import resolve
from userland.git.session import Session
from userland.git.staging import unstage
from userland.git.subcommand import Args, Subcommand
from userland.git.survey import survey
from userland.git.trees import read_files
from userland.git.trees import write_tree as store_tree

_HASH_OPTIONS = """
    -w  store the object
    -t KIND  blob (the default), tree, commit or tag
    --stdin  read the contents from standard input
    --stdin-paths  read the files' names from standard input
    --no-filters  do not convert line endings
"""
_PARSERS = {"tree": objects.parse_tree, "commit": objects.parse_commit, "tag": objects.parse_tag}


@Subcommand("hash-object", "[OPTION]... [FILE]...", _HASH_OPTIONS).anywhere
async def hash_object(session: Session, args: Args) -> int:
    repo, kind = await (open_repository if "w" in args else any_repository)(session), args.get("t", "blob")
    if kind not in KINDS:
        raise GitError(f'invalid object type "{kind}"')
    listed = decode(await session.read("-")).splitlines() if "stdin-paths" in args else []
    for name in ["-"] * ("stdin" in args) + listed + args.operands:
        data = await session.read(name)
        if kind in _PARSERS:
            _PARSERS[kind](name, data)
        elif name != "-" and "no-filters" not in args:
            data = await repo.attributes.to_git(repo.prefix + name, data, None)
        session.print(
            await repo.objects.write(kind, data) if "w" in args else objects.hash_object(kind, data)
        )
    await repo.objects.flush()
    return 0


@Subcommand("write-tree", " ")
async def write_tree(repo: Repository, args: Args) -> int:
    args.expect(0, 0)
    index = await repo.index()
    if index.conflicts:
        raise GitError(f"{min(index.conflicts)}: unmerged; cannot build a tree")
    repo.session.print(await store_tree(repo.objects, index.staged()))
    return 0


@Subcommand("read-tree", "TREE\n--empty", "--empty  empty the index")
async def read_tree(repo: Repository, args: Args) -> int:
    index = await repo.index()
    unstage(
        index,
        {}
        if "empty" in args
        else await read_files(repo.objects, await resolve(repo, args.expect(1, 1)[0], "tree")),
    )
    await index.save()
    return 0


_COMMIT_OPTIONS = """
    -p PARENT  a parent
    -m MESSAGE  the message; by default it is read from standard input
    -F FILE  read the message from FILE
"""


@Subcommand("commit-tree", "TREE [OPTION]...", _COMMIT_OPTIONS)
async def commit_tree(repo: Repository, args: Args) -> int:
    tree = await resolve(repo, args.expect(1, 1)[0], "tree")
    parents = dict.fromkeys([await resolve(repo, name) for name in args.all("p")])
    message = await message_from(repo, args.all("m"), args.get("F") if "m" in args else args.get("F", "-"))
    repo.session.print(await write_commit(repo, tree, parents, message or "", unsigned=True))
    return 0


_INDEX_OPTIONS = """
    --add  accept new files
    --remove  accept files that have gone
    --force-remove  remove files from the index even if they exist
    --cacheinfo=ENTRY  put in the entry MODE,ID,PATH
    --chmod=+x|-x  set the executable bit
    --assume-unchanged  stop looking at these files
    --no-assume-unchanged  look at them again
    --skip-worktree  treat these files as absent from the work tree on purpose
    --no-skip-worktree  stop doing so
    --refresh  list the files that differ
    -q  with --refresh, do not list them
"""
_FLAGS = {"assume-unchanged": ASSUME_UNCHANGED, "skip-worktree": SKIP_WORK_TREE}


def _join_cacheinfo(words: list[str]) -> list[str]:
    at = words.index("--cacheinfo") + 1 if "--cacheinfo" in words[:-1] else 0
    return (
        [*words[:at], ",".join(words[at : at + 3]), *words[at + 3 :]]
        if at and "," not in words[at]
        else words
    )


@Subcommand("update-index", "[OPTION]... [--] [FILE]...", _INDEX_OPTIONS, prepare=_join_cacheinfo)
async def update_index(repo: Repository, args: Args) -> int:
    index, stale = await repo.index(), list[str]()
    for text in args.all("cacheinfo"):
        if not (found := re.fullmatch("([0-7]{6}),([0-9a-f]{40}),(.+)", text)):
            raise Refusal("option 'cacheinfo' expects <mode>,<sha1>,<path>", 129)
        _put(index, args, found[3], Entry(objects.canonical_mode(int(found[1], 8)), found[2]))
    for text in args.operands:
        await _update(repo, index, args, from_top(text, repo.prefix, repo.top))
    if "refresh" in args:
        changed = (await survey(repo, index)).changed
        stale = [] if "q" in args else in_order(changed)
    await index.save()
    for path in stale:
        repo.session.print(f"{path}: needs {'merge' if path in index.conflicts else 'update'}")
    return int(bool(stale))


def _put(index: Index, args: Args, path: str, entry: Entry | None) -> None:
    check_paths({path: entry})
    if entry and path not in index and "add" not in args:
        raise GitError(f"{path}: cannot add to the index - missing --add option?")
    index.put(path, entry)
    drop_displaced(index, [path] if entry else [])


async def _update(repo: Repository, index: Index, args: Args, path: str) -> None:
    if marks := [name for name in _FLAGS if args.last_of(name, f"no-{name}")]:
        if path not in index.files:
            raise GitError(f"Unable to mark file {path}")
        for name in marks:
            index.flags[path] = index.flags.get(path, 0) & ~_FLAGS[name] | _FLAGS[name] * args.switch(name)
        return
    entry = None if "force-remove" in args else await repo.work.current(index, path, "store")
    if entry is None and not args.last_of("remove", "force-remove"):
        raise GitError(f"{path}: does not exist and --remove not passed")
    if entry and entry.is_regular and "chmod" in args:
        entry = Entry(EXECUTABLE if args.get("chmod") == "+x" else REGULAR, entry.id)
    _put(index, args, path, entry)
