"""The file calls that several panels make: bounded reads, and watches that outlast a kernel."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import Protocol

from app.components import byte_size
from system.protocol.client import CallError, Listener
from system.protocol.files import Contents, ListTree, ReadFile, Watch
from system.protocol.frames import Event, Failure, Request, Result

KERNEL_GONE = "ECONNRESET"
MISSING = ("ENOENT", "ENOTDIR")
UNSEARCHED = [".git", "node_modules", "__pycache__", ".venv"]
SHORTEST_REST = 0.05


class Caller(Protocol):
    async def ready(self) -> None: ...
    async def call(
        self, request: Request[Result, Event], on_event: Listener[Event] | None = None
    ) -> Result: ...


class Files:
    def __init__(self, kernel: Caller) -> None:
        self._kernel = kernel

    async def read(self, path: str, limit: int) -> Contents:
        """The whole file, or `EFBIG` if it has more than `limit` bytes."""
        contents = await self._kernel.call(ReadFile(path, size=limit + 1))
        if len(contents.data) > limit:
            raise CallError(
                Failure(f"{path} is larger than {byte_size(limit)}, the most this panel opens.", "EFBIG")
            )
        return contents

    async def paths_under(self, folder: str, limit: int) -> list[str]:
        return await self._kernel.call(ListTree(folder, limit, UNSEARCHED))

    async def follow(self, path: str, refresh: Callable[[], Awaitable[object]]) -> None:
        """Call `refresh` once `path` is watched, and again after it changes, until this is cancelled."""
        stale = asyncio.Event()
        watching = asyncio.ensure_future(self._watch(path, stale))
        watching.add_done_callback(lambda _: stale.set())
        try:
            while True:
                await stale.wait()
                stale.clear()
                began = time.monotonic()
                try:
                    await refresh()
                except CallError as error:
                    if error.code != KERNEL_GONE:
                        raise
                if watching.done():
                    return watching.result()
                # However fast changes come, at least half of the time is left for the user.
                await asyncio.sleep(max(SHORTEST_REST, time.monotonic() - began))
        finally:
            watching.cancel()

    async def _watch(self, path: str, stale: asyncio.Event) -> None:
        while True:
            await self._kernel.ready()
            try:
                return await self._kernel.call(Watch(path), lambda _: stale.set())
            except CallError as error:
                if error.code != KERNEL_GONE:
                    raise
