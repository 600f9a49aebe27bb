"""Advisory locks on ranges of files, with which programs such as SQLite take turns."""

import errno
from collections.abc import Callable
from dataclasses import dataclass, replace

from kernel.errors import error
from kernel.waiters import Waiters

MAX_LOCKS_A_TASK = 1024


@dataclass(frozen=True, slots=True)
class Lock:
    file: tuple[int, int]
    """Its device and inode."""
    owner: object
    """A task, or an open file. Locks of the two sorts do not see each other, as on Linux."""
    pid: int
    kind: str
    """`shared` or `exclusive`. Taking `none` frees the range."""
    start: int
    end: int

    def overlaps(self, other: "Lock") -> bool:
        return self.file == other.file and self.start < other.end and other.start < self.end


class Locks:
    def __init__(self) -> None:
        self.held: list[Lock] = []
        self._freed = Waiters()

    def obstacle(self, wanted: Lock) -> Lock | None:
        for lock in self.held if wanted.kind != "none" else ():
            rivals = lock.owner is not wanted.owner and type(lock.owner) is type(wanted.owner)
            if rivals and lock.overlaps(wanted) and "exclusive" in (lock.kind, wanted.kind):
                return lock
        return None

    async def take(self, wanted: Lock, wait: bool) -> None:
        while self.obstacle(wanted):
            if not wait:
                raise error(errno.EAGAIN)
            await self._freed.wait()
        held = [] if wanted.kind == "none" else [wanted]
        for lock in self.held:
            if lock.owner is wanted.owner and lock.overlaps(wanted):
                parts = replace(lock, end=wanted.start), replace(lock, start=wanted.end)
                held += (part for part in parts if part.start < part.end)
            else:
                held.append(lock)
        if sum(lock.pid == wanted.pid for lock in held) > MAX_LOCKS_A_TASK:
            raise error(errno.ENOLCK, "No locks available")
        self.held = held
        self._freed.wake()

    def release(self, chosen: Callable[[Lock], bool]) -> None:
        self.held = [lock for lock in self.held if not chosen(lock)]
        self._freed.wake()
