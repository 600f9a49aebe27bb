"""A program played by the test, on the other end of a real server."""

import asyncio
import json

import pytest

from kernel.files import Capture, SourceFile
from kernel.runtimes.sandbox.process import Process
from kernel.runtimes.sandbox.server import Server


class CallError(Exception):
    """Its text is the errno's name."""


class Guest:
    def __init__(self, parent):
        self.output = Capture()
        self.task = parent.fork(["guest"], fds={0: SourceFile(), 1: self.output, 2: self.output})
        self.replies = asyncio.Queue()
        self.answer = self.post = self.replies.put_nowait
        self.alerts = 0
        self.closed = False
        self.task.start(lambda task: Server(Process(task, {})).run(self, "test"))

    def open(self, runtime, listener):
        self.listener = listener
        return self

    def alert(self):
        self.alerts += 1

    def close(self):
        self.closed = True

    def send(self, *words, data=b"", id=0):
        self.listener.receive(json.dumps([id, words]).encode() + b"\n" + data)

    async def reply(self):
        head, separator, data = (await asyncio.wait_for(self.replies.get(), 20)).partition(b"\n")
        _, failure, value, self.version = json.loads(head)
        if failure:
            raise CallError(failure[0])
        return value if not separator else {**value, "data": data} if value else data

    async def call(self, *words, data=b""):
        self.send(*words, data=data)
        return await self.reply()

    async def failure(self, *words, data=b""):
        """The errno's name, or None if the call works."""
        try:
            await self.call(*words, data=data)
        except CallError as error:
            return str(error)

    async def is_waiting(self):
        await asyncio.sleep(0.01)
        return self.replies.empty()

    async def read_all(self, fd):
        parts = []
        while part := await self.call("read", fd, 1 << 20):
            parts.append(part)
        return b"".join(parts)


@pytest.fixture
def new_guest(task):
    return lambda: Guest(task)


@pytest.fixture
async def guest(new_guest):
    return new_guest()
