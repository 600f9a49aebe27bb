"""Writes to the outside that began when a file was closed, and so have no caller to wait for them."""

import asyncio
from collections.abc import Coroutine
from typing import Any

from kernel.errors import error


class WriteBacks:
    def __init__(self) -> None:
        self._running: set[asyncio.Task[None]] = set()
        self._failures: list[OSError] = []

    def start(self, work: Coroutine[Any, Any, None]) -> None:
        async def run() -> None:
            try:
                await work
            except OSError as failure:
                self._failures.append(failure)

        running = asyncio.ensure_future(run())
        self._running.add(running)
        running.add_done_callback(self._running.discard)

    @property
    def unsettled(self) -> bool:
        return bool(self._running or self._failures)

    async def settle(self) -> None:
        """Wait for those that have begun. Each failure is raised once."""
        if self._running:
            await asyncio.ensure_future(asyncio.wait(set(self._running)))
        if self._failures:
            failures, self._failures = self._failures, []
            raise error(failures[0].errno or 0, "\n".join(str(each.strerror) for each in failures))
