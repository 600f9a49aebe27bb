"""A person at a kernel terminal: keys go in, and the screen is read back through a terminal emulator."""

import asyncio
import re
import time

import pyte
import pytest

from kernel.runtimes import find
from kernel.terminal import Terminal

UP, DOWN, RIGHT, LEFT, ESCAPE = "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D", "\x1b"
READY = b"\x1b]133;B\x07"
PATIENCE = 20


def control(letter):
    return chr(ord(letter.upper()) ^ 0x40)


def paste(text):
    return f"\x1b[200~{text}\x1b[201~"


class Seat:
    def __init__(self, system, rows=10, columns=60):
        self.system = system
        self.terminal = Terminal(system.kernel, 1, rows, columns)
        self.screen = pyte.Screen(columns, rows)
        self.output = b""
        self._stream = pyte.ByteStream(self.screen)
        self._drawing = asyncio.ensure_future(self._draw())

    async def start(self, *argv, env=None, stdin=None):
        init = self.system.init
        executable = await find(init, argv[0])
        with self.terminal.open() as file:
            variables = {**init.env, "TERM": "xterm-256color", **(env or {})}
            self.task = init.fork(list(argv), variables, {0: stdin or file, 1: file, 2: file})
        self.task.terminal = self.terminal
        self.task.pgid = self.terminal.foreground = self.task.pid
        self.task.start(executable.program)
        return self

    async def _draw(self):
        while data := await self.terminal.read_output():
            self.output += data
            self._stream.feed(data)

    @property
    def rows(self):
        return [row.rstrip() for row in self.screen.display]

    @property
    def text(self):
        return "\n".join(self.rows).rstrip()

    def type(self, keys):
        self.terminal.feed(keys.encode("utf-8", "surrogateescape"))

    def resize(self, rows, columns):
        self.screen.resize(rows, columns)
        self.terminal.resize(rows, columns)

    async def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, f"the screen is:\n{self.text}"
            await asyncio.sleep(0.002)

    async def see(self, pattern, after=""):
        """Type `after`, then wait for the screen to match a regular expression."""
        self.type(after)
        await self.until(lambda: re.search(pattern, self.text, re.MULTILINE))

    async def enter(self, keys):
        """Type at a shell, press Enter and wait for the next prompt. Returns what the command printed."""
        start = len(self.output)
        self.type(keys + "\r")
        await self.until(lambda: READY in self.output[start:])
        printed = re.search(rb"\x1b]133;C\x07(.*?)\x1b]133;D", self.output[start:], re.DOTALL)
        return printed[1].decode().replace("\r\n", "\n") if printed else ""

    async def ends(self, after=""):
        """Type `after`, and wait for the program's status."""
        self.type(after)
        await self.until(lambda: self.task.status is not None)
        await asyncio.sleep(0)
        return self.task.status

    async def leave(self):
        self.terminal.hang_up()
        await self._drawing


@pytest.fixture
async def seat(system):
    """`user = await seat("less", "notes")` runs a command on a new terminal."""
    seats = []

    def seat(*argv, rows=10, columns=60, **keywords):
        seats.append(Seat(system, rows, columns))
        return seats[-1].start(*argv, **keywords)

    yield seat
    for taken in seats:
        await taken.leave()
