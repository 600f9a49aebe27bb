"""Tells of changes to a volume: at once of those made through it, and of others' when a look finds them."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from kernel.driver import Listener
from kernel.namespace import within
from kernel.store.watchers import GATHER_SECONDS

Look = Callable[[], Awaitable[dict[str, object]]]
"""Gives something for each name that differs once it has changed."""


@dataclass(eq=False, slots=True)
class _Watch:
    path: str
    listener: Listener
    recursive: bool
    news: set[str] = field(default_factory=set)


class Watches:
    def __init__(self, poll_seconds: float | None) -> None:
        self._poll_seconds = poll_seconds
        self._active: set[_Watch] = set()

    async def add(self, path: str, listener: Listener, recursive: bool, look: Look) -> Callable[[], None]:
        watch, polling = _Watch(path, listener, recursive), None
        if self._poll_seconds:
            seen = await asyncio.ensure_future(look())
            polling = asyncio.ensure_future(self._poll(watch, look, seen, self._poll_seconds))
        self._active.add(watch)

        def stop() -> None:
            self._active.discard(watch)
            if polling:
                polling.cancel()

        return stop

    def note(self, path: str) -> None:
        for watch in self._active:
            below = path[len(watch.path) + 1 :]
            if within(path, watch.path) and (watch.recursive or "/" not in below):
                self._tell(watch, {below})

    def _tell(self, watch: _Watch, paths: set[str]) -> None:
        def deliver() -> None:
            news, watch.news = watch.news, set()
            if watch in self._active:
                watch.listener(news)

        if paths and not watch.news:
            asyncio.get_running_loop().call_later(GATHER_SECONDS, deliver)
        watch.news |= paths

    async def _poll(self, watch: _Watch, look: Look, seen: dict[str, object], seconds: float) -> None:
        spent = 0.0
        while True:
            await asyncio.sleep(seconds + 10 * spent)  # A large folder is looked at less often.
            began, before = time.monotonic(), seen
            seen = await look()
            spent = time.monotonic() - began
            self._tell(watch, {name for name in before.keys() | seen if before.get(name) != seen.get(name)})
