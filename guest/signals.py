"""Tells the kernel which signals Python handles, and sends signals through it."""

import _signal
import os
import posix
import signal as signal_module
from typing import Any

from .kernel import Kernel
from .patching import provide


def install(kernel: Kernel, ignored: list[int]) -> None:
    set_handler = _signal.signal
    interval_seconds = 0.0

    @provide(_signal)
    def signal(number: int, handler: Any, /) -> Any:
        previous = set_handler(number, handler)
        action = "catch" if callable(handler) else "ignore" if handler == _signal.SIG_IGN else "default"
        kernel.post("sigaction", int(number), action)
        return previous

    @provide(os, posix)
    def kill(pid: int, number: int, /) -> None:
        kernel.call("kill", pid, number)

    @provide(os, posix)
    def killpg(group: int, number: int, /) -> None:
        kernel.call("kill", -group, number)

    @provide(signal_module, _signal)
    def raise_signal(number: int, /) -> None:
        kill(os.getpid(), number)

    @provide(signal_module, _signal)
    def pause() -> None:
        try:
            kernel.try_call("poll", [], None)
        except InterruptedError:
            pass

    @provide(signal_module, _signal)
    def setitimer(which: int, seconds: float, interval: float = 0.0, /) -> tuple[float, float]:
        nonlocal interval_seconds
        if which != _signal.ITIMER_REAL:
            raise _signal.ItimerError("only ITIMER_REAL is available")
        previous = kernel.call("alarm", seconds, interval), interval_seconds
        interval_seconds = float(interval)
        return previous

    @provide(signal_module, _signal)
    def getitimer(which: int, /) -> tuple[float, float]:
        timer = setitimer(which, 0)
        setitimer(which, *timer)
        return timer

    @provide(signal_module, _signal)
    def alarm(seconds: int, /) -> int:
        return -int(-setitimer(_signal.ITIMER_REAL, seconds)[0] // 1)

    for number in {*ignored, _signal.SIGPIPE}:
        signal(number, _signal.SIG_IGN)
    if _signal.SIGINT not in ignored:
        signal(_signal.SIGINT, _signal.default_int_handler)
