"""Reads sed's input files one after another, a block of lines at a time."""

import errno
from collections import deque
from collections.abc import Sequence

from kernel.errors import error
from kernel.files import File
from kernel.task import Task
from userland.streams import Reader, open_input


class Source:
    def __init__(self, task: Task, names: Sequence[str], terminator: bytes) -> None:
        self._task = task
        self._names = deque(names)
        self._terminator = terminator
        self._reader: Reader | None = None
        self._ahead: tuple[bytes, str] | None = None
        self.status = 0

    def close(self) -> None:
        if self._reader:
            self._reader.file.release()
            self._reader = None

    async def exhausted(self) -> bool:
        self._ahead = await self.read()
        return not self._ahead[0]

    async def read(self) -> tuple[bytes, str]:
        """A block and its file's name. A line that lacks its terminator is a block by itself."""
        if self._ahead:
            ahead, self._ahead = self._ahead, None
            return ahead
        while self._reader or self._names:
            if self._reader is None:
                name = self._names.popleft()
                if file := await self._open(name):
                    self._reader = Reader(self._task, file, name).lines(self._terminator)
            elif block := await self._reader.read():
                return block, self._reader.name
            else:
                self.close()
        return b"", "-"

    async def _open(self, name: str) -> File | None:
        try:
            file = await open_input(self._task, name)
        except OSError as failure:
            self.status = 2
            await self._task.warn(f"sed: can't read {name}: {failure.strerror}")
            return None
        if file.stat().is_dir:
            file.release()
            self.status = 4
            await self._task.warn(f"sed: read error on {name}: {error(errno.EISDIR).strerror}")
            return None
        return file

    def unread(self, data: bytes, always: bool) -> None:
        """Leaves what was not used of standard input to the next command, if it is a file or `always`."""
        if self._reader and self._reader.name == "-" and (always or self._reader.file.stat().is_file):
            self._reader.unread(data + (self._ahead[0] if self._ahead else b""))
