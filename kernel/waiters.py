"""The kernel's one way to wait: sleep until something may have changed, then look again."""

import asyncio


class Waiters:
    """Use as `while not condition: await waiters.wait()`. Costs nothing until somebody waits."""

    __slots__ = ("_futures",)

    def __init__(self) -> None:
        self._futures: list[asyncio.Future[None]] = []

    def wait(self) -> asyncio.Future[None]:
        future: asyncio.Future[None] = asyncio.Future()  # Pyodide's own kind costs a callback more.
        if self._futures and self._futures[-1].cancelled():
            self._futures.pop()  # Repeated time-outs on a quiet file must not pile up.
        self._futures.append(future)
        return future

    def wake(self) -> None:
        if self._futures:
            futures, self._futures = self._futures, []
            for future in futures:
                if not future.done():
                    future.set_result(None)
