"""ps, pgrep and pkill: list and find tasks."""

from collections.abc import Callable

from kernel.signals import parse_signal
from kernel.task import Task
from kernel.text import encode
from userland import regex
from userland.command import Command
from userland.options import Arguments, CommandError, Option, UsageError


def _name(task: Task) -> str:
    return task.argv[0].rpartition("/")[2] if task.argv else ""


def _state(task: Task) -> str:
    return "T" if task.stopped else "R" if task is task.kernel.current else "S"


_COLUMNS: dict[str, tuple[str, Callable[[Task], int | str]]] = {
    "pid": ("PID", lambda task: task.pid),
    "ppid": ("PPID", lambda task: task.parent.pid if task.parent else 0),
    "pgid": ("PGID", lambda task: task.pgid),
    "user": ("USER", lambda _: "user"),
    "tty": ("TTY", lambda task: task.terminal.name.removeprefix("/dev/") if task.terminal else "?"),
    "stat": ("STAT", _state),
    "state": ("S", _state),
    "comm": ("COMMAND", _name),
    "args": ("COMMAND", lambda task: " ".join(task.argv)),
    "command": ("COMMAND", lambda task: " ".join(task.argv)),
    "cmd": ("CMD", lambda task: " ".join(task.argv)),
}


def _visible(task: Task) -> list[Task]:
    return [other for other in task.kernel.tasks.values() if task.sees(other)]


def _numbers(lists: list[str]) -> set[int]:
    words = " ".join(lists).replace(",", " ").split()
    if not all(word.isascii() and word.isdigit() and len(word) < 20 for word in words):
        raise UsageError("process ID list syntax error")
    return {int(word) for word in words}


def _bsd_options(words: list[str]) -> list[str]:
    return ["-ef", *words[1:]] if words and words[0] and set(words[0].lstrip("-")) <= set("auxw") else words


@Command(
    "ps",
    "List tasks.",
    usage="[OPTION]... [PID]...\naux",
    options=[
        Option("-e, -A", "every task (the default)"),
        Option("-f", "show the parent and the process group too"),
        Option("-p, --pid=LIST", "only these tasks"),
        Option("--ppid=LIST", "only the children of these tasks"),
        Option("-o, --format=LIST", f"columns, each NAME or NAME=HEADING: {', '.join(_COLUMNS)}"),
        Option("--no-headers", "leave out the headings"),
    ],
    differences=["It lists every task by default, and has no columns for time or memory."],
    prepare=_bsd_options,
)
async def ps(task: Task, args: Arguments) -> int:
    pids, parents = _numbers([*args.all("pid"), *args.operands]), _numbers(args.all("ppid"))
    tasks = _visible(task)
    if pids or parents:
        tasks = [each for each in tasks if each.pid in pids or (each.parent and each.parent.pid in parents)]
    default = "user,pid,ppid,pgid,tty,stat,cmd" if "f" in args else "pid,tty,stat,cmd"
    columns = []
    for name, equals, heading in (
        word.partition("=") for word in (",".join(args.all("format")) or default).split(",")
    ):
        if name not in _COLUMNS:
            raise UsageError(f'unknown user-defined format specifier "{name}"')
        usual, value = _COLUMNS[name]
        columns.append(
            (heading if equals else usual, name.endswith("id"), [str(value(each)) for each in tasks])
        )
    headed = "no-headers" not in args and any(heading for heading, _, _ in columns)
    padded = []
    for heading, numeric, cells in columns:
        cells = [heading, *cells] if headed else cells
        width = max(map(len, cells), default=0)
        padded.append([cell.rjust(max(width, 7)) if numeric else cell.ljust(width) for cell in cells])
    await task.write(encode("".join(" ".join(row).rstrip() + "\n" for row in zip(*padded, strict=True))))
    return 0 if tasks else 1


_MATCHING = [
    Option("-f, --full", "match the whole command line, not just the name"),
    Option("-x, --exact", "the pattern must match all of it"),
    Option("-P, --parent=LIST", "only the children of these tasks"),
]


def _matching(task: Task, args: Arguments) -> list[Task]:
    parents = _numbers(args.all("parent"))
    if len(args.operands) > 1 or not (args.operands or parents):
        raise UsageError("needs one pattern")
    try:
        flags = regex.WHOLE if "exact" in args else 0
        pattern = regex.compile("".join(args.operands), regex.Syntax.EXTENDED, flags)
    except regex.RegexError as failure:
        raise CommandError(str(failure)) from None
    return [
        each
        for each in _visible(task)
        if each is not task
        and pattern.test(" ".join(each.argv) if "full" in args else _name(each))
        and (not parents or (each.parent and each.parent.pid in parents))
    ]


@Command(
    "pgrep",
    "List the tasks whose names match a pattern.",
    usage="[OPTION]... PATTERN",
    options=[
        *_MATCHING,
        Option("-l, --list-name", "show names"),
        Option("-a, --list-full", "show command lines"),
    ],
    failure=2,
)
async def pgrep(task: Task, args: Arguments) -> int:
    found = _matching(task, args)
    for each in found:
        shown = each.argv if "list-full" in args else [_name(each)] if "list-name" in args else []
        await task.write(encode(" ".join([str(each.pid), *shown]) + "\n"))
    return 0 if found else 1


def _signal_option(words: list[str]) -> list[str]:
    is_signal = words and words[0].startswith("-") and parse_signal(words[0][1:]) is not None
    return [f"--signal={words[0][1:]}", *words[1:]] if is_signal else words


@Command(
    "pkill",
    "Signal the tasks whose names match a pattern.",
    usage="[-SIGNAL] [OPTION]... PATTERN",
    options=[*_MATCHING, Option("--signal=SIGNAL", "send this instead of TERM")],
    failure=2,
    prepare=_signal_option,
)
async def pkill(task: Task, args: Arguments) -> int:
    signal = parse_signal(args.get("signal", "TERM"))
    if signal is None:
        raise UsageError(f"unknown signal '{args.get('signal')}'")
    found = _matching(task, args)
    for each in found:
        each.signal(signal)
    return 0 if found else 1
