"""env and printenv: show the environment, or run a command in a changed one."""

import re
from collections.abc import Iterable, Mapping

from kernel.signals import NAMES, SIGKILL, SIGSTOP, parse_signal
from kernel.task import Task
from kernel.text import encode
from userland.command import Command
from userland.commands.system.wrappers import FAILED, become
from userland.options import Arguments, CommandError, Option, UsageError
from userland.printf.quoting import gnu_quote, locale_quote

_NULL = Option("-0, --null", "end each line with NUL")
_MAX_SPLITS = 100
_SPLIT_PIECE = re.compile(r"\$\{([A-Za-z_]\w*)\}|\\.?|.", re.DOTALL | re.ASCII)
_SPLIT_ESCAPES = dict(zip("fnrtv#$_\"'\\", "\f\n\r\t\v#$ \"'\\", strict=True))

_ENV = Command(
    "env",
    "Run COMMAND in a changed environment, or print the environment.",
    usage="[OPTION]... [-] [NAME=VALUE]... [COMMAND [ARG]...]",
    options=[
        Option("-i, --ignore-environment", "start with an empty environment, as does a lone -"),
        _NULL,
        Option("-u, --unset=NAME", "remove a variable"),
        Option("-C, --chdir=DIR", "change directory first"),
        Option("-S, --split-string=TEXT", "split TEXT into arguments, for #! lines"),
        Option("--default-signal[=SIG,...]", "give signals their default action"),
        Option("--ignore-signal[=SIG,...]", "ignore signals"),
    ],
    differences=["There is no --block-signal, --list-signal-handling or --debug."],
    failure=FAILED,
    permute=False,
)


@_ENV
async def env(task: Task, args: Arguments) -> int:
    args = _with_split_strings(args, task.env)
    words = args.operands
    dash = words[:1] == ["-"]
    variables = {} if dash or "ignore-environment" in args else dict(task.env)
    for name in args.all("unset"):
        if not name or "=" in name:
            raise CommandError(f"cannot unset {locale_quote(name)}: Invalid argument")
        variables.pop(name, None)
    start = next((index for index in range(dash, len(words)) if "=" not in words[index]), len(words))
    variables.update(word.partition("=")[::2] for word in words[dash:start])
    if start == len(words):
        if "chdir" in args:
            raise UsageError("must specify command with --chdir (-C)")
        await _print(task, args, map("=".join, variables.items()))
        return 0
    if "null" in args:
        raise UsageError("cannot specify --null (-0) with command")
    if (directory := args.get("chdir")) is not None:
        try:
            await task.fs.chdir(directory)
        except OSError as failure:
            name = gnu_quote(directory, always=True)
            raise CommandError(f"cannot change directory to {name}: {failure.strerror}") from None
    _set_signals(task, args)
    task.env = variables
    return await become(task, words[start:])


@Command(
    "printenv",
    "Print the values of environment variables, or all of them with their names.",
    usage="[OPTION]... [VARIABLE]...",
    options=[_NULL],
    failure=2,
    permute=False,
)
async def printenv(task: Task, args: Arguments) -> int:
    values = [task.env[name] for name in args.operands if name in task.env]
    await _print(task, args, values if args.operands else map("=".join, task.env.items()))
    return int(len(values) < len(args.operands))


async def _print(task: Task, args: Arguments, lines: Iterable[str]) -> None:
    end = "\0" if "null" in args else "\n"
    await task.write(encode("".join(line + end for line in lines)))


def _set_signals(task: Task, args: Arguments) -> None:
    for key, names in args.given:
        if key.endswith("-signal"):
            signals = set(NAMES) if names is None else set(map(_signal, filter(None, names.split(","))))
            task.handlers = {
                signal: action for signal, action in task.handlers.items() if signal not in signals
            }
            if key == "ignore-signal":
                task.handlers = {**task.handlers, **dict.fromkeys(signals - {SIGKILL, SIGSTOP})}


def _signal(name: str) -> int:
    if signal := parse_signal(name):
        return signal
    raise UsageError(f"{locale_quote(name)}: invalid signal")


def _with_split_strings(args: Arguments, variables: Mapping[str, str]) -> Arguments:
    """The words that -S makes take its place, and may hold more options."""
    for _ in range(_MAX_SPLITS):
        if "split-string" not in args:
            return args
        index = [key for key, _ in args.given].index("split-string")
        later = [
            f"--{key}" if value is None else f"--{key}={value}" for key, value in args.given[index + 1 :]
        ]
        words = _split(args.given[index][1] or "", variables)
        rest = _ENV.parser.parse([*words, *later, *args.operands])
        args = Arguments(args.given[:index] + rest.given, rest.operands)
    raise CommandError("too many -S options")


def _split(text: str, variables: Mapping[str, str]) -> list[str]:
    words: list[str] = []
    quote, between_words = "", True
    for match in _SPLIT_PIECE.finditer(text):
        piece = match[0]
        if not quote and (piece == "\\c" or (piece == "#" and between_words)):
            break
        if not quote and (piece.isspace() or piece == "\\_"):
            between_words = True
            continue
        if piece in ("'", '"') and quote in ("", piece):
            quote, piece = "" if quote else piece, ""
        elif quote == "'":
            piece = piece[1] if piece in ("\\'", "\\\\") else piece
        elif match[1]:
            if match[1] not in variables:
                continue
            piece = variables[match[1]]
        elif piece == "$":
            raise CommandError(f"only ${{VARNAME}} expansion is supported, error at: {text[match.start() :]}")
        elif piece[0] == "\\":
            if piece[1:] not in _SPLIT_ESCAPES:
                raise CommandError(f"invalid sequence '{piece}' in -S")
            piece = _SPLIT_ESCAPES[piece[1]]
        if between_words:
            words.append("")
        words[-1] += piece
        between_words = False
    if quote:
        raise CommandError("no terminating quote in -S string")
    return words
