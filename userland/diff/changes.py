"""Finds the runs of lines that differ, choosing among equally short answers as GNU diff does."""

import re
from collections import Counter
from collections.abc import Callable, Generator, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

from userland.diff.myers import common_prefix, common_suffix, mark_edits

Lines = Sequence[Hashable]
Placer = Callable[[int, int, int], int]
"""Given a run's start and end at its lowest, and how far up it could go, tells how far up it should."""

# What is known of a line before the search: it occurs in the other file, never does, or does very often.
_PRESENT, _ABSENT, _COMMON = b"\1", b"\0", b"\2"
_STEP = 1 << 16
"""How many lines are looked at between chances to yield."""


@dataclass(slots=True)
class Change:
    """Lines `old_start:old_end` give way to lines `new_start:new_end`; either range may be empty."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


def split_lines(data: bytes) -> list[bytes]:
    """Lines with their newlines. A carriage return ends no line."""
    if b"\r" not in data:
        return data.splitlines(keepends=True)
    return re.findall(b"[^\n]*\n|[^\n]+", data)


def find_changes(old: Lines, new: Lines, *, horizon: int = 3, minimal: bool = False) -> list[Change]:
    return [change for change in scan_changes(old, new, horizon=horizon, minimal=minimal) if change]


def scan_changes(
    old: Lines,
    new: Lines,
    *,
    horizon: int = 3,
    minimal: bool = False,
    keys: Iterable[Callable[[Any], Hashable]] = (),
) -> Iterator[Change | None]:
    """The changes in order. `None` comes now and then during a long search, for callers who must yield.

    A change may slide `horizon` lines into the text that both files start or end with. `keys` are applied
    to each line in turn, to give what is compared.
    """
    shorter = min(len(old), len(new))
    start = max(0, common_prefix(old, 0, new, 0, shorter) - horizon)
    tail = max(0, common_suffix(old, len(old), new, len(new), shorter - start) - horizon)
    old, new = old[start : len(old) - tail], new[start : len(new) - tail]
    for key in keys:
        old, new = list(map(key, old)), list(map(key, new))

    old_kept = b"\1" * len(old) if minimal else (yield from _worth_searching(old, new))
    new_kept = b"\1" * len(new) if minimal else (yield from _worth_searching(new, old))
    deleted, inserted = yield from mark_changes(old, new, old_kept, new_kept, minimal)
    yield from settle(old, new, deleted, inserted, start)


def mark_changes(
    old: Lines, new: Lines, old_kept: bytes, new_kept: bytes, minimal: bool
) -> Generator[None, None, tuple[bytearray, bytearray]]:
    """Flags for the deleted and the inserted lines. Only those flagged as kept may match."""
    old_rest, new_rest = list(compress(old, old_kept)), list(compress(new, new_kept))
    deleted, inserted = bytearray(len(old_rest)), bytearray(len(new_rest))
    yield from mark_edits(old_rest, new_rest, deleted, inserted, minimal)
    return _spread(deleted, old_kept), _spread(inserted, new_kept)


def settle(
    old: Lines,
    new: Lines,
    deleted: bytearray,
    inserted: bytearray,
    start: int = 0,
    placers: tuple[Placer, Placer] | tuple[None, None] = (None, None),
) -> Iterator[Change]:
    """Slides the flagged runs into their places, and gives them as changes counted from `start`."""
    _slide(old, deleted, _runs(inserted), placers[0])
    old_runs = _runs(deleted)
    _slide(new, inserted, old_runs, placers[1])
    old_runs, new_runs = _runs(deleted), _runs(inserted)
    old_offset = new_offset = start
    for rank in sorted(old_runs.keys() | new_runs.keys()):
        old_start, new_start = old_offset + rank, new_offset + rank
        old_offset += old_runs.get(rank, 0)
        new_offset += new_runs.get(rank, 0)
        yield Change(old_start, old_offset + rank, new_start, new_offset + rank)


def _rough_root(number: int) -> int:
    """The greatest power of two whose square is at most `number`, and at least 1."""
    return 1 << (max(number, 1).bit_length() - 1) // 2


def _worth_searching(lines: Lines, others: Lines) -> Generator[None, None, bytes]:
    """Flags all lines but those that cannot match, and the common ones stranded among them.

    Leaving those out keeps the search fast, and stops a rewritten block being cut up at its blank lines.
    """
    counts: Counter[Hashable] = Counter()
    for start in range(0, len(others), _STEP):
        counts.update(others[start : start + _STEP])
        yield
    marks = bytearray()
    for start in range(0, len(lines), _STEP):
        marks += bytes(map(counts.__contains__, lines[start : start + _STEP]))
        yield
    # A common line matters only where all between two absent ones are common.
    often, stranded = 5 * _rough_root(len(lines) // 64), False
    for gap in re.finditer(b"\0(\1+)(?=\0)", marks):
        start, end = gap.span(1)
        if counts[lines[start]] > often and min(map(counts.__getitem__, lines[start:end])) > often:
            marks[start:end], stranded = _COMMON * (end - start), True
    if not stranded:
        return bytes(marks)
    return re.sub(b"\0[\0\2]*\0", lambda run: _strand(run[0]), bytes(marks)).replace(_COMMON, _PRESENT)


def _strand(run: bytes) -> bytes:
    """Counts as absent the common lines that are few, scattered and well inside a run of absent ones."""
    if not 0 < run.count(_COMMON) * 4 <= len(run):
        return run
    crowd = _rough_root(len(run) // 4) + 1
    run = re.sub(b"\2{%d,}" % crowd, lambda common: _PRESENT * len(common[0]), run)
    for _ in ("start", "end"):
        margin = min(
            (at for at in (run.find(_ABSENT * 3), run.find(_ABSENT, 8)) if at >= 0), default=len(run)
        )
        run = (run[:margin].replace(_COMMON, _PRESENT) + run[margin:])[::-1]
    return run.replace(_COMMON, _ABSENT)


def _spread(flags: bytearray, kept: bytes) -> bytearray:
    """Flags for all lines, given those of the lines that were searched; the others have changed."""
    result = bytearray(b"\1" * len(kept))
    used = 0
    for run in re.finditer(b"\1+", kept):
        start, end = run.span()
        result[start:end] = flags[used : used + end - start]
        used += end - start
    return result


def _runs(changed: bytearray) -> dict[int, int]:
    """The length of each run of changed lines, by its rank: the number of unchanged lines before it."""
    lengths = {}
    total = 0
    for run in re.finditer(b"\1\1*", changed):
        start, end = run.span()
        lengths[start - total] = end - start
        total += end - start
    return lengths


def _slide(lines: Lines, changed: bytearray, other_runs: dict[int, int], place: Placer | None) -> None:
    """Moves each run over equal lines: to join its neighbours, then to face the other file's, or down."""
    changed.append(0)  # Stops scans at both ends, since it is also `changed[-1]`.
    end = rank = 0
    while (start := changed.find(1, end)) >= 0:
        rank += start - end
        end = changed.find(0, start)
        length = top = 0
        facing = None
        while length != end - start:
            length = end - start
            while start and lines[start - 1] == lines[end - 1]:
                changed[start - 1], changed[end - 1] = 1, 0
                start, end, rank = changed.rfind(0, 0, start) + 1, end - 1, rank - 1
            top, facing = rank, rank if rank in other_runs else None
            while end < len(lines) and lines[start] == lines[end]:
                changed[start], changed[end] = 0, 1
                start, end, rank = start + 1, changed.find(0, end), rank + 1
                if rank in other_runs:
                    facing = rank
        if facing is None and place and rank > top:
            facing = rank - place(start, end, rank - top)
        if facing is not None and (back := rank - facing):
            changed[start:end] = bytes(length)
            start, end, rank = start - back, end - back, facing
            changed[start:end] = b"\1" * length
    changed.pop()
