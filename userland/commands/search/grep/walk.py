"""Walks the trees that a search covers, and reads their files in blocks of whole lines."""

from collections.abc import Awaitable, Callable
from typing import Protocol, Self

from kernel.files import BLOCK, BytesFile, File, Stat
from kernel.task import Task


class Filter(Protocol):
    async def inside(self, prefix: str, entries: dict[str, Stat]) -> Self:
        """The filter for the entries of a directory, whose paths start with `prefix`."""

    def admits(self, path: str, name: str, stat: Stat) -> bool: ...


class Walk:
    def __init__(
        self,
        task: Task,
        follow: bool,
        visit: Callable[[str, Stat], Awaitable[bool]],
        complain: Callable[[str, OSError | None], Awaitable[None]],
    ) -> None:
        """`visit` returns true to end the walk. `complain` is given no error for a loop of links."""
        self._fs = task.fs
        self._follow = follow
        self._visit = visit
        self._complain = complain

    async def run(self, root: str, stat: Stat, rules: Filter) -> bool:
        """Visits the regular files below `root`, in order of name. An empty root is the current directory."""
        pending: list[tuple[str, Stat, Filter, tuple[Stat, ...]]] = [(root, stat, rules, ())]
        while pending:
            path, stat, rules, above = pending.pop()
            if not stat.is_dir:
                if await self._visit(path, stat):
                    return True
            elif self._follow and any(map(stat.same_file, above)):
                await self._complain(path, None)
            else:
                pending += reversed(await self._entries(path, rules, (*above, stat)))
        return False

    async def _entries(
        self, directory: str, rules: Filter, above: tuple[Stat, ...]
    ) -> list[tuple[str, Stat, Filter, tuple[Stat, ...]]]:
        try:
            entries = await self._fs.scan(directory or ".")
        except OSError as failure:
            await self._complain(directory or ".", failure)
            return []
        prefix = directory and directory.rstrip("/") + "/"
        rules = await rules.inside(prefix, entries)
        admitted = []
        for name, stat in entries.items():
            path = prefix + name
            if self._follow and stat.is_link:
                try:
                    stat = await self._fs.stat(path)
                except OSError as failure:
                    if rules.admits(path, name, stat):
                        await self._complain(path, failure)
            if (stat.is_file or stat.is_dir) and rules.admits(path, name, stat):
                admitted.append((path, stat, rules, above))
        return admitted


async def open_found(task: Task, path: str, stat: Stat) -> File:
    """A small file is read in one call."""
    if stat.is_file and 0 < stat.size <= BLOCK:
        return BytesFile(await task.fs.read_file(path), stat)
    return await task.fs.open(path)
