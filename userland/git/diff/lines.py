"""Line differences, choosing among equally short answers as git does."""

import re
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from functools import partial

from kernel.task import Task
from userland.diff.changes import Change, mark_changes, settle
from userland.diff.myers import common_prefix, common_suffix

Lines = Sequence[bytes]
Marks = Generator[None, None, tuple[bytearray, bytearray]]

_WINDOW = 100
_MAX_BLANKS = 20
_MAX_OCCURRENCES = 64
# The histogram search indexes a stretch anew at each level; past this many lines in all, Myers's takes over.
_HISTOGRAM_BUDGET = 400_000


async def diff_lines(
    task: Task, old: Lines, new: Lines, algorithm: str = "myers", key: Callable[[bytes], bytes] | None = None
) -> list[Change]:
    """`key` gives what is compared of a line."""
    changes = []
    for change in _scan(old, new, algorithm, key, by_indent=True):
        if change:
            changes.append(change)
        elif task.due():
            await task.pause()
    return changes


def changes_for_merge(old: Lines, new: Lines) -> list[Change]:
    return [change for change in _scan(old, new, "histogram", None, by_indent=False) if change]


def _scan(
    old: Lines, new: Lines, algorithm: str, key: Callable[[bytes], bytes] | None, by_indent: bool
) -> Iterator[Change | None]:
    placers = (partial(_place, old), partial(_place, new)) if by_indent else (None, None)
    if key:
        old, new = list(map(key, old)), list(map(key, new))
    marks = _histogram(old, new) if algorithm == "histogram" else _myers(old, new, algorithm == "minimal")
    deleted, inserted = yield from marks
    yield from settle(old, new, deleted, inserted, 0, placers)


def _myers(old: Lines, new: Lines, minimal: bool = False) -> Marks:
    shorter = min(len(old), len(new))
    head = common_prefix(old, 0, new, 0, shorter)
    tail = common_suffix(old, len(old), new, len(new), shorter - head)
    before, after = old[head : len(old) - tail], new[head : len(new) - tail]
    kept = _candidates(before, len(old), new), _candidates(after, len(new), old)
    deleted, inserted = yield from mark_changes(before, after, *kept, minimal)
    return bytearray(head) + deleted + bytes(tail), bytearray(head) + inserted + bytes(tail)


def _candidates(lines: Lines, total: int, others: Lines) -> bytes:
    """Flags all lines but those that cannot match, and very common ones that are surrounded by such."""
    if not lines:
        return b""
    counts, often = Counter(others), min(1 << (total.bit_length() + 1) // 2, 1024)
    marks = bytes([2 if (count := counts.get(line, 0)) >= often else count > 0 for line in lines])
    kept = bytearray(marks.replace(b"\2", b"\1"))
    for run in re.finditer(b"\0[\0\2]*\0", marks):
        start, end = marks.rfind(1, 0, run.start()) + 1, marks.find(1, run.end()) % (len(marks) + 1)
        for common in re.finditer(b"\2", run[0]):
            at = run.start() + common.start()
            above, below = marks[max(start, at - _WINDOW) : at], marks[at + 1 : min(end, at + 1 + _WINDOW)]
            absent = above.count(0) + below.count(0)
            if 0 in above and 0 in below and 3 * (len(above) + len(below) - absent + 2) < absent:
                kept[at] = 0
    return bytes(kept)


def _histogram(old: Lines, new: Lines) -> Marks:
    deleted, inserted = bytearray(len(old)), bytearray(len(new))
    boxes, budget = [(0, len(old), 0, len(new))], _HISTOGRAM_BUDGET
    while boxes:
        left, right, top, bottom = boxes.pop()
        before, after = old[left:right], new[top:bottom]
        budget -= len(before) + len(after)
        if budget > 0 and (anchor := _rarest_run(before, after)):
            x, y, length = anchor
            boxes += (left, left + x, top, top + y), (left + x + length, right, top + y + length, bottom)
        else:
            deleted[left:right], inserted[top:bottom] = yield from _myers(before, after)
        yield None
    return deleted, inserted


def _rarest_run(old: Lines, new: Lines) -> tuple[int, int, int] | None:
    """Where a common run starts in each, and its length: the longest, or the one with the rarest line."""
    places: dict[bytes, list[int]] = {}
    for at, line in enumerate(old):
        places.setdefault(line, []).append(at)
    best, fewest, y = (0, 0, 1), _MAX_OCCURRENCES + 1, 0
    while y < len(new):
        following, covered = y + 1, 0
        candidates = places.get(new[y], ())
        for x in candidates if len(candidates) <= fewest else ():
            if x >= covered:
                back = common_suffix(old, x, new, y, min(x, y))
                ahead = common_prefix(old, x, new, y, min(len(old) - x, len(new) - y))
                count = (
                    1
                    if len(candidates) == 1
                    else min(len(places[line]) for line in old[x - back : x + ahead])
                )
                following, covered = max(following, y + ahead), x + ahead
                if back + ahead > best[2] or count < fewest:
                    best, fewest = (x - back, y - back, back + ahead), count
        y = following
    return best if fewest <= _MAX_OCCURRENCES else None


def _place(lines: Lines, start: int, end: int, slack: int) -> int:
    """Git's indent heuristic: prefer a run whose edges fall at blank lines and shallow indentation."""
    best, best_indent, best_penalty = -1, 0, 0
    for back in range(min(slack, end - start + 1, _WINDOW), -1, -1):
        indent, penalty = map(sum, zip(_edge(lines, start - back), _edge(lines, end - back), strict=True))
        if best < 0 or 60 * ((indent > best_indent) - (indent < best_indent)) + penalty - best_penalty <= 0:
            best, best_indent, best_penalty = back, indent, penalty
    return best


def _indent(line: bytes) -> int:
    """-1 for a blank line."""
    text = line.lstrip()
    return min(len(line[: len(line) - len(text)].expandtabs()), 200) if text else -1


def _nearest(lines: Lines, places: range) -> tuple[int, int]:
    """How many blank lines come first, and the indentation after them."""
    for blanks, at in enumerate(places[:_MAX_BLANKS]):
        if (indent := _indent(lines[at])) >= 0:
            return blanks, indent
    return (_MAX_BLANKS, 0) if len(places) >= _MAX_BLANKS else (len(places), -1)


def _edge(lines: Lines, at: int) -> tuple[int, int]:
    """The indentation at a cut before line `at`, and the penalty for cutting there. The weights are git's."""
    indent = _indent(lines[at]) if at < len(lines) else -1
    blanks_above, above = _nearest(lines, range(at - 1, -1, -1))
    blanks_below, below = _nearest(lines, range(at + 1, len(lines)))
    blanks_below = blanks_below + 1 if indent < 0 else 0
    blanks = blanks_above + blanks_below
    penalty = (at == 0) + 21 * (at >= len(lines)) - 30 * blanks + 6 * blanks_below
    indent = below if indent < 0 else indent
    if indent > above >= 0:
        penalty += 10 if blanks else -4
    elif 0 <= indent < above:
        penalty += 17 if blanks else 24 if below > indent else 23
    return indent, penalty
