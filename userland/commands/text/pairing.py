"""What comm and join share: stepping through two sorted files, and noticing when they are not."""

from kernel.task import Task
from userland.commands.text.lines import ZERO_TERMINATED, LineQueue, join_lines, line_end
from userland.options import Arguments, CommandError, Option

OPTIONS = (
    Option("--check-order", "stop at the first line that is out of order"),
    Option("--nocheck-order", "do not check the order"),
    ZERO_TERMINATED,
)


class Pairing:
    """Gathers output lines, and writes them whenever an input needs another block."""

    def __init__(self, task: Task, command: str, args: Arguments) -> None:
        self._task, self._command = task, command
        self._check = args.last_of("check-order", "nocheck-order")
        self._disordered: set[int] = set()
        self.end = line_end(args)
        self.output: list[bytes] = []
        self.seen_unpaired = False
        """Until a line fails to pair, disorder has done no harm and by default goes unreported."""

    async def flush(self) -> None:
        await self._task.write(join_lines(self.output, self.end))
        self.output.clear()

    async def fill(self, queue: LineQueue) -> bool:
        await self.flush()
        return await queue.fill()

    async def disorder(self, side: int, message: str) -> None:
        if self._check == "check-order":
            await self.flush()
            raise CommandError(message)
        if not self._check and self.seen_unpaired and side not in self._disordered:
            self._disordered.add(side)
            await self.flush()
            await self._task.warn(f"{self._command}: {message}")

    async def finish(self) -> int:
        await self.flush()
        if self._disordered:
            raise CommandError("input is not in sorted order")
        return 0
