"""What pip prints."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace

from kernel.task import Task
from kernel.text import encode
from userland.progress import ProgressBar


@dataclass(frozen=True, slots=True)
class Console:
    task: Task
    bar: ProgressBar
    verbosity: int = 0
    """Each -v adds one, and each -q takes one away."""

    def quieter(self) -> Console:
        return replace(self, verbosity=self.verbosity - 1)

    async def say(self, line: str) -> None:
        if self.verbosity >= 0:
            await self.bar.erase()
            with suppress(BrokenPipeError):  # `pip install NAME | head` should still install.
                await self.task.file(1).write(encode(line + "\n"))

    async def warn(self, line: str) -> None:
        if self.verbosity >= -1:
            await self.bar.erase()
            await self.task.warn(f"WARNING: {line}")
