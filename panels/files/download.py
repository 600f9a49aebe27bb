"""Reads a file, or several as a zip, a block at a time, so that neither is ever whole in Python's memory."""

import posixpath
import stat
import time
import zipfile
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from typing import IO, cast

from app.errors import UserError
from app.files import Caller
from app.paths import ARCHIVES, MEDIA_TYPES, extension
from system.protocol.files import Entry, ListDirectory, ReadFile

BLOCK_BYTES = 1 << 20
ZIP_YEARS = ((1980, 1, 1, 0, 0, 0), (2107, 12, 31, 23, 59, 58))
MS_DOS_DIRECTORY = 0x10

# Hears of each step: how many files it finished, and how many bytes it read.
Progress = Callable[[int, int], None]


async def blocks(kernel: Caller, path: str, progress: Progress) -> AsyncIterator[bytes]:
    offset, is_last = 0, False
    while not is_last:
        block = (await kernel.call(ReadFile(path, offset, BLOCK_BYTES))).data
        offset, is_last = offset + len(block), len(block) < BLOCK_BYTES
        progress(is_last, len(block))
        yield block


async def walk(kernel: Caller, tops: Mapping[str, Entry]) -> dict[str, Entry]:
    """`tops` and all below them, by path. Links are not followed, and devices and pipes are left out."""
    found: dict[str, Entry] = {}
    waiting = list(tops.items())
    while waiting:
        path, entry = waiting.pop()
        if entry.link or entry.kind != "other":
            found[path] = entry
        if entry.kind == "directory" and not entry.link:
            waiting += (
                (posixpath.join(path, child.name), child) for child in await kernel.call(ListDirectory(path))
            )
    return dict(sorted(found.items()))


async def write_zip(
    kernel: Caller,
    entries: Mapping[str, Entry],
    base: str,
    write: Callable[[bytes], Awaitable[None]],
    progress: Progress,
) -> None:
    """Zip `entries` under their paths relative to `base`, with their modes and times."""
    output = _Output()
    with zipfile.ZipFile(cast(IO[bytes], output), "w") as archive:
        for path, entry in entries.items():
            member = _member(posixpath.relpath(path, base), entry)
            if entry.link or entry.kind == "directory":
                archive.writestr(member, (entry.link or "").encode(errors="surrogateescape"))
                continue
            with archive.open(member, "w") as file:
                async for block in blocks(kernel, path, progress):
                    file.write(block)
                    if len(output.waiting) >= BLOCK_BYTES:
                        await write(output.take())
    await write(output.take())


def _member(name: str, entry: Entry) -> zipfile.ZipInfo:
    try:
        name.encode()
    except UnicodeEncodeError:
        raise UserError(
            f"A zip cannot hold {name}, whose name is not UTF-8. Use tar in a terminal."
        ) from None
    is_folder = entry.kind == "directory" and not entry.link
    modified = min(max(time.localtime(entry.mtime_ms // 1000)[:6], ZIP_YEARS[0]), ZIP_YEARS[1])
    member = zipfile.ZipInfo(name + "/" * is_folder, modified)
    kind = stat.S_IFLNK if entry.link else stat.S_IFDIR if is_folder else stat.S_IFREG
    member.external_attr = (kind | entry.mode) << 16 | MS_DOS_DIRECTORY * is_folder
    if kind == stat.S_IFREG:
        member.file_size = entry.size
        if extension(name) not in (*ARCHIVES, *MEDIA_TYPES):  # Those are compressed already.
            member.compress_type = zipfile.ZIP_DEFLATED
    return member


class _Output:
    """Gathers the many small writes of `zipfile` into blocks."""

    def __init__(self) -> None:
        self.waiting = bytearray()

    def write(self, data: bytes) -> int:
        self.waiting += data
        return len(data)

    def flush(self) -> None:
        pass

    def take(self) -> bytes:
        block, self.waiting = bytes(self.waiting), bytearray()
        return block
