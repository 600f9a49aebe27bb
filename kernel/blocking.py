"""The one adapter for blocking libraries, such as zipfile and resolvelib.

    def extract(wait: Wait) -> None:
        with zipfile.ZipFile(BlockingFile(task, file, wait)) as archive:
            ...
            wait(task.fs.mkdir(name))

    await run_blocking(task, extract)

`wait` drives a kernel call in place. Only when the call has to suspend does the function's stack park,
while the task itself waits, so signals and the time slice work as they do anywhere else.
"""

from __future__ import annotations

import asyncio
import errno
import io
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from kernel.errors import error
from kernel.files import File

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer, WriteableBuffer

    from kernel.task import Task

T = TypeVar("T")
Outcome = tuple[Any, BaseException | None]


class Wait(Protocol):
    def __call__(self, call: Awaitable[T], /) -> T: ...


async def run_blocking(task: Task, work: Callable[[Wait], T]) -> T:
    fibers = task.kernel.host.fibers
    if fibers is None:
        return work(_wait_in_place)
    bridge = _Bridge()
    fiber = asyncio.ensure_future(fibers(lambda block: bridge.run(work, block)))
    interruption: BaseException | None = None
    while not fiber.done():
        try:
            either: list[asyncio.Future[Any]] = [fiber, bridge.parked]
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            if bridge.parked.done() and interruption is None:
                awaited = bridge.parked.result()
                await (asyncio.sleep(0) if awaited is None else _settled(awaited))
        except GeneratorExit:
            raise
        except BaseException as reason:
            interruption = reason  # Raised inside `work`, so that its `finally` blocks run.
        if bridge.parked.done():
            bridge.resume(interruption)
            interruption = None
    result, failure = fiber.result()
    if failure := interruption or failure:
        raise failure
    return result  # type: ignore[no-any-return]


async def _settled(future: asyncio.Future[Any]) -> None:
    """Wait for a future and leave its outcome to the call that made it."""
    try:
        await asyncio.wait([future])
    finally:
        future.cancel()


class _Bridge:
    """Passes what a parked call is waiting for from the fiber to the task, and the go-ahead back."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self.parked: asyncio.Future[asyncio.Future[Any] | None] = self._loop.create_future()
        self._resumed: asyncio.Future[BaseException | None] = self._loop.create_future()

    def run(self, work: Callable[[Wait], Any], block: Callable[[Awaitable[Any]], Any]) -> Outcome:
        def wait(call: Awaitable[T]) -> T:
            steps = call.__await__()
            try:
                awaited = steps.send(None)
                while True:
                    if awaited is not None:
                        awaited._asyncio_future_blocking = False
                    self.parked.set_result(awaited)
                    reason = block(self._resumed)
                    awaited = steps.send(None) if reason is None else steps.throw(reason)
            except StopIteration as done:
                return done.value  # type: ignore[no-any-return]

        try:
            return work(wait), None
        except BaseException as failure:
            return None, failure

    def resume(self, reason: BaseException | None) -> None:
        resumed = self._resumed
        self.parked, self._resumed = self._loop.create_future(), self._loop.create_future()
        resumed.set_result(reason)


def _wait_in_place(call: Awaitable[T]) -> T:
    """For a browser without JSPI: skip the time slice, and refuse a call that must really wait."""
    steps = call.__await__()
    try:
        while steps.send(None) is None:
            pass
    except StopIteration as done:
        return done.value  # type: ignore[no-any-return]
    steps.close()
    raise error(errno.ENOTSUP, "This browser cannot wait here (it lacks JSPI); use a file instead of a pipe")


class BlockingFile(io.RawIOBase):
    """A kernel file as a Python one. Closing it does not release the kernel file."""

    def __init__(self, task: Task, file: File, wait: Wait) -> None:
        self._task, self._file, self._wait = task, file, wait

    def readable(self) -> bool:
        return True

    def writable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._file.stat().is_file

    def seek(self, offset: int, whence: int = 0) -> int:
        return self._file.seek(offset, whence)

    def truncate(self, size: int | None = None) -> int:
        size = self.tell() if size is None else size
        self._file.truncate(size)
        return size

    def readinto(self, buffer: WriteableBuffer) -> int:
        """Fills the buffer unless the file ends, since these libraries take a short read for the end."""
        view, filled = memoryview(buffer).cast("B"), 0
        while filled < len(view) and (data := self._wait(self._task.read(self._file, len(view) - filled))):
            view[filled : filled + len(data)] = data
            filled += len(data)
        return filled

    def write(self, buffer: ReadableBuffer) -> int:
        data = bytes(buffer)
        self._wait(self._task.write(data, self._file))
        return len(data)
