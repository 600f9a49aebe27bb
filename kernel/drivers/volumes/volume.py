"""The few calls that a folder or a server must answer. `VolumeDriver` makes a file system of them."""

from __future__ import annotations

import errno
from dataclasses import dataclass
from stat import S_IFDIR, S_IFREG
from typing import TYPE_CHECKING, Protocol

from kernel.driver import kinds
from kernel.errors import error
from kernel.files import Stat, check_gathered

if TYPE_CHECKING:
    from kernel.task import Task

BLOCK_BYTES = 1 << 20
DIRECTORY, FILE = S_IFDIR | 0o755, S_IFREG | 0o644


@dataclass(frozen=True, slots=True)
class Block:
    start: int
    data: bytes
    is_last: bool


def is_name(name: str) -> bool:
    """Whether a name that came from outside may be listed."""
    return name not in ("", ".", "..") and "/" not in name and "\0" not in name


class Volume:
    """Paths are as for a driver, and failures are `OSError`s.

    Every call runs in an asyncio task. The driver has checked what is at the paths of a change.
    """

    name = "none"
    writable = False
    poll_seconds: float | None = None
    """How often a watch looks for changes that others made."""

    def __init__(self, label: str) -> None:
        self.label = label

    async def stat(self, task: Task, path: str) -> Stat:
        """Of a link itself. A link on the way raises `Redirect`."""
        raise NotImplementedError

    async def scan(self, task: Task, path: str) -> dict[str, Stat]:
        raise NotImplementedError

    async def list(self, task: Task, path: str) -> dict[str, int]:
        return kinds(await self.scan(task, path))

    async def read(self, task: Task, path: str, offset: int) -> Block:
        """A block that holds `offset`, or the last one. A link holds its target."""
        raise NotImplementedError

    async def write(self, task: Task, path: str, data: bytes) -> None:
        """Create or replace a file, in one step."""
        raise error(errno.EROFS)

    async def make_directory(self, task: Task, path: str) -> None:
        raise error(errno.EROFS)

    async def remove(self, task: Task, path: str, directory: bool) -> None:
        raise error(errno.EROFS)

    async def move(self, task: Task, old: str, new: str, directory: bool) -> None:
        """A file replaces any file at `new`. For a directory, nothing is there."""
        raise error(errno.EROFS)

    async def move_by_entries(self, task: Task, old: str, new: str) -> None:
        """Move a directory that cannot go whole. If this stops half way, each file is in one of the two."""
        entries = await self.list(task, old)
        await self.make_directory(task, new)
        for name, kind in entries.items():
            await self.move(task, f"{old}/{name}", f"{new}/{name}", kind == S_IFDIR)
        if await self.list(task, old):
            raise error(errno.ENOTEMPTY)
        await self.remove(task, old, True)

    async def contents(self, task: Task, path: str) -> bytes:
        data, is_last = bytearray(), False
        while not is_last:
            block = await self.read(task, path, len(data))
            data[block.start :], is_last = block.data, block.is_last
            check_gathered(len(data))
        return bytes(data)


class Lender(Protocol):
    """What the user has let the page have."""

    async def folder(self, name: str) -> Volume | None: ...

    async def login(self, url: str) -> str | None:
        """The `Authorization` header for a server."""
