"""fold: break long lines."""

import re

from kernel.files import check_gathered
from kernel.task import Task
from userland.command import Command
from userland.commands.text.operands import index
from userland.options import Arguments, Option
from userland.streams import Inputs

_WIDEST_BY_PATTERN = 1 << 16
_moves_cursor = re.compile(rb"[\t\r\x08]").search


def _fitting(line: bytes, start: int, width: int) -> int:
    """Where the text from `start` overflows, when some of its bytes move the cursor."""
    column = 0
    for at in range(start, len(line)):
        byte = line[at]
        column = (
            (column | 7) + 1
            if byte == 9
            else 0
            if byte == 13
            else max(column - 1, 0)
            if byte == 8
            else column + 1
        )
        if column > width and at > start:
            return at
    return len(line)


def _fold_line(line: bytes, width: int, at_blanks: bool, by_bytes: bool) -> bytes:
    plain = by_bytes or not _moves_cursor(line)
    if plain and not at_blanks:
        return b"\n".join([line[start : start + width] for start in range(0, len(line), width)])
    pieces, start = [], 0
    while (stop := start + width if plain else _fitting(line, start, width)) < len(line):
        if at_blanks:
            stop = max(line.rfind(b" ", start, stop), line.rfind(b"\t", start, stop)) + 1 or stop
        pieces.append(line[start:stop])
        start = stop
    return b"\n".join([*pieces, line[start:]])


@Command(
    "fold",
    "Break lines that are wider than 80 columns.",
    options=[
        Option("-b, --bytes", "count tabs, backspaces and carriage returns as one column"),
        Option("-s, --spaces", "break after a blank where there is one"),
        Option("-w, --width=WIDTH", "use WIDTH columns"),
    ],
    digits="width",
)
async def fold(task: Task, args: Arguments) -> int:
    width = index(args.get("width", "80"), "number of columns", 1)
    at_blanks, by_bytes = "spaces" in args, "bytes" in args

    rows = re.compile(rb".{1,%d}|^$" % width, re.MULTILINE).findall if width <= _WIDEST_BY_PATTERN else None

    def fold_block(block: bytes) -> bytes:
        if rows and not at_blanks and (by_bytes or not (9 in block or 13 in block or 8 in block)):
            return b"\n".join(rows(block))
        short = 0 if b"\t" in block else width
        lines = block.split(b"\n")
        return b"\n".join(
            [line if len(line) <= short else _fold_line(line, width, at_blanks, by_bytes) for line in lines]
        )

    with Inputs(task, "fold", args.operands) as inputs:
        async for reader in inputs:
            rest = b""  # Less than a row, so that a line with no end still flows.
            async for block in reader:
                folded, newline, rest = fold_block(rest + block).rpartition(b"\n")
                check_gathered(len(rest))
                await task.write(folded + newline)
            await task.write(rest)
    return inputs.status
