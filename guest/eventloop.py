"""Gives asyncio back its own event loop, and runs what would go to a thread in place."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from .patching import method_of


def install() -> None:
    # Pyodide's loop is the browser's, which a program that blocks in system calls never returns to.
    asyncio._set_running_loop(None)
    vars(asyncio.events)["_event_loop_policy"] = None
    asyncio.run = asyncio.runners.run

    jobs_running = 0
    wait_for_another_thread = threading.Condition.wait

    @method_of(threading.Condition)
    def wait(self: threading.Condition, timeout: float | None = None) -> bool:
        if jobs_running and timeout is None:
            raise RuntimeError("this job would wait for ever: there are no other threads")
        return wait_for_another_thread(self, timeout)

    @method_of(ThreadPoolExecutor)
    def submit(self: Any, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
        """Run the call now, and return a future that is done. One at a time is an order that threads allow."""
        nonlocal jobs_running
        if self._shutdown:
            raise RuntimeError("cannot schedule new futures after shutdown")
        if not hasattr(self, "_context"):
            self._context = self._create_worker_context()
            self._context.initialize()
        future: Future[Any] = Future()
        jobs_running += 1
        try:
            future.set_result(function(*arguments, **keywords))
        except KeyboardInterrupt:
            raise
        except BaseException as failure:
            future.set_exception(failure)
        finally:
            jobs_running -= 1
        return future

    @method_of(asyncio.BaseEventLoop)
    async def shutdown_default_executor(self: Any, timeout: float | None = None) -> None:
        self._executor_shutdown_called = True
