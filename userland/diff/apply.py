"""Applies hunks to a text, finding them where it has shifted or where their context has changed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from userland.diff.changes import split_lines
from userland.diff.hunks import INSERT, KEEP, Hunk


@dataclass(frozen=True, slots=True)
class Placement:
    start: int
    """Where the hunk's first line falls in the text as it was, counted from 0."""
    offset: int
    """How far that is from where the hunk said."""
    fuzz: int
    """How many lines of context at each end did not have to match."""


def _loosely(line: bytes) -> bytes:
    return re.sub(rb"[ \t]+", b" ", line.rstrip(b" \t\n"))


def _context(run: tuple[bytes, Sequence[bytes]]) -> int:
    return len(run[1]) if run[0] == KEEP else 0


class Patcher:
    """Takes the hunks of one file in order: `place` each, `apply` those found, then ask for `result`."""

    def __init__(self, text: bytes, *, loose_blanks: bool = False) -> None:
        self._lines = split_lines(text)
        self._loose = loose_blanks
        self._keys = [_loosely(line) for line in self._lines] if loose_blanks else self._lines
        self._output: list[bytes] = []
        self._consumed = 0
        self._offset = 0
        self.growth = 0
        """Lines added so far, less lines removed."""

    def locate(self, hunk: Hunk, fuzz: int = 0) -> Placement | None:
        """The nearest place where the hunk fits with exactly this much fuzz."""
        wanted = [_loosely(line) for line in hunk.old] if self._loose else hunk.old
        before, after = _context(hunk.runs[0]), _context(hunk.runs[-1])
        if fuzz > max(before, after):
            return None
        # The end with less context is loosened last: until then it is taken to be an end of the file.
        skip_first, skip_last = fuzz + before - max(before, after), fuzz + after - max(before, after)
        head = max(skip_first, 0)
        core = wanted[head : len(wanted) - max(skip_last, 0)]
        lowest, highest = max(0, self._consumed - before), len(self._keys) - head - len(core)
        guess = hunk.old_start + self._offset
        candidates: Iterator[int]
        if not wanted:
            return Placement(guess, self._offset, 0) if guess >= self._consumed else None
        if skip_first < 0 and hunk.old_start == 0:
            candidates = iter([0])
        elif skip_last < 0:
            candidates = iter([highest])
        else:
            candidates = _outwards(min(max(guess, lowest), highest), lowest, highest)
        for start in candidates:
            at = start + head
            if not lowest <= start <= highest or (core and self._keys[at] != core[0]):
                continue
            if self._keys[at : at + len(core)] == core:
                return Placement(start, start - hunk.old_start, fuzz)
        return None

    def place(self, hunk: Hunk, max_fuzz: int = 0) -> Placement | None:
        """The place where the hunk fits with the least fuzz."""
        tries = (self.locate(hunk, fuzz) for fuzz in range(min(max_fuzz, len(hunk.old)) + 1))
        return next(filter(None, tries), None)

    def apply(self, hunk: Hunk, placement: Placement) -> None:
        position = placement.start
        self._offset = placement.offset
        for marker, lines in hunk.runs:
            if marker != KEEP:
                self._emit(self._lines[self._consumed : position])
                self._consumed = position if marker == INSERT else position + len(lines)
                self.growth += len(lines) if marker == INSERT else -len(lines)
            if marker == INSERT:
                self._emit(lines)
            else:
                position += len(lines)

    def _emit(self, lines: Sequence[bytes]) -> None:
        if lines and self._output and not self._output[-1].endswith(b"\n"):
            self._output.append(b"\n")
        self._output += lines

    def result(self) -> bytes:
        self._emit(self._lines[self._consumed :])
        self._consumed = len(self._lines)
        return b"".join(self._output)


def _outwards(middle: int, lowest: int, highest: int) -> Iterator[int]:
    yield middle
    for distance in range(1, max(highest - middle, middle - lowest) + 1):
        yield middle + distance
        yield middle - distance


def apply_hunks(text: bytes, hunks: Sequence[Hunk], max_fuzz: int = 0) -> tuple[bytes, list[Hunk]]:
    """The patched text, and the hunks that fit nowhere."""
    patcher = Patcher(text)
    rejected = []
    for hunk in hunks:
        placement = patcher.place(hunk, max_fuzz)
        if placement is None:
            rejected.append(hunk)
        else:
            patcher.apply(hunk, placement)
    return patcher.result(), rejected
