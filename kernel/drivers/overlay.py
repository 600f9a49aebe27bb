"""Copy-on-write: a view of another driver whose changes stay in memory."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, TypeVar

from kernel.driver import Driver, Listener, Redirect, Router, modifies
from kernel.drivers.tree import memory
from kernel.drivers.union import stop_all
from kernel.files import O_CREAT, O_EXCL, File, Stat
from kernel.text import encode

if TYPE_CHECKING:
    from kernel.task import Task

T = TypeVar("T")


class Overlay(Router):
    """A file is copied up, with the directories above it, when it first changes; then the upper layer's rules apply.

    As in Linux's overlayfs, copying up parts a file from its other hard links.
    """

    name = "cow"
    writable = True

    def __init__(self, lower: Driver, now: Callable[[], int]) -> None:
        self._lower = lower
        self._upper = memory(now)
        self._hidden: set[str] = set()
        """Paths at and below which the lower layer no longer shows."""
        self._root_copied = False

    async def route(self, task: Task, path: str, writing: bool) -> tuple[Driver, str]:
        if writing:
            await self._copy_up(task, path)
        elif self._shows_lower(path) and not await self._in_upper(task, path):
            return self._lower, path
        return self._upper, path

    async def open(self, task: Task, path: str, flags: int, mode: int) -> File:
        if modifies(flags) and not (flags & O_CREAT and flags & O_EXCL):
            try:
                await self.stat(task, path, True)  # A link is followed, not copied.
            except FileNotFoundError:
                pass
        return await super().open(task, path, flags, mode)

    async def scan(self, task: Task, path: str) -> dict[str, Stat]:
        return await self._merge(task, path, lambda driver: driver.scan(task, path))

    async def list(self, task: Task, path: str) -> dict[str, int]:
        return await self._merge(task, path, lambda driver: driver.list(task, path))

    async def _merge(
        self, task: Task, path: str, read: Callable[[Driver], Awaitable[dict[str, T]]]
    ) -> dict[str, T]:
        driver, _ = await self.route(task, path, False)
        entries = await read(driver)
        if driver is self._upper and (stat := await self._lower_stat(task, path)) and stat.is_dir:
            below = await read(self._lower)
            return {
                name: each for name, each in below.items() if f"{path}/{name}" not in self._hidden
            } | entries
        return entries

    async def remove(self, task: Task, path: str, directory: bool) -> None:
        await self._copy_up(task, path)
        await self._copy_up_an_entry(task, path)
        await self._upper.remove(task, path, directory)
        self._hidden.add(path)

    async def rename(self, task: Task, old: str, new: str) -> None:
        waiting = [old]
        while waiting:
            path = waiting.pop()
            await self._copy_up(task, path)
            if (await self._upper.stat(task, path, False)).is_dir:
                waiting += [f"{path}/{name}" for name in await self.scan(task, path)]
        await self._copy_up(task, new)
        await self._copy_up_an_entry(task, new)
        await self._upper.rename(task, old, new)
        self._hidden.update((old, new))

    async def watch(self, task: Task, path: str, listener: Listener, recursive: bool) -> Callable[[], None]:
        await self._copy_up(task, path)
        stops = [await self._upper.watch(task, path, listener, recursive)]
        if await self._lower_stat(task, path):
            stops.append(await self._lower.watch(task, path, listener, recursive))
        return stop_all(stops)

    def _shows_lower(self, path: str) -> bool:
        while path and self._hidden:
            if path in self._hidden:
                return False
            path = path.rpartition("/")[0]
        return True

    async def _in_upper(self, task: Task, path: str) -> bool:
        try:
            return self._root_copied and bool(await self._upper.stat(task, path, False))
        except FileNotFoundError:
            return False

    async def _lower_stat(self, task: Task, path: str) -> Stat | None:
        try:
            return await self._lower.stat(task, path, False) if self._shows_lower(path) else None
        except (FileNotFoundError, NotADirectoryError, Redirect):
            return None

    async def _copy_up(self, task: Task, path: str) -> None:
        """Bring as much of `path` as exists into the upper layer."""
        names = path.split("/")
        try:
            await self.stat(task, path, False)  # A link or a closed directory on the way is met here.
        except FileNotFoundError:
            pass
        for depth in range(1, len(names) + 1):
            part = "/".join(names[:depth])
            if await self._in_upper(task, part):
                continue
            stat = await self._lower_stat(task, part)
            if stat is None:
                return
            data = await self._lower.read_file(task, part) if stat.is_file else b""
            if stat.is_link:
                data = encode(await self._lower.readlink(task, part))
            if not await self._in_upper(task, part):  # Reading may have let another task in first.
                self._upper.plant(part, stat, data)
                self._root_copied = True
            if not stat.is_dir:
                return

    async def _copy_up_an_entry(self, task: Task, path: str) -> None:
        """If `path` is a directory with something in it, make the upper layer see that it is not empty."""
        if await self._in_upper(task, path) and (await self._upper.stat(task, path, False)).is_dir:
            for name in list(await self.scan(task, path))[:1]:
                await self._copy_up(task, f"{path}/{name}")
