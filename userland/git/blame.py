"""Tracing each line of a file back to the commit that wrote it."""

from dataclasses import dataclass
from heapq import heappop, heappush

from userland.diff.changes import split_lines
from userland.git.diff.changes import find_renames
from userland.git.diff.lines import diff_lines
from userland.git.diff.options import DiffOptions
from userland.git.objects import Commit, Entry
from userland.git.repository import Repository
from userland.git.trees import differing_files, entry_at


@dataclass(frozen=True, slots=True)
class Origin:
    commit: Commit
    path: str
    line: int
    """In that commit's version, from 0."""
    previous: str
    """The parent and the file's name there, if it had the file."""


async def blame_lines(
    repo: Repository, start: Commit, path: str, entry: Entry, wanted: list[int], options: DiffOptions
) -> dict[int, Origin]:
    """The origins of the `wanted` lines of `entry`, which is the file's version in `start`."""
    origins: dict[int, Origin] = {}
    # For each version still to be looked at, which final lines each of its lines stands for.
    suspects = {(start.id, path): (start, entry, [(line, line) for line in wanted])}
    queue = [(0, start.id, path)]
    while queue:
        _, id, path = heappop(queue)
        commit, entry, lines = suspects.pop((id, path))
        earlier = [
            found
            for parent in await repo.objects.parents(commit)
            if (found := await _before(repo, parent, commit, path, entry))
        ]
        for parent, old_path, old in [found for found in earlier if found[2].id == entry.id][:1] or earlier:
            passed, lines = await _divide(repo, old, entry, lines, options)
            if passed and (parent.id, old_path) not in suspects:
                suspects[parent.id, old_path] = parent, old, []
                heappush(queue, (-parent.committer.time, parent.id, old_path))
            if passed:
                suspects[parent.id, old_path][2].extend(passed)
        previous = f"{earlier[0][0].id} {repo.quote(earlier[0][1])}" if earlier else ""
        origins.update((final, Origin(commit, path, line, previous)) for line, final in lines)
    return origins


async def _before(
    repo: Repository, parent_id: str, commit: Commit, path: str, entry: Entry
) -> tuple[Commit, str, Entry] | None:
    parent = await repo.objects.commit(parent_id)
    if (old := await entry_at(repo.objects, parent.tree, path)) and old.kind == "blob":
        return parent, path, old
    before, after = await differing_files(repo.objects, parent.tree, commit.tree)
    removed = {name: before[name] for name in before if name not in after}
    renames = await find_renames(repo, removed, {path: entry})
    return (parent, renames[0].source, removed[renames[0].source]) if renames else None


async def _divide(
    repo: Repository, old: Entry, new: Entry, lines: list[tuple[int, int]], options: DiffOptions
) -> tuple[list[tuple[int, int]], list[tuple[int, int]]]:
    """The lines that `old` has too, numbered as they are there, and the others."""
    if old.id == new.id or not lines:
        return lines, []
    before, after = split_lines(await repo.objects.blob(old.id)), split_lines(await repo.objects.blob(new.id))
    places: list[int] = []
    position = 0
    for change in await diff_lines(repo.task, before, after, key=options.key):
        places += range(position, change.old_start)
        places += [-1] * (change.new_end - change.new_start)
        position = change.old_end
    places += range(position, len(before))
    return [(places[line], final) for line, final in lines if places[line] >= 0], [
        pair for pair in lines if places[pair[0]] < 0
    ]
