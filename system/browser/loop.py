"""The worker's event loop, which runs many callbacks in one turn of the browser's."""

from asyncio import Handle
from collections import deque
from collections.abc import Awaitable, Callable
from contextvars import Context
from time import monotonic
from typing import Any, TypeVar

from pyodide.ffi import run_sync
from pyodide.webloop import WebLoop

T = TypeVar("T")

# Well under the kernel's time slice, so that a task which yields on its slice always lets messages in.
BATCH_SECONDS = 0.002


class BatchingLoop(WebLoop):  # type: ignore[misc]
    """Pyodide's loop takes a browser turn for each callback, which costs more than a short script does."""

    def __init__(self) -> None:
        super().__init__()
        self._ready: deque[Handle] = deque()
        self._running_batch = False
        self._turn_requested = False

    def call_soon(
        self, callback: Callable[..., object], *args: Any, context: Context | None = None
    ) -> Handle:
        handle = Handle(callback, args, self, context)
        self._ready.append(handle)
        if not self._running_batch:
            self._request_turn()
        return handle

    def run_now(self, callback: Callable[..., object], *args: Any) -> None:
        """Start a batch from a JavaScript event handler, without waiting for another turn."""
        self._install_running_loop()
        self._ready.append(Handle(callback, args, self))
        self._run_batch()

    async def run_on_fiber(self, work: Callable[[Callable[[Awaitable[Any]], Any]], T]) -> T:
        """Give `work` a turn of its own. JSPI gives each turn a stack, and parking a batch's would stop all."""
        outcome = self.create_future()

        def run() -> None:
            try:
                outcome.set_result(work(run_sync))
            except Exception as failure:
                outcome.set_exception(failure)

        self.call_later(0, run)
        return await outcome  # type: ignore[no-any-return]

    def _request_turn(self) -> None:
        if not self._turn_requested:
            self._turn_requested = True
            self.call_later(0, self._take_turn)

    def _take_turn(self) -> None:
        self._turn_requested = False
        self._run_batch()

    def _run_batch(self) -> None:
        ready, end = self._ready, monotonic() + BATCH_SECONDS
        self._running_batch = True
        try:
            while ready:
                if not (handle := ready.popleft()).cancelled():
                    handle._run()
                if monotonic() > end:
                    break
        finally:
            self._running_batch = False
            if ready:
                self._request_turn()
