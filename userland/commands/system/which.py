"""which: where commands are on PATH."""

from kernel.runtimes import DEFAULT_PATH
from kernel.task import Task
from kernel.text import encode
from userland.command import Command
from userland.options import Arguments, Option


@Command(
    "which",
    "Print the file that each command name would run.",
    usage="[-as] NAME...",
    options=[Option("-a", "print every match"), Option("-s", "print nothing, and only set the status")],
    failure=2,
    permute=False,
)
async def which(task: Task, args: Arguments) -> int:
    directories = task.env.get("PATH", DEFAULT_PATH).split(":")
    status = 0 if args.operands else 1
    for name in args.operands:
        found = []
        for path in [name] if "/" in name else (f"{directory or '.'}/{name}" for directory in directories):
            stat = await task.fs.try_stat(path)
            if stat and stat.is_file and stat.mode & 0o100:
                found.append(path + "\n")
        status |= not found
        if "s" not in args:
            await task.write(encode("".join(found if "a" in args else found[:1])))
    return status
