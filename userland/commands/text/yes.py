"""yes: repeat a line for ever."""

from kernel.files import BLOCK
from kernel.task import Task
from kernel.text import encode
from userland.command import Command
from userland.options import Arguments


@Command("yes", "Print a line, by default y, until stopped.", usage="[STRING]...")
async def yes(task: Task, args: Arguments) -> int:
    line = encode(" ".join(args.operands or ["y"]) + "\n")
    block = line * (BLOCK // 4 // len(line) + 1)
    while True:
        await task.write(block)
