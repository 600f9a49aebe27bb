"""The list of past commands, and its file.

The file is Bash's: a command a line, perhaps after a `#SECONDS` line. A command of several lines always has
one, written `#SECONDS +MORE_LINES`. Each command is appended in one write, so terminals can share the file.
"""

import re
import time
from dataclasses import dataclass, field

from kernel.files import APPEND
from kernel.filesystem import FileSystem
from kernel.text import decode, encode

_STAMP = re.compile(r"#([0-9]{9,11})(?: \+([0-9]{1,9}))?")


@dataclass(slots=True)
class Entry:
    text: str
    time: int = 0
    saved: bool = False


@dataclass(slots=True)
class History:
    entries: list[Entry] = field(default_factory=list)
    first_number: int = 1
    holds_current: bool = False
    """The last entry is the command that is running."""
    known_size: int = 0
    """How much of the file has been read, or was written from here."""

    @property
    def next_number(self) -> int:
        return self.first_number + len(self.entries)

    def commands(self) -> list[str]:
        return [entry.text for entry in self.entries]

    def add(self, text: str) -> None:
        self.entries.append(Entry(text, int(time.time())))

    def drop_current(self) -> None:
        """For the builtins that put something else in the place of their own command."""
        if self.holds_current and self.entries:
            self.entries.pop()
        self.holds_current = False

    def keep_last(self, count: int) -> None:
        excess = len(self.entries) - count if count >= 0 else 0
        if excess > 0:
            del self.entries[:excess]
            self.first_number += excess

    def clear(self) -> None:
        self.entries, self.first_number, self.holds_current = [], 1, False

    async def read(self, fs: FileSystem, path: str, only_new: bool = False) -> None:
        data = await fs.read_file(path)
        self.entries += parse(data[self.known_size if only_new else 0 :])
        self.known_size = len(data)
        self.holds_current = False

    async def append(self, fs: FileSystem, path: str, stamps: bool) -> None:
        fresh = [entry for entry in self.entries if not entry.saved]
        if not fresh:
            return
        data = serialise(fresh, stamps)
        with await fs.open(path, APPEND, 0o600) as file:
            if file.stat().size == self.known_size:
                self.known_size += len(data)
            await file.write(data)
        for entry in fresh:
            entry.saved = True

    async def write(self, fs: FileSystem, path: str, stamps: bool) -> None:
        data = serialise(self.entries, stamps)
        await fs.write_file(path, data, 0o600)
        self.known_size = len(data)

    async def shorten_file(self, fs: FileSystem, path: str, count: int) -> None:
        """Keep the file's last `count` commands, unless another terminal has added one since `read`."""
        if 0 <= count < len(self.entries):
            data = serialise(self.entries[len(self.entries) - count :], stamps=True)
            with await fs.open(path, APPEND) as file:
                # Nothing between this test and the write can yield to another task.
                if file.stat().size == self.known_size:
                    file.truncate(0)
                    await file.write(data)
                    self.known_size = len(data)


def parse(data: bytes) -> list[Entry]:
    pending = decode(data).replace("\0", "").split("\n")[::-1]
    entries = []
    while pending:
        text, seconds = pending.pop(), 0
        if text.startswith("#") and pending and (stamp := _STAMP.fullmatch(text)):
            count = min(int(stamp[2] or 0) + 1, len(pending))
            text, seconds = "\n".join(pending.pop() for _ in range(count)), int(stamp[1])
        if text:
            entries.append(Entry(text, seconds, saved=True))
    return entries


def serialise(entries: list[Entry], stamps: bool) -> bytes:
    lines = []
    for entry in entries:
        if more := entry.text.count("\n"):
            lines.append(f"#{entry.time:09} +{more}")
        elif (stamps and entry.time) or _STAMP.fullmatch(entry.text):
            lines.append(f"#{entry.time:09}")
        lines.append(entry.text)
    return encode("".join(line + "\n" for line in lines))
