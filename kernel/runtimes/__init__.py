"""Turns a file into a running program: the search of `PATH`, `#!` lines, and the runtimes behind them."""

from __future__ import annotations

import errno
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from kernel.errors import error
from kernel.files import File
from kernel.text import decode

if TYPE_CHECKING:
    from kernel.task import Program, Task

DEFAULT_PATH = "/usr/local/bin:/usr/bin:/bin"
MAX_INTERPRETERS = 4
HEAD = 256


class Runtime(Protocol):
    def recognise(self, path: str, head: bytes) -> Program | None:
        """The program for a file that starts with `head`, if this runtime can run it."""


@dataclass(frozen=True, slots=True)
class Executable:
    program: Program
    prefix: tuple[str, ...] = ()
    """For a script, what replaces `argv[0]`: its interpreter, any argument to that, and the script's path."""

    def arguments(self, argv: list[str]) -> list[str]:
        return [*self.prefix, *argv[1:]] if self.prefix else argv


async def search(task: Task, name: str, path: str | None) -> str | None:
    """Where `name` is on `path`: the first executable file, or failing that the first file."""
    if "/" in name:
        return name
    fallback = None
    for directory in (DEFAULT_PATH if path is None else path).split(":") if name else ():
        candidate = f"{(directory or '.').rstrip('/')}/{name}"
        stat = await task.fs.try_stat(candidate)
        if stat and stat.is_file:
            if stat.mode & 0o100:
                return candidate
            fallback = fallback or candidate
    return fallback


async def load(task: Task, path: str, depth: int = 0) -> Executable:
    """As execve(2) would: `ENOEXEC` for a file with no `#!` line that no runtime knows."""
    stat = await task.fs.stat(path)
    if not stat.is_file or not stat.mode & 0o100:
        raise error(errno.EACCES)
    with await task.fs.open(path) as file:
        head = await file.read(HEAD)
    for runtime in task.kernel.runtimes:
        if program := runtime.recognise(path, head):
            return Executable(program)
    line = decode(head[2:].partition(b"\n")[0]).replace("\t", " ").strip(" ")
    if not head.startswith(b"#!") or not line:
        raise error(errno.ENOEXEC)
    if depth == MAX_INTERPRETERS:
        raise error(errno.ELOOP)
    interpreter, _, argument = line.partition(" ")
    try:
        inner = await load(task, interpreter, depth + 1)
    except FileNotFoundError:
        cause = "the script has CRLF line endings; run dos2unix on it" if line.endswith("\r") else "not found"
        raise error(errno.ENOENT, f"{interpreter.rstrip()}: bad interpreter: {cause}") from None
    words = [interpreter, argument.lstrip(" "), path] if argument else [interpreter, path]
    return Executable(inner.program, tuple(inner.arguments(words)))


async def find(task: Task, name: str, env: Mapping[str, str] | None = None) -> Executable:
    """As execvp(3) would: search `PATH`, and give a file of no known format to `sh`."""
    path = await search(task, name, (task.env if env is None else env).get("PATH"))
    if path is None:
        raise error(errno.ENOENT)
    try:
        return await load(task, path)
    except OSError as failure:
        if failure.errno != errno.ENOEXEC:
            raise
        return Executable((await load(task, "/bin/sh")).program, ("sh", path))


async def launch(
    task: Task, argv: list[str], env: Mapping[str, str] | None = None, fds: Mapping[int, File] | None = None
) -> Task:
    """Start a command as a child of `task`. An `OSError` means that it could not be started."""
    executable = await find(task, argv[0], env)
    return task.spawn(executable.program, executable.arguments(argv), env, fds)
