"""watch: run a command again and again, showing its output full screen."""

from itertools import zip_longest
from time import monotonic, time

from kernel.files import Capture, SourceFile
from kernel.runtimes import launch
from kernel.signals import SIGTSTP
from kernel.task import Task
from kernel.text import decode
from userland.command import Command
from userland.commands.system.identity import HOST
from userland.commands.system.waiting import parse_duration
from userland.dates.strftime import format_time
from userland.dates.zones import zone_for
from userland.options import Arguments, CommandError, Option, UsageError
from userland.screen.console import Console, key_name
from userland.screen.rows import COLOUR, lay_out

_SHORTEST_INTERVAL = 0.1
_COMMAND_FAILED = 8


@Command(
    "watch",
    "Run COMMAND every two seconds and show its output. q or Ctrl-C quits, and Space runs it now.",
    usage="[OPTION]... COMMAND...",
    options=[
        Option("-n, --interval=SECONDS", "wait this long between runs"),
        Option("-p, --precise", "count the time that the command takes"),
        Option("-d, --differences", "highlight what changed"),
        Option("-c, --color", "show colours"),
        Option("-t, --no-title", "leave out the heading"),
        Option("-w, --no-wrap", "cut long lines"),
        Option("-g, --chgexit", "quit when the output changes"),
        Option("-e, --errexit", "quit when the command fails"),
        Option("-x, --exec", "run the words as they are, not through sh -c"),
    ],
    differences=["It needs a terminal and cannot be suspended, and --errexit does not wait for a key."],
    permute=False,
)
async def watch(task: Task, args: Arguments) -> int:
    if not args.operands:
        raise UsageError("missing command")
    interval = max(
        parse_duration(args.get("interval", task.env.get("WATCH_INTERVAL", "2"))), _SHORTEST_INTERVAL
    )
    previous = None
    task.handlers = {**task.handlers, SIGTSTP: None}
    async with Console(task, task.file(1), signals=True) as console:
        await console.take_screen()
        while True:
            started = monotonic()
            status, output = await _run(task, console, args)
            if status and "errexit" in args:
                break
            if "chgexit" in args and previous not in (None, output):
                return 0
            heading = [] if "no-title" in args else [_heading(task, args, interval, console.columns), ""]
            await console.show([*heading, *_rows(output, previous or output, console, args)][: console.rows])
            previous = output
            try:
                wait = min(interval, 86400) - (monotonic() - started) * ("precise" in args)
                key = await task.within(wait, console.key())
            except TimeoutError:
                continue
            if key and key_name(key) == "q":
                return 0
    raise CommandError(f"the command exited with status {status}\n{output}".rstrip(), _COMMAND_FAILED)


async def _run(task: Task, console: Console, args: Arguments) -> tuple[int, str]:
    argv = args.operands if "exec" in args else ["sh", "-c", " ".join(args.operands)]
    env = {**task.env, "LINES": str(console.rows), "COLUMNS": str(console.columns)}
    with Capture() as output, SourceFile() as nothing:
        child = await launch(task, argv, env, {0: nothing, 1: output, 2: output})
    return await child.wait(), decode(output.value())


def _heading(task: Task, args: Arguments, interval: float, width: int) -> str:
    right = f" {HOST}: {format_time('%c', int(time()), zone_for(task.env.get('TZ')))}"
    left = f"Every {interval:.1f}s: {' '.join(args.operands)}"
    return lay_out(left.ljust(width - len(right)) + right, width, colours=False)[0]


def _rows(output: str, previous: str, console: Console, args: Arguments) -> list[str]:
    rows = []
    lines, old_lines = (text.split("\n", console.rows)[: console.rows] for text in (output, previous))
    for line, old in zip_longest(lines, old_lines, fillvalue=""):
        line = line[: console.rows * console.columns]
        plain, old = COLOUR.sub("", line), COLOUR.sub("", old)
        changed = [(at, at + 1) for at, character in enumerate(plain) if character != old[at : at + 1]]
        marks = changed if "differences" in args else []
        laid_out = lay_out(line if "color" in args else plain, console.columns, colours=True, marks=marks)
        rows += laid_out[:1] if "no-wrap" in args else laid_out
    return rows
