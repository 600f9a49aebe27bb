"""JSON-RPC 2.0 with a program, one message a line on its standard streams."""

import json
from collections.abc import Awaitable, Callable
from itertools import count
from typing import Any, Self

from agent.launch import Launch, prepare
from kernel import safe_json
from kernel.errors import Refusal
from kernel.files import File
from kernel.network import Service
from kernel.pipe import make_pipe
from kernel.signals import SIGKILL
from kernel.task import Task

Message = dict[str, Any]
Handler = Callable[[str, Any], Awaitable[Any]]
"""Answers the peer's request, or takes its notification. It raises `RpcError` to refuse."""

METHOD_NOT_FOUND = -32601
MAX_MESSAGE = 32 << 20
KEPT_LOG = 1500


class RpcError(Refusal):
    def __init__(self, message: str, number: int = 0) -> None:
        super().__init__(message)
        self.number = number


def result_of(response: Message) -> Message:
    if isinstance(failure := response.get("error"), dict):
        data = f" ({json.dumps(failure['data'])[:500]})" if failure.get("data") else ""
        raise RpcError(f"{failure.get('message')}{data}", failure.get("code") or 0)
    result = response.get("result")
    return result if isinstance(result, dict) else {}


async def refuse(method: str, _: Any) -> Any:
    raise RpcError(f"{method} is not supported", METHOD_NOT_FOUND)


class _Log(File):
    """Keeps the end of what a program says on standard error, to explain its death."""

    text = b""

    def try_write(self, data: bytes) -> bool:
        self.text = (self.text + data)[-KEPT_LOG:]
        return True


class Program:
    """One request is under way at a time, and the program's own messages are read while it is."""

    def __init__(self, child: Task) -> None:
        self.task = child
        (stdin, self._input), (self._output, stdout), self._log = make_pipe(), make_pipe(), _Log()
        child.fds, child.pgid = {0: stdin, 1: stdout, 2: self._log}, child.pid
        self._numbers = count(1)
        self._unfinished = bytearray()

    @classmethod
    async def start(cls, child: Task, launch: Launch, model: Service | None = None) -> Self:
        """`child` is forked, with no descriptors, and has not started."""
        try:
            executable = await prepare(child, launch, model)
        except BaseException:
            child.exit(127)
            raise
        program = cls(child)
        child.start(executable.program, inline=False)
        return program

    @property
    def alive(self) -> bool:
        return self.task.status is None

    async def request(self, method: str, params: Message, handle: Handler = refuse) -> Message:
        return await self.response(await self.begin(method, params), handle)

    async def begin(self, method: str, params: Message) -> int:
        number = next(self._numbers)
        await self._send({"id": number, "method": method, "params": params})
        return number

    async def notify(self, method: str, params: Message) -> None:
        await self._send({"method": method, "params": params})

    async def response(self, number: int, handle: Handler = refuse) -> Message:
        while True:
            message = await self._receive()
            if "method" not in message:
                if message.get("id") == number:
                    return result_of(message)
                continue
            try:
                answer = {"result": await handle(message["method"], message.get("params"))}
            except RpcError as refusal:
                answer = {"error": {"code": refusal.number, "message": str(refusal)}}
            if "id" in message:
                await self._send({"id": message["id"], **answer})

    def close(self) -> None:
        for task in self.task.kernel.descendants([self.task]):
            task.signal(SIGKILL)

    async def _send(self, message: Message) -> None:
        try:
            await self._input.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        except BrokenPipeError:
            raise self._death() from None

    async def _receive(self) -> Message:
        while True:
            block = await self.task.read(self._output)
            line, newline, rest = block.partition(b"\n")
            self._output.unread(rest)
            self._unfinished += line
            if not block:
                raise self._death()
            if len(self._unfinished) > MAX_MESSAGE:
                self.close()
                raise Refusal(f"{self.task.argv[0]} sent a message of more than {MAX_MESSAGE >> 20} MiB.")
            if newline:
                text, self._unfinished = self._unfinished.decode(errors="replace"), bytearray()
                try:
                    if isinstance(message := safe_json.loads(text), dict):
                        return message
                except ValueError:
                    self._log.try_write(text.encode() + b"\n")  # Programs do print banners there by mistake.

    def _death(self) -> Refusal:
        self.close()
        return Refusal(f"{self.task.argv[0]} has ended. {self._log.text.decode(errors='replace')}".strip())
