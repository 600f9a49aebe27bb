"""cut: select fields or bytes from each line."""

import re
from collections.abc import Callable
from functools import lru_cache

from kernel.task import Task
from kernel.text import encode
from userland.command import Command
from userland.commands.text.lines import (
    ZERO_TERMINATED,
    filter_lines,
    join_lines,
    line_end,
    split_lines,
    terminated,
)
from userland.commands.text.ranges import Ranges, complement, parse_ranges
from userland.options import Arguments, Option, UsageError
from userland.streams import Inputs

_LISTS = ("bytes", "characters", "fields")
_LARGE_BLOCK = 2048
_MAX_TABLE_FIELDS = 64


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
        self._other_bytes = bytes(range(256)).translate(None, delimiter + end)

    def cut(self, block: bytes) -> bytes:
        delimiter, end, joint, ranges = self._delimiter, self._end, self._joint, self._ranges
        if len(block) > _LARGE_BLOCK and (table := self._cut_table(terminated(block, end))):
            return table
        # When the delimiter is the line end, the whole input is one line.
        lines = [block.removesuffix(end)] if delimiter == end else split_lines(block, end)
        if self._only_delimited:
            lines = [line for line in lines if delimiter in line]
        splits = max(ranges[-1][1] if ranges else 0, 1)
        rows = [line.split(delimiter, splits) for line in lines]
        if len(ranges) == 1:
            part = slice(*ranges[0])
            return join_lines([joint.join(row[part]) if len(row) > 1 else row[0] for row in rows], end)
        parts = [slice(*bounds) for bounds in ranges]
        lines = [
            joint.join([field for part in parts for field in row[part]]) if len(row) > 1 else row[0]
            for row in rows
        ]
        return join_lines(lines, end)

    def _cut_table(self, block: bytes) -> bytes | None:
        """The quick way, for a block whose lines all have the same number of fields."""
        delimiter, end = self._delimiter, self._end
        skeleton = block.translate(None, self._other_bytes)
        width = skeleton.index(end) + 1
        if not 1 < width <= _MAX_TABLE_FIELDS or skeleton != skeleton[:width] * (len(skeleton) // width):
            return None
        ranges = [(start, min(stop, width)) for start, stop in self._ranges if start < width]
        if not ranges or self._joint != delimiter:
            return None
        pattern, position = b"", 0
        fields = [b"[^%b]*+" % re.escape(byte) for byte in [delimiter] * (width - 1) + [end]]
        for start, stop in ranges:
            pattern += b"".join(field + b"." for field in fields[position:start])
            pattern += b"(%b)." % b".".join(fields[start:stop])
            position = stop
        pattern += (fields[-1] + b".") * (position < width)
        found = re.findall(pattern, block, re.DOTALL)
        return join_lines(found if len(ranges) == 1 else list(map(delimiter.join, found)), end)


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
    if by_field:
        return _FieldCutter(ranges, delimiter, joint or delimiter, end, "only-delimited" in args).cut
    return lambda block: _cut_bytes(ranges, joint, end, block)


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
