"""git diff, and its plumbing: diff-files, diff-index and diff-tree."""

from collections.abc import Collection
from dataclasses import replace
from stat import S_IFDIR

from kernel.text import encode
from userland.git.diff.changes import FileChange
from userland.git.diff.combined import combined_patch
from userland.git.diff.options import DIFF_OPTIONS, DiffOptions, diff_options
from userland.git.diff.output import render, select_changes
from userland.git.errors import GitError, Refusal
from userland.git.history import merge_bases
from userland.git.objects import Entry, Files, canonical_mode
from userland.git.paths import in_order
from userland.git.pathspec import Pathspec
from userland.git.repository import NoRepository, Repository, open_repository, outside_repository
from userland.git.revisions import Range, require_head, resolve, split_operands
from userland.git.session import Session
from userland.git.status import merged_part, unstaged_sides
from userland.git.subcommand import Args, Subcommand
from userland.git.survey import survey
from userland.git.trees import differing_files, read_files
from userland.options import UsageError

_OPTIONS = f"""{DIFF_OPTIONS}
    --exit-code  exit with 1 if there are differences
    --quiet  the same, and print nothing
"""
_CACHED = "--cached, --staged  compare the index, and not the work tree\n"
_DIFF = Subcommand(
    "diff",
    "[OPTION]... [COMMIT [COMMIT]] [[--] PATH...]\n[OPTION]... --no-index PATH PATH",
    f"""{_OPTIONS}{_CACHED}
    --merge-base  compare with the merge base of the commit and the other side
    --no-index  compare two paths, which need not be in a repository
    """,
    paged=True,
)


@_DIFF.anywhere
async def diff(session: Session, args: Args) -> int:
    try:
        repo, outside = await open_repository(session), "no-index" in args
    except NoRepository:
        if len(args.operands) != 2:
            raise UsageError("not a git repository; use --no-index to compare two paths") from None
        repo, outside = await outside_repository(session), True
    await _DIFF.present(session, repo.config, args)
    options = diff_options(repo, args)
    if outside:
        changes = await _compare_paths(repo, *args.expect(2, 2))
        changes = (
            [FileChange(c.old_path, c.new, c.old, c.source and c.path, -1) for c in changes]
            if options.reverse
            else changes
        )
        return await _show(repo, args, options, changes) or int(bool(changes))
    revisions, paths = await split_operands(repo, args.before, args.after, kind="")
    ends, pathspec = await _ends(repo, revisions, "merge-base" in args), repo.pathspec(paths)
    if len(ends) == 2:
        return await _show(repo, args, options, await _between(repo, args, ends, pathspec, options))
    if ends or "cached" in args:
        tree = await resolve(repo, ends[0], "tree") if ends else await repo.tree_of(await repo.head())
        return await _against_tree(repo, args, options, tree, pathspec)
    return await _against_index(repo, args, options, pathspec)


async def _ends(repo: Repository, revisions: Range, from_base: bool) -> list[str]:
    ends = revisions.exclude[:1] + revisions.include[len(revisions.left) :]
    if revisions.left and not revisions.exclude:
        raise GitError("the two commits have no merge base")
    if len(ends) > 2:
        raise UsageError("too many revisions")
    if from_base and ends:
        pair = [await resolve(repo, id) for id in [*ends, await require_head(repo)][:2]]
        if not (bases := await merge_bases(repo.objects, *pair)):
            raise GitError("no merge base found")
        ends[0] = bases[0]
    return ends


async def _between(
    repo: Repository, args: Args, ends: list[str], pathspec: Pathspec, options: DiffOptions
) -> list[FileChange]:
    if [(await repo.objects.peel(id))[0] for id in ends] == ["blob", "blob"]:
        old, new = (word.rpartition(":")[2] for word in args.before[:2])
        change = FileChange(
            new, Entry(0o100644, ends[0]), Entry(0o100644, ends[1]), old if old != new else "", -1
        )
        return [change] if ends[0] != ends[1] else []
    trees = [await resolve(repo, id, "tree") for id in ends]
    return await select_changes(
        repo, *await differing_files(repo.objects, trees[0], trees[1], pathspec), options
    )


async def _show(
    repo: Repository,
    args: Args,
    options: DiffOptions,
    changes: list[FileChange],
    unstaged: Collection[str] = (),
) -> int:
    differs = bool(changes)
    if "quiet" not in args:
        text = await render(repo, changes, options, unstaged)
        repo.session.write(text)
        if "check" in options.formats:
            return 2 if text else 0
    if not args.last_of("quiet", "exit-code"):
        return 0
    if options.key or options.ignore_blank_lines:
        differs = bool(await render(repo, changes, replace(options, formats={"patch"})))
    return int(differs)


async def _against_tree(
    repo: Repository, args: Args, options: DiffOptions, tree: str, pathspec: Pathspec
) -> int:
    index, old = await repo.index(), await read_files(repo.objects, tree, pathspec)
    if "cached" in args:
        old, new = merged_part(old, index, pathspec), merged_part(index.staged(), index, pathspec)
        return await _show(
            repo,
            args,
            options,
            await select_changes(repo, old, new, options, pathspec.select(index.conflicts)),
        )
    found = await survey(repo, index, pathspec, keep="hold")
    await index.save_refreshed()
    new = found.applied_to(merged_part(index.files, index, pathspec))
    return await _show(repo, args, options, await select_changes(repo, old, new, options), found.changed)


async def _against_index(repo: Repository, args: Args, options: DiffOptions, pathspec: Pathspec) -> int:
    index = await repo.index()
    found = await survey(repo, index, pathspec, keep="hold")
    await index.save_refreshed()
    old, new = unstaged_sides(index, found)
    unmerged, combined = [], False
    for path in in_order(pathspec.select(index.conflicts)):
        (_, ours, theirs), present = index.conflicts[path], found.changed[path]
        if options.formats == {"patch"} and ours and theirs and "quiet" not in args:
            repo.session.write(
                await combined_patch(repo, path, [ours, theirs], present, options, unstaged=True)
            )
            combined = True
            continue
        unmerged.append(path)
        if ours and options.formats != {"patch"}:
            old[path] = ours
            new.update({path: present} if present else {})
    status = await _show(
        repo, args, options, await select_changes(repo, old, new, options, unmerged), found.changed
    )
    return status or int(combined and "exit-code" in args)


async def _outside_files(repo: Repository, path: str) -> Files:
    """What is at a path, by its name below there; a single file's is empty."""
    fs, files, waiting = repo.task.fs, {}, [""]
    while waiting and path != "/dev/null":
        name = waiting.pop()
        if not (stat := await fs.try_stat(path + name, follow=not name)):
            raise Refusal(f"Could not access '{path}{name}'")
        if stat.kind == S_IFDIR:
            waiting += (f"{name}/{inner}" for inner in await fs.list(path + name))
        else:
            data = encode(await fs.readlink(path + name)) if stat.is_link else await fs.read_file(path + name)
            files[name] = Entry(canonical_mode(stat.mode), repo.objects.hold(data))
    return files


async def _compare_paths(repo: Repository, *paths: str) -> list[FileChange]:
    one, other = (path.rstrip("/") for path in paths)
    old, new = await _outside_files(repo, one), await _outside_files(repo, other)
    changes = []
    for name in in_order(old.keys() | new.keys()):
        before, after = (one + name).lstrip("/"), (other + name).lstrip("/")
        if old.get(name) != new.get(name):
            source = before if name in old and name in new else ""
            changes.append(
                FileChange(after if name in new else before, old.get(name), new.get(name), source, -1)
            )
    return changes


def _plumbing_options(repo: Repository, args: Args) -> DiffOptions:
    options = diff_options(repo, args, "raw")
    options.similarity = options.similarity if "find-renames" in args else None
    options.abbrev = options.abbrev or (40 if "raw" in options.formats and "abbrev" not in args else None)
    return options


@Subcommand("diff-files", "[OPTION]... [PATH]...", _OPTIONS)
async def diff_files(repo: Repository, args: Args) -> int:
    return await _against_index(repo, args, _plumbing_options(repo, args), repo.pathspec(args.operands))


@Subcommand("diff-index", "[OPTION]... TREE [PATH]...", _OPTIONS + _CACHED)
async def diff_index(repo: Repository, args: Args) -> int:
    tree = await resolve(repo, args.expect(1)[0], "tree")
    return await _against_tree(
        repo, args, _plumbing_options(repo, args), tree, repo.pathspec(args.operands[1:])
    )


_TREE_OPTIONS = f"""{_OPTIONS}
    -r  go into subtrees
    --root  show a first commit as adding all its files
    --no-commit-id  do not print the commit's id
"""


@Subcommand("diff-tree", "[OPTION]... TREE [TREE] [[--] PATH...]", _TREE_OPTIONS)
async def diff_tree(repo: Repository, args: Args) -> int:
    args.expect(1)
    revisions, paths = await split_operands(repo, args.before, args.after, kind="")
    ends, options, title = await _ends(repo, revisions, False), _plumbing_options(repo, args), ""
    if len(ends) < 2:
        commit = await repo.objects.commit(await resolve(repo, args.operands[0]))
        parents = await repo.objects.parents(commit)
        if len(parents) > 1 or not (parents or "root" in args):
            return 0
        ends, title = [await repo.tree_of(parents[0] if parents else None), commit.tree], commit.id
    trees, pathspec = [await resolve(repo, id, "tree") for id in ends], repo.pathspec(paths)
    if "r" in args or options.formats - {"raw", "name-only", "name-status"}:
        old, new = await differing_files(repo.objects, trees[0], trees[1], pathspec)
    else:
        tops = [await repo.objects.tree(tree) for tree in trees]
        old, new = (
            {n: e for n, e in top.items() if pathspec.matches(n) or pathspec.may_hold(n)} for top in tops
        )
    changes = await select_changes(repo, old, new, options)
    if changes and title and not args.last_of("no-commit-id", "quiet"):
        repo.session.print(title, "\0" if options.nul else "\n")
    return await _show(repo, args, options, changes)
