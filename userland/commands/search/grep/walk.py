"""Visits the files that a recursive search covers."""

from collections.abc import Awaitable, Callable
from stat import S_IFDIR, S_IFLNK, S_IFREG
from typing import Protocol, Self

from kernel.files import Stat
from kernel.task import Task
from userland.trees.walk import Entry, Follow, Walk


class Filter(Protocol):
    async def inside(self, directory: Entry, entries: list[Entry]) -> Self:
        """The filter for what a directory holds."""

    def admits(self, path: str, entry: Entry) -> bool: ...


async def search_tree(
    task: Task,
    root: str,
    follow_links: bool,
    rules: Filter,
    visit: Callable[[str, Stat], Awaitable[bool]],
    complain: Callable[[str, OSError | None], Awaitable[None]],
    stats: bool = True,
) -> None:
    """Visits regular files until `visit` returns true. `complain` is given no error for a loop of links.

    An empty root is the current directory, with no `./` before the names. Without `stats`, they may be blank.
    """
    follow: Follow = "always" if follow_links else "roots"
    walk = Walk(task.fs, follow, stats)
    filters = [rules]
    for entry in await walk.start(root or "."):
        path = entry.path if root else entry.path[2:]
        if entry.leaving:
            filters.pop()
        elif entry.depth and not filters[-1].admits(path, entry):
            continue
        elif entry.kind == S_IFREG:
            if await visit(path, entry.stat):
                return
        elif entry.kind == S_IFDIR:
            try:
                filters.append(await filters[-1].inside(entry, await walk.enter(entry)))
            except OSError as failure:
                await complain(path or ".", None if walk.loop(entry) else failure)
        elif entry.kind == S_IFLNK and (why := await entry.unreachable(task.fs, follow)):
            await complain(path, why)
