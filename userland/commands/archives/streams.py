"""Compressing and decompressing as data flows, in bounded memory and in steps short enough to interrupt."""

from typing import Protocol

from kernel.files import BLOCK, File
from kernel.task import Task
from userland.commands.archives.formats import Compressor, Decompressor, Format

_STEP = 32 * 1024
LONGEST_MAGIC = 6


class BadData(Exception):
    """Compressed data is not what it should be."""


class WrongFormat(BadData):
    pass


class Truncated(BadData):
    pass


class Source(Protocol):
    async def read(self) -> bytes:
        """The next block, or `b""` at the end."""


class Input:
    """A file whose next bytes can be looked at before they are read."""

    def __init__(self, task: Task, file: File) -> None:
        self.task = task
        self.count = 0
        self.held = b""
        self._file = file

    async def peek(self, size: int) -> bytes:
        """At least `size` bytes, unless the file ends first."""
        while len(self.held) < size and (block := await self.task.read(self._file)):
            self.held += block
            self.count += len(block)
        return self.held

    async def read(self) -> bytes:
        block, self.held = await self.peek(1), b""
        return block


class Decompressing:
    """The plain contents of one or more compressed streams, one after another."""

    def __init__(self, source: Input, format: Format) -> None:
        self._source = source
        self._format = format
        self._current: Decompressor | None = None
        self._fault: type[Exception] = BadData
        self._started = False
        self.trailing_garbage = False

    async def read(self) -> bytes:
        source = self._source
        while self._current or await self._start_next():
            assert self._current
            data = await source.read() if self._current.needs_input else b""
            if self._current.needs_input and not data:
                raise Truncated
            if source.task.due():
                await source.task.pause()
            try:
                plain = self._current.decompress(data, BLOCK)
            except self._fault as failure:
                raise BadData(str(failure)) from None
            if self._current.eof:
                source.held, self._current = self._current.unused_data, None
            if plain:
                return plain
        return b""

    async def _start_next(self) -> bool:
        source = self._source
        while self._started and (await source.peek(1)).startswith(b"\0"):  # Padding, as on a tape.
            source.held = source.held.lstrip(b"\0")
        head = await source.peek(LONGEST_MAGIC)
        if not head.startswith(self._format.magic):
            if not self._started:
                raise WrongFormat if head else Truncated
            self.trailing_garbage = bool(head)
            return False
        self._started = True
        self._current, self._fault = self._format.decompressor()
        return True


class Output:
    """Writes to a file, or to nowhere, through a compressor if there is one."""

    def __init__(self, task: Task, file: File | None, compressor: Compressor | None = None) -> None:
        self._task = task
        self._file = file
        self._compressor = compressor
        self.count = 0

    async def write(self, data: bytes) -> None:
        if not self._compressor:
            return await self._put(data)
        for start in range(0, len(data), _STEP):
            await self._put(self._compressor.compress(data[start : start + _STEP]))
        return None

    async def write_all(self, source: Source) -> None:
        while block := await source.read():
            await self.write(block)

    async def finish(self) -> None:
        if self._compressor:
            await self._put(self._compressor.flush())

    async def _put(self, data: bytes) -> None:
        self.count += len(data)
        if self._file:
            await self._task.write(data, self._file)
