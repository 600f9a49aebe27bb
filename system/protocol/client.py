"""The calling side of the protocol, over any transport that carries frames in order."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from system.protocol.frames import Event, Failure, Message, Request, Result, pack, unpack

Listener = Callable[[Event], Awaitable[None] | None]


class CallError(Exception):
    """`str(error)` is for the user. `code` is as in `Failure`, or `ECONNRESET` if the kernel went away."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.message)
        self.code = failure.code


class Client:
    def __init__(self, send: Callable[[bytes], None], on_notice: Callable[[Message], None]) -> None:
        self._send = send
        self._on_notice = on_notice
        self._calls: dict[int, asyncio.Queue[tuple[str, Any]]] = {}
        self._last_tag = 0

    async def call(self, request: Request[Result, Event], on_event: Listener[Event] | None = None) -> Result:
        """Raises `CallError`. Cancelling the caller cancels the call.

        If `on_event` gives an awaitable, the kernel holds back further events until that is done.
        """
        tag, frames = self._begin(request)
        try:
            while True:
                kind, body = await frames.get()
                if kind == "result":
                    return body  # type: ignore[no-any-return]
                if kind == "error":
                    raise CallError(body)
                if on_event and (handled := on_event(body)) is not None:
                    await handled
                if tag in self._calls:
                    self._send(pack("ack", tag))
        finally:
            if self._calls.pop(tag, None):
                self._send(pack("cancel", tag))

    def post(self, request: Request[None, None]) -> None:
        """Send at once, with no reply to wait for, as keys are. A failure arrives as a notice."""
        self._send(pack("call", 0, request))

    def receive(self, frame: bytes) -> None:
        kind, tag, body = unpack(frame)
        if kind == "notice":
            self._on_notice(body)
        elif frames := self._calls.get(tag) if kind == "event" else self._calls.pop(tag, None):
            frames.put_nowait((kind, body))

    def reset(self) -> None:
        """The kernel has gone: fail every call. The next one knows nothing of this client, so say `Hello`."""
        calls, self._calls = self._calls, {}
        for frames in calls.values():
            frames.put_nowait(("error", Failure("The kernel restarted before this finished.", "ECONNRESET")))

    def _begin(self, request: Request[Any, Any]) -> tuple[int, asyncio.Queue[tuple[str, Any]]]:
        self._last_tag = tag = self._last_tag + 1
        self._calls[tag] = asyncio.Queue()
        self._send(pack("call", tag, request))
        return tag, self._calls[tag]
