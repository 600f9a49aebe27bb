"""A tar or zip archive, as a read-only tree in memory."""

from __future__ import annotations

import errno
import io
import lzma
import posixpath
import tarfile
import zipfile
import zlib
from calendar import timegm
from collections.abc import Callable, Iterator
from stat import S_IFDIR, S_IFLNK, S_IFREG, S_ISLNK
from typing import TYPE_CHECKING

from kernel.driver import Driver, ReadOnly
from kernel.drivers.tree import memory
from kernel.errors import error
from kernel.files import MAX_IN_MEMORY, Stat
from kernel.text import encode

if TYPE_CHECKING:
    from kernel.task import Task

Member = tuple[str, int, int, int, Callable[[], bytes]]
"""A name, a mode, seconds since 1970, a size, and how to get the contents."""

_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, KeyError, RuntimeError)


async def archive(task: Task, data: bytes) -> Driver:
    tree, total = memory(task.kernel.now), 0
    tree.name = "archive"
    members = (
        _zip_members if data.startswith(b"PK") and zipfile.is_zipfile(io.BytesIO(data)) else _tar_members
    )
    try:
        for name, mode, seconds, size, read in members(io.BytesIO(data)):
            total += size
            if total > MAX_IN_MEMORY:
                raise error(errno.EFBIG, f"A mounted archive may hold at most {MAX_IN_MEMORY >> 20} MiB")
            # `..` stops at the archive's root, as it does at any other.
            if path := posixpath.normpath("/" + name.lstrip("/")).rstrip("/"):
                tree.plant(path, Stat(mode, atime=seconds * 10**9, mtime=seconds * 10**9), read())
            if task.due():
                await task.pause()
    except _DAMAGE as damage:
        raise error(
            errno.EINVAL, f"Not a readable tar or zip archive ({str(damage).splitlines()[0]})"
        ) from None
    return ReadOnly(tree)


def _tar_members(file: io.BytesIO) -> Iterator[Member]:
    with tarfile.open(fileobj=file, encoding="utf-8") as tar:
        for info in tar:

            def read(info: tarfile.TarInfo = info) -> bytes:
                stream = None if info.issym() else tar.extractfile(info)
                return stream.read() if stream else encode(info.linkname)

            kind = S_IFDIR | 0o500 if info.isdir() else S_IFLNK if info.issym() and info.linkname else S_IFREG
            yield info.name, kind | info.mode & 0o777 | 0o400, int(info.mtime), info.size, read


def _zip_members(file: io.BytesIO) -> Iterator[Member]:
    with zipfile.ZipFile(file) as zipped:
        for info in zipped.infolist():

            def read(info: zipfile.ZipInfo = info) -> bytes:
                return zipped.read(info)

            name, mode = info.filename, info.external_attr >> 16
            if info.create_system == 0:  # Some Windows programs separate names with backslashes.
                name = name.replace("\\", "/")
            kind = (
                S_IFDIR | 0o755
                if name.endswith("/")
                else S_IFLNK
                if S_ISLNK(mode) and info.file_size
                else S_IFREG
            )
            year, month, *rest = info.date_time
            seconds = timegm((year, min(max(month, 1), 12), *rest))
            yield name, kind | (mode & 0o777 or 0o644) | 0o400, seconds, info.file_size, read
