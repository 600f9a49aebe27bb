"""nice and nohup, and the step that every command which runs another one shares."""

import re

from kernel.files import APPEND, O_WRONLY
from kernel.runtimes import Executable, find
from kernel.signals import SIGHUP
from kernel.task import Become, Task
from kernel.text import encode
from userland.command import Command
from userland.options import Arguments, CommandError, Option, UsageError
from userland.printf.quoting import gnu_quote, locale_quote

FAILED = 125


async def find_command(task: Task, name: str, wording: str = "failed to run command {name}") -> Executable:
    """Fails with status 127 if there is no such command, and 126 if it cannot be run."""
    try:
        return await find(task, name)
    except OSError as failure:
        status = 127 if isinstance(failure, FileNotFoundError) else 126
        raise CommandError(f"{wording.format(name=locale_quote(name))}: {failure.strerror}", status) from None


async def become(task: Task, argv: list[str], wording: str = "{name}") -> int:
    """Run a command in this same task, so that signals sent to it reach the command."""
    executable = await find_command(task, argv[0], wording)
    task.argv = executable.arguments(argv)
    raise Become(task, executable.program)


def _modern_adjustment(words: list[str]) -> list[str]:
    return ["-n", words[0][1:], *words[1:]] if words and re.fullmatch(r"-[-+]?[0-9]+", words[0]) else words


@Command(
    "nice",
    "Run COMMAND with an adjusted niceness, or print the niceness.",
    usage="[-n N] [COMMAND [ARG]...]",
    options=[Option("-n, --adjustment=N", "add N to the niceness")],
    differences=["Tasks have no priorities, so the niceness is always 0."],
    failure=FAILED,
    permute=False,
    prepare=_modern_adjustment,
)
async def nice(task: Task, args: Arguments) -> int:
    adjustment = args.get("adjustment", "10")
    if not re.fullmatch(r"\s*[-+]?[0-9]+", adjustment):
        raise CommandError(f"invalid adjustment {locale_quote(adjustment)}")
    if args.operands:
        return await become(task, args.operands)
    if args.given:
        raise UsageError("a command must be given with an adjustment")
    await task.write(encode("0\n"))
    return 0


@Command(
    "nohup",
    "Run COMMAND so that it outlives its terminal.",
    usage="COMMAND [ARG]...",
    notes="Output that would go to a terminal is appended to nohup.out, here or in HOME.",
    failure=FAILED,
    permute=False,
)
async def nohup(task: Task, args: Arguments) -> int:
    if not args.operands:
        raise UsageError("missing operand")
    on_terminal = [fd for fd in (0, 1, 2) if fd in task.fds and task.fds[fd].terminal]
    replacements = {}
    actions = []
    if 0 in on_terminal:
        replacements[0] = await task.fs.open("/dev/null", O_WRONLY)
        actions.append("ignoring input")
    if 1 in on_terminal:
        path = "nohup.out"
        try:
            replacements[1] = await task.fs.open(path, APPEND, 0o600)
        except OSError:
            path = f"{task.env.get('HOME', '')}/nohup.out"
            replacements[1] = await task.fs.open(path, APPEND, 0o600)
        actions.append(f"appending output to {gnu_quote(path, always=True)}")
    if 2 in on_terminal:
        replacements[2] = (replacements.get(1) or task.file(1)).retain()
        actions += [] if 1 in on_terminal else ["redirecting stderr to stdout"]
    if actions:
        await task.warn(f"nohup: {' and '.join(actions)}")
    for fd, file in replacements.items():
        task.fds[fd].release()
        task.fds[fd] = file
    task.handlers = {**task.handlers, SIGHUP: None}
    return await become(task, args.operands, "failed to run command {name}")
