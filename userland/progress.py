"""A progress bar for downloads, drawn on standard error when that is a terminal."""

from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from time import monotonic

from kernel.task import Task
from userland.sizes import human_size

_INTERVAL = 0.1
_ERASE = "\r\x1b[K"


class ProgressBar:
    """Several downloads may share one: it shows their sum."""

    def __init__(self, task: Task, wanted: bool = True) -> None:
        self._file = task.fds.get(2)
        self._terminal = self._file.terminal if self._file and wanted else None
        self._drawn = False
        self._active = self._done = self._expected = 0
        self._started = self._next = 0.0

    @contextmanager
    def showing(self, headers: Mapping[str, str]) -> Iterator[Callable[[int], Awaitable[None]]]:
        """Count a response with these headers. Gives a function to call with the size of each block."""
        if not self._active:
            self._done = self._expected = 0
            self._started = monotonic()
        length = headers.get("content-length", "")
        self._expected += int(length) if length.isdecimal() else 0
        self._active += 1
        try:
            yield self._advance
        finally:
            self._active -= 1

    async def _advance(self, count: int) -> None:
        self._done += count
        if self._terminal and monotonic() >= self._next:
            self._next, self._drawn = monotonic() + _INTERVAL, True
            await self._write(_ERASE + self._line(self._terminal.columns - 1))

    async def erase(self) -> None:
        if self._drawn:
            self._drawn, self._next = False, 0.0
            await self._write(_ERASE)

    def _line(self, columns: int) -> str:
        rate = f"{human_size(int(self._done / max(monotonic() - self._started, _INTERVAL)))}/s"
        if self._done > self._expected:
            return f"  {human_size(self._done)}  {rate}"[:columns]
        share, width = self._done / max(self._expected, 1), max(0, min(40, columns - 32))
        bar = ("━" * int(share * width)).ljust(width, "·")
        return f"  {bar} {share:4.0%}  {human_size(self._done)}/{human_size(self._expected)}  {rate}"[
            :columns
        ]

    async def _write(self, text: str) -> None:
        try:
            if self._file:
                await self._file.write(text.encode())
        except OSError:  # The terminal has hung up, which is no reason to drop a download.
            self._terminal = None
