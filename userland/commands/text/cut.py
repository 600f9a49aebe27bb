"""cut: select fields or bytes from each line."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import chain

from kernel.task import Task
from kernel.text import encode
from userland.command import Command
from userland.commands.text.lines import (
    ZERO_TERMINATED,
    filter_lines,
    interleave,
    join_lines,
    line_end,
    split_lines,
    terminated,
)
from userland.commands.text.ranges import END, Ranges, complement, parse_ranges
from userland.instant import Filter
from userland.options import Arguments, Option, UsageError
from userland.streams import Inputs

_LISTS = ("bytes", "characters", "fields")
_LARGE_BLOCK = 2048
_MAX_PATTERN_FIELDS = 32
_LINES_PER_MATCH = 8


def _cut_bytes(ranges: Ranges, joint: bytes, end: bytes, block: bytes) -> bytes:
    lines = split_lines(block, end)
    if len(ranges) == 1:
        part = slice(*ranges[0])
        return join_lines([line[part] for line in lines], end)
    parts = [slice(*bounds) for bounds in ranges]
    return join_lines([joint.join([piece for part in parts if (piece := line[part])]) for line in lines], end)


class _FieldCutter:
    def __init__(
        self, ranges: Ranges, delimiter: bytes, joint: bytes, end: bytes, only_delimited: bool
    ) -> None:
        self._ranges, self._delimiter, self._joint, self._end = ranges, delimiter, joint, end
        self._only_delimited = only_delimited
        self._suits_pattern = (
            bool(ranges)
            and delimiter not in (end, b"\xff")
            and all(bound <= _MAX_PATTERN_FIELDS or bound == END for pair in ranges for bound in pair)
            and (joint == delimiter or all(stop - start == 1 for start, stop in ranges))
            and (ranges[-1][0] > 0 or not only_delimited)
        )

    def cut(self, block: bytes) -> bytes:
        delimiter, end, joint, ranges = self._delimiter, self._end, self._joint, self._ranges
        if (
            len(block) > _LARGE_BLOCK
            and self._suits_pattern
            and (quick := self._cut_by_pattern(terminated(block, end)))
        ):
            return quick
        # When the delimiter is the line end, the whole input is one line.
        lines = [block.removesuffix(end)] if delimiter == end else split_lines(block, end)
        if self._only_delimited:
            lines = [line for line in lines if delimiter in line]
        splits = max(ranges[-1][1] if ranges else 0, 1)
        rows = (line.split(delimiter, splits) for line in lines)
        if len(ranges) == 1:
            part = slice(*ranges[0])
            return join_lines([joint.join(row[part]) if len(row) > 1 else row[0] for row in rows], end)
        parts = [slice(*bounds) for bounds in ranges]
        lines = [
            joint.join([field for part in parts for field in row[part]]) if len(row) > 1 else row[0]
            for row in rows
        ]
        return join_lines(lines, end)

    def _cut_by_pattern(self, block: bytes) -> bytes | None:
        """The quick way, which works if every line has the fields that are wanted.

        A line that lacks one runs on into the next, so that too few matches are found. Made-up lines
        complete the last match, and show that it is a real one.
        """
        lines, end, parts = block.count(self._end), self._end, len(self._ranges)
        made_up = _LINES_PER_MATCH - lines % _LINES_PER_MATCH
        padded = block + ((b"\xff" + self._delimiter) * _MAX_PATTERN_FIELDS + b"\xff" + end) * made_up
        has_more = block.count(self._delimiter, 0, block.index(end)) >= self._ranges[-1][1]
        for more_follow in (True, False) if has_more else (False,):
            matches = re.findall(self._pattern(more_follow), padded, re.DOTALL)
            if len(matches) * _LINES_PER_MATCH == lines + made_up and matches[-1][-1]:
                found = list(chain.from_iterable(matches))[: lines * parts]
                if parts == 1:
                    return join_lines(found, end)
                return interleave(found, ([self._joint] * (parts - 1) + [end]) * lines, len(found))
        return None

    def _pattern(self, more_follow: bool) -> bytes:
        """`re` excludes one byte far more quickly than two, and only a line's last field needs both."""
        delimiter, end = re.escape(self._delimiter), re.escape(self._end)
        field, last_field = b"[^%b]*+" % delimiter, b"[^%b%b]*+" % (delimiter, end)
        line, position = b"", 0
        for start, stop in self._ranges:
            line += (field + b".") * (start - position)
            if more_follow or stop < self._ranges[-1][1]:
                line += b"(%b)." % b".".join([field] * (stop - start))
            elif stop == END:
                line += b"([^%b]*+)" % end
            else:
                line += b"(%b)" % (b"%b?+" % delimiter).join([last_field] * (stop - start))
            position = stop
        return (line + b"[^%b]*+." % end) * _LINES_PER_MATCH + b"|.+"


@lru_cache(maxsize=64)
def _cutter(given: tuple[tuple[str, str | None], ...]) -> Callable[[bytes], bytes]:
    args = Arguments(list(given), [])
    lists = [(key, value or "") for key, value in given if key in _LISTS]
    if len(lists) != 1:
        needed = "you must specify a list of bytes, characters, or fields"
        raise UsageError("only one list may be specified" if lists else needed)
    by_field = lists[0][0] == "fields"
    delimiter = encode(args.get("delimiter", "\t")) or b"\0"
    if len(delimiter) > 1:
        raise UsageError("the delimiter must be a single character")
    if not by_field and "delimiter" in args:
        raise UsageError("an input delimiter may be specified only when operating on fields")
    if not by_field and "only-delimited" in args:
        raise UsageError("suppressing non-delimited lines makes sense\n\tonly when operating on fields")
    ranges = parse_ranges(lists[0][1], by_field)
    if "complement" in args:
        ranges = complement(ranges)
    joint = (encode(args.get("output-delimiter", "")) or b"\0") if "output-delimiter" in args else b""
    end = line_end(args)
    if by_field and ranges == [(0, 1)] and delimiter != end and "only-delimited" not in args:
        drop_rest = re.compile(b"%b[^%b]*" % (re.escape(delimiter), end)).sub
        return lambda block: drop_rest(b"", terminated(block, end))
    if by_field:
        return _FieldCutter(ranges, delimiter, joint or delimiter, end, "only-delimited" in args).cut
    return lambda block: _cut_bytes(ranges, joint, end, block)


def _filter(args: Arguments, _: bool) -> Filter:
    cutter = _cutter(tuple(args.given))
    return lambda data, _: (data and cutter(data), 0)


@Command(
    "cut",
    "Print the selected parts of each line.",
    usage="OPTION... [FILE]...",
    options=[
        Option("-b, --bytes=LIST", "select these bytes"),
        Option("-c, --characters=LIST", "the same as -b"),
        Option("-f, --fields=LIST", "select these fields, and lines that have no delimiter"),
        Option("-d, --delimiter=DELIM", "fields end at DELIM, not tab"),
        Option("-n", "has no effect, as in GNU cut"),
        Option("--complement", "select what LIST leaves out"),
        Option("-s, --only-delimited", "drop lines that have no delimiter"),
        Option("--output-delimiter=STRING", "join the parts with STRING"),
        ZERO_TERMINATED,
    ],
    notes="LIST is ranges joined by commas: N, N-, N-M or -M, counted from 1.",
    filter=_filter,
)
async def cut(task: Task, args: Arguments) -> int:
    cutter, end = _cutter(tuple(args.given)), line_end(args)
    if (encode(args.get("delimiter", "\t")) or b"\0") != end:
        return await filter_lines(task, "cut", args.operands, cutter, end)
    with Inputs(task, "cut", args.operands) as inputs:
        async for reader in inputs:
            if data := await reader.read_all():
                await task.write(cutter(data))
    return inputs.status
