"""What od, xxd and hexdump share: a stretch of the input, cut into rows of one size."""

from collections.abc import Callable

from kernel.files import File
from kernel.task import Task
from userland.streams import Inputs, Reader

PRINTABLE = bytes(code if 32 <= code < 127 else 46 for code in range(256))
"""Translates every other byte to a dot."""
CONTROL_NAMES = (
    "nul", "soh", "stx", "etx", "eot", "enq", "ack", "bel", "bs", "ht", "lf", "vt", "ff", "cr", "so", "si",
    "dle", "dc1", "dc2", "dc3", "dc4", "nak", "syn", "etb", "can", "em", "sub", "esc", "fs", "gs", "rs", "us",
)  # fmt: skip
_ESCAPES = dict(zip(b"\0\a\b\f\n\r\t\v", "0abfnrtv", strict=True))
ESCAPED_BYTES = tuple(
    "\\" + _ESCAPES[code] if code in _ESCAPES else chr(code) if 32 <= code < 127 else f"{code:03o}"
    for code in range(256)
)
INTEGER_CODES = {1: "b", 2: "h", 4: "i", 8: "q"}
"""`struct`'s signed types, by size."""
MAX_ROW = 1 << 16
_READ = 16 * 1024


class Rows:
    """The files as one stream. `offset` is the position of the next block in it."""

    def __init__(self, task: Task, inputs: Inputs, limit: int | None, output: File | None = None) -> None:
        self._task, self._inputs, self._output = task, inputs, output
        self._left = 2**64 if limit is None else limit
        self._reader: Reader | None = None
        self._rest = b""
        self.offset = 0
        self.opened = False

    async def _current(self) -> Reader | None:
        self._reader = self._reader or await anext(self._inputs, None)
        self.opened |= self._reader is not None
        return self._reader

    async def _read(self, size: int) -> bytes:
        while (reader := await self._current()) and size:
            if block := await self._task.read(reader.file, min(size, _READ)):
                return block
            self._reader = None
        return b""

    async def skip(self, size: int) -> bool:
        """Whether there was that much to skip."""
        while self.offset < size and (reader := await self._current()):
            file, wanted = reader.file, size - self.offset
            if (stat := file.stat()).is_file and (step := min(wanted, stat.size - file.seek(0, 1))) > 0:
                file.seek(step, 1)
                self.offset += step
            else:
                self.offset += len(await self._read(wanted))
        return self.offset >= size

    async def block(self, size: int) -> bytes:
        """Some whole rows, or the short one at the end, or nothing."""
        data = self._rest
        while len(data) < size and (more := await self._read(self._left)):
            self._left -= len(more)
            data += more
        whole = len(data) - len(data) % size or len(data)
        self._rest = data[whole:]
        self.offset += whole
        return data[:whole]

    async def dump(self, size: int, show: Callable[[int, bytes], str], squeeze: bool) -> None:
        """Print what `show` makes of each offset and row, as Latin-1. With `squeeze`, repeats become `*`."""
        previous, starred = b"", False
        while data := await self.block(size):
            offset, lines = self.offset - len(data), []
            for start in range(0, len(data), size):
                row = data[start : start + size]
                if not squeeze or row != previous:
                    lines.append(show(offset + start, row))
                    previous, starred = row, False
                elif not starred:
                    lines.append("*\n")
                    starred = True
            await self.write("".join(lines))

    async def write(self, text: str) -> None:
        await self._task.write(text.encode("latin-1"), self._output)
