"""diff -y: the two files side by side."""

from collections.abc import Iterator
from itertools import zip_longest

from kernel.text import decode, encode
from userland.commands.search.diff.formats import Comparison
from userland.commands.search.diff.options import Settings
from userland.width import character_width

_GUTTER = 3
_COLOURS = {"<": "31", ">": "32"}


class _Columns:
    def __init__(self, settings: Settings) -> None:
        self._tab = settings.tab_size
        self._expand = "expand-tabs" in settings.args
        self._colour = settings.colour
        unit = 1 if self._expand else self._tab
        offset = (settings.width + unit + _GUTTER) // (2 * unit) * unit
        self._half = max(0, min(offset - _GUTTER, settings.width - offset))
        self._right = offset if self._half else settings.width

    def _padding(self, start: int, end: int) -> str:
        tabs = 0 if self._expand else end // self._tab - start // self._tab
        return "\t" * tabs + " " * (end % self._tab) if tabs > 0 else " " * (end - start)

    def _clip(self, line: bytes, indent: int) -> tuple[str, int]:
        """What fits in one column, and its width."""
        text = decode(line).removesuffix("\n")
        if text.isascii() and text.isprintable():
            return text[: self._half], min(len(text), self._half)
        shown, wanted, used = "", 0, 0
        for char in text:
            if char == "\r":
                shown += char + self._padding(0, indent)
                wanted = used = 0
            elif char == "\t":
                stop = wanted + self._tab - wanted % self._tab
                if wanted == used and self._expand:
                    shown, used = shown + " " * (min(stop, self._half) - used), min(stop, self._half)
                elif wanted == used and stop < self._half:
                    shown, used = shown + char, stop
                wanted = stop
            else:
                wanted += character_width(char)
                if wanted <= self._half:
                    shown, used = shown + char, wanted
        return shown, used

    def row(self, left: bytes | None, mark: str, right: bytes | None) -> bytes:
        text, column = self._clip(left or b"", 0)
        ended = [line.endswith(b"\n") for line in (left, right) if line]
        if mark != " ":
            middle = max(0, self._half + self._right - 1) // 2
            if mark == "|" and ended[0] != ended[1]:
                mark = "/" if ended[0] else "\\"
            text, column = text + self._padding(column, middle) + mark, middle + 1
        if right and right != b"\n":
            text += self._padding(column, self._right) + self._clip(right, self._right)[0]
        text += "\n" * any(ended)
        return encode(f"\33[{_COLOURS[mark]}m{text}\33[0m" if self._colour and mark in _COLOURS else text)


def side_by_side(comparison: Comparison) -> Iterator[bytes]:
    columns, args = _Columns(comparison.settings), comparison.settings.args
    for changed, span in comparison.stretches():
        if not changed and "suppress-common-lines" in args:
            continue
        old, new = (
            comparison.old[span.old_start : span.old_end],
            comparison.new[span.new_start : span.new_end],
        )
        both, only_left, only_right = "|<>" if changed else " ()"
        for left, right in zip_longest(old, new):
            if left and not changed and "left-column" in args:
                right = None
            yield columns.row(left, both if left and right else only_left if left else only_right, right)
