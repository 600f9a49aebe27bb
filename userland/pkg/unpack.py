"""Puts a download's files in a directory. Only plain files are made, so none can lead outside it."""

import lzma
import posixpath
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from io import BytesIO
from stat import S_ISLNK
from typing import IO
from urllib.parse import unquote, urlsplit

from kernel.files import BLOCK, WRITE
from kernel.task import Task
from userland.packages.errors import PackageError
from userland.pkg.manifest import Source, check_inside

MAX_UNPACKED = 2 << 30
_TAR_SUFFIXES = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError)


def file_name(url: str) -> str:
    return unquote(urlsplit(url).path).rpartition("/")[2]


def is_archive(url: str) -> bool:
    return file_name(url).endswith((*_TAR_SUFFIXES, ".zip"))


def _members(source: Source, data: bytes) -> Iterator[tuple[str, int, IO[bytes] | None]]:
    """Each name that is not a directory's, with its mode and, for a plain file, its contents."""
    if source.url and not is_archive(source.url):
        yield file_name(source.url), 0, BytesIO(data)
    elif file_name(source.url).endswith(".zip"):
        with zipfile.ZipFile(BytesIO(data)) as zipped:
            for entry in zipped.infolist():
                if not entry.is_dir():
                    mode = entry.external_attr >> 16
                    yield entry.filename, mode, None if S_ISLNK(mode) else zipped.open(entry)
    else:
        with tarfile.open(fileobj=BytesIO(data)) as archive:
            for member in archive:
                name = member.name.partition("/")[2] if source.npm else member.name
                if not member.isdir():
                    yield name, member.mode, archive.extractfile(member) if member.isfile() else None


async def unpack(task: Task, source: Source, data: bytes, root: str) -> None:
    room = MAX_UNPACKED
    try:
        for name, mode, contents in _members(source, data):
            check_inside(name)
            name = posixpath.normpath(name)
            if source.only and not any(f"{name}/".startswith(f"{kept.rstrip('/')}/") for kept in source.only):
                continue
            if contents is None:
                await task.warn(f"pkg: {source}: left out {name}, which is not a plain file")
                continue
            path = posixpath.normpath(f"{root}/{source.into}/{name}")
            await task.fs.makedirs(posixpath.dirname(path))
            with await task.fs.open(path, WRITE, 0o777 if mode & 0o100 else 0o666) as file:
                while block := contents.read(BLOCK):
                    if (room := room - len(block)) < 0:
                        raise PackageError(f"{source} unpacks to more than {MAX_UNPACKED >> 30} GiB")
                    await task.write(block, file)
    except _DAMAGE as failure:
        raise PackageError(f"{source} cannot be unpacked: {str(failure).splitlines()[0]}") from None
