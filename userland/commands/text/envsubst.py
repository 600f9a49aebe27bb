"""envsubst: replace references to environment variables."""

import re

from kernel.task import Task
from kernel.text import encode
from userland.command import Command
from userland.commands.text.lines import filter_lines, join_lines
from userland.options import Arguments, CommandError, Option

_REFERENCE = re.compile(rb"\$(\{)?([A-Za-z_]\w*)(?(1)\})")


@Command(
    "envsubst",
    "Copy standard input, replacing $NAME and ${NAME}: all of them, or those in SHELL-FORMAT.",
    usage="[OPTION] [SHELL-FORMAT]",
    options=[Option("-v, --variables", "print the names that occur in SHELL-FORMAT")],
)
async def envsubst(task: Task, args: Arguments) -> int:
    if len(args.operands) > 1:
        raise CommandError("too many arguments")
    names = [name for text in args.operands for _, name in _REFERENCE.findall(encode(text))]
    if "variables" in args:
        if not args.operands:
            raise CommandError("missing arguments")
        await task.write(join_lines(names))
        return 0

    def value(match: re.Match[bytes]) -> bytes:
        return (
            encode(task.env.get(match[2].decode(), ""))
            if match[2] in names or not args.operands
            else match[0]
        )

    return await filter_lines(task, "envsubst", [], lambda block: _REFERENCE.sub(value, block))
