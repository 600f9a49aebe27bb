"""paste: put the lines of files side by side."""

import re
from collections import Counter
from contextlib import ExitStack
from itertools import chain, cycle, islice, repeat, starmap, zip_longest

from kernel.task import Task
from kernel.text import encode
from userland.command import Command
from userland.commands.text.lines import (
    ZERO_TERMINATED,
    LineQueue,
    interleave,
    join_lines,
    line_end,
    read_lines,
)
from userland.instant import Filter
from userland.options import Arguments, CommandError, Option
from userland.streams import Inputs, Reader, open_input

_ESCAPES = {b"0": b"", b"b": b"\b", b"f": b"\f", b"n": b"\n", b"r": b"\r", b"t": b"\t", b"v": b"\v"}


def _delimiters(text: str) -> list[bytes]:
    written = re.findall(rb"\\.|.", encode(text), re.DOTALL)
    if written[-1:] == [b"\\"]:
        raise CommandError(f"delimiter list ends with an unescaped backslash: {text}")
    return [_ESCAPES.get(item[1:], item[-1:]) for item in written] or [b""]


async def _serial(task: Task, names: list[str], delimiters: list[bytes], end: bytes) -> int:
    with Inputs(task, "paste", names) as inputs:
        async for reader in inputs:
            gaps = chain([b""], cycle(delimiters))
            while lines := await read_lines(reader, end):
                await task.write(interleave(islice(gaps, len(lines)), lines, len(lines)))
            await task.write(end)
    return inputs.status


async def _parallel(task: Task, queues: list[LineQueue], delimiters: list[bytes], end: bytes) -> None:
    """Standard input may fill several columns, which then take its lines in turn."""
    uses = Counter(queues)
    gaps = [*islice(cycle(delimiters), len(queues) - 1), b""]
    template = b"".join(b"%b" + gap.replace(b"%", b"%%") for gap in gaps)
    render = gaps[0].join if len(set(gaps[:-1])) == 1 else template.__mod__
    while True:
        for queue, times in uses.items():
            while len(queue.lines) < times and await queue.fill():
                pass
        unfinished = [len(queue.lines) // times for queue, times in uses.items() if not queue.ended]
        if not unfinished and not any(queue.lines for queue in uses):
            return
        rows = min(unfinished, default=1)
        taken = {
            queue: starmap(queue.lines.popleft, repeat((), min(rows * times, len(queue.lines))))
            for queue, times in uses.items()
        }
        table = zip_longest(*[taken[queue] for queue in queues], fillvalue=b"")
        await task.write(join_lines([*map(render, table)], end))


def _filter(args: Arguments, _: bool) -> Filter | None:
    gap, *others = _delimiters(args.get("delimiters", "\t"))
    if others or "serial" not in args or "zero-terminated" in args:
        return None
    return lambda data, _: (data.removesuffix(b"\n").replace(b"\n", gap) + b"\n", 0)


@Command(
    "paste",
    "Join the corresponding lines of the files, with tabs between.",
    options=[
        Option("-d, --delimiters=LIST", "use the characters of LIST in turn, not tabs"),
        Option("-s, --serial", "join the lines of each file into one"),
        ZERO_TERMINATED,
    ],
    filter=_filter,
)
async def paste(task: Task, args: Arguments) -> int:
    names, end = args.operands or ["-"], line_end(args)
    delimiters = _delimiters(args.get("delimiters", "\t"))
    if "serial" in args:
        return await _serial(task, names, delimiters, end)
    with ExitStack() as opened:
        queues: list[LineQueue] = []
        for position, name in enumerate(names):
            if name == "-" and (first := names.index(name)) < position:
                queues.append(queues[first])
            else:
                queues.append(
                    LineQueue(Reader(task, opened.enter_context(await open_input(task, name))), end)
                )
        await _parallel(task, queues, delimiters, end)
    return 0
