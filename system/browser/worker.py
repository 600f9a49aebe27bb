"""Starts a system in the kernel worker, and gives static/worker.js the calls that carry frames to it."""

from __future__ import annotations

import asyncio
import sqlite3
import sys
import traceback
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, TypeVar

from pyodide.ffi import can_run_sync, run_sync, to_js

from kernel.host import Host
from kernel.store.database import UnreadableStore
from system.server import Server
from system.wiring import boot

if TYPE_CHECKING:
    import httpx

T = TypeVar("T")

# Calls from Python to Python use no C stack, so this bounds only memory.
RECURSION_LIMIT = 50_000


def raise_recursion_limit() -> None:
    """Call this synchronously from JavaScript: a limit that is set inside a task does not last."""
    sys.setrecursionlimit(RECURSION_LIMIT)


async def _on_fiber(work: Callable[[Callable[[Awaitable[Any]], Any]], T]) -> T:
    """With JSPI, each step of an asyncio task already has a stack of its own, which `run_sync` parks."""
    return work(run_sync)


def _transport() -> httpx.AsyncBaseTransport:
    from system.browser.fetch import FetchTransport

    return FetchTransport()


class Worker:
    def __init__(self, database: str | None, capacity: int) -> None:
        host = Host(self._report, _transport, _on_fiber if can_run_sync() else None, capacity)
        self._server = Server(boot(host, sqlite3.connect(database) if database else None))
        asyncio.get_running_loop().set_exception_handler(self._report_unhandled)

    def connect(self, client: str, post: Callable[[Any], None]) -> None:
        self._server.connect(client, lambda frame: post(to_js(frame)))

    def receive(self, client: str, frame: Any) -> None:
        self._server.receive(client, frame.to_bytes())

    def ping(self, answer: Callable[[], None]) -> None:
        """Answer from the event loop, since a worker can be alive while its Python is not."""
        asyncio.get_running_loop().call_soon(answer)

    def disconnect(self, client: str) -> None:
        self._server.disconnect(client)

    def _report(self, message: str) -> None:
        self._server.report(message)

    def _report_unhandled(self, _: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
        failure = context.get("exception")
        self._report(
            "".join([context["message"], "\n", *(traceback.format_exception(failure) if failure else ())])
        )


async def start(database: str | None, capacity: int) -> Worker | str:
    """Give the worker, or the reason why this workspace's data cannot be used."""
    try:
        return Worker(database, int(capacity))
    except UnreadableStore as refusal:
        return str(refusal)
