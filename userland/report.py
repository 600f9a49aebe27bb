"""What a command that works through many files says as it goes: gathered output, failures and questions."""

import errno
from typing import Self

from kernel.errors import error
from kernel.files import File
from kernel.task import Task
from kernel.text import encode
from userland.printf.quoting import gnu_quote

MAX_GATHERED = 1024


def quote(name: str) -> str:
    """A file's name as GNU's messages show it."""
    return gnu_quote(name, always=True)


class Report:
    """Use as `async with Report(task, "rm") as report`, then return `report.status`."""

    def __init__(self, task: Task, command: str, failure: int = 1, output: File | None = None) -> None:
        """Output goes to standard output, unless another file is given."""
        self.task = task
        self.command = command
        self.status = 0
        self.failures = 0
        self.pending: list[str] = []
        """Output that is not written yet. A hot loop may append to it and call `flush` now and then."""
        self._failure = failure
        self.output = output

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is None or issubclass(kind, Exception):
            await self.flush()

    async def print(self, text: str) -> None:
        self.pending.append(text)
        if len(self.pending) > MAX_GATHERED or self.task.due():
            await self.flush()

    async def flush(self) -> None:
        if self.pending:
            text = "".join(self.pending)
            self.pending.clear()
            await self.task.write(encode(text), self.output)

    async def warn(self, message: str) -> None:
        await self.flush()
        await self.task.warn(f"{self.command}: {message}")

    async def fail(self, what: str, why: OSError | None = None, status: int | None = None) -> None:
        self.status = max(self.status, status or self._failure)
        self.failures += 1
        await self.warn(f"{what}: {why.strerror}" if why else what)

    async def answer(self, prompt: str) -> bytes:
        """Show `prompt` and read one line of standard input."""
        await self.flush()
        await self.task.write(encode(prompt), self.task.file(2))
        return await self.task.file(0).read_until(b"\n", 4096)

    async def ask(self, question: str) -> bool:
        return (await self.answer(f"{self.command}: {question}? "))[:1] in (b"y", b"Y")


class Raising(Report):
    """For callers that are not commands: the first failure is raised as an `OSError`."""

    def __init__(self, task: Task) -> None:
        super().__init__(task, "")

    async def fail(self, what: str, why: OSError | None = None, status: int | None = None) -> None:
        raise why or error(errno.EINVAL, what)
