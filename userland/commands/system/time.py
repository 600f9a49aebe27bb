"""time as a program, with GNU's formats; the shell has its own keyword."""

import re
from time import monotonic, process_time

from kernel.files import APPEND, WRITE
from kernel.signals import SIGINT, SIGQUIT
from kernel.task import Task
from kernel.text import encode
from userland.command import Command
from userland.commands.system.wrappers import FAILED, find_command
from userland.options import Arguments, CommandError, Option, UsageError

_DEFAULT = "%Uuser %Ssystem %Eelapsed %PCPU"
_PORTABLE = "real %e\nuser %U\nsys %S"
_VERBOSE = (
    '\tCommand being timed: "%C"\n\tUser time (seconds): %U\n\tSystem time (seconds): %S\n'
    "\tPercent of CPU this job got: %P\n\tElapsed (wall clock) time (h:mm:ss or m:ss): %E\n\tExit status: %x"
)
_FIELD = re.compile(r"%.?|\\[nt\\]", re.DOTALL)


@Command(
    "time",
    "Run COMMAND, then report on standard error how long it took.",
    usage="[OPTION]... COMMAND [ARG]...",
    options=[
        Option("-p, --portability", "use the format of POSIX"),
        Option("-f, --format=FORMAT", "use FORMAT instead of $TIME or the default"),
        Option("-v, --verbose", "print a line for each figure"),
        Option("-o, --output=FILE", "write the report to FILE"),
        Option("-a, --append", "append to that file"),
        Option("-q, --quiet", "do not mention a failure of the command"),
    ],
    notes="FORMAT has %e and %E (elapsed), %U, %S and %P (processor), %C (command) and %x (status).",
    differences=[
        "Processor time is that of all tasks together, and is all counted as user time.",
        "Memory and I/O are not measured, and their formats are refused.",
    ],
    failure=FAILED,
    permute=False,
)
async def time(task: Task, args: Arguments) -> int:
    argv = args.operands
    if not argv:
        raise UsageError("missing program to run")
    template = _PORTABLE if "portability" in args else args.get("format", task.env.get("TIME", _DEFAULT))
    template = _VERBOSE if "verbose" in args else template
    if unknown := set(_FIELD.findall(template)) - set(_fields(argv, 0, 0, 0)):
        raise CommandError(f"format {min(unknown)} is not supported")
    executable = await find_command(task, argv[0], "cannot run {name}")
    path, flags = args.get("output"), APPEND if "append" in args else WRITE
    with task.file(2).retain() if path is None else await task.fs.open(path, flags) as output:
        child = task.fork(executable.arguments(argv))
        task.handlers = {**task.handlers, SIGINT: None, SIGQUIT: None}
        started, used = monotonic(), process_time()
        status = await child.start(executable.program).wait()
        fields = _fields(argv, monotonic() - started, process_time() - used, 0 if child.killed_by else status)
        report = _FIELD.sub(lambda match: fields[match[0]], template) + "\n"
        if status and "quiet" not in args and "portability" not in args:
            ending = "terminated by signal" if child.killed_by else "exited with non-zero status"
            report = f"Command {ending} {child.killed_by or status}\n{report}"
        await task.write(encode(report), output)
    return status


def _fields(argv: list[str], elapsed: float, used: float, status: int) -> dict[str, str]:
    minutes, seconds = divmod(elapsed, 60)
    hours, minutes = divmod(int(minutes), 60)
    return {
        "%C": " ".join(argv),
        "%e": f"{elapsed:.2f}",
        "%E": f"{hours}:{minutes:02}:{int(seconds):02}" if hours else f"{minutes}:{seconds:05.2f}",
        "%U": f"{used:.2f}",
        "%S": "0.00",
        "%P": f"{used / elapsed:.0%}" if elapsed else "?%",
        "%x": str(status),
        "%%": "%",
        "\\n": "\n",
        "\\t": "\t",
        "\\\\": "\\",
    }
