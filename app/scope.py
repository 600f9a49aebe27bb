"""Ties listeners, timers and tasks to the life of one part of the page, and reports what they raise."""

import asyncio
import time
from collections.abc import Callable, Coroutine, Mapping
from contextlib import ExitStack
from typing import Any

from pyodide.ffi import create_proxy

from app.dom import Js, js_value
from app.signal import Signal

# A function or a coroutine function.
Handler = Callable[..., object]


class Scope:
    def __init__(self, report: Callable[[Exception], None]) -> None:
        self.report = report
        self._cleanups = ExitStack()
        self._tasks: set[asyncio.Task[None]] = set()

    def call(self, handler: Handler, *arguments: object) -> object:
        """Call `handler`. If it is a coroutine function, let it go on in the background."""
        try:
            result = handler(*arguments)
        except Exception as error:
            self.report(error)
            return None
        if isinstance(result, Coroutine):
            self.spawn(result)
            return None
        return result

    def spawn(self, work: Coroutine[Any, Any, object]) -> asyncio.Task[None]:
        async def guarded() -> None:
            try:
                await work
            except Exception as error:
                self.report(error)

        def finished(task: asyncio.Task[None]) -> None:
            self._tasks.discard(task)
            work.close()  # It never began if the task was cancelled at once.

        task = asyncio.ensure_future(guarded())
        self._tasks.add(task)
        task.add_done_callback(finished)
        return task

    def callback(self, handler: Handler) -> Js:
        """`handler` as a JavaScript function, which lasts as long as this scope."""
        proxy = create_proxy(lambda *arguments: self.call(handler, *arguments))
        self.defer(proxy.destroy)
        return proxy

    def listen(self, target: Js, event: str, handler: Handler, *, capture: bool = False) -> None:
        proxy = self.callback(handler)
        options = js_value({"capture": capture})
        target.addEventListener(event, proxy, options)
        self.defer(lambda: target.removeEventListener(event, proxy, options))

    def subscribe(self, event: Js, handler: Handler) -> None:
        """Listen to an event of Dockview or xterm.js."""
        self.defer(event(self.callback(handler)).dispose)

    def follow(self, signal: Signal[...], handler: Handler) -> None:
        self.defer(signal.connect(lambda *arguments: self.call(handler, *arguments)))

    def actions(self, root: Js, handlers: Mapping[str, Handler]) -> None:
        """Pass a clicked `data-action` element in `root` to the handler of that name."""

        def dispatch(event: Js) -> None:
            element = event.target.closest("[data-action]")
            if element and (handler := handlers.get(element.dataset.action)):
                self.call(handler, element)

        self.listen(root, "click", dispatch)

    def defer(self, cleanup: Callable[[], object]) -> None:
        """Run `cleanup` when the scope closes, before those that were deferred earlier."""
        self._cleanups.callback(cleanup)

    def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        self._cleanups.close()


class Batched:
    """Turns many requests into one call of `handler`, `delay` seconds after the first of them.

    A slow handler is called less often, so that most of the time is left for the user.
    """

    def __init__(self, scope: Scope, delay: float, handler: Handler) -> None:
        self._scope = scope
        self._shortest_delay = self._delay = delay
        self._handler = handler
        self._timer: asyncio.TimerHandle | None = None
        scope.defer(self.cancel)

    def request(self, *_: object) -> None:
        if self._timer is None:
            self._timer = asyncio.get_event_loop().call_later(self._delay, self.flush)

    def flush(self, *_: object) -> None:
        """Make the call now, if one is due."""
        if self._timer is not None:
            self.cancel()
            began = time.monotonic()
            self._scope.call(self._handler)
            self._delay = max(self._shortest_delay, 3 * (time.monotonic() - began))

    def cancel(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
            self._timer = None
