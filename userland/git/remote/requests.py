"""Making HTTP requests from a git command, and showing how far they have got."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

import httpx

from kernel.task import Task
from kernel.text import encode
from userland.git.errors import GitError
from userland.git.remote.transport import PROGRESS_VARIABLE

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_ANSWER = 512 << 20
_SILENCE = 120


async def exchange(client: httpx.AsyncClient, request: httpx.Request) -> httpx.Response:
    """The whole answer, up to `MAX_ANSWER`."""

    async def send() -> httpx.Response:
        request.extensions["timeout"] = httpx.Timeout(_SILENCE).as_dict()
        response = await client.send(request, stream=True)
        parts, size = [], 0
        try:
            async for part in response.aiter_bytes():
                parts.append(part)
                if (size := size + len(part)) > MAX_ANSWER:
                    raise GitError(f"the answer exceeds {MAX_ANSWER >> 20} MiB; try --depth=1")
        finally:
            await response.aclose()
        response.headers.pop("content-encoding", None)
        return httpx.Response(response.status_code, headers=response.headers, content=b"".join(parts))

    return await asyncio.ensure_future(send())


async def in_parallel(
    work: Callable[[Item], Awaitable[Result]], items: Sequence[Item], width: int = 8
) -> list[Result]:
    """`work` may only make requests: files belong to the task's own coroutine. The first failure ends all."""
    room = asyncio.Semaphore(width)

    async def one(item: Item) -> Result:
        async with room:
            return await work(item)

    running = [asyncio.ensure_future(one(item)) for item in items]
    gathered = asyncio.gather(*running)
    gathered.add_done_callback(lambda done: done.exception())  # A task that was killed never collects it.
    try:
        return await gathered
    finally:
        for future in running:
            future.cancel()


def shows_progress(task: Task) -> bool:
    """Whether somebody is watching standard error, where a line may be overwritten."""
    return 2 in task.fds and (task.fds[2].terminal is not None or PROGRESS_VARIABLE in task.env)


async def overwrite_line(task: Task, text: str) -> None:
    await task.file(2).write(encode(f"\r{text}\x1b[K"))


class Progress:
    """Git's `Receiving objects:  45% (9/20)`, shown on a terminal once the work has taken a moment."""

    def __init__(self, task: Task, title: str, total: int, quiet: bool) -> None:
        self._task = task
        self._title = title
        self._total = total
        self._done = 0
        self._shown_from = time.monotonic() + 0.5 if shows_progress(task) and not quiet else None

    async def advance(self, count: int = 1) -> None:
        self._done += count
        if count and self._shown_from and time.monotonic() > self._shown_from:
            line = f"{self._title}: {100 * self._done // self._total:3}% ({self._done}/{self._total})"
            await overwrite_line(self._task, line + (", done.\n" if self._done == self._total else ""))
