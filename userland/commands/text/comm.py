"""comm: compare two sorted files line by line."""

from collections import deque

from kernel.task import Task
from kernel.text import encode
from userland.command import Command
from userland.commands.text.lines import LineQueue
from userland.commands.text.operands import operands
from userland.commands.text.pairing import OPTIONS, Pairing
from userland.options import Arguments, Option
from userland.streams import Reader, open_input

_BOTH = 2


async def _compare(pairing: Pairing, queues: list[LineQueue], indents: list[bytes | None]) -> list[int]:
    """Print the columns whose indent is not `None`, and count the lines of each."""
    current = [queue.lines.popleft() if await queue.fill() else None for queue in queues]
    pending: list[deque[bytes]] = [queue.lines for queue in queues]
    descended, totals, emit = [False, False], [0, 0, 0], pairing.output.append
    while True:
        left, right = current
        if left is not None and (right is None or left <= right):
            line, column = left, _BOTH if left == right else 0
        elif right is not None:
            line, column = right, 1
        else:
            return totals
        totals[column] += 1
        if (indent := indents[column]) is not None:
            emit(indent + line)
        if column != _BOTH:
            pairing.seen_unpaired = True
        for side in (0, 1) if column == _BOTH else (column,):
            if pending[side] or await pairing.fill(queues[side]):
                current[side] = following = pending[side].popleft()
                descended[side] = following < line
            else:
                current[side] = None
            if descended[side]:
                await pairing.disorder(side, f"file {side + 1} is not in sorted order")


@Command(
    "comm",
    "Print three columns: lines only in FILE1, only in FILE2, and in both. The files must be sorted.",
    usage="[OPTION]... FILE1 FILE2",
    options=[
        Option("-1", "leave out the lines that are only in FILE1"),
        Option("-2", "leave out the lines that are only in FILE2"),
        Option("-3", "leave out the lines that are in both"),
        Option("--output-delimiter=STR", "separate the columns with STR"),
        Option("--total", "end with the number of lines in each column"),
        *OPTIONS,
    ],
)
async def comm(task: Task, args: Arguments) -> int:
    names, pairing = operands(args, 2, 2), Pairing(task, "comm", args)
    delimiter = encode(args.get("output-delimiter", "\t")) or b"\0"
    shown = [column for column in "123" if column not in args]
    indents = [delimiter * shown.index(column) if column in shown else None for column in "123"]
    with await open_input(task, names[0]) as left, await open_input(task, names[1]) as right:
        totals = await _compare(
            pairing, [LineQueue(Reader(task, file), pairing.end) for file in (left, right)], indents
        )
    if "total" in args:
        pairing.output.append(delimiter.join([*(b"%d" % total for total in totals), b"total"]))
    return await pairing.finish()
