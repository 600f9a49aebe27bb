"""Terminals: the line discipline between a screen and the tasks that run on it."""

from __future__ import annotations

import errno
import re
from collections import deque
from dataclasses import dataclass
from stat import S_IFCHR
from unicodedata import combining, east_asian_width

from kernel.core import Kernel
from kernel.errors import error
from kernel.files import BLOCK, File, Stat
from kernel.pipe import CAPACITY, Pipe
from kernel.signals import SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTSTP, SIGTTIN, SIGWINCH
from kernel.text import decode, encode
from kernel.waiters import Waiters

MAX_TYPE_AHEAD = 16 << 20
_SIGNALS = {b"\x03": SIGINT, b"\x1a": SIGTSTP, b"\x1c": SIGQUIT}
_keys = re.compile(rb"[^\x00-\x1f\x7f]+|.", re.DOTALL).findall


@dataclass(frozen=True, slots=True)
class Mode:
    """The termios flags that Pinion has. The defaults are cooked mode."""

    icanon: bool = True
    echo: bool = True
    isig: bool = True
    icrnl: bool = True
    onlcr: bool = True


RAW = Mode(icanon=False, echo=False, isig=False, icrnl=False)
"""What full-screen programs and line editors want. A newline that they write still returns the carriage."""


class Terminal:
    """The screen's side is `feed`, `read_output`, `resize` and `hang_up`. Programs use what `open` gives."""

    def __init__(self, kernel: Kernel, number: int, rows: int = 24, columns: int = 80) -> None:
        self._kernel = kernel
        self.number = number
        self.name = f"/dev/pts/{number}"
        self.rows, self.columns = rows, columns
        self.foreground = 0
        """The process group that may read, and that Ctrl-C reaches."""
        self.hung_up = False
        self._mode = Mode()
        self._line = b""
        self._ready: deque[bytes] = deque()
        """What can be read. An empty item is one end of file."""
        self._typed = Waiters()
        self._output = Pipe()

    @property
    def mode(self) -> Mode:
        return self._mode

    @mode.setter
    def mode(self, mode: Mode) -> None:
        self._mode = mode
        if not mode.icanon and self._line:
            self._finish_line()

    def open(self) -> File:
        return TerminalFile(self)

    # The screen's side

    def feed(self, data: bytes) -> None:
        """Take typed or pasted bytes."""
        mode = self._mode
        if len(data) + len(self._line) + sum(map(len, self._ready)) > MAX_TYPE_AHEAD:
            raise error(errno.ENOSPC, f"A terminal holds at most {MAX_TYPE_AHEAD >> 20} MiB of unread input")
        if mode.icrnl:
            data = data.replace(b"\r", b"\n")
        for key in _keys(data) if mode.icanon or mode.isig or mode.echo else [data]:
            if mode.isig and key in _SIGNALS:
                self._interrupt(key)
            elif mode.icanon:
                self._edit(key)
            elif key:
                self._echo(_visible(key))
                self._ready.append(key)
        self._typed.wake()

    async def read_output(self, size: int = 32 * 1024) -> bytes:
        """What to draw next, or `b""` once the terminal has hung up and everything is drawn."""
        while not self._output.size and not self.hung_up:
            await self._output.wait()
        return self._output.take(size) if self._output.size else b""

    def unread_output(self, data: bytes) -> None:
        if data:
            self._output.put_back(data)

    def resize(self, rows: int, columns: int) -> None:
        if (rows, columns) != (self.rows, self.columns):
            self.rows, self.columns = rows, columns
            self._signal(SIGWINCH)

    def hang_up(self) -> None:
        self.hung_up = True
        for task in list(self._kernel.tasks.values()):
            if task.terminal is self:
                task.signal(SIGHUP)
                task.signal(SIGCONT)
        self._typed.wake()
        self._output.wake()

    # The programs' side

    def try_read(self, size: int) -> bytes | None:
        task = self._kernel.current
        if task and task.terminal is self and self.foreground not in (0, task.pgid) and not self.hung_up:
            if SIGTTIN in task.handlers:
                raise error(errno.EIO)
            for member in self._kernel.group(task.pgid):
                member.signal(SIGTTIN)
            return None
        if not self._ready:
            return b"" if self.hung_up else None
        data = self._ready.popleft()
        if not self._mode.icanon and self._ready:
            data += b"".join(self._ready)
            self._ready.clear()
        self.unread(data[size:])
        return data[:size]

    def unread(self, data: bytes) -> None:
        if data:
            self._ready.appendleft(data)
            self._typed.wake()

    def try_write(self, data: bytes) -> bool:
        if self.hung_up:
            raise error(errno.EIO)
        if self._output.size >= CAPACITY:
            return False
        self._draw(data)
        return True

    async def wait_for_input(self) -> None:
        task = self._kernel.current
        await (task.pause() if task and task.stopped else self._typed.wait())

    async def wait_for_room(self) -> None:
        await self._output.wait()

    # The line discipline

    def _signal(self, signal: int) -> None:
        for task in self._kernel.group(self.foreground):
            task.signal(signal)

    def _interrupt(self, key: bytes) -> None:
        self._line = b""
        self._ready.clear()
        if self._output.size >= CAPACITY:  # A flood would otherwise go on drawing after its source has ended.
            self._output.clear()
        self._echo(_visible(key))
        self._output.wake()
        self._signal(_SIGNALS[key])

    def _edit(self, key: bytes) -> None:
        if key in (b"\x7f", b"\b"):
            self._erase_to(decode(self._line)[:-1])
        elif key == b"\x15":
            self._erase_to("")
        elif key == b"\x17":
            self._erase_to("".join(decode(self._line).rstrip().rpartition(" ")[:2]))
        elif key == b"\x04":
            self._finish_line()
        else:
            self._line += key
            self._echo(_visible(key))
            if key == b"\n":
                self._finish_line()

    def _erase_to(self, kept: str) -> None:
        erased = decode(self._line)[len(kept) :]
        self._line = encode(kept)
        self._echo(b"\b \b" * sum(map(_columns, erased)))

    def _finish_line(self) -> None:
        self._ready.append(self._line)
        self._line = b""
        self._typed.wake()

    def _echo(self, data: bytes) -> None:
        if self._mode.echo:
            self._draw(data)

    def _draw(self, data: bytes) -> None:
        self._output.put(data.replace(b"\n", b"\r\n") if self._mode.onlcr else data)


def _visible(key: bytes) -> bytes:
    is_control = (key[0] < 0x20 or key[0] == 0x7F) and key not in b"\t\n"
    return bytes([ord("^"), key[0] ^ 0x40]) if is_control else key


def _columns(character: str) -> int:
    if character < " " or east_asian_width(character) in "WF":
        return 2
    return 0 if combining(character) else 1


class TerminalFile(File):
    terminal: Terminal

    def __init__(self, terminal: Terminal) -> None:
        super().__init__()
        self.terminal = terminal

    def stat(self) -> Stat:
        return Stat(S_IFCHR | 0o620, ino=self.terminal.number, dev=1)

    def try_read(self, size: int = BLOCK) -> bytes | None:
        return self.terminal.try_read(size)

    def unread(self, data: bytes) -> None:
        self.terminal.unread(data)

    def try_write(self, data: bytes) -> bool:
        return self.terminal.try_write(data)

    async def changed(self) -> None:
        await self.terminal.wait_for_input()

    async def write(self, data: bytes) -> None:
        while not self.try_write(data):
            await self.terminal.wait_for_room()
