"""Selects lines from one file, block by block, and hands them to a printer with their context."""

import sys
from dataclasses import dataclass
from itertools import compress, count

from userland.commands.search.grep.printer import Printer
from userland.regex.lines import Span


@dataclass(frozen=True, slots=True)
class Extent:
    """How much to take from each file."""

    before: int = 0
    after: int = 0
    most: int = sys.maxsize


class Scanner:
    def __init__(self, printer: Printer, extent: Extent) -> None:
        self._printer = printer
        self._finder = printer.finder
        self._terminator = printer.finder.terminator
        self._extent = extent
        self.count = 0
        self.unused = b""
        """What follows the last selected line in its block, once no more are wanted."""
        self.offset = 0
        """The place of the next block in the file."""
        self._held = b""  # Unprinted lines from the end of the last block, which may become context.
        self._number = 1  # The number of the line at `_counted`.
        self._counted = 0
        self._uncounted = b""  # Text before `_held` whose lines are counted only if another block comes.
        self._printed = -1  # The place in the file at which printing stopped.
        self._owed = 0  # Lines of trailing context.
        self.binary_at = -1
        """Where the first NUL was met, for callers that look."""

    @property
    def finished(self) -> bool:
        return self.count >= self._extent.most and not self._owed

    def tally(self, block: bytes, first_only: bool) -> int:
        """Counts the selected lines of a block without printing them, and returns the total so far."""
        if first_only and not self._printer.invert:
            self.count += self._finder.occurs(block)
            self.offset += len(block)
            return self.count
        found = self._finder.count(block)
        if self._printer.invert:
            found = block.count(self._terminator) - found
        self.count = min(self.count + found, self._extent.most)
        self.offset += len(block)
        return self.count

    def feed(self, block: bytes) -> None:
        self._print(block)
        self.offset += len(block)

    def _print(self, block: bytes) -> None:
        printer, extent, layout = self._printer, self._extent, self._printer.layout
        alone = not (extent.before or extent.after) and layout.group_separator is None and printer.plain
        if alone and not layout.numbers and extent.most == sys.maxsize and self._feed_whole(block):
            return
        if self._uncounted:
            self._number += self._uncounted.count(self._terminator)
        self._counted = 0
        numbered = alone and layout.numbers and printer.whole_lines
        if numbered and printer.invert and extent.most == sys.maxsize:
            self._feed_numbered_rest(block)
            return
        spans = self._finder.spans(block, printer.invert)
        if len(spans) >= (wanted := extent.most - self.count) > 0:
            self.unused = block[spans[wanted - 1][1] :]
        del spans[wanted:]
        self.count += len(spans)
        if numbered:
            self._feed_numbered(block, spans)
        else:
            self._feed_with_context(block, spans)

    def _feed_whole(self, block: bytes) -> bool:
        printer = self._printer
        if printer.whole_lines:
            lines = self._finder.select(block, printer.invert)
            found = bool(lines)
        elif (
            printer.layout.only_matching
            and not printer.invert
            and (parts := self._finder.parts(block)) is not None
        ):
            lines, found = b"\n".join([*filter(None, parts), b""]), bool(parts)
        else:
            return False
        if lines:
            printer.start_group()
            printer.block(lines)
        self.count += found  # Nothing needs the exact number when lines are printed without a limit.
        return True

    def _feed_numbered(self, block: bytes, spans: list[Span]) -> None:
        number, counted, terminator = self._number, 0, self._terminator
        fields: list[int | bytes] = []
        for start, end in spans:
            number += block.count(terminator, counted, start)
            counted = start
            fields.append(number)
            fields.append(block[start : end - 1])
        if fields:
            self._printer.start_group()
            self._printer.numbered(fields)
        self._number, self._uncounted = number, block[counted:]

    def _feed_numbered_rest(self, block: bytes) -> None:
        """The lines that do not match are usually most, so they are taken from a list of all."""
        lines = block[:-1].split(self._terminator)
        kept = [True] * len(lines)
        for index in self._finder.indexes(block):
            kept[index] = False
        if total := kept.count(True):
            fields: list[int | bytes] = [0] * (2 * total)
            fields[::2], fields[1::2] = compress(count(self._number), kept), compress(lines, kept)
            self._printer.start_group()
            self._printer.numbered(fields)
        self.count += total
        self._number, self._uncounted = self._number + len(lines), b""

    def _feed_with_context(self, block: bytes, spans: list[Span]) -> None:
        printer, extent, shift = self._printer, self._extent, len(self._held)
        text, base = self._held + block, self.offset - shift
        show = self._show_bare if printer.bare else self._show
        position = 0
        for start, end in spans:
            start += shift
            if self._owed:
                position = show(text, base, position, self._trail(text, position, start), False)
            first = self._back(text, position, start) if extent.before else start
            if base + first != self._printed:
                printer.start_group()
            if first < start:
                show(text, base, first, start, False)
            position = show(text, base, start, end + shift, True)
            self._owed = extent.after
        if self._owed:
            position = show(text, base, position, self._trail(text, position, len(text)), False)
        position = self._back(text, position, len(text))
        self._uncounted, self._held = b"" if printer.bare else text[self._counted : position], text[position:]

    def _trail(self, text: bytes, position: int, limit: int) -> int:
        """Where the trailing context that is owed from `position` ends."""
        owed, terminator = self._owed, self._terminator
        while owed and position < limit:
            position = text.index(terminator, position) + 1
            owed -= 1
        self._owed = owed
        return position

    def _back(self, text: bytes, floor: int, position: int) -> int:
        """Where the leading context of the line at `position` starts."""
        for _ in range(self._extent.before):
            if position <= floor:
                break
            position = text.rfind(self._terminator, 0, position - 1) + 1
        return position

    def _show(self, text: bytes, base: int, start: int, end: int, selected: bool) -> int:
        """Prints a selected line, or any number of lines of context."""
        self._number += text.count(self._terminator, self._counted, start)
        self._counted, self._printed = start, base + end
        if selected:
            self._printer.line(self._number, base + start, text[start : end - 1], True)
        elif start < end:
            self._printer.context(self._number, base + start, text[start : end - 1].split(self._terminator))
        return end

    def _show_bare(self, text: bytes, base: int, start: int, end: int, selected: bool) -> int:
        self._printer.pieces.append(text[start:end])
        self._printed = base + end
        return end
