"""tput and clear: the control sequences of xterm-256color."""

from collections.abc import Callable

from kernel.task import Task
from kernel.text import decode, encode
from userland.command import Command
from userland.options import Arguments, CommandError, Option, UsageError
from userland.streams import Reader

_UNKNOWN_CAPABILITY = 4
_CLEAR, _CLEAR_SCROLLBACK = "\x1b[H\x1b[2J", "\x1b[3J"

# What follows ESC [.
_CONTROLS = {
    "blink": "5m", "bold": "1m", "cbt": "Z", "civis": "?25l", "cnorm": "?12l\x1b[?25h", "cuf1": "C",
    "cuu1": "A", "cvvis": "?12;25h", "dch1": "P", "dim": "2m", "dl1": "M", "E3": "3J", "ed": "J", "el": "K",
    "el1": "1K", "home": "H", "il1": "L", "invis": "8m", "op": "39;49m", "rev": "7m", "ritm": "23m",
    "rmam": "?7l", "rmcup": "?1049l\x1b[23;0;0t", "rmir": "4l", "rmkx": "?1l\x1b>", "rmso": "27m",
    "rmul": "24m", "rmxx": "29m", "sitm": "3m", "smam": "?7h", "smcup": "?1049h\x1b[22;0;0t", "smir": "4h",
    "smkx": "?1h\x1b=", "smso": "7m", "smul": "4m", "smxx": "9m", "kdch1": "3~", "knp": "6~", "kpp": "5~",
    "init": "!p",
}  # fmt: skip
_STRINGS = {
    **{name: "\x1b[" + rest for name, rest in _CONTROLS.items()},
    "bel": "\a", "clear": _CLEAR + _CLEAR_SCROLLBACK, "cr": "\r", "cub1": "\b", "cud1": "\n", "ht": "\t",
    "ind": "\n", "kbs": "\x7f", "kcub1": "\x1bOD", "kcud1": "\x1bOB", "kcuf1": "\x1bOC", "kcuu1": "\x1bOA",
    "kend": "\x1bOF", "khome": "\x1bOH", "longname": "xterm with 256 colors", "rc": "\x1b8", "reset": "\x1bc",
    "ri": "\x1bM", "rmacs": "\x1b(B", "sc": "\x1b7", "sgr0": "\x1b(B\x1b[m", "smacs": "\x1b(0",
}  # fmt: skip
_COUNTED = {
    "cub": "D", "cud": "B", "cuf": "C", "cuu": "A", "dch": "P", "dl": "M", "ech": "X", "ich": "@", "il": "L",
    "indn": "S", "rin": "T",
}  # fmt: skip
_FLAGS = {
    "am": True,
    "bce": True,
    "km": True,
    "xenl": True,
    "bw": False,
    "hc": False,
    "hs": False,
    "os": False,
}


def _colour(base: int, number: int) -> str:
    if number < 16:
        return f"{base + number % 8 + (60 if number >= 8 else 0)}m"
    return f"{base + 8};5;{number}m"


_PARAMETERISED: dict[str, tuple[int, Callable[..., str]]] = {
    **{name: (1, ("{}" + letter).format) for name, letter in _COUNTED.items()},
    "csr": (2, lambda top, bottom: f"{top + 1};{bottom + 1}r"),
    "cup": (2, lambda row, column: f"{row + 1};{column + 1}H"),
    "hpa": (1, lambda column: f"{column + 1}G"),
    "vpa": (1, lambda row: f"{row + 1}d"),
    "setab": (1, lambda number: _colour(40, number)),
    "setaf": (1, lambda number: _colour(30, number)),
}
_TYPE = Option("-T TYPE", "the type of terminal, instead of $TERM")
_KEEP_SCROLLBACK = Option("-x", "do not clear the scrollback")
_DIFFERENCES = ["Every type of terminal but `dumb` is taken to be xterm-256color."]


@Command(
    "tput",
    "Print a terminal's control sequence, such as `setaf 1`, `bold`, `sgr0` or `cup 0 0`, or its `cols`.",
    usage="[OPTION]... CAPABILITY [NUMBER]...",
    options=[_TYPE, Option("-S", "read capabilities from standard input"), _KEEP_SCROLLBACK],
    differences=[*_DIFFERENCES, "Only the commonly used capabilities are known."],
    failure=2,
)
async def tput(task: Task, args: Arguments) -> int:
    dumb = _type(task, args) == "dumb"
    words = decode(await Reader(task, task.file(0)).read_all()).split() if "S" in args else args.operands
    if not words and "S" not in args:
        raise UsageError("missing capability")
    numbers = {**_size(task), "colors": -1 if dumb else 256, "pairs": -1 if dumb else 65536, "it": 8}
    strings = {**_STRINGS, "clear": _CLEAR} if "x" in args else _STRINGS
    pending = words[::-1]
    while pending:
        name = pending.pop()
        if name in numbers:
            await task.write(encode(f"{numbers[name]}\n"))
        elif name not in strings and name not in _PARAMETERISED and name not in _FLAGS:
            raise CommandError(f"unknown terminfo capability '{name}'", _UNKNOWN_CAPABILITY)
        elif dumb or not _FLAGS.get(name, True):
            return 1
        elif name in _PARAMETERISED:
            count, sequence = _PARAMETERISED[name]
            values = [
                int(pending.pop()[:9]) if pending and pending[-1].isdecimal() else 0 for _ in range(count)
            ]
            await task.write(encode("\x1b[" + sequence(*values)))
        else:
            await task.write(encode(strings.get(name, "")))
    return 0


@Command(
    "clear",
    "Clear the screen.",
    usage="[OPTION]...",
    options=[_TYPE, _KEEP_SCROLLBACK],
    differences=_DIFFERENCES,
)
async def clear(task: Task, args: Arguments) -> int:
    if args.operands:
        raise UsageError(f"extra operand '{args.operands[0]}'")
    if _type(task, args) == "dumb":
        return 1
    await task.write(encode(_CLEAR if "x" in args else _STRINGS["clear"]))
    return 0


def _type(task: Task, args: Arguments) -> str:
    if name := args.get("T", task.env.get("TERM", "")):
        return name
    raise CommandError("No value for $TERM and no -T specified")


def _size(task: Task) -> dict[str, int]:
    terminal = next((file.terminal for fd in (2, 1, 0) if (file := task.fds.get(fd)) and file.terminal), None)
    size = {"lines": terminal.rows, "cols": terminal.columns} if terminal else {"lines": 24, "cols": 80}
    for name, variable in (("lines", "LINES"), ("cols", "COLUMNS")):
        if (value := task.env.get(variable, "")).isdecimal():
            size[name] = int(value[:9])
    return size
