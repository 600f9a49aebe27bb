"""CPython's own standard streams and terminal, as the kernel's."""

import asyncio
import os
import select
import signal
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from stat import S_IFIFO

from kernel.files import BLOCK, UNLIMITED, File, Stat
from kernel.pipe import Pipe
from kernel.terminal import Terminal


class HostFile(File):
    """A descriptor of this process, which tasks see as a pipe."""

    def __init__(self, fd: int) -> None:
        super().__init__()
        self._fd = fd
        self._buffer = Pipe()

    def stat(self) -> Stat:
        return Stat(S_IFIFO | 0o600)

    def try_read(self, size: int = BLOCK) -> bytes | None:
        if not self._buffer.size:
            if not select.select([self._fd], [], [], 0)[0]:
                return None
            self._buffer.put(os.read(self._fd, BLOCK))
        return self._buffer.take(size) if self._buffer.size else b""

    def try_read_until(self, delimiter: bytes, limit: int = UNLIMITED) -> bytes | None:
        length = self._buffer.size and self._buffer.line_length(delimiter)
        return self._buffer.take(min(length, limit)) if length else None

    def unread(self, data: bytes) -> None:
        if data:
            self._buffer.put_back(data)

    async def changed(self) -> None:
        loop = asyncio.get_running_loop()
        loop.add_reader(self._fd, self._buffer.wake)
        try:
            await self._buffer.wait()
        finally:
            loop.remove_reader(self._fd)
            self._buffer.wake()  # Another reader that was waiting must register again.

    def try_write(self, data: bytes) -> bool:
        rest = memoryview(data)
        while rest:
            rest = rest[os.write(self._fd, rest) :]
        return True


@asynccontextmanager
async def host_terminal(terminal: Terminal) -> AsyncIterator[None]:
    """Make this process's terminal the screen and keyboard of a kernel terminal."""
    import termios
    import tty

    def resize() -> None:
        columns, rows = os.get_terminal_size()
        terminal.resize(rows or 24, columns or 80)

    def type_keys() -> None:
        if keys := os.read(0, BLOCK):
            terminal.feed(keys)
        else:
            terminal.hang_up()

    async def draw() -> None:
        screen = HostFile(1)
        while data := await terminal.read_output():
            screen.try_write(data)

    loop, saved = asyncio.get_running_loop(), termios.tcgetattr(0)
    tty.setraw(0, termios.TCSANOW)
    resize()
    loop.add_signal_handler(signal.SIGWINCH, resize)
    loop.add_reader(0, type_keys)
    drawing = asyncio.create_task(draw())
    try:
        yield
    finally:
        loop.remove_reader(0)
        terminal.hang_up()
        await drawing
        termios.tcsetattr(0, termios.TCSADRAIN, saved)
