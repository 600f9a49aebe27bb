"""The graph of commits: walking it, and finding where lines of history meet."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from heapq import heappop, heappush
from typing import Self

from userland.git.objects import EMPTY_TREE, Commit
from userland.git.pathspec import EVERYTHING, Pathspec
from userland.git.store import ObjectStore
from userland.git.trees import differing_files

# Clocks disagree, so a search goes on for this many commits after its answer seems settled.
SLOP = 5
_ONE, _OTHER, _STALE = 1, 2, 4


class _Queue:
    """Commits, the newest first, and those of one time in order of arrival."""

    def __init__(self, objects: ObjectStore) -> None:
        self._objects = objects
        self._heap: list[tuple[int, int, Commit]] = []
        self._arrivals = 0

    def __bool__(self) -> bool:
        return bool(self._heap)

    async def push(self, id: str) -> None:
        commit = await self._objects.commit(id)
        self._arrivals += 1
        heappush(self._heap, (-commit.committer.time, self._arrivals, commit))

    def pop(self) -> Commit:
        return heappop(self._heap)[2]

    def commits(self) -> Iterable[Commit]:
        return (commit for _, _, commit in self._heap)


class Walk:
    """`async for commit in Walk(...)`: what `include` reaches and `exclude` does not, newest first.

    With a pathspec, only commits that change those paths are given, and at a merge that took them from one
    parent only that parent is followed. A commit's parents are not read until the next one is asked for.
    """

    def __init__(
        self,
        objects: ObjectStore,
        include: Iterable[str],
        exclude: Iterable[str] = (),
        pathspec: Pathspec = EVERYTHING,
        first_parent: bool = False,
        full_history: bool = False,
    ) -> None:
        self._objects = objects
        self._starts = list(include)
        self._exclude = list(exclude)
        self._pathspec = pathspec
        self._first_parent = first_parent
        self._full_history = full_history
        self._queue = _Queue(objects)
        self._seen: set[str] = set()
        self._last: Commit | None = None
        self.hidden: set[str] = set()
        """The excluded commits that were met."""
        self.followed: dict[str, tuple[str, ...]] = {}
        """The parents that the walk went on to, from each commit that it has passed."""

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Commit:
        if self._starts:
            if self._exclude:
                self.hidden = await _hidden(self._objects, self._starts, self._exclude)
            await self._reach(self._starts)
            self._starts = []
        while True:
            if last := self._last:
                if last.id not in self.followed:
                    self.followed[last.id] = await self._parents(last)
                await self._reach(self.followed[last.id])
            if not self._queue:
                raise StopAsyncIteration
            self._last = commit = self._queue.pop()
            if not self._pathspec or await self._changes_paths(commit):
                return commit

    async def all(self) -> list[Commit]:
        return [commit async for commit in self]

    async def _parents(self, commit: Commit) -> tuple[str, ...]:
        return (await self._objects.parents(commit))[: 1 if self._first_parent else None]

    async def _reach(self, ids: Iterable[str]) -> None:
        for id in ids:
            if id not in self._seen and id not in self.hidden:
                self._seen.add(id)
                await self._queue.push(id)

    async def _changes_paths(self, commit: Commit) -> bool:
        objects, parents = self._objects, await self._parents(commit)
        if not parents:
            return any(await differing_files(objects, EMPTY_TREE, commit.tree, self._pathspec))
        same = 0
        parents = tuple(id for id in parents if id not in self.hidden or id in self._exclude) or parents
        for parent in parents:
            tree = (await objects.commit(parent)).tree
            same += not any(await differing_files(objects, tree, commit.tree, self._pathspec))
            if same and not self._full_history:
                self.followed[commit.id] = (parent,)
                return False
        return same < len(parents)


async def _hidden(objects: ObjectStore, include: list[str], exclude: list[str]) -> set[str]:
    """Enough of what `exclude` reaches to cut off a walk from `include`."""
    queue, hidden = _Queue(objects), set(exclude)
    seen = dict.fromkeys([*include, *exclude])
    passed: dict[str, tuple[str, ...]] = {}
    for id in seen:
        await queue.push(id)
    slop, oldest = SLOP, None
    while queue and slop:
        commit = queue.pop()
        if (
            commit.id in hidden
            and commit.id in objects.shallow
            and all(c.id in hidden for c in queue.commits())
        ):
            continue  # Not worth deepening a shallow clone for.
        passed[commit.id] = parents = await objects.parents(commit)
        if commit.id in hidden:
            waiting = list(parents)
            while waiting:
                if (id := waiting.pop()) not in hidden:
                    hidden.add(id)
                    waiting += passed.get(id, ())
        else:
            oldest = commit.committer.time
        for id in parents:
            if id not in seen:
                seen[id] = None
                await queue.push(id)
        unsettled = any(
            c.id not in hidden or (oldest is not None and c.committer.time >= oldest) for c in queue.commits()
        )
        slop = SLOP if unsettled else slop - 1
    return hidden


def topological(
    commits: Sequence[Commit], parents: dict[str, tuple[str, ...]], by_date: bool = False
) -> list[Commit]:
    """No parent before its children; unless `by_date`, each line of history is kept together."""
    known = {commit.id: commit for commit in commits}
    children = Counter(parent for id in known for parent in parents[id])
    ready = [commit for commit in reversed(commits) if not children[commit.id]]
    ordered = []
    while ready:
        newest = max(range(len(ready)), key=lambda at: (ready[at].committer.time, at)) if by_date else -1
        ordered.append(commit := ready.pop(newest))
        for parent in parents[commit.id]:
            children[parent] -= 1
            if not children[parent] and parent in known:
                ready.insert(0 if by_date else len(ready), known[parent])
    return ordered


async def commits_between(objects: ObjectStore, exclude: Iterable[str], tip: str) -> list[Commit]:
    """What `tip` reaches and `exclude` does not, parents first."""
    walk = Walk(objects, [tip], exclude)
    return topological(await walk.all(), walk.followed)[::-1]


async def _common(objects: ObjectStore, one: str, others: Sequence[str]) -> list[str]:
    marks = dict.fromkeys(others, _OTHER)
    marks[one] = marks.get(one, 0) | _ONE
    queue, found = _Queue(objects), []
    for id in dict.fromkeys([one, *others]):
        await queue.push(id)
    while any(not marks[commit.id] & _STALE for commit in queue.commits()):
        commit = queue.pop()
        mark = marks[commit.id]
        if mark == _ONE | _OTHER:
            mark |= _STALE
            if commit.id not in found:
                found.append(commit.id)
        if mark & _STALE and not queue:
            break
        for parent in await objects.parents(commit):
            if marks.get(parent, 0) & mark != mark:
                marks[parent] = marks.get(parent, 0) | mark
                await queue.push(parent)
    return [id for id in found if not marks[id] & _STALE]


async def merge_bases(objects: ObjectStore, one: str, *others: str) -> list[str]:
    """The best common ancestors of `one` and any of `others`, newest first."""
    found = await _common(objects, one, others)
    return [
        id
        for id in found
        if len(found) == 1 or id not in await _common(objects, id, [o for o in found if o != id])
    ]


async def is_ancestor(objects: ObjectStore, ancestor: str, descendant: str) -> bool:
    return ancestor in await _common(objects, ancestor, [descendant])


async def ahead_behind(objects: ObjectStore, ours: str, theirs: str) -> tuple[int, int]:
    if ours == theirs:
        return 0, 0
    return len(await Walk(objects, [ours], [theirs]).all()), len(await Walk(objects, [theirs], [ours]).all())
