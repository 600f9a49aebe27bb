"""The parts from which devices are made. Each part is a driver, so any of them can be bound anywhere."""

from __future__ import annotations

import errno
import shlex
from collections.abc import Awaitable, Callable, Mapping
from inspect import isawaitable, signature
from stat import S_IFCHR, S_IFDIR, S_IFLNK, S_IFREG
from typing import TYPE_CHECKING, TypeAlias, TypeVar

from kernel.driver import Driver, Redirect, Router, modifies
from kernel.errors import error
from kernel.files import O_ACCMODE, O_WRONLY, BytesFile, DirectoryFile, File, Stat
from kernel.text import decode

if TYPE_CHECKING:
    from kernel.task import Task

T = TypeVar("T")
Maybe: TypeAlias = Awaitable[T] | T


async def settle(result: Maybe[T]) -> T:
    return await result if isawaitable(result) else result


class Directory(Router):
    """Entries that are fixed, or made up for the task that looks."""

    def __init__(
        self, entries: Mapping[str, Driver] | Callable[[Task], Mapping[str, Driver]], name: str = "device"
    ) -> None:
        self.name = name
        self._entries = entries if callable(entries) else lambda _: entries
        self._itself = _Listing(self._entries)

    async def route(self, task: Task, path: str, writing: bool) -> tuple[Driver, str]:
        if not path:
            return self._itself, path
        name, slash, rest = path[1:].partition("/")
        if entry := self._entries(task).get(name):
            return entry, slash + rest
        raise error(errno.EROFS if writing and not rest else errno.ENOENT)

    async def attach(self, task: Task, path: str) -> Driver:
        driver, rest = await self.route(task, path, False)
        return await driver.attach(task, rest) if path else self


class _Listing(Driver):
    def __init__(self, entries: Callable[[Task], Mapping[str, Driver]]) -> None:
        self._entries = entries

    async def stat(self, task: Task, path: str, follow: bool) -> Stat:
        return Stat(S_IFDIR | 0o555, nlink=2)

    async def open(self, task: Task, path: str, flags: int, mode: int) -> File:
        if modifies(flags):
            raise error(errno.EISDIR)
        return DirectoryFile(await self.stat(task, path, True))

    async def scan(self, task: Task, path: str) -> dict[str, Stat]:
        return {name: await entry.stat(task, "", False) for name, entry in self._entries(task).items()}

    async def list(self, task: Task, path: str) -> dict[str, int]:
        return {name: stat.kind for name, stat in (await self.scan(task, path)).items()}


class Leaf(Driver):
    """A single file, opened by a function of the task and the flags."""

    def __init__(
        self, opener: Callable[[Task, int], Maybe[File]], mode: int = S_IFCHR | 0o666, size: int = 0
    ) -> None:
        self._opener = opener
        self._mode = mode
        self._size = size

    async def stat(self, task: Task, path: str, follow: bool) -> Stat:
        if path:
            raise error(errno.ENOTDIR)
        return Stat(self._mode, self._size)

    async def open(self, task: Task, path: str, flags: int, mode: int) -> File:
        if path:
            raise error(errno.ENOTDIR)
        if modifies(flags) and not self._mode & 0o200:
            raise error(errno.EROFS)
        return await settle(self._opener(task, flags))

    async def list(self, task: Task, path: str) -> dict[str, int]:
        raise error(errno.ENOTDIR)


class Link(Driver):
    def __init__(self, target: str) -> None:
        self._target = target

    async def stat(self, task: Task, path: str, follow: bool) -> Stat:
        if path or follow:
            raise Redirect(self._target, path)
        return Stat(S_IFLNK | 0o777, len(self._target))

    async def open(self, task: Task, path: str, flags: int, mode: int) -> File:
        raise Redirect(self._target, path)

    async def list(self, task: Task, path: str) -> dict[str, int]:
        raise Redirect(self._target, path)


def inline(data: bytes, mode: int = 0o444) -> Leaf:
    """A read-only file with these contents."""
    leaf = Leaf(lambda *_: BytesFile(data, Stat(S_IFREG | mode, len(data))), S_IFREG | mode, len(data))
    leaf.name = "inline"
    return leaf


def status(
    read: Callable[[Task], Maybe[bytes]], write: Callable[[Task, bytes], Maybe[None]] | None = None
) -> Leaf:
    """A file whose contents are worked out on opening. Each write goes to `write`, and fails if that does."""

    async def open_status(task: Task, flags: int) -> File:
        if write and flags & O_ACCMODE == O_WRONLY:
            return _Messages(task, write)
        return BytesFile(await settle(read(task)))

    return Leaf(open_status, S_IFREG | (0o644 if write else 0o444))


def control(verbs: Mapping[str, Callable[..., Maybe[None]]]) -> Leaf:
    """A `ctl` file. A line is a verb and its arguments, quoted as in the shell; reading lists the verbs."""

    async def run(task: Task, data: bytes) -> None:
        for line in filter(str.strip, decode(data).split("\n")):
            try:
                verb, *words = shlex.split(line)
                if verb not in verbs:
                    raise ValueError(f"unknown verb {verb!r}; use one of: {', '.join(verbs)}")
                try:
                    signature(verbs[verb]).bind(task, *words)
                except TypeError:
                    raise ValueError(f"wrong number of arguments for {verb!r}") from None
                await settle(verbs[verb](task, *words))
            except ValueError as failure:
                raise error(errno.EINVAL, f"Invalid argument ({failure})") from None

    return status(lambda _: "".join(f"{verb}\n" for verb in verbs).encode(), run)


class _Messages(File):
    def __init__(self, task: Task, deliver: Callable[[Task, bytes], Maybe[None]]) -> None:
        super().__init__()
        self._task = task
        self._deliver = deliver

    def try_write(self, data: bytes) -> bool:
        return False

    async def write(self, data: bytes) -> None:
        await settle(self._deliver(self._task, data))
