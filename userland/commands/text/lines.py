"""Blocks of whole lines, which is the form in which the text commands do their work."""

from collections import deque
from collections.abc import Callable, Sequence

from kernel.task import Task
from userland.options import Arguments, Option
from userland.streams import Inputs, Reader

ZERO_TERMINATED = Option("-z, --zero-terminated", "lines end with NUL, not newline")


def line_end(args: Arguments) -> bytes:
    return b"\0" if "zero-terminated" in args else b"\n"


def split_lines(block: bytes, end: bytes = b"\n") -> list[bytes]:
    """The lines without their ends. The last need not have one."""
    lines = block.split(end)
    if not lines[-1]:
        lines.pop()
    return lines


def join_lines(lines: Sequence[bytes], end: bytes = b"\n") -> bytes:
    return end.join(lines) + end if lines else b""


def terminated(block: bytes, end: bytes = b"\n") -> bytes:
    return block if not block or block.endswith(end) else block + end


async def read_lines(reader: Reader, end: bytes = b"\n") -> list[bytes]:
    """The lines of the next block, or none at the end of the input."""
    return split_lines(await reader.lines(end).read(), end)


async def filter_lines(
    task: Task, command: str, names: Sequence[str], change: Callable[[bytes], bytes], end: bytes = b"\n"
) -> int:
    """Write what `change` makes of each block of whole lines, and give the exit status."""
    with Inputs(task, command, names) as inputs:
        async for reader in inputs:
            reader.lines(end)
            while block := await reader.read():
                await task.write(change(block))
    return inputs.status


class LineQueue:
    """An input for commands that step through two at once. Only a new block costs an `await`:

    line = queue.lines.popleft() if queue.lines or await queue.fill() else None
    """

    def __init__(self, reader: Reader, end: bytes) -> None:
        self._reader, self._end = reader, end
        self.lines: deque[bytes] = deque()
        self.ended = False

    async def fill(self) -> bool:
        """Add the next block's lines, if there is one."""
        lines = [] if self.ended else await read_lines(self._reader, self._end)
        self.lines += lines
        self.ended = not lines
        return not self.ended
