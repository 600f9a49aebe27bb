"""The shape that devices share: reading `new` makes a thing and gives its number, which names its directory."""

from __future__ import annotations

import errno
from collections.abc import Mapping
from typing import TYPE_CHECKING, Generic, TypeVar

from kernel.driver import Driver
from kernel.drivers.synthetic import Directory, status
from kernel.errors import error

if TYPE_CHECKING:
    from kernel.task import Task

T = TypeVar("T")
MAX_THINGS = 1024


class Numbered(Generic[T]):
    """A thing is seen by the tasks that can see the one that made it."""

    name: str

    def __init__(self) -> None:
        self.things: dict[int, tuple[Task, T]] = {}
        self._last = 0

    def make(self, task: Task, number: int) -> T:
        raise NotImplementedError

    def files(self, number: int, thing: T) -> Mapping[str, Driver]:
        raise NotImplementedError

    def create(self, task: Task) -> T:
        if len(self.things) >= MAX_THINGS:
            raise error(
                errno.ENOSPC, f"#{self.name} holds at most {MAX_THINGS}; remove one through its ctl file"
            )
        self._last += 1
        thing = self.make(task, self._last)
        self.things[self._last] = task, thing
        return thing

    def driver(self) -> Driver:
        return Directory(self._entries, self.name)

    def _new(self, task: Task) -> bytes:
        self.create(task)
        return b"%d\n" % self._last

    def _entries(self, task: Task) -> dict[str, Driver]:
        entries: dict[str, Driver] = {"new": status(self._new)}
        for number, (maker, thing) in self.things.items():
            if task.sees(maker):
                entries[str(number)] = Directory(lambda _, n=number, t=thing: self.files(n, t))  # type: ignore[misc]
        return entries
