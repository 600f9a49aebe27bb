"""echo and printf as programs, for xargs, env and find; the shell has its own builtins."""

import re

from kernel.task import Task
from kernel.text import encode
from userland.command import Command
from userland.instant import Result, show
from userland.options import Arguments, Option, UsageError
from userland.printf.escapes import GNU_ECHO, unescape
from userland.printf.formatter import gnu_printf


def _echoed(args: Arguments, _: object = None) -> Result:
    words, count = args.operands, 0
    if not words or words[0][:1] != "-":
        return encode(" ".join(words) + "\n"), 0
    while count < len(words) and words[count][:1] == "-" and re.fullmatch("-[neE]+", words[count]):
        count += 1
    flags, text = "".join(words[:count]), " ".join(words[count:])
    end = "" if "n" in flags else "\n"
    if flags and flags.rfind("e") > flags.rfind("E"):
        expanded = unescape(text, GNU_ECHO)
        text, end = expanded.text, "" if expanded.stopped else end
    return encode(text + end), 0


@Command(
    "echo",
    "Print the arguments, separated by spaces.",
    usage="[-neE] [STRING]...",
    raw=True,
    options=[
        Option("-n", "leave out the final newline"),
        Option("-e", "expand backslash escapes"),
        Option("-E", "do not expand them (the default)"),
    ],
    printer=_echoed,
)
async def echo(task: Task, args: Arguments) -> int:
    return await show(task, _echoed(args))


@Command(
    "printf",
    "Print the arguments according to FORMAT, as in C, reusing it until they run out.",
    usage="FORMAT [ARGUMENT]...",
    raw=True,
    notes="%b expands the backslash escapes of its argument, and %q quotes it for the shell.",
)
async def printf(task: Task, args: Arguments) -> int:
    words = args.operands[args.operands[:1] == ["--"] :]
    if not words:
        raise UsageError("missing operand")
    printed = gnu_printf(words[0], words[1:])
    await task.write(encode(printed.text))
    for message in printed.errors:
        await task.warn(f"printf: {message}")
    return printed.status
