"""Builtins as files on PATH, for `find -exec`, `xargs` and `env`. Each runs the builtin in a new shell."""

from kernel.task import Task
from userland.command import Command
from userland.options import Arguments, CommandError, Option
from userland.shell import Shell, builtins
from userland.shell.errors import ShellError
from userland.shell.execution.steps import settled

_TESTS = """Files: -e -f -d -s -r -w -x -L -p -nt -ot -ef. Strings: -z -n = != < >.
Integers: -eq -ne -lt -le -gt -ge. Combine them with ! -a -o and parentheses."""


async def _run_builtin(task: Task, name: str, arguments: list[str]) -> int:
    shell, builtin = Shell(task, name), builtins.find(name)
    assert builtin
    await shell.adopt_directory()
    try:
        return await settled(builtin(shell, arguments))
    except ShellError as failure:
        raise CommandError(str(failure) or "missing operand", failure.status) from None


@Command("test", "Check files and compare values.", usage="EXPRESSION", notes=_TESTS, raw=True, failure=2)
async def test(task: Task, args: Arguments) -> int:
    return await _run_builtin(task, "test", args.operands)


@Command("[", "Check files and compare values.", usage="EXPRESSION ]", notes=_TESTS, raw=True, failure=2)
async def bracket(task: Task, args: Arguments) -> int:
    return await _run_builtin(task, "[", args.operands)


@Command(
    "kill",
    "Send a signal, TERM by default, to processes.",
    usage="[-s SIGNAL | -SIGNAL] PID...\n-l [SIGNAL]...",
    raw=True,
)
async def kill(task: Task, args: Arguments) -> int:
    return await _run_builtin(task, "kill", args.operands)


@Command(
    "pwd",
    "Print the working directory.",
    usage="[OPTION]...",
    options=[
        Option("-L, --logical", "use PWD, even if it holds symbolic links"),
        Option("-P, --physical", "resolve symbolic links (the default)"),
    ],
)
async def pwd(task: Task, args: Arguments) -> int:
    return await _run_builtin(
        task, "pwd", ["-L" if args.last_of("logical", "physical") == "logical" else "-P"]
    )
