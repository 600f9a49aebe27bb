"""The values that jq reads from its files, which are joined into one stream."""

from collections.abc import Sequence

from kernel.task import Task
from userland.commands.languages.driver import drive
from userland.commands.languages.jq.reader import Batch, JsonReader, Reader
from userland.commands.languages.jq.values import NOTHING, JqError, Value
from userland.streams import Inputs
from userland.streams import Reader as FileReader


class InputError(JqError):
    """The input is not JSON."""


class InputQueue:
    def __init__(self, task: Task, names: Sequence[str], reader: Reader, slurp: str | None) -> None:
        """`slurp` is "json" or "raw" to make one value of everything."""
        self.files = Inputs(task, "jq", names, "error: Could not open file {name}: {why}")
        self.batch = Batch()
        self.taken = 0
        self._task = task
        self._reader = reader
        self._slurp = slurp
        self._file: FileReader | None = None
        self._name: str | None = None
        self._ended = False
        self._earlier_lines = 0
        self._counted = (0, 0)

    def ready(self) -> bool:
        return self.taken < len(self.batch.values) or self._ended

    def take(self) -> Value:
        if self.taken < len(self.batch.values):
            self.taken += 1
            return self.batch.values[self.taken - 1]
        error, self.batch.error = self.batch.error, None
        if error:
            raise InputError(error)
        return NOTHING

    def filename(self) -> str | None:
        return self._name

    def line(self) -> int:
        """How many lines jq would have read from this file to get the latest value."""
        batch = self.batch
        if not self.taken:
            return 0
        if not batch.ends:
            return batch.lines_before + min(self.taken, batch.lines) - self._earlier_lines
        start, lines = self._counted
        end = batch.ends[self.taken - 1]
        if end >= start:
            end = batch.text.find("\n", end) + 1 or len(batch.text) + 1
            self._counted = start, lines = end, lines + batch.text.count("\n", start, end)
        return batch.lines_before + lines - self._earlier_lines

    def position(self) -> str:
        return f"{self._name}:{self.line()}" if self._name else "<unknown>"

    async def fill(self) -> None:
        """Read until `ready`."""
        gathered: list[Value] = []
        while not self._ended:
            batch = await self._next_batch()
            self._ended |= batch.error is not None
            if self._slurp:
                gathered += batch.values
                whole = [] if batch.error or not self._ended else [gathered]
                batch.values, batch.ends = (
                    ["".join(gathered)] if self._slurp == "raw" and whole else whole,
                    [],
                )
                batch.lines_before, batch.lines = self._reader.lines, 0
            if batch.values or self._ended:
                self.batch, self.taken, self._counted = batch, 0, (0, 0)
                return

    async def _feed(self, block: bytes) -> Batch:
        if isinstance(self._reader, JsonReader):
            return await drive(self._task, self._reader.feed_in_steps(block))
        return self._reader.feed(block)

    async def _next_batch(self) -> Batch:
        while True:
            if self._file is None:
                self._file = await anext(self.files, None)
                if self._file is None:
                    self._ended = True
                    return await self._feed(b"")
                self._name = "<stdin>" if self._file.name == "-" else self._file.name
                self._earlier_lines = self._reader.lines
            if block := await self._file.read():
                return await self._feed(block)
            self._file = None
