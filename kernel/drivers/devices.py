"""The small devices: #pipe, #ramfs, #term and #download."""

from __future__ import annotations

import errno
from collections.abc import Callable, Mapping
from dataclasses import replace
from stat import S_IFDIR, S_IFIFO
from typing import TYPE_CHECKING

from kernel.driver import Driver, modifies
from kernel.drivers.numbered import Numbered
from kernel.drivers.synthetic import Leaf, control, status
from kernel.drivers.tree import memory
from kernel.errors import error
from kernel.files import BLOCK, O_ACCMODE, O_RDONLY, O_WRONLY, Capture, File, Stat
from kernel.pipe import Pipe, PipeEnd
from kernel.terminal import RAW, Mode, Terminal

if TYPE_CHECKING:
    from kernel.task import Task


class _HeldPipe:
    """The device holds both ends, so either side may come first. Its writing end passes to the first writer."""

    def __init__(self) -> None:
        self._pipe = Pipe()
        self._reader = PipeEnd(self._pipe, True, False)
        self._writer: File | None = PipeEnd(self._pipe, False, True)

    def open(self, _: Task, flags: int) -> File:
        end = PipeEnd(self._pipe, flags & O_ACCMODE != O_WRONLY, flags & O_ACCMODE != O_RDONLY)
        if modifies(flags):
            self._drop_writer()
        return end

    def close(self) -> None:
        self._drop_writer()
        self._reader.release()

    def _drop_writer(self) -> None:
        if self._writer:
            self._writer.release()
            self._writer = None


class Pipes(Numbered[_HeldPipe]):
    name = "pipe"

    def make(self, task: Task, number: int) -> _HeldPipe:
        return _HeldPipe()

    def files(self, number: int, thing: _HeldPipe) -> Mapping[str, Driver]:
        def remove(_: Task) -> None:
            if self.things.pop(number, None):
                thing.close()

        return {"data": Leaf(thing.open, S_IFIFO | 0o600), "ctl": control({"remove": remove})}


class RamFileSystems(Numbered[Driver]):
    name = "ramfs"

    def make(self, task: Task, number: int) -> Driver:
        return memory(task.kernel.now)

    def files(self, number: int, thing: Driver) -> Mapping[str, Driver]:
        def remove(_: Task) -> None:
            self.things.pop(number, None)

        return {"root": thing, "ctl": control({"remove": remove})}


class _Screen(File):
    """The screen's side of a terminal: writing types, and reading gives what would be drawn."""

    def __init__(self, terminal: Terminal) -> None:
        super().__init__()
        self._terminal = terminal

    def try_read(self, size: int = BLOCK) -> None:
        return None

    async def read(self, size: int = BLOCK) -> bytes:
        return await self._terminal.read_output(size)

    def unread(self, data: bytes) -> None:
        self._terminal.unread_output(data)

    def try_write(self, data: bytes) -> bool:
        self._terminal.feed(data)
        return True


class Terminals(Numbered[Terminal]):
    name = "term"

    def make(self, task: Task, number: int) -> Terminal:
        return Terminal(task.kernel, number)

    def remove(self, terminal: Terminal) -> None:
        self.things.pop(terminal.number, None)
        terminal.hang_up()

    def files(self, number: int, thing: Terminal) -> Mapping[str, Driver]:
        def size(_: Task, rows: str, columns: str) -> None:
            if not (0 < int(rows) < 1 << 16 and 0 < int(columns) < 1 << 16):
                raise ValueError("rows and columns go from 1 to 65535")
            thing.resize(int(rows), int(columns))

        def echo(_: Task, state: str) -> None:
            if state not in ("on", "off"):
                raise ValueError("echo is either on or off")
            thing.mode = replace(thing.mode, echo=state == "on")

        verbs: dict[str, Callable[..., None]] = {
            "size": size,
            "echo": echo,
            "raw": lambda _: setattr(thing, "mode", RAW),
            "cooked": lambda _: setattr(thing, "mode", Mode()),
            "remove": lambda _: self.remove(thing),
        }
        return {
            "data": Leaf(lambda *_: _Screen(thing)),
            "program": Leaf(lambda *_: thing.open()),
            "size": status(lambda _: b"%d %d\n" % (thing.rows, thing.columns)),
            "ctl": control(verbs),
        }


class _Download(Capture):
    def __init__(self, deliver: Callable[[bytes], None]) -> None:
        super().__init__()
        self._deliver: Callable[[bytes], None] | None = deliver

    def try_write(self, data: bytes) -> bool:
        deliver, self._deliver = self._deliver, None  # If this write fails, half a file must not be saved.
        super().try_write(data)
        self._deliver = deliver
        return True

    def close(self) -> None:
        if self._deliver:
            self._deliver(self.value())


class Downloads(Driver):
    """An empty directory. A file written there goes to the user's browser when it is closed."""

    name = "download"
    writable = True

    def __init__(self) -> None:
        self.deliver: Callable[[Task, str, bytes], None] | None = None

    async def stat(self, task: Task, path: str, follow: bool) -> Stat:
        if path:
            raise error(errno.ENOENT)
        return Stat(S_IFDIR | 0o755, nlink=2)

    async def list(self, task: Task, path: str) -> dict[str, int]:
        await self.stat(task, path, True)
        return {}

    async def open(self, task: Task, path: str, flags: int, mode: int) -> File:
        if not modifies(flags) or path.count("/") != 1:
            raise error(errno.ENOENT if path else errno.EISDIR)
        if not (deliver := self.deliver):
            raise error(errno.ENXIO, "There is no browser here to save a download")
        return _Download(lambda data: deliver(task, path[1:], data))
