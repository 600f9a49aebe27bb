"""Starts a system in the kernel worker, and gives static/worker.js the calls that carry frames to it."""

from __future__ import annotations

import asyncio
import gc
import json
import sqlite3
import sys
import traceback
from collections.abc import Callable
from os.path import getsize
from typing import TYPE_CHECKING, Any, Protocol, cast

from pyodide.ffi import can_run_sync, to_js

from kernel.host import Host
from kernel.store.database import DAMAGED, UnreadableStore
from kernel.store.disk import Disk, Source
from system.browser.loop import BatchingLoop, Scheduler
from system.browser.sandbox import BrowserSandbox
from system.server import Server
from system.wiring import boot

if TYPE_CHECKING:
    import httpx

    from kernel.drivers.volumes.volume import Lender
    from system.models.machine import Machine

# Calls from Python to Python use no C stack, so this bounds only memory.
RECURSION_LIMIT = 50_000
# Between collections. Few objects are in cycles, and a parsed script or document would be searched again and again.
YOUNG_OBJECTS = 50_000


class Files(Disk, Protocol):
    """A workspace's files on OPFS, from static/opfs.js."""

    path: str


def prepare(scheduler: Scheduler) -> None:
    """Call this synchronously from JavaScript: a recursion limit that is set inside a task does not last."""
    sys.setrecursionlimit(RECURSION_LIMIT)
    gc.set_threshold(YOUNG_OBJECTS)
    loop = BatchingLoop(scheduler)
    asyncio.set_event_loop(loop)
    asyncio._set_running_loop(loop)


def _transport() -> httpx.AsyncBaseTransport:
    from system.browser.fetch import FetchTransport

    return FetchTransport()


def _lender() -> Lender:
    from system.browser.folder import PageLender

    return PageLender()


async def _stored(workspace: str) -> tuple[Source, Source]:
    from system.browser.stored import stored_files

    return await stored_files(workspace)


def _machine() -> Machine:
    from system.browser.models import BrowserMachine

    return BrowserMachine()


def _heap_size() -> int:
    import pyodide_js

    return int(pyodide_js._module.HEAP8.length)


def _connect(files: Files) -> sqlite3.Connection:
    # SQLite would take the log for a stray, and empty it.
    if getsize(f"{files.path}-wal") and not getsize(files.path):
        raise UnreadableStore(f"{DAMAGED} (its main file is empty). It has been left as it is.")
    return sqlite3.connect(files.path)


class Worker:
    def __init__(self, files: Files | None, capacity: int, sandbox: BrowserSandbox) -> None:
        self._loop = loop = cast(BatchingLoop, asyncio.get_running_loop())
        host = Host(
            self._report,
            _transport,
            loop.run_on_fiber if can_run_sync() else None,
            capacity,
            sandbox,
            _heap_size,
            lender=_lender,
            disk=files,
            stored=_stored,
        )
        self._server = Server(boot(host, _connect(files) if files else None, machine=_machine))
        loop.set_exception_handler(self._report_unhandled)

    def connect(self, client: str, post: Callable[[Any], None]) -> None:
        self._server.connect(client, lambda frame: post(to_js(frame)))

    def receive(self, client: str, frame: Any) -> None:
        self._loop.run_now(self._server.receive, client, frame.to_bytes())

    def ping(self, answer: Callable[[], None]) -> None:
        """Answer from the event loop, since a worker can be alive while its Python is not."""
        self._loop.call_soon(answer)

    def disconnect(self, client: str) -> None:
        self._loop.call_soon(self._server.disconnect, client)

    def _report(self, message: str) -> None:
        self._server.report(message)

    def _report_unhandled(self, _: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
        failure = context.get("exception")
        self._report(
            "".join([context["message"], "\n", *(traceback.format_exception(failure) if failure else ())])
        )


async def start(files: Files | None, capacity: int, sandbox_urls: str) -> Worker | str:
    """Give the worker, or the reason why this workspace's data cannot be used."""
    try:
        return Worker(files, int(capacity), BrowserSandbox(json.loads(sandbox_urls)))
    except UnreadableStore as refusal:
        return str(refusal)
