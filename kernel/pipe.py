"""Bounded byte streams between tasks, named or not."""

from __future__ import annotations

import errno
from collections import deque
from stat import S_IFIFO

from kernel.errors import error
from kernel.files import BLOCK, O_ACCMODE, O_NONBLOCK, O_RDONLY, O_WRONLY, UNLIMITED, File, Stat
from kernel.waiters import Waiters

CAPACITY = 64 * 1024
"""A pipe that holds this much makes its writers wait. One write is always taken whole, uncopied."""


class Pipe(Waiters):
    """The buffer between two ends: the blocks as they were written, and an offset into the first."""

    __slots__ = ("blocks", "offset", "read_openings", "readers", "size", "write_openings", "writers")

    def __init__(self) -> None:
        self._futures = []
        self.blocks: deque[bytes] = deque()
        self.offset = self.size = self.readers = self.writers = self.read_openings = self.write_openings = 0

    def put(self, data: bytes) -> None:
        if data:
            self.blocks.append(data)
            self.size += len(data)
            if self._futures:
                self.wake()

    def take(self, size: int) -> bytes:
        blocks = self.blocks
        if len(blocks) > 1 and len(blocks[0]) - self.offset < size:
            self._merge()
        end = self.offset + size
        data = blocks[0][self.offset : end]
        if end >= len(blocks[0]):
            blocks.popleft()
            end = 0
        self.offset = end
        self.size -= len(data)
        if self._futures and self.size < CAPACITY:
            self.wake()
        return data

    def put_back(self, data: bytes) -> None:
        if self.offset >= len(data):
            self.offset -= len(data)
        else:
            self._drop_read_part()
            self.blocks.appendleft(data)
        self.size += len(data)
        self.wake()

    def line_length(self, delimiter: bytes) -> int:
        """How many bytes reach through the next delimiter, or 0 if none is buffered."""
        end = self.blocks[0].find(delimiter, self.offset) + 1
        if not end and len(self.blocks) > 1:
            self._merge()
            end = self.blocks[0].find(delimiter) + 1
        return end and end - self.offset

    def clear(self) -> None:
        self.blocks.clear()
        self.offset = self.size = 0

    def _drop_read_part(self) -> None:
        if self.offset:
            self.blocks[0] = self.blocks[0][self.offset :]
            self.offset = 0

    def _merge(self) -> None:
        self._drop_read_part()
        blocks = self.blocks
        merged = b"".join(blocks)
        blocks.clear()
        blocks.append(merged)

    async def open(self, flags: int, stat: Stat) -> PipeEnd:
        """Open as a named pipe, which waits until the other end has been opened too."""
        reads, writes = flags & O_ACCMODE != O_WRONLY, flags & O_ACCMODE != O_RDONLY
        if flags & O_NONBLOCK and not reads and not self.readers:
            raise error(errno.ENXIO)
        with PipeEnd(self, reads, writes, stat) as end:
            # A peer may open, use and close its end before this task runs again, so count openings.
            self.read_openings += reads
            self.write_openings += writes
            peers_before = self._peer_openings(reads)
            self.wake()
            while not (flags & O_NONBLOCK or (self.readers and self.writers)):
                if self._peer_openings(reads) != peers_before:
                    break
                await self.wait()
            return end.retain()

    def _peer_openings(self, reads: bool) -> int:
        return self.write_openings if reads else self.read_openings


class PipeEnd(File):
    __slots__ = ("_pipe", "_reads", "_stat", "_writes")

    def __init__(self, pipe: Pipe, reads: bool, writes: bool, stat: Stat | None = None) -> None:
        self.references = 1
        self._pipe, self._reads, self._writes, self._stat = pipe, reads, writes, stat
        pipe.readers += reads
        pipe.writers += writes

    def stat(self) -> Stat:
        return self._stat or Stat(S_IFIFO | 0o600)

    def close(self) -> None:
        pipe = self._pipe
        pipe.readers -= self._reads
        pipe.writers -= self._writes
        if not pipe.readers and not pipe.writers:
            pipe.clear()
        pipe.wake()

    async def changed(self) -> None:
        await self._pipe.wait()

    def try_read(self, size: int = BLOCK) -> bytes | None:
        if not self._reads:
            raise error(errno.EBADF)
        if self._pipe.size:
            return self._pipe.take(size)
        return None if self._pipe.writers else b""

    def try_read_until(self, delimiter: bytes, limit: int = UNLIMITED) -> bytes | None:
        pipe = self._pipe
        length = pipe.line_length(delimiter) if pipe.size else 0
        if length or not pipe.writers or pipe.size >= limit:
            return self.try_read(min(length or limit, limit))
        return None

    def unread(self, data: bytes) -> None:
        if data:
            self._pipe.put_back(data)

    def try_write(self, data: bytes) -> bool:
        pipe = self._pipe
        if not self._writes:
            raise error(errno.EBADF)
        if not pipe.readers:
            raise error(errno.EPIPE)
        if pipe.size >= CAPACITY:
            return False
        pipe.put(data)
        return True


def make_pipe() -> tuple[File, File]:
    """The reading end and the writing end of a new pipe."""
    pipe = Pipe()
    return PipeEnd(pipe, True, False), PipeEnd(pipe, False, True)
