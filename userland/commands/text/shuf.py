"""shuf: put lines in random order."""

import random
import re
import sys
from collections.abc import Sequence

from kernel.task import Task
from kernel.text import encode
from userland.command import Command
from userland.commands.text.destination import Destination
from userland.commands.text.lines import ZERO_TERMINATED, join_lines, line_end, split_lines
from userland.commands.text.operands import index, operands, read_operand
from userland.options import Arguments, CommandError, Option, UsageError
from userland.printf.quoting import locale_quote
from userland.streams import open_input

_BATCH = 8192


class _Draw:
    """Picks positions. Without repeats it is Fisher and Yates's shuffle, noting only what has moved."""

    def __init__(self, source: random.Random, size: int, repeats: bool) -> None:
        self._source, self._size, self._repeats = source, size, repeats
        self._moved: dict[int, int] = {}

    def take(self, wanted: int) -> list[int]:
        below, moved, drawn = self._source.randrange, self._moved, []
        if self._repeats:
            return [below(self._size) for _ in range(wanted)]
        for last in range(self._size - 1, self._size - 1 - wanted, -1):
            at = below(last + 1)
            drawn.append(moved.get(at, at))
            moved[at] = moved.pop(last, last)
        self._size -= wanted
        return drawn


def _range(text: str) -> tuple[int, int]:
    """The first number, and how many there are."""
    match = re.fullmatch(r"([0-9]{1,20})-([0-9]{1,20})", text)
    if not match or int(match[2]) + 1 < int(match[1]):
        raise CommandError(f"invalid input range: {locale_quote(text)}")
    return int(match[1]), int(match[2]) + 1 - int(match[1])


@Command(
    "shuf",
    "Print the input lines in random order.",
    usage="[OPTION]... [FILE]\n-e [OPTION]... [ARG]...\n-i LO-HI [OPTION]...",
    options=[
        Option("-e, --echo", "each ARG is a line"),
        Option("-i, --input-range=LO-HI", "each number from LO to HI is a line"),
        Option("-n, --head-count=COUNT", "print at most COUNT lines"),
        Option("-o, --output=FILE", "write to FILE, which may be the input"),
        Option("--random-source=FILE", "take the order from FILE"),
        Option("-r, --repeat", "lines may be chosen again"),
        ZERO_TERMINATED,
    ],
    differences=["`--random-source` gives a repeatable order, but not GNU's."],
)
async def shuf(task: Task, args: Arguments) -> int:
    end, repeats, numbered = line_end(args), "repeat" in args, "input-range" in args
    wanted = min((index(text, "line count") for text in args.all("head-count")), default=sys.maxsize)
    if "echo" in args and numbered:
        raise UsageError("cannot combine -e and -i options")
    sources = [] if "echo" in args else operands(args, 0, 0 if numbered else 1)
    lines: Sequence[bytes] = list(map(encode, args.operands))
    if sources:
        lines = split_lines(await read_operand(task, sources[0]), end) if wanted else []
    first, size = _range(args.get("input-range", "")) if numbered else (0, len(lines))
    if repeats and wanted and not size:
        raise CommandError("no lines to repeat")
    seed = None
    if (name := args.get("random-source")) is not None:
        with await open_input(task, name) as file:
            seed = await task.read(file, 4096)
    draw = _Draw(random.Random(seed), size, repeats)
    wanted = wanted if repeats else min(wanted, size)
    async with Destination(task, args.get("output", "-"), sources) as output:
        for done in range(0, wanted, _BATCH):
            drawn = draw.take(min(_BATCH, wanted - done))
            chosen = [b"%d" % (first + at) for at in drawn] if numbered else [lines[at] for at in drawn]
            await task.write(join_lines(chosen, end), output)
    return 0
