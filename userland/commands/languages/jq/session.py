"""Runs a compiled filter over the inputs, and writes what it gives in large blocks."""

from dataclasses import dataclass, field

from kernel.task import Task
from userland.commands.languages.jq.code import MAYBE, SLOW, Code
from userland.commands.languages.jq.inputs import InputError, InputQueue
from userland.commands.languages.jq.machine import PAUSE, Halt, Runtime, Signal, drive
from userland.commands.languages.jq.syntax import CompileError
from userland.commands.languages.jq.values import NOTHING, JqError, Value, truthy
from userland.commands.languages.jq.writer import Style, dump, dump_all

BATCH = 512
FAILED = 5


@dataclass(slots=True)
class Output:
    task: Task
    style: Style
    raw: bool
    before: str
    after: str
    values: list[Value] = field(default_factory=list)
    reports: list[tuple[int, str]] = field(default_factory=list)
    """Text for standard error, each with the number of values that come before it."""
    last: Value = NOTHING

    def report(self, text: str) -> None:
        self.reports.append((len(self.values), text))

    async def flush(self) -> None:
        values, reports = self.values[:], self.reports[:]
        self.values.clear()
        self.reports.clear()
        start = 0
        for end, text in [*reports, (len(values), "")]:
            if end > start:
                self.last = values[end - 1]
                await self.task.write(self._render(values[start:end]).encode("utf-8", "replace"))
            if text and 2 in self.task.fds:
                await self.task.write(text.encode("utf-8", "replace"), self.task.file(2))
            start = end

    def _render(self, values: list[Value]) -> str:
        if not self.raw:
            return self.before + (self.after + self.before).join(dump_all(values, self.style)) + self.after
        others = iter(dump_all([value for value in values if type(value) is not str], self.style))
        texts = [value if type(value) is str else self.before + next(others) for value in values]
        return self.after.join(texts) + self.after


@dataclass(slots=True)
class Session:
    code: Code
    runtime: Runtime
    inputs: InputQueue
    output: Output
    status: int = 0
    """As in jq, only the last input decides it."""

    async def run(self, null_input: bool, exit_status: bool) -> int:
        try:
            await (self._filter(None) if null_input else self._filter_all())
        except InputError as error:
            self.output.report(f"jq: parse error: {error.value}\n")
            self.status = FAILED
        except Halt as halt:
            self.output.report(halt.message)
            self.status, exit_status = halt.status, False
        await self.output.flush()
        if self.inputs.files.status:
            return 2
        if self.status or not exit_status:
            return self.status
        return 4 if self.output.last is NOTHING else int(not truthy(self.output.last))

    async def _filter_all(self) -> None:
        inputs, task = self.inputs, self.output.task
        while True:
            if not inputs.ready():
                await self.output.flush()
                await inputs.fill()
            if self.code.kind <= MAYBE and inputs.taken < len(inputs.batch.values):
                self._filter_some()
                if task.due():
                    await self.output.flush()
                    await task.pause()
            elif (value := inputs.take()) is NOTHING:
                return
            else:
                await self._filter(value)

    def _filter_some(self) -> None:
        """Run a filter that is a plain function over as many inputs as a moment allows."""
        inputs, run, emit = self.inputs, self.code.run, self.output.values.append
        values = inputs.batch.values
        self.status = 0
        try:
            for at, due in zip(range(inputs.taken, len(values)), self.runtime.beat, strict=False):
                inputs.taken = at + 1
                if (result := run(values[at], None)) is not NOTHING:
                    emit(result)
                if due:
                    return
        except (JqError, RecursionError) as error:
            self._fail(error)

    async def _filter(self, value: Value) -> None:
        output, task, beat = self.output, self.output.task, self.runtime.beat
        values, stream = output.values, self.code.stream
        self.status = 0
        try:
            results = drive(stream, value, beat) if self.code.kind is SLOW else stream(value, None)
            for result in results:
                if type(result) is not Signal:
                    values.append(result)
                    if len(values) >= BATCH:
                        await output.flush()
                elif result is not PAUSE:
                    await self._serve(result)
                elif task.due():
                    await output.flush()
                    await task.pause()
        except (JqError, RecursionError) as error:
            self._fail(error)
        if next(beat) and task.due():
            await task.pause()

    async def _serve(self, request: Signal) -> None:
        await self.output.flush()
        try:
            request.result = await request.result()
        except CompileError as error:
            request.error = JqError(str(error))

    def _fail(self, error: JqError | RecursionError) -> None:
        cause = error.value if isinstance(error, JqError) else "Value is nested too deeply"
        message = f": {cause}" if type(cause) is str else f" (not a string): {dump(cause)}"
        self.output.report(f"jq: error (at {self.inputs.position()}){message}\n")
        self.status = FAILED
