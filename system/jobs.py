"""Named programs that run without a terminal. Each keeps its status and the end of its output."""

from __future__ import annotations

import asyncio
from stat import S_IFIFO
from typing import TYPE_CHECKING

from kernel.errors import Refusal
from kernel.files import File, SourceFile, Stat
from kernel.runtimes.foreign import find_as
from kernel.signals import SIGKILL, SIGTERM
from kernel.task import Task
from kernel.text import encode
from kernel.waiters import Waiters
from system.binds import apply_binds
from system.protocol.workspace import JobNews

if TYPE_CHECKING:
    from system.protocol.workspace import StartJob

KEPT_OUTPUT = 1 << 17
GRACE_SECONDS = 1
NOT_STARTED = 127


class _Job(File):
    """Also the file that the program writes to."""

    def __init__(self, started_ms: int, changes: Waiters) -> None:
        super().__init__()
        self.started_ms = started_ms
        self.task: Task | None = None
        self.status: int | None = None
        self.tail = bytearray()
        self.written = 0
        self._changes = changes

    def stat(self) -> Stat:
        return Stat(S_IFIFO | 0o600)

    def try_write(self, data: bytes) -> bool:
        self.written += len(data)
        self.tail += data[-KEPT_OUTPUT:]
        del self.tail[:-KEPT_OUTPUT]
        self._changes.wake()
        return True

    def end(self, status: int) -> None:
        self.status = status
        self._changes.wake()

    async def supervise(self, task: Task) -> int:
        assert self.task is not None
        status = await self.task.wait()
        try:
            await task.kernel.sync()
        except OSError as failure:
            self.try_write(encode(f"\nIts changes are not saved: {failure.strerror}\n"))
        self.end(status)
        return 0

    async def stop(self) -> None:
        if not self.task:
            return
        for task in self.task.kernel.descendants([self.task]):
            task.signal(SIGTERM)
        await asyncio.wait([asyncio.ensure_future(self.task.wait())], timeout=GRACE_SECONDS)
        for task in self.task.kernel.descendants([self.task]):
            task.signal(SIGKILL)
        await self.task.wait()


class Jobs:
    def __init__(self) -> None:
        self.changes = Waiters()
        self._jobs: dict[str, _Job] = {}
        self._starting = asyncio.Lock()

    def news(self, name: str) -> JobNews:
        if job := self._jobs.get(name):
            return JobNews(job.started_ms, job.status, bytes(job.tail), job.written - len(job.tail))
        return JobNews(0)

    async def stop(self, name: str) -> None:
        if job := self._jobs.get(name):
            await job.stop()

    async def start(self, task: Task, request: StartJob) -> None:
        async with self._starting:
            if request.once and request.name in self._jobs:
                return
            await self.stop(request.name)
            job = self._jobs[request.name] = _Job(task.kernel.now() // 10**6, self.changes)
            self.changes.wake()
            try:
                await _launch(task, request, job)
            except (OSError, Refusal) as failure:
                why = (
                    f"{failure.filename or request.argv[0]}: {failure.strerror}."
                    if isinstance(failure, OSError)
                    else str(failure)
                )
                job.try_write(encode(why + "\n"))
                raise Refusal(f"{request.name} could not start. {why}", "EINVAL") from None
            finally:
                if job.task is None:
                    job.end(NOT_STARTED)


async def _launch(task: Task, request: StartJob, job: _Job) -> None:
    await apply_binds(task, request.binds)
    await task.fs.chdir(request.cwd or ".")
    task.env = {**task.env, **request.env}
    executable = await find_as(task, request.argv[0], request.runtime)
    child = job.task = task.fork(executable.arguments(request.argv), fds={0: SourceFile(), 1: job, 2: job})
    child.pgid = child.pid
    child.start(executable.program, inline=False)
    task.fork(["job"], listed=False).start(job.supervise)
