"""Several directories seen as one."""

from __future__ import annotations

import errno
from collections import ChainMap
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from kernel.driver import Driver, Listener, Redirect, Router, exists
from kernel.errors import error
from kernel.files import Stat

if TYPE_CHECKING:
    from kernel.task import Task


class Union(Router):
    """A name belongs to the first member that has it, and directories merge.

    A new name goes to the first member that has its directory and is not read-only.
    """

    name = "union"

    def __init__(self, members: Sequence[Driver]) -> None:
        self._members = members
        self.writable = any(member.writable for member in members)

    async def route(self, task: Task, path: str, writing: bool) -> tuple[Driver, str]:
        for member in self._members:
            if await exists(member.stat(task, path, False)):
                return member, path
        holders = await self._directories(task, path.rpartition("/")[0])
        return next((member for member in holders if member.writable), holders[0]), path

    async def _directories(self, task: Task, path: str) -> Sequence[Driver]:
        found: list[Driver] = []
        for member in self._members:
            try:
                stat = await exists(member.stat(task, path, True))
            except Redirect:
                if not found:
                    raise
                continue
            if stat and stat.is_dir:
                found.append(member)
            elif stat and not found:
                raise error(errno.ENOTDIR)
        if not found:
            if path:
                await self._directories(task, path.rpartition("/")[0])  # It may be that that is the fault.
            raise error(errno.ENOENT)
        return found

    async def scan(self, task: Task, path: str) -> dict[str, Stat]:
        return dict(
            ChainMap(*[await member.scan(task, path) for member in await self._directories(task, path)])
        )

    async def list(self, task: Task, path: str) -> dict[str, int]:
        return dict(
            ChainMap(*[await member.list(task, path) for member in await self._directories(task, path)])
        )

    async def watch(self, task: Task, path: str, listener: Listener, recursive: bool) -> Callable[[], None]:
        stat = await self.stat(task, path, True)
        if not stat.is_dir:
            return await super().watch(task, path, listener, recursive)
        members = await self._directories(task, path)
        return stop_all([await member.watch(task, path, listener, recursive) for member in members])


def stop_all(stops: list[Callable[[], None]]) -> Callable[[], None]:
    def stop() -> None:
        for each in stops:
            each()

    return stop
