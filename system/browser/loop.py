"""The worker's event loop, which runs many callbacks in one turn of the browser's."""

from asyncio import Handle
from collections import deque
from collections.abc import Awaitable, Callable
from contextvars import Context
from time import monotonic
from typing import Any, TypeVar

from pyodide.ffi import create_proxy, run_sync
from pyodide.webloop import WebLoop

T = TypeVar("T")
Scheduler = Callable[[object], Callable[[], None]]
"""Given a function, gives one that has it called after all that the browser has queued by then."""

# Under the kernel's time slice, so that a task which yields on its slice always lets messages in.
BATCH_SECONDS = 0.007
# How long the work that a message causes may go ahead of the rest.
AHEAD_SECONDS = 0.016


class BatchingLoop(WebLoop):  # type: ignore[misc]
    """Pyodide's loop takes a browser turn for each callback, which costs more than a short script does."""

    def __init__(self, scheduler: Scheduler) -> None:
        super().__init__()
        self._ready: deque[Handle] = deque()
        self._running_batch = False
        self._turn_requested = False
        self._schedule_turn = scheduler(create_proxy(self._take_turn))

    def call_soon(
        self, callback: Callable[..., object], *args: Any, context: Context | None = None
    ) -> Handle:
        handle = Handle(callback, args, self, context)
        self._ready.append(handle)
        if not self._running_batch:
            self._request_turn()
        return handle

    def run_now(self, callback: Callable[..., object], *args: Any) -> None:
        """Run `callback` from a JavaScript event handler, with what follows from it, ahead of what is waiting.

        A key passes through several tasks on its way to an echo. At the back of the queue, each of those steps
        would wait for a time slice of every busy task.
        """
        self._install_running_loop()
        waiting, self._ready = self._ready, deque([Handle(callback, args, self)])
        try:
            self._run_batch(AHEAD_SECONDS)
        finally:
            waiting.extend(self._ready)
            self._ready = waiting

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
        """`call_later` would not do: Pyodide runs all its callbacks at the first of the messages that it posts.

        Under steady work the spare ones pile up, each starts a batch, and a Ctrl-C would wait behind them all.
        """
        if not self._turn_requested:
            self._turn_requested = True
            self._schedule_turn()

    def _take_turn(self) -> None:
        self._install_running_loop()
        self._install_asyncgen_hooks()
        self._turn_requested = False
        self._run_batch(BATCH_SECONDS)

    def _run_batch(self, seconds: float) -> None:
        ready, end = self._ready, monotonic() + seconds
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
