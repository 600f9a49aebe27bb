"""`true` and `false`."""

from kernel.task import Task
from userland.command import Command
from userland.options import Arguments


@Command("true", "Do nothing, successfully.", usage="[ARGUMENT]...", raw=True)
async def true(task: Task, args: Arguments) -> int:
    return 0


@Command("false", "Do nothing, unsuccessfully.", usage="[ARGUMENT]...", raw=True)
async def false(task: Task, args: Arguments) -> int:
    return 1
