"""Pack files, read a piece at a time from the namespace. Dulwich knows their encoding."""

from __future__ import annotations

import io
import struct
import zlib
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from hashlib import sha1

from dulwich.errors import ApplyDeltaError
from dulwich.object_format import SHA1
from dulwich.objects import RawObjectID
from dulwich.pack import (
    apply_delta,
    load_pack_index_file,
    pack_header_chunks,
    pack_object_header,
    unpack_object_at,
    write_pack_index_v2,
)

from kernel.task import Task
from userland.git.errors import GitError
from userland.git.objects import KINDS

DAMAGE = (zlib.error, ApplyDeltaError, AssertionError, struct.error, LookupError, ValueError)
"""What dulwich raises for a damaged pack."""
MAX_DELTA_CHAIN = 10_000
_WINDOW = 1 << 18
_MAX_HELD = 48 << 20


class Pack:
    def __init__(self, task: Task, path: str, index: bytes) -> None:
        self._task = task
        self._path = path
        try:
            with io.BytesIO(index) as file:
                self._index = load_pack_index_file(path, file, SHA1)
        except DAMAGE:
            raise GitError(f"the index of {path} is corrupt") from None
        self._windows: dict[int, bytes] = {}
        self._resolved: dict[int, tuple[str, bytes]] = {}
        self._held = 0

    def offset(self, id: str) -> int | None:
        try:
            return self._index.object_offset(RawObjectID(bytes.fromhex(id)))
        except KeyError:
            return None

    def starting_with(self, prefix: str) -> Iterator[str]:
        """The ids that start with `prefix`, which has two digits or more."""
        ids = (raw.hex() for raw in self._index.iter_prefix(bytes.fromhex(prefix[: len(prefix) & ~1])))
        return (id for id in ids if id.startswith(prefix))

    async def read(self, offset: int) -> tuple[str, bytes]:
        if self._held > _MAX_HELD:
            self._windows, self._resolved, self._held = {}, {}, 0
        try:
            return await self._resolve(offset)
        except DAMAGE:
            raise GitError(f"packed object at offset {offset} in {self._path} is corrupt") from None

    async def _resolve(self, offset: int) -> tuple[str, bytes]:
        deltas: list[tuple[int, list[bytes]]] = []
        while (found := self._resolved.get(offset)) is None:
            entry = unpack_object_at(await self._entry(offset), 0, sha1, zlib_bufsize=1 << 16)[0]
            base = entry.delta_base
            if base is None:
                found = KINDS[entry.pack_type_num - 1], b"".join(entry.decomp_chunks)
                if deltas:
                    self._hold(offset, found)
                break
            deltas.append((offset, entry.decomp_chunks))
            offset = offset - base if isinstance(base, int) else self._index.object_offset(RawObjectID(base))
            if offset < 0 or len(deltas) > MAX_DELTA_CHAIN:
                raise ValueError
        for offset, delta in reversed(deltas):
            found = found[0], b"".join(apply_delta(found[1], delta))
            self._hold(offset, found)
        return found

    def _hold(self, offset: int, found: tuple[str, bytes]) -> None:
        if self._held <= _MAX_HELD:
            self._resolved[offset] = found
            self._held += len(found[1])

    async def _entry(self, offset: int) -> bytes:
        """Enough bytes to hold the entry: its header gives a size, which deflating exceeds by little."""
        size = 0
        for place, byte in enumerate(await self._bytes(offset, 10)):
            size |= (byte & 127) << 7 * place - 3 if place else byte & 15
            if byte < 128:
                break
        return await self._bytes(offset, size + size // 7 + 256)

    async def _bytes(self, offset: int, size: int) -> bytes:
        parts = []
        while size > 0:
            number, start = divmod(offset, _WINDOW)
            if number not in self._windows:
                with await self._task.fs.open(self._path) as file:
                    file.seek(number * _WINDOW)
                    window = b""
                    while len(window) < _WINDOW and (more := await file.read(_WINDOW - len(window))):
                        window += more
                self._windows[number] = window
                self._held += len(window)
            if not (part := self._windows[number][start : start + size]):
                break
            parts.append(part)
            offset, size = offset + len(part), size - len(part)
        return b"".join(parts)


async def build_pack(task: Task, objects: Mapping[str, tuple[str, bytes]]) -> tuple[bytes, bytes]:
    """A pack of these objects, without deltas, and its index."""
    parts = [b"".join(pack_header_chunks(len(objects)))]
    position, entries = len(parts[0]), []
    for id, (kind, data) in objects.items():
        if task.due():
            await task.pause()
        entry = bytes(pack_object_header(KINDS.index(kind) + 1, None, len(data), SHA1)) + deflate(data)
        entries.append((bytes.fromhex(id), position, zlib.crc32(entry)))
        parts.append(entry)
        position += len(entry)
    body = b"".join(parts)
    checksum, index = sha1(body).digest(), io.BytesIO()
    write_pack_index_v2(index, sorted(entries), checksum)
    return body + checksum, index.getvalue()


def deflate(data: bytes) -> bytes:
    """Setting up zlib's full-sized tables costs more than compressing a small file does."""
    bits = 9 + bisect_right((512, 1024, 2048, 4096, 8192, 16384), len(data))
    compressor = zlib.compressobj(1, zlib.DEFLATED, bits, bits - 7)
    return compressor.compress(data) + compressor.flush()
