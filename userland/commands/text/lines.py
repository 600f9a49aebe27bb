"""Blocks of whole lines, which is the form in which the text commands do their work."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from itertools import count, islice
from typing import Any, TypeVar

from kernel.task import Task
from userland.options import Arguments, Option
from userland.streams import Inputs, Reader

T = TypeVar("T")
U = TypeVar("U")

STEP = 1 << 16
"""How many lines of a long list are handled between chances to yield."""
ZERO_TERMINATED = Option("-z, --zero-terminated", "lines end with NUL, not newline")
_FEW = 64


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


def take_lines(block: bytes, wanted: int, end: bytes = b"\n") -> tuple[int, int]:
    """Where the first `wanted` lines end, and how many of them the block lacks."""
    if wanted > _FEW and (found := block.count(end)) < wanted:
        return len(block), wanted - found
    parts = block.split(end, wanted)
    lacking = wanted + 1 - len(parts)
    return len(block) - (0 if lacking else len(parts[-1])), lacking


def interleave(first: Iterable[bytes], second: Iterable[bytes], pairs: int) -> bytes:
    """One from each in turn, joined."""
    parts = [b""] * (2 * pairs)
    parts[::2], parts[1::2] = first, second
    return b"".join(parts)


def number_lines(
    block: bytes, label: bytes, first: int, step: int, on_empty: bytes | None
) -> tuple[bytes, int]:
    """The block with a `%d` label, or `on_empty`, before each line; and the next number."""
    lines = split_lines(block)
    empty = 0 if on_empty is None else lines.count(b"")
    numbers = tuple(islice(count(first, step), len(lines) - empty))
    labels = ((b"\n" + label + b"\0") * len(numbers) % numbers).split(b"\0")[:-1]
    if empty:
        taken, blank = iter(labels), b"\n" + (on_empty or b"")
        labels = [next(taken) if line else blank for line in lines]
    numbered = interleave(labels, lines, len(lines))[1:] + b"\n" * block.endswith(b"\n")
    return numbered, first + step * len(numbers)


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


async def in_steps(task: Task | None, change: Callable[[list[T]], Iterable[U]], items: list[T]) -> list[U]:
    """`change(items)`, done a stretch at a time so that the task can be interrupted."""
    results: list[U] = []
    for start in range(0, len(items), STEP):
        if task and task.due():
            await task.pause()
        results += change(items[start : start + STEP])
    return results


async def sort_in_steps(
    task: Task | None, items: list[T], key: Callable[[T], Any] | None = None, reverse: bool = False
) -> list[T]:
    """Sort ever longer stretches in place, so that no step is much more than one merge."""
    step = STEP
    while step < len(items):
        for start in range(0, len(items), step):
            stretch: list[Any] = items[start : start + step]
            stretch.sort(key=key, reverse=reverse)
            items[start : start + step] = stretch
            if task and task.due():
                await task.pause()
        step *= 8
    items.sort(key=key, reverse=reverse)
    return items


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
