"""Writes selected lines and their context, with names, numbers and colours."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from kernel.files import Stat
from kernel.text import encode
from userland.regex.lines import LineFinder, match_start


@dataclass(frozen=True, slots=True)
class Colour:
    on: bytes = b""
    off: bytes = b""

    def __call__(self, text: bytes) -> bytes:
        return self.on + text + self.off if text else text


@dataclass(slots=True)
class Layout:
    names: bool = False
    numbers: bool = False
    offsets: bool = False
    only_matching: bool = False
    null: bool = False
    """A NUL follows each name, in place of a separator."""
    tabs: bool = False
    separators: tuple[bytes, bytes] = (b"-", b":")
    """What follows a field of a context line, and of a selected line."""
    group_separator: bytes | None = None
    colours: dict[str, Colour] = field(default_factory=dict)
    """By the keys of GREP_COLORS."""


class Printer:
    """Gathers output in `pieces`, for the caller to write."""

    def __init__(self, finder: LineFinder, layout: Layout, invert: bool) -> None:
        self.finder = finder
        self.layout = layout
        self.invert = invert
        self.pieces: list[bytes] = []
        self.name = b""
        self.used = False
        """Whether any group of lines has been printed, from any file."""
        self.whole_lines = not (layout.colours or layout.only_matching)
        """Lines are printed as they are, after a prefix."""
        self.plain = not (layout.colours or layout.offsets or layout.tabs)
        """A prefix is at most a name and a line number."""
        self._width = 0

    @property
    def bare(self) -> bool:
        """Lines are printed as they are, with nothing before them."""
        return self.plain and self.whole_lines and not (self.layout.names or self.layout.numbers)

    def paint(self, role: str, text: bytes) -> bytes:
        return self.layout.colours[role](text) if role in self.layout.colours else text

    def begin(self, name: str, stat: Stat) -> None:
        self.name = encode(name)
        if self.layout.tabs:
            self._width = len(str(stat.size + self.layout.numbers)) if stat.is_file else 19

    def end(self) -> None:
        """The file that `begin` named is finished."""

    def take(self) -> bytes:
        output = b"".join(self.pieces)
        self.pieces.clear()
        return output

    def name_field(self, separator: bytes) -> bytes:
        if not self.layout.names:
            return b""
        if self.plain and not self.layout.null:
            return self.name + separator
        return self.paint("fn", self.name) + (b"\0" if self.layout.null else self.paint("se", separator))

    def file_name(self) -> None:
        self.pieces += self.paint("fn", self.name), b"\0" if self.layout.null else b"\n"

    def count(self, count: int) -> None:
        self.pieces += self.name_field(b":"), b"%d\n" % count

    def start_group(self) -> None:
        if self.used and self.layout.group_separator is not None:
            self.pieces += self.paint("se", self.layout.group_separator), b"\n"
        self.used = True

    def block(self, lines: bytes) -> None:
        """Prints selected lines that need no prefix but the name."""
        if prefix := self.name_field(self.layout.separators[1]):
            terminator = self.finder.terminator
            self.pieces += prefix, lines[:-1].replace(terminator, terminator + prefix), terminator
        else:
            self.pieces.append(lines)

    def numbered(self, fields: list[int | bytes]) -> None:
        """Prints selected lines that need no prefix but the name. Each comes, unterminated, after its number."""
        separator = self.layout.separators[1]
        name, between = (text.replace(b"%", b"%%") for text in (self.name_field(separator), separator))
        template = name + b"%d" + between + b"%b" + self.finder.terminator
        self.pieces.append(template * (len(fields) // 2) % tuple(fields))

    def context(self, number: int, offset: int, lines: list[bytes]) -> None:
        for line in lines:
            self.line(number, offset, line, False)
            number += 1
            offset += len(line) + 1

    def prefix(self, number: int, offset: int, selected: bool, column: int = 0) -> bytes:
        layout = self.layout
        separator = layout.separators[selected]
        text = self.name_field(separator) if layout.names else b""
        if self.plain and not column:
            return b"%b%d%b" % (text, number, separator) if layout.numbers else text
        for role, shown, value in (
            ("ln", layout.numbers, number),
            ("cn", column, column),
            ("bn", layout.offsets, offset),
        ):
            if shown:
                text += self.paint(role, b"%*d" % (self._width, value)) + self.paint("se", separator)
        return text + b"\t" if text and layout.tabs else text

    def matches(self, line: bytes) -> Iterator[tuple[int, int, re.Match[str]]]:
        """Each match with its start and end in bytes."""
        regex = self.finder.regex
        text = regex.decode(line)
        position = offset = 0
        for found in regex.matches(text):
            start = offset + len(encode(text[position : match_start(regex, found)]))
            offset += len(encode(text[position : found.end()]))
            position = found.end()
            yield start, offset, found

    def line(self, number: int, offset: int, line: bytes, selected: bool) -> None:
        """Prints one line, given without its terminator."""
        terminator = self.finder.terminator
        if self.whole_lines:
            self.pieces += self.prefix(number, offset, selected), line, terminator
            return
        spans = (
            [span[:2] for span in self.matches(line) if span[0] < span[1]] if selected != self.invert else []
        )
        match_role, line_role = ("ms", "sl") if selected else ("mc", "cx")
        if self.layout.only_matching:
            for start, end in spans:
                part = self.paint(match_role, line[start:end])
                self.pieces += self.prefix(number, offset + start, selected), part, terminator
            return
        self.pieces.append(self.prefix(number, offset, selected))
        position = 0
        for start, end in spans:
            self.pieces += (
                self.paint(line_role, line[position:start]),
                self.paint(match_role, line[start:end]),
            )
            position = end
        self.pieces += self.paint(line_role, line[position:]), terminator
