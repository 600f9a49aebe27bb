"""Calls on paths, which mean what they do in the task's own namespace."""

import errno
from typing import Any

from kernel.errors import error
from kernel.files import O_ACCMODE, O_CREAT, O_RDONLY, File, SeekableFile, Stat
from kernel.runtimes.sandbox.process import Process
from kernel.runtimes.sandbox.table import (
    MAX_TRANSFER,
    WithData,
    call,
    error_name,
    flag,
    integer,
    list_of,
    optional,
    pair,
    permissions,
    size,
    text,
)

O_DIRECTORY = 0o200000
BILLION = 10**9
_time = optional(pair(integer(-(2**33), 2**33), integer(0, BILLION - 1)))


def attributes(stat: Stat) -> list[int]:
    """Mode, size, inode, device and links, then the seconds and nanoseconds of atime, mtime and ctime."""
    times = (*divmod(stat.atime, BILLION), *divmod(stat.mtime, BILLION), *divmod(stat.ctime, BILLION))
    return [stat.mode, stat.size, stat.ino, stat.dev, stat.nlink, *times]


def describe(fd: int, file: File) -> dict[str, Any]:
    stat = file.stat()
    described = {"fd": fd, "stat": attributes(stat), "terminal": file.terminal is not None}
    return described | {"position": file.position} if isinstance(file, SeekableFile) else described


def topped_up(file: File, data: bytes, length: int) -> bytes:
    """Read on to `length` in a file with a position, since C takes a short read of one for its end."""
    parts, missing = [data], length - len(data)
    while missing and isinstance(file, SeekableFile) and (more := file.try_read(missing)):
        parts.append(more)
        missing -= len(more)
    return b"".join(parts)


async def _entries(process: Process, path: str) -> list[tuple[str, int, int]]:
    return [(name, stat.kind, stat.ino) for name, stat in (await process.task.fs.scan(path)).items()]


@call(text, integer(0, 2**31 - 1), permissions, size, interruptible=True)
async def open_(process: Process, path: str, flags: int, mode: int = 0o666, ahead: int = 0) -> object:
    """With `ahead`, a regular file of at most that size comes with its bytes, and a directory with its entries."""
    if flags & O_DIRECTORY and flags & O_CREAT:
        raise error(errno.EINVAL)
    with await process.task.fs.open(path, flags & ~O_DIRECTORY, mode) as file:
        stat = file.stat()
        if flags & O_DIRECTORY and not stat.is_dir:
            raise error(errno.ENOTDIR)
        extras: dict[str, Any] = {}
        if stat.is_dir:
            extras["path"] = await process.task.fs.realpath(path)
            if ahead and flags & O_DIRECTORY:
                extras["entries"] = await _entries(process, path)
        data = None
        if stat.is_file and flags & O_ACCMODE == O_RDONLY and 0 < stat.size <= min(ahead, MAX_TRANSFER):
            data = _peek_whole(file, stat.size)
        opened = describe(process.install(file.retain()), file) | extras
        return opened if data is None else WithData(opened, data)


def _peek_whole(file: File, length: int) -> bytes | None:
    # One that came from /dev/fd has a position that others share.
    if file.references > 1 or not isinstance(file, SeekableFile):
        return None
    data = topped_up(file, file.try_read(length + 1) or b"", length + 1)
    file.unread(data)
    return data if len(data) == length else None


@call(text, flag)
async def stat(process: Process, path: str, follow: bool = True) -> list[int]:
    return attributes(await process.task.fs.stat(path, follow))


@call(list_of(text, 256), flag)
async def stat_each(process: Process, paths: list[str], follow: bool) -> list[list[int] | str]:
    outcomes: list[list[int] | str] = []
    for path in paths:
        try:
            outcomes.append(attributes(await process.task.fs.stat(path, follow)))
        except OSError as failure:
            outcomes.append(error_name(failure))
    return outcomes


@call(text)
async def list_(process: Process, path: str) -> list[tuple[str, int, int]]:
    return await _entries(process, path)


@call(text)
async def readlink(process: Process, path: str) -> str:
    return await process.task.fs.readlink(path)


@call(text)
async def realpath(process: Process, path: str) -> str:
    return await process.task.fs.realpath(path)


@call(text, permissions)
async def mkdir(process: Process, path: str, mode: int = 0o777) -> None:
    await process.task.fs.mkdir(path, mode)


@call(text, permissions)
async def mkfifo(process: Process, path: str, mode: int = 0o666) -> None:
    await process.task.fs.mkfifo(path, mode)


@call(text)
async def rmdir(process: Process, path: str) -> None:
    await process.task.fs.rmdir(path)


@call(text)
async def unlink(process: Process, path: str) -> None:
    await process.task.fs.unlink(path)


@call(text, text)
async def rename(process: Process, old: str, new: str) -> None:
    await process.task.fs.rename(old, new)


@call(text, text)
async def link(process: Process, old: str, new: str) -> None:
    await process.task.fs.link(old, new)


@call(text, text)
async def symlink(process: Process, target: str, path: str) -> None:
    await process.task.fs.symlink(target, path)


@call(text, permissions)
async def chmod(process: Process, path: str, mode: int) -> None:
    await process.task.fs.chmod(path, mode)


@call(text, _time, _time, flag)
async def utime(
    process: Process,
    path: str,
    atime: tuple[int, int] | None,
    mtime: tuple[int, int] | None,
    follow: bool = True,
) -> None:
    accessed, modified = (time and time[0] * BILLION + time[1] for time in (atime, mtime))
    await process.task.fs.utime(path, accessed, modified, follow)


@call(text)
async def usage(process: Process, path: str) -> tuple[int, int]:
    found = await process.task.fs.usage(path)
    return found.used, found.capacity


@call(text)
async def chdir(process: Process, path: str) -> str:
    await process.task.fs.chdir(path)
    return process.task.cwd


@call()
async def getcwd(process: Process) -> str:
    return process.task.cwd


@call(integer(0, 0o777))
async def umask(process: Process, mask: int) -> int:
    old, process.task.umask = process.task.umask, mask
    return old
