"""rg's ways of printing: headings, columns, replacements and limits on length."""

import re
from dataclasses import dataclass

from kernel.files import Stat
from kernel.text import decode, encode
from userland.commands.search.grep.printer import Layout, Printer
from userland.regex.lines import LineFinder

Found = tuple[int, int, bytes]
"""A match's start and end, and what to print for it."""


@dataclass(frozen=True, slots=True)
class Extras:
    heading: bool = False
    column: bool = False
    line_per_match: bool = False
    trim: bool = False
    max_columns: int = 0
    preview: bool = False
    replacement: str | None = None


class RipgrepPrinter(Printer):
    def __init__(
        self, finder: LineFinder, layout: Layout, invert: bool, extras: Extras, several: bool
    ) -> None:
        """With `several`, a match may span lines."""
        super().__init__(finder, layout, invert)
        self._extras = extras
        self._needs_heading = False
        if several or extras != Extras(heading=extras.heading):
            self.whole_lines = self.plain = False

    def begin(self, name: str, stat: Stat) -> None:
        super().begin(name, stat)
        self._needs_heading = self._extras.heading

    def name_field(self, separator: bytes) -> bytes:
        return b"" if self._extras.heading else super().name_field(separator)

    def start_group(self) -> None:
        if not self._needs_heading:
            return super().start_group()
        self.pieces.append(b"\n" * self.used)
        if self.layout.names:
            self.file_name()
        self._needs_heading, self.used = False, True
        return None

    def _replace(self, found: re.Match[str]) -> bytes:
        names = self.finder.regex.names

        def group(reference: re.Match[str]) -> str:
            name = reference[1] or reference[2]
            if name is None:
                return "$"
            index = int(name[:9]) if name.isdigit() else names.get(name)
            return "" if index is None or index > found.re.groups else found[index] or ""

        return encode(re.sub(r"(?a)\$(?:\$|(\w+)|\{(\w+)\})", group, self._extras.replacement or ""))

    def line(self, number: int, offset: int, line: bytes, selected: bool) -> None:
        if self.whole_lines:
            return super().line(number, offset, line, selected)
        spans = [
            (start, end, line[start:end] if self._extras.replacement is None else self._replace(found))
            for start, end, found in (self.matches(line) if selected != self.invert else ())
        ]
        # Adjacent lines arrive together under -U. They are parted wherever no match joins them.
        position = first = 0
        for index, (_, end, _) in enumerate(spans, 1):
            stop = line.find(self.finder.terminator, end)
            if index < len(spans) and 0 <= stop < spans[index][0]:
                self._stretch(number, offset, line, position, stop, spans[first:index], selected)
                number += line.count(self.finder.terminator, position, stop) + 1
                position, first = stop + 1, index
        return self._stretch(number, offset, line, position, len(line), spans[first:], selected)

    def _stretch(
        self, number: int, offset: int, text: bytes, begin: int, stop: int, found: list[Found], selected: bool
    ) -> None:
        extras, line, offset = self._extras, text[begin:stop], offset + begin
        spans = [(start - begin, end - begin, part) for start, end, part in found]
        if self.layout.only_matching and spans:
            for start, _, part in spans:
                above = line.count(b"\n", 0, start)
                self._emit(
                    number + above, offset + start, [(part.removesuffix(b"\n"), True)], selected, start + 1
                )
            return
        parts: list[tuple[bytes, bool]] = []
        position = 0
        for start, end, part in spans:
            parts += (line[position:start], False), (part, True)
            position = end
        parts.append((line[position:], False))
        columns = [start + 1 for start, _, _ in spans] or [0]
        for column in columns if extras.line_per_match else columns[:1]:
            self._emit(
                number,
                offset + (column - 1 if extras.line_per_match and column else 0),
                parts,
                selected,
                column,
            )

    def _emit(
        self, number: int, offset: int, parts: list[tuple[bytes, bool]], selected: bool, column: int
    ) -> None:
        extras, terminator = self._extras, self.finder.terminator
        plain = b"".join(text for text, _ in parts).split(terminator)
        painted = b"".join(
            terminator.join([self.paint("ms", row) for row in text.split(terminator)]) if matched else text
            for text, matched in parts
        )
        for row, shown in zip(plain, painted.split(terminator), strict=True):
            if extras.trim:
                shown = shown.lstrip()
            if 0 < extras.max_columns <= len(row):
                shown = self._omission(row, sum(matched for _, matched in parts), selected)
            self.pieces += self.prefix(number, offset, selected, column * extras.column), shown, terminator
            number, offset = number + 1, offset + len(row) + 1

    def _omission(self, row: bytes, matches: int, selected: bool) -> bytes:
        extras = self._extras
        if extras.preview:
            return encode(decode(row)[: extras.max_columns]) + b" [... omitted end of long line]"
        counted = extras.column or extras.replacement is not None or self.layout.colours
        if matches and counted and not self.layout.only_matching:
            return b"[Omitted long line with %d matches]" % matches
        return b"[Omitted long %b line]" % (b"matching" if selected else b"context")
