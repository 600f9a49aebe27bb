"""stty and tty: a terminal's settings and its name."""

import errno
from dataclasses import asdict, replace

from kernel.errors import error
from kernel.task import Task
from kernel.terminal import Mode, Terminal
from kernel.text import encode
from userland.command import Command
from userland.options import Arguments, CommandError, Option, UsageError
from userland.printf.quoting import locale_quote

_FLAGS = asdict(Mode())
_COOKED = {flag: True for flag in _FLAGS if flag != "echo"}
_RAW = dict.fromkeys(_COOKED, False)
# Each word, with the flags that it sets. Those that set none describe how the terminal always behaves.
_WORDS: dict[str, dict[str, bool]] = {
    **{flag: {flag: True} for flag in _FLAGS},
    **{"-" + flag: {flag: False} for flag in _FLAGS},
    **{
        word: {}
        for word in ("-ixon", "-ixoff", "-ixany", "-istrip", "-parenb", "cs8", "iutf8", "echoe", "echoctl")
    },
    "raw": _RAW,
    "-cooked": _RAW,
    "cooked": _COOKED,
    "-raw": _COOKED,
    "cbreak": {"icanon": False},
    "-cbreak": {"icanon": True},
    "opost": {"onlcr": True},
    "-opost": {"onlcr": False},
    "sane": _FLAGS,
}
_FIXED = {
    "min": ("1",),
    "time": ("0",),
    "erase": ("^?", "^H"),
    "intr": ("^C",),
    "eof": ("^D",),
    "susp": ("^Z",),
}
_KEYS = "intr = ^C; quit = ^\\; erase = ^?; kill = ^U; eof = ^D; susp = ^Z; werase = ^W; min = 1; time = 0;"


@Command(
    "stty",
    "Print or change the settings of the terminal on standard input.",
    usage="[-F DEVICE] [-a | -g | SETTING...]",
    options=[
        Option("-a, --all", "print every setting"),
        Option("-g, --save", "print the settings as one word, which restores them"),
        Option("-F, --file=DEVICE", "use this terminal"),
    ],
    notes="""Flags, each with a - form: echo icanon isig icrnl onlcr opost raw cooked cbreak.
Also: sane, size, speed, rows N, columns N.""",
    differences=["Only the flags listed exist, and the special keys, `min` and `time` cannot be changed."],
    raw=True,
)
async def stty(task: Task, args: Arguments) -> int:
    words = [
        part for word in args.operands for part in (word.split("=", 1) if word[:7] == "--file=" else [word])
    ]
    name, file = "'standard input'", task.file(0)
    if len(words) > 1 and words[0] in ("-F", "--file"):
        _, name, *words = words
        file = await task.fs.open(name)
    else:
        file.retain()
    with file:
        if not file.terminal:
            raise CommandError(f"{name}: {error(errno.ENOTTY).strerror}")
        await task.write(encode(_describe(file.terminal, words) or _change(file.terminal, words)))
    return 0


def _describe(terminal: Terminal, words: list[str]) -> str | None:
    flags = [flag if value else "-" + flag for flag, value in asdict(terminal.mode).items()]
    if words in (["-g"], ["--save"]):
        return ":".join(["sane", *(flag for flag in flags if flag[0] == "-")]) + "\n"
    if words in (["-a"], ["--all"]):
        size = f"rows {terminal.rows}; columns {terminal.columns};"
        return f"speed 38400 baud; {size} line = 0;\n{_KEYS}\n{' '.join(flags)}\n"
    if not words:
        return "speed 38400 baud; line = 0;\n" + "".join(flag + "\n" for flag in flags if flag[0] == "-")
    return None


def _change(terminal: Terminal, words: list[str]) -> str:
    """Nothing changes unless every word is understood."""
    mode, rows, columns, printed = terminal.mode, terminal.rows, terminal.columns, ""
    pending = [part for word in words for part in word.split(":")][::-1]
    while pending:
        word = pending.pop()
        if word in _WORDS:
            mode = replace(mode, **_WORDS[word])
        elif word in ("size", "speed"):
            printed += f"{rows} {columns}\n" if word == "size" else "38400\n"
        elif word not in ("rows", "cols", "columns", *_FIXED):
            raise UsageError(f"invalid argument {locale_quote(word)}")
        elif not pending:
            raise UsageError(f"missing argument to {locale_quote(word)}")
        elif word in _FIXED:
            if pending.pop() not in _FIXED[word]:
                raise CommandError(f"{locale_quote(word)} cannot be changed")
        elif (value := pending.pop()).isdecimal() and 0 < int(value[:6]) < 10000:
            rows, columns = (int(value), columns) if word == "rows" else (rows, int(value))
        else:
            raise CommandError(f"invalid integer argument: {locale_quote(value)}")
    terminal.mode = mode
    terminal.resize(rows, columns)
    return printed


@Command(
    "tty",
    "Print the name of the terminal on standard input.",
    usage="[-s]",
    options=[Option("-s, --silent, --quiet", "only set the status")],
    failure=2,
)
async def tty(task: Task, args: Arguments) -> int:
    if args.operands:
        raise UsageError(f"extra operand {locale_quote(args.operands[0])}")
    terminal = task.fds[0].terminal if 0 in task.fds else None
    if "silent" not in args:
        await task.write(encode((terminal.name if terminal else "not a tty") + "\n"))
    return 0 if terminal else 1
