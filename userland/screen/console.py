"""A kernel terminal in raw mode: keys in, drawing out, and everything put back afterwards."""

import codecs
import errno
import re
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Self

from prompt_toolkit.input.ansi_escape_sequences import ANSI_SEQUENCES
from prompt_toolkit.key_binding import KeyPress
from prompt_toolkit.keys import Keys

from kernel.errors import error
from kernel.files import File
from kernel.signals import SIGHUP, SIGTSTP, SIGTTOU, SIGWINCH, Killed
from kernel.task import Task
from kernel.terminal import RAW, Terminal
from kernel.text import encode

_PASTE_START, _PASTE_END = "\x1b[200~", "\x1b[201~"
_SEQUENCE = re.compile(r"\x1b\x1b?\[[0-?]*[ -/]*(?:[@-~]|(?P<unfinished>\Z))|\x1bO[A-Z]|.", re.DOTALL)
_UNDECODED = re.compile("[\ud800-\udfff]")


class _Resized(Exception):
    """Ends a wait for a key."""


def key_name(key: KeyPress) -> str:
    """The character, or prompt_toolkit's name for the key, such as `c-a` or `pagedown`."""
    return key.key.value if isinstance(key.key, Keys) else key.key


async def wait_for_foreground(task: Task, terminal: Terminal) -> None:
    """A job in the background stops here, rather than take the terminal from the one in front."""
    while task.terminal is terminal and terminal.foreground not in (0, task.pgid):
        if SIGTTOU in task.handlers:
            raise error(errno.EIO)
        task.kernel.kill(task, 0, SIGTTOU)
        await task.pause()


class Console:
    """Use with `async with`, any number of times. With `signals`, keys such as Ctrl-C still send theirs."""

    def __init__(self, task: Task, file: File, signals: bool = False) -> None:
        if not file.terminal:
            raise error(errno.ENOTTY, "this needs a terminal")
        self._task = task
        self._terminal = file.terminal
        self._file = file.terminal.open()
        self._raw = replace(RAW, isig=signals)
        self._decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
        self._text, self._position = "", 0
        self._keys: deque[KeyPress] = deque()
        self._waiting = False
        self._take, self._give_back = "", ""

    @property
    def rows(self) -> int:
        return self._terminal.rows

    @property
    def columns(self) -> int:
        return self._terminal.columns

    @property
    def closed(self) -> bool:
        return self._terminal.hung_up

    async def __aenter__(self) -> Self:
        task, terminal = self._task, self._terminal
        await wait_for_foreground(task, terminal)
        self._poll()  # While still cooked, which keeps an end of file apart from the lines around it.
        self._mode, terminal.mode = terminal.mode, self._raw
        self._handlers, task.handlers = task.handlers, {**task.handlers, SIGWINCH: self._on_resize}
        await self.write(self._take)
        return self

    async def __aexit__(self, *_: object) -> None:
        terminal = self._terminal
        self._task.handlers = self._handlers
        if terminal.hung_up:
            return
        # Keys typed beyond the last one used belong to whoever reads next, in that program's mode.
        self._poll()
        unused, self._text, self._position = self._text[self._position :], "", 0
        terminal.mode = replace(self._mode, echo=False)
        terminal.feed(encode(unused))
        terminal.mode = self._mode
        await self.write(self._give_back)

    @contextmanager
    def interruptible(self) -> Iterator[None]:
        """Let Ctrl-C send its signal, during work that does not read keys."""
        self._terminal.mode = replace(self._raw, isig=True)
        try:
            yield
        finally:
            self._terminal.mode = self._raw

    async def take_screen(self, alternate: bool = True) -> None:
        """Get the whole screen for `show`. The alternate one vanishes afterwards; the other scrolls away."""
        if alternate:
            self._take, self._give_back = "\x1b[?1049h", "\x1b[?1049l"
        else:
            self._take, self._give_back = "\n" * (self.rows - 1), "\r\x1b[K"
        await self.write(self._take)

    async def suspend(self) -> None:
        """Ctrl-Z: stop the job until the shell continues it."""
        await self.__aexit__()
        self._task.kernel.kill(self._task, 0, SIGTSTP)
        await self._task.pause()
        await self.__aenter__()

    async def write(self, text: str) -> None:
        if text:
            await self._file.write(_UNDECODED.sub("\ufffd", text).encode())

    async def show(self, rows: Sequence[str]) -> None:
        """Replace what is on the screen, leaving the cursor after the last row."""
        await self.write("\x1b[H\x1b[K" + "\r\n\x1b[K".join(rows) + "\x1b7\x1b[J\x1b8")

    def type_ahead(self, text: str) -> None:
        self._text, self._position = text + self._text[self._position :], 0

    def push_back(self, key: KeyPress) -> None:
        self._keys.appendleft(key)

    def has_keys(self) -> bool:
        if not self._keys and self._position == len(self._text):
            self._poll()
        return bool(self._keys) or self._key_end() > self._position

    def take_interrupt(self) -> bool:
        """Whether Ctrl-C has been pressed. If so it is dropped, with the keys before it."""
        self._poll()
        end = self._text.find("\x03", self._position) + 1
        self._position = end or self._position
        return bool(end)

    async def key(self) -> KeyPress | None:
        """The next key, or `None` if the screen needs drawing first."""
        if self._task.due():
            await self._task.pause()
        while not self.has_keys():
            if self._terminal.hung_up:
                raise Killed(SIGHUP)
            self._waiting = True
            try:
                await self._file.changed()
            except _Resized:
                return None
            finally:
                self._waiting = False
        if not self._keys:
            end = self._key_end()
            self._keys += _presses(self._text[self._position : end])
            self._position = end
        return self._keys.popleft() if self._keys else None

    def _on_resize(self, _: int) -> None:
        if self._waiting:
            self._task.interrupt(_Resized())

    def _poll(self) -> None:
        while not self._terminal.hung_up and (data := self._file.try_read()) is not None:
            # An end of file can be left over from cooked mode.
            self._text = self._text[self._position :] + self._decoder.decode(data or b"\x04")
            self._position = 0

    def _key_end(self) -> int:
        """Where the next key's text ends; where it starts, if it has not all arrived."""
        for _ in range(2):
            match = _SEQUENCE.match(self._text, self._position)
            if not match:
                break
            if match[0] == _PASTE_START:
                if (end := self._text.find(_PASTE_END, match.end())) >= 0:
                    return end + len(_PASTE_END)
            elif match["unfinished"] is None:
                return match.end()
            self._poll()
        return self._position


def _presses(text: str) -> list[KeyPress]:
    """A sequence that means nothing is dropped, not typed."""
    if text.startswith(_PASTE_START):
        return [KeyPress(Keys.BracketedPaste, text[len(_PASTE_START) : -len(_PASTE_END)])]
    keys = ANSI_SEQUENCES.get(text)
    if keys is None:
        return [KeyPress(text)] if len(text) == 1 else []
    return [KeyPress(key, text) for key in (keys if isinstance(keys, tuple) else (keys,))]
