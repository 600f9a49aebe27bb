"""The part of a text that a pager shows: moving, searching, and reading no more input than that needs."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from kernel.text import decode
from userland.regex import Regex
from userland.screen.rows import COLOUR, lay_out

MAX_LINE = 1 << 15
"""A longer line is laid out in pieces of this many bytes, which bounds the cost of a key."""
_NUMBER_WIDTH = 8
_SEARCH_BLOCK = 1 << 16


@dataclass(slots=True)
class Appearance:
    colours: bool
    numbers: bool
    chop: bool
    tab: int
    shift: int = 0
    highlight: Regex | None = None


class Viewport:
    """A position is the offset of a line in `data` and a row of that line."""

    def __init__(
        self, read: Callable[[], Awaitable[bytes]], breathe: Callable[[], Awaitable[None]], look: Appearance
    ) -> None:
        """Either callback may raise to abandon a long operation; the viewport stays where it had got to."""
        self._read = read
        self._breathe = breathe
        self.look = look
        self.data = bytearray()
        self.complete = False
        self.top, self.top_row = 0, 0
        self.height, self.width = 1, 80
        self._counted = (0, 1)

    def page(self) -> tuple[list[str], int, bool]:
        """The rows on show, the offset after their last line, and whether any text follows them."""
        rows: list[str] = []
        offset, skipped = self.top, self.top_row
        while len(rows) < self.height and offset < len(self.data):
            rows += self._rows(offset)[skipped:]
            offset, skipped = self._line_end(offset), 0
        return rows[: self.height], offset, len(rows) > self.height or offset < len(self.data)

    def line_number(self, offset: int) -> int:
        known, number = self._counted
        if offset >= known:
            number += self.data.count(b"\n", known, offset)
        else:
            number -= self.data.count(b"\n", offset, known)
        self._counted = offset, number
        return number

    async def read_more(self) -> bool:
        block = await self._read()
        self.data += block
        self.complete = not block
        return bool(block)

    async def fill(self) -> None:
        """Read until the page is full and it is known whether more follows."""
        while not self.complete and not self.page()[2]:
            await self.read_more()

    async def forward(self, rows: int) -> None:
        for _ in range(rows):
            while self._line_end(self.top) == len(self.data) and not self.complete:
                await self.read_more()
            if self.top_row + 1 < len(self._rows(self.top)):
                self.top_row += 1
            elif self._line_end(self.top) < len(self.data):
                self.top, self.top_row = self._line_end(self.top), 0
            else:
                break
            await self._breathe()
        await self.fill()

    async def backward(self, rows: int) -> None:
        while rows > self.top_row and self.top:
            rows -= self.top_row + 1
            self.top = self._line_start(self.top - 1)
            self.top_row = len(self._rows(self.top)) - 1
            await self._breathe()
        self.top_row = max(self.top_row - rows, 0)

    async def scroll(self, rows: int) -> None:
        """Down, but no further than keeps the page full; or up."""
        if rows < 0:
            await self.backward(-rows)
        elif self.page()[2] or not self.complete:
            try:
                await self.forward(rows)
            finally:
                if not self.page()[2]:
                    await self.show_end()

    async def show_end(self) -> None:
        """Of what has been read so far."""
        self.top, self.top_row = len(self.data), 0
        await self.backward(self.height)

    async def read_all(self) -> None:
        while not self.complete:
            await self.read_more()

    async def go_to_line(self, number: int) -> None:
        while self.line_number(len(self.data)) <= number and not self.complete:
            await self.read_more()
        offset = 0
        while self.line_number(min(offset + _SEARCH_BLOCK, len(self.data))) < number and offset < len(
            self.data
        ):
            offset = min(offset + _SEARCH_BLOCK, len(self.data))
        for _ in range(number - self.line_number(offset)):
            offset = self.data.find(b"\n", offset) + 1 or len(self.data)
        await self.go_to_offset(offset)

    async def go_to_offset(self, offset: int) -> None:
        self.top, self.top_row = self._line_start(min(offset, len(self.data))), 0
        await self.fill()
        if not self.page()[2]:
            await self.show_end()

    async def find(self, pattern: Regex, forward: bool, skip_top: bool) -> bool:
        """Bring the next line that matches to the top."""
        offset = self._line_end(self.top) if forward and skip_top else self.top
        while True:
            await self._breathe()
            if forward:
                while self.data.find(b"\n", offset) < 0 and not self.complete:
                    await self.read_more()
                start, end = offset, self.data.find(b"\n", offset + _SEARCH_BLOCK) + 1
                end = end or (len(self.data) if self.complete else self.data.rfind(b"\n") + 1)
            else:
                start, end = self.data.rfind(b"\n", 0, max(offset - _SEARCH_BLOCK, 0)) + 1, offset
            if start >= end:
                return False
            lines = self.data[start:end].removesuffix(b"\n").split(b"\n")
            for index in range(len(lines)) if forward else reversed(range(len(lines))):
                if pattern.test(self._searchable(decode(lines[index]))):
                    self.top, self.top_row = start + sum(map(len, lines[:index])) + index, 0
                    return True
            offset = end if forward else start

    def _searchable(self, line: str) -> str:
        return (COLOUR.sub("", line) if self.look.colours else line).removesuffix("\r")

    def _line_start(self, offset: int) -> int:
        start = self.data.rfind(b"\n", 0, offset) + 1
        return start if self.look.chop else offset - (offset - start) % MAX_LINE

    def _line_end(self, start: int) -> int:
        limit = len(self.data) if self.look.chop else min(start + MAX_LINE, len(self.data))
        return self.data.find(b"\n", start, limit) + 1 or limit

    def _rows(self, start: int) -> list[str]:
        look = self.look
        end = min(self._line_end(start), start + MAX_LINE)
        line = decode(self.data[start:end]).removesuffix("\n").removesuffix("\r")
        marks = (
            [match.span() for match in look.highlight.matches(self._searchable(line))]
            if look.highlight
            else []
        )
        width = max(self.width - _NUMBER_WIDTH * look.numbers, 2)
        rows = lay_out(line, width, colours=look.colours, marks=marks, tab=look.tab, skip=look.shift)
        if look.chop or look.shift:
            del rows[1:]
        if look.numbers:
            labels = [f"{self.line_number(start):{_NUMBER_WIDTH - 1}} ", *[" " * _NUMBER_WIDTH] * len(rows)]
            rows = [label + row for label, row in zip(labels, rows, strict=False)]
        return rows
