"""The file calls that several panels make: bounded reads, and watches that outlast a kernel."""

import asyncio
import posixpath
import time
from collections.abc import Awaitable, Callable
from typing import Protocol

from app.components import byte_size
from system.protocol.client import CallError, Listener
from system.protocol.files import Contents, ListTree, ReadFile, StatFile, Watch
from system.protocol.frames import Event, Failure, Request, Result

KERNEL_GONE = "ECONNRESET"
MISSING = ("ENOENT", "ENOTDIR")
UNSEARCHED = [".git", "node_modules", "__pycache__", ".venv"]
MOST_LINKS = 4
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

    async def follow(
        self, path: str, refresh: Callable[[], Awaitable[object]], alarm: asyncio.Event | None = None
    ) -> None:
        """Call `refresh` once `path` is watched, and again after it changes or `alarm` is set, until cancelled."""
        stale = alarm or asyncio.Event()
        watching = asyncio.ensure_future(self._watch(path, lambda _: stale.set()))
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
                # However fast changes come, at least half of the time is left for the user.
                await asyncio.sleep(max(SHORTEST_REST, time.monotonic() - began))
        finally:
            watching.cancel()

    async def _watch(self, path: str, changed: Callable[[list[str]], None], links: int = 0) -> None:
        """Watch whatever is at `path`.

        The kernel watches a file, not a name. So the folder above is watched in the same way, and whenever
        its entry for `path` changes, the watch moves to what is there now.
        """
        folder, name = posixpath.split(path)
        moved = asyncio.Event()

        def on_folder(names: list[str]) -> None:
            if name in names or "" in names:
                moved.set()

        async def watch_present_file() -> None:
            while True:
                await self._kernel.ready()
                try:
                    link = (await self._kernel.call(StatFile(path))).link
                    if link and links < MOST_LINKS:
                        return await self._watch(
                            posixpath.normpath(posixpath.join(folder, link)), changed, links + 1
                        )
                    await self._kernel.call(Watch(path), lambda event: changed(event.paths))
                except CallError as error:
                    if error.code != KERNEL_GONE:
                        return changed([""])  # The caller meets the same error when it looks.

        if not name:
            return await watch_present_file()
        tasks = [asyncio.ensure_future(self._watch(folder, on_folder, links))]
        try:
            while await moved.wait():
                moved.clear()
                if len(tasks) > 1:
                    tasks.pop().cancel()
                tasks.append(asyncio.ensure_future(watch_present_file()))
        finally:
            for task in tasks:
                task.cancel()
