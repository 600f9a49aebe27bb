"""#task, also seen at /proc: a directory for each task, through which a script can make and control one."""

from __future__ import annotations

import errno
import shlex
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from kernel.binding import bind, describe, unbind
from kernel.driver import Driver
from kernel.drivers.dev import descriptors
from kernel.drivers.synthetic import Directory, Link, control, status
from kernel.errors import error
from kernel.files import APPEND, O_RDONLY, O_RDWR, WRITE, SourceFile
from kernel.namespace import Access, Placement
from kernel.runtimes.foreign import TYPES, find_as, unknown_type
from kernel.signals import SIGCONT, SIGSTOP, parse_signal
from kernel.text import decode, encode

if TYPE_CHECKING:
    from kernel.task import Task

KEPT = 256
"""How many of the tasks made here stay, once they have ended, for their status to be read."""
_OPENINGS = {"read": O_RDONLY, "write": WRITE, "append": APPEND, "both": O_RDWR}
_PLACEMENTS: dict[str, Placement] = {"-b": "before", "-a": "after"}
_ACCESSES: dict[str, Access] = {"-r": "ro", "-c": "cow"}


def state(task: Task) -> str:
    if task.status is not None:
        return "exited"
    return "stopped" if task.stopped else "running" if task.started else "new"


class Tasks:
    def __init__(self) -> None:
        self._made: dict[int, Task] = {}
        self.types: WeakKeyDictionary[Task, str] = WeakKeyDictionary()

    def driver(self) -> Driver:
        return Directory(lambda viewer: _Listing(self, viewer), "task")

    def visible(self, viewer: Task) -> dict[str, Task]:
        return {
            str(pid): task for pid, task in (self._made | viewer.kernel.tasks).items() if viewer.sees(task)
        }

    def new(self, maker: Task) -> bytes:
        task = maker.fork([], fds={})
        task.pgid = task.pid
        self._made[task.pid] = task
        for pid in [pid for pid, made in self._made.items() if made.status is not None][:-KEPT]:
            del self._made[pid]
        return b"%d\n" % task.pid


class _Listing(Mapping[str, Driver]):
    """Makes only the directory that is asked for."""

    def __init__(self, device: Tasks, viewer: Task) -> None:
        self._tasks = device.visible(viewer)
        self._types = device.types
        self._others = {"new": status(device.new), "self": Link(str(viewer.pid))}

    def __getitem__(self, name: str) -> Driver:
        return self._others.get(name) or Directory(_TaskFiles(self._tasks[name], self._types).files())

    def __iter__(self) -> Iterator[str]:
        return iter([*self._others, *self._tasks])

    def __len__(self) -> int:
        return len(self._others) + len(self._tasks)


class _TaskFiles:
    def __init__(self, task: Task, types: WeakKeyDictionary[Task, str]) -> None:
        self._task = task
        self._types = types

    def files(self) -> dict[str, Driver]:
        task = self._task
        verbs = {
            "start": self._start,
            "kill": self._kill,
            "stop": lambda _: task.signal(SIGSTOP),
            "continue": lambda _: task.signal(SIGCONT),
            "bind": self._bind,
            "unbind": self._unbind,
            "open": self._open,
        }
        return {
            "ctl": control(verbs),  # type: ignore[arg-type]
            "cmd": status(lambda _: encode(shlex.join(task.argv) + "\n"), self._set_command),
            "env": status(lambda _: self._environment("\n"), self._set_environment),
            "dir": status(lambda _: encode(task.cwd + "\n"), self._set_directory),
            "type": status(lambda _: encode(self._type() + "\n"), self._set_type),
            "wait": status(self._wait),
            "exit": status(lambda _: b"" if task.status is None else b"%d\n" % task.status),
            "status": status(lambda _: self._summary()),
            "ns": status(lambda _: encode(describe(task))),
            "fd": Directory(lambda _: descriptors(task)),
            "cwd": Link(task.cwd),
            "cmdline": status(lambda _: encode("".join(word + "\0" for word in task.argv))),
            "environ": status(lambda _: self._environment("\0")),
        }

    def _environment(self, end: str) -> bytes:
        return encode("".join(f"{name}={value}{end}" for name, value in self._task.env.items()))

    def _summary(self) -> bytes:
        task = self._task
        fields = {
            "Name": task.argv[0] if task.argv else "",
            "State": state(task),
            "Pid": task.pid,
            "PPid": task.parent.pid if task.parent else 0,
            "Pgid": task.pgid,
        }
        return encode("".join(f"{name}:\t{value}\n" for name, value in fields.items()))

    async def _wait(self, _: Task) -> bytes:
        return b"%d\n" % await self._task.wait()

    def _unstarted(self) -> Task:
        if state(self._task) != "new":
            raise error(errno.EBUSY, "The task has already started")
        return self._task

    def _set_command(self, _: Task, data: bytes) -> None:
        try:
            self._unstarted().argv = shlex.split(decode(data))
        except ValueError as failure:
            raise error(errno.EINVAL, f"Invalid argument ({failure})") from None

    def _set_environment(self, _: Task, data: bytes) -> None:
        lines = [line.partition("=") for line in decode(data).split("\n") if line]
        if not all(name and equals for name, equals, _ in lines):
            raise error(errno.EINVAL, "Invalid argument (each line must be NAME=VALUE)")
        self._task.env = {**self._unstarted().env, **{name: value for name, _, value in lines}}

    def _type(self) -> str:
        return self._types.get(self._task, "auto")

    def _set_type(self, _: Task, data: bytes) -> None:
        if (runtime := decode(data).strip()) not in TYPES:
            raise unknown_type()
        self._types[self._unstarted()] = runtime

    async def _set_directory(self, _: Task, data: bytes) -> None:
        await self._unstarted().fs.chdir(decode(data).removesuffix("\n"))

    async def _open(self, writer: Task, fd: str, how: str, path: str) -> None:
        if how not in _OPENINGS or not 0 <= int(fd) < 1024:
            raise ValueError(f"use: open FD {'|'.join(_OPENINGS)} PATH")
        task = self._unstarted()
        file = await writer.fs.open(path, _OPENINGS[how])
        if replaced := task.fds.get(int(fd)):
            replaced.release()
        task.fds[int(fd)] = file
        if fd == "0" and file.terminal:
            task.terminal = file.terminal

    async def _start(self, writer: Task) -> None:
        if not self._unstarted().argv:
            raise ValueError("write a command to the cmd file first")
        try:
            executable = await find_as(self._task, self._task.argv[0], self._type())
        except OSError as failure:
            raise error(failure.errno or errno.EIO, f"{self._task.argv[0]}: {failure.strerror}") from None
        task = self._unstarted()
        # The writer's standard output is this ctl file, so its standard error stands in for both.
        for fd in {0, 1, 2} - task.fds.keys():
            task.fds[fd] = writer.fds[2].retain() if fd and 2 in writer.fds else SourceFile()
        if task.terminal and task.terminal is not writer.terminal:
            task.terminal.foreground = task.pgid
        task.argv = executable.arguments(task.argv)
        task.start(executable.program, inline=False)

    def _kill(self, _: Task, name: str = "TERM") -> None:
        signal = parse_signal(name)
        if signal is None:
            raise ValueError(f"{name!r} is not a signal")
        if self._task.status is not None:
            raise error(errno.ESRCH)
        self._task.signal(signal)

    async def _bind(self, writer: Task, *words: str) -> None:
        flags, placement, access = words[:-2], "replace", "rw"
        if len(words) < 2 or not set(flags) <= {*_PLACEMENTS, *_ACCESSES}:
            raise ValueError("use: bind [-b|-a] [-r|-c] SOURCE TARGET")
        for flag in flags:
            placement, access = _PLACEMENTS.get(flag, placement), _ACCESSES.get(flag, access)
        await bind(self._task, words[-2], words[-1], placement, access, lender=writer)  # type: ignore[arg-type]

    async def _unbind(self, _: Task, first: str, second: str | None = None) -> None:
        await unbind(self._task, second or first, first if second else None)
