"""git add, rm and mv."""

import posixpath

from userland.git.checkout import check_paths, drop_displaced
from userland.git.errors import GitError, Refusal, hint
from userland.git.index import INTENT_TO_ADD, Index
from userland.git.objects import EMPTY_BLOB, EXECUTABLE, GITLINK, REGULAR, Entry
from userland.git.paths import in_order
from userland.git.pathspec import Pathspec, from_top
from userland.git.repository import Repository
from userland.git.staging import read_untracked, record, require_any_match
from userland.git.subcommand import Args, Subcommand
from userland.git.survey import survey
from userland.git.worktree import Keep

_ADD_OPTIONS = """
    -A, --all  stage new, changed and removed files everywhere, or under the given paths
    -u, --update  stage no new files
    --ignore-removal, --no-all  stage no removals
    -p, --patch  choose the hunks to stage
    -f, --force  add ignored files too
    -N, --intent-to-add  record only that new files will be added
    --chmod=+x|-x  set the executable bit in the index
    --renormalize  convert the line endings of tracked files afresh
    -n, --dry-run  change nothing
    -v, --verbose  name each file
"""


@Subcommand("add", "[OPTION]... [--] [PATH]...", _ADD_OPTIONS)
async def add(repo: Repository, args: Args) -> int:
    if "patch" in args:
        from userland.git.hunk_picking import pick_hunks

        await pick_hunks(repo, repo.pathspec(args.operands))
        return 0
    if not (args.operands or "all" in args or "update" in args):
        await repo.session.warn(
            "Nothing specified, nothing added.\n" + hint("Maybe you wanted to say 'git add .'?")
        )
        return 0
    if args.get("chmod", "+x") not in ("+x", "-x"):
        raise GitError(f"--chmod param '{args.get('chmod')}' must be either -x or +x")
    index, pathspec, force = await repo.index(), repo.pathspec(args.operands), "force" in args
    pathspec.take_literally(
        {item.path for item in pathspec.items if item.wild and await repo.work.stat(item.path)}
    )
    keep: Keep = "hash" if "dry-run" in args or "intent-to-add" in args else "store"
    untracked = not args.last_of("update", "renormalize")
    found = await survey(repo, index, pathspec, untracked=untracked, enter_ignored=force, keep=keep)
    others = in_order(found.untracked + found.ignored) if force else found.untracked
    refused = await _check_operands(repo, pathspec, [*index.files, *index.conflicts, *others])
    added = await read_untracked(repo, found, others, keep)
    changes = {
        p: found.changed[p]
        for p in in_order(found.changed)
        if found.changed[p] or "ignore-removal" not in args
    }
    if "renormalize" in args:
        for path in pathspec.select(index.files):
            if (stat := await repo.work.stat(path)) and stat.is_file:
                changes[path] = await repo.work.entry(path, stat, None, keep)
    for path, entry in {**changes, **added}.items():
        if "verbose" in args or "dry-run" in args:
            repo.session.print(f"{'add' if entry else 'remove'} '{path}'")
        if path in added and added[path].mode == GITLINK:
            await repo.session.warn(f"warning: adding embedded git repository: {path}")
    if "intent-to-add" in args:
        await repo.objects.write("blob", b"")
        index.files.update((path, Entry(entry.mode, EMPTY_BLOB)) for path, entry in added.items())
        index.flags.update(dict.fromkeys(added, INTENT_TO_ADD))
    else:
        record(index, found, {**changes, **added})
    for path in pathspec.select(index.files) if "chmod" in args else ():
        if index.files[path].is_regular:
            index.put(path, Entry(EXECUTABLE if args.get("chmod") == "+x" else REGULAR, index.files[path].id))
    if "dry-run" not in args:
        await index.save()
    if refused:
        title = "The following paths are ignored by one of your .gitignore files:"
        await repo.session.warn("\n".join([title, *refused, hint("Use -f if you really want to add them.")]))
    return int(bool(refused))


async def _check_operands(repo: Repository, pathspec: Pathspec, known: list[str]) -> list[str]:
    """Refuse an operand that names nothing, and give those that are ignored."""
    ignored = set()
    for item in pathspec.unmatched(known):
        if not item.path:
            continue
        if not (stat := await repo.work.stat(item.path)):
            if await repo.work.obstacle(item.path):
                raise GitError(f"pathspec '{item.text}' is beyond a symbolic link")
            raise GitError(f"pathspec '{item.text}' did not match any files")
        path, rule = await repo.work.ignoring_rule(item.path, stat.is_dir)
        if rule and not rule.negated:
            ignored.add(path)
    return in_order(ignored)


_RM_OPTIONS = """
    -r  remove directories with all that they hold
    --cached  leave the files in the work tree
    -f, --force  remove files that have changes
    --ignore-unmatch  succeed even if a path matches nothing
    -n, --dry-run  change nothing
    -q, --quiet  do not name each file
"""


@Subcommand("rm", "[OPTION]... [--] PATH...", _RM_OPTIONS)
async def rm(repo: Repository, args: Args) -> int:
    if not args.operands:
        raise GitError("No pathspec was given. Which files should I remove?")
    index, pathspec = await repo.index(), repo.pathspec(args.operands)
    pathspec.take_literally(index)
    paths = pathspec.select(index.paths())
    if "ignore-unmatch" not in args:
        require_any_match(pathspec, paths)
    for item in () if "r" in args else pathspec.items:
        if not item.wild and item.path not in index and any(map(item.matches, paths)):
            raise GitError(f"not removing '{item.text}' recursively without -r")
    if "force" not in args:
        await _refuse_changed(repo, index, pathspec, "cached" in args)
    for path in () if "quiet" in args else paths:
        repo.session.print(f"rm '{path}'")
    if "dry-run" not in args:
        for path in paths:
            index.put(path, None)
        await index.save()
        for path in () if "cached" in args else paths:
            await repo.work.remove(path)
    return 0


async def _refuse_changed(repo: Repository, index: Index, pathspec: Pathspec, cached: bool) -> None:
    committed, changed = (
        await repo.files_of(await repo.head(), pathspec),
        (await survey(repo, index, pathspec)).changed,
    )
    groups: dict[str, list[str]] = {}
    for path in pathspec.select(index.files):
        staged, local = index.files[path] != committed.get(path), path in changed
        if (local and not changed[path]) or (cached and index.flags.get(path, 0) & INTENT_TO_ADD):
            continue
        if staged and local:
            groups.setdefault("staged content different from both the\nfile and the HEAD", []).append(path)
        elif (staged or local) and not cached:
            groups.setdefault("changes staged in the index" if staged else "local modifications", []).append(
                path
            )
    complaints = [
        "\n    ".join([f"the following {'files have' if paths[1:] else 'file has'} {what}:", *paths])
        + f"\n(use {'' if 'both' in what else '--cached to keep the file, or '}-f to force removal)"
        for what, paths in groups.items()
    ]
    if complaints:
        raise Refusal("\nerror: ".join(complaints))


_MV_OPTIONS = """
    -f, --force  replace a file that exists
    -k  skip what cannot be moved
    -n, --dry-run  change nothing
    -v, --verbose  name each file
"""


@Subcommand("mv", "[OPTION]... SOURCE... DESTINATION", _MV_OPTIONS)
async def mv(repo: Repository, args: Args) -> int:
    work, index = repo.work, await repo.index()
    *sources, destination = (from_top(text, repo.prefix, work.top) for text in args.expect(2))
    stat = await work.stat(destination)
    into = bool(stat and stat.is_dir)
    if len(sources) > 1 and not into:
        raise GitError(f"destination '{destination}' is not a directory")
    moves: dict[str, str] = {}
    for source in sources:
        target = posixpath.join(destination, posixpath.basename(source)) if into else destination
        problem = await _obstacle(
            repo, index, source, target, "force" in args, args.operands[-1].endswith("/") and not into
        )
        problem = problem or ("multiple sources for the same target" if target in moves else "")
        if not problem:
            moves[target] = source
        elif "k" not in args:
            raise GitError(f"{problem}, source={source}, destination={target}")
    check_paths(dict.fromkeys(moves))
    before = set(index.files)
    try:
        for target, source in moves.items():
            if "dry-run" in args:
                repo.session.print(f"Checking rename of '{source}' to '{target}'")
            if "dry-run" in args or "verbose" in args:
                repo.session.print(f"Renaming {source} to {target}")
            if "dry-run" not in args:
                await _move(repo, index, source, target)
    finally:
        drop_displaced(index, index.files.keys() - before)
        await index.save()
    return 0


async def _obstacle(
    repo: Repository, index: Index, source: str, target: str, force: bool, slashed: bool
) -> str:
    stat, present = await repo.work.stat(source), await repo.work.stat(target)
    inside = Pathspec([source], literal=True) if source else None
    if not (stat and inside):
        return "bad source"
    if inside.matches(target):
        return "can not move directory into itself"
    if inside.select(index.conflicts):
        return "conflicted"
    if source not in index and not inside.select(index.files):
        return "source directory is empty" if stat.is_dir else "not under version control"
    if present and (stat.is_dir or present.is_dir or not force):
        return "cannot move directory over file" if stat.is_dir else "destination exists"
    return "destination directory does not exist" if slashed and not stat.is_dir else ""


async def _move(repo: Repository, index: Index, source: str, target: str) -> None:
    try:
        await repo.task.fs.rename(f"{repo.work.top}/{source}", f"{repo.work.top}/{target}")
    except OSError as failure:
        raise GitError(f"renaming '{source}' failed: {failure.strerror}") from None
    for path in [source] if source in index else Pathspec([source], literal=True).select(index.files):
        moved = target + path[len(source) :]
        index.put(moved, index.files[path])
        if path in index.flags:
            index.flags[moved] = index.flags[path]
        index.put(path, None)
