"""Groups changes into hunks with context, and writes hunks in the unified and context formats."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from userland.diff.changes import Change, find_changes, split_lines

KEEP, DELETE, INSERT = b" ", b"-", b"+"
NO_NEWLINE = b"\n\\ No newline at end of file\n"

Paint = Callable[[bytes, bytes], bytes]
"""Given a marker (`@` for a hunk's header) and a line without its newline, returns the line to show."""


@dataclass(slots=True)
class Hunk:
    """Starts count from 0. Each run is a marker and the lines that it applies to."""

    old_start: int
    new_start: int
    runs: list[tuple[bytes, Sequence[bytes]]] = field(default_factory=list)
    heading: bytes = b""

    @property
    def old(self) -> list[bytes]:
        return [line for marker, lines in self.runs if marker != INSERT for line in lines]

    @property
    def new(self) -> list[bytes]:
        return [line for marker, lines in self.runs if marker != DELETE for line in lines]

    def reversed(self) -> "Hunk":
        opposite = {KEEP: KEEP, DELETE: INSERT, INSERT: DELETE}
        runs = [(opposite[marker], lines) for marker, lines in self.runs]
        ordered = [run for block in _blocks(runs) for run in sorted(block, key=lambda run: run[0] == INSERT)]
        return Hunk(self.new_start, self.old_start, ordered, self.heading)


def _blocks(runs: Iterable[tuple[bytes, Sequence[bytes]]]) -> Iterator[list[tuple[bytes, Sequence[bytes]]]]:
    return (list(block) for _, block in groupby(runs, key=lambda run: run[0] == KEEP))


def make_hunks(
    old: Sequence[bytes],
    new: Sequence[bytes],
    changes: Iterable[Change],
    context: int = 3,
    trivial: Callable[[Change], bool] = lambda change: False,
) -> Iterator[Hunk]:
    """A trivial change is shown only where it lies in the context of another."""
    groups: list[list[Change]] = []
    for change in changes:
        reach = context if trivial(change) else 2 * context + 1
        if groups and change.old_start - groups[-1][-1].old_end < reach:
            groups[-1].append(change)
        else:
            groups.append([change])
    for group in groups:
        if all(map(trivial, group)):
            continue
        lead = min(context, group[0].old_start, group[0].new_start)
        position = group[0].old_start - lead
        hunk = Hunk(position, group[0].new_start - lead)
        for change in group:
            hunk.runs += (
                (KEEP, old[position : change.old_start]),
                (DELETE, old[change.old_start : change.old_end]),
                (INSERT, new[change.new_start : change.new_end]),
            )
            position = change.old_end
        hunk.runs.append((KEEP, old[position : position + min(context, len(new) - group[-1].new_end)]))
        hunk.runs = [run for run in hunk.runs if run[1]]
        yield hunk


def plain(marker: bytes, line: bytes) -> bytes:
    return line


def prefixed(prefix: bytes, lines: Sequence[bytes], paint: Paint = plain, marker: bytes = KEEP) -> bytes:
    if not lines:
        return b""
    if paint is plain:
        text = prefix + prefix.join(lines)
        return text if text.endswith(b"\n") else text + NO_NEWLINE
    text = b"\n".join([paint(marker, prefix + line.removesuffix(b"\n")) for line in lines])
    return text + (b"\n" if lines[-1].endswith(b"\n") else NO_NEWLINE)


def line_range(start: int, end: int, separator: bytes = b",") -> bytes:
    """`start:end` as the first and last line number; an empty range is named by the line before it."""
    return b"%d%b%d" % (start + 1, separator, end) if end - start > 1 else b"%d" % end


def _unified_range(start: int, count: int) -> bytes:
    return b"%d" % (start + 1) if count == 1 else b"%d,%d" % (start + bool(count), count)


def format_unified(hunk: Hunk, paint: Paint = plain, gap: bytes = b"") -> bytes:
    ranges = _unified_range(hunk.old_start, len(hunk.old)), _unified_range(hunk.new_start, len(hunk.new))
    header = paint(b"@", b"@@ -%b +%b @@" % ranges) + (hunk.heading and b" " + hunk.heading) + b"\n"
    return header + b"".join(
        [
            prefixed(gap if gap and marker == KEEP else marker + gap, lines, paint, marker)
            for marker, lines in hunk.runs
        ]
    )


def format_context(hunk: Hunk, paint: Paint = plain, gap: bytes = b" ") -> bytes:
    pieces = [b"*" * 15, hunk.heading and b" " + hunk.heading, b"\n"]
    for own, start, count, frame in (
        (DELETE, hunk.old_start, len(hunk.old), b"*** %b ****"),
        (INSERT, hunk.new_start, len(hunk.new), b"--- %b ----"),
    ):
        pieces += paint(b"@", frame % line_range(start, start + count)), b"\n"
        if any(marker == own for marker, _ in hunk.runs):
            for block in _blocks(hunk.runs):
                replaces = len({marker for marker, _ in block}) > 1
                pieces += [
                    prefixed((b"!" if replaces else marker) + gap, lines, paint, own)
                    for marker, lines in block
                    if marker in (own, KEEP)
                ]
    return b"".join(pieces)


def unified_diff(old: bytes, new: bytes, old_label: str, new_label: str, context: int = 3) -> bytes:
    """A whole patch for one file; empty if nothing differs."""
    before, after = split_lines(old), split_lines(new)
    hunks = make_hunks(before, after, find_changes(before, after, horizon=context), context)
    body = b"".join(map(format_unified, hunks))
    return body and f"--- {old_label}\n+++ {new_label}\n".encode("utf-8", "surrogateescape") + body
