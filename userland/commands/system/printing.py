"""echo and printf as programs, for xargs, env and find; the shell has its own builtins."""

import re

from kernel.task import Task
from kernel.text import encode
from userland.command import Command
from userland.options import Arguments, Option, UsageError
from userland.printf.escapes import GNU_ECHO, unescape
from userland.printf.formatter import gnu_printf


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
)
async def echo(task: Task, args: Arguments) -> int:
    words = args.operands
    count = next((index for index, word in enumerate(words) if not re.fullmatch("-[neE]+", word)), len(words))
    flags, text = "".join(words[:count]), " ".join(words[count:])
    end = "" if "n" in flags else "\n"
    if flags.rfind("e") > flags.rfind("E"):
        expanded = unescape(text, GNU_ECHO)
        text, end = expanded.text, "" if expanded.stopped else end
    await task.write(encode(text + end))
    return 0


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
