"""sync: flush the workspace to the disk."""

from kernel.task import Task
from userland.command import Command
from userland.options import Arguments, Option
from userland.printf.quoting import gnu_quote


@Command(
    "sync",
    "Write every change so far to lasting storage.",
    options=[
        Option("-d, --data", "for the files' data"),
        Option("-f, --file-system", "for their file systems"),
    ],
    differences=["The whole workspace is flushed, whichever files are named."],
)
async def sync(task: Task, args: Arguments) -> int:
    await task.kernel.sync()
    status = 0
    for name in args.operands:
        try:
            await task.fs.stat(name)
        except OSError as failure:
            await task.warn(f"sync: error opening {gnu_quote(name, always=True)}: {failure.strerror}")
            status = 1
    return status
