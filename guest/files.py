"""The calls on files that Emscripten's C library leaves out."""

import fcntl
import os
import posix
from typing import Any

from .kernel import Kernel
from .patching import provide

_Path = str | bytes | os.PathLike[Any]


def install(kernel: Kernel) -> None:
    def on_paths(name: str, paths: list[_Path], *arguments: object) -> None:
        try:
            kernel.call(name, *map(os.fsdecode, paths), *arguments)
        except OSError as failure:
            failure.filename = os.fspath(paths[0])
            if len(paths) > 1:
                failure.filename2 = os.fspath(paths[1])
            raise

    @provide(os, posix)
    def link(src: _Path, dst: _Path, *, follow_symlinks: bool = False) -> None:
        """Create a hard link to a file."""
        on_paths("link", [os.path.realpath(src) if follow_symlinks else src, dst])

    @provide(os, posix)
    def mkfifo(path: _Path, mode: int = 0o666) -> None:
        """Create a named pipe."""
        on_paths("mkfifo", [path], mode)

    @provide(os, posix)
    def ttyname(fd: int, /) -> str:
        return str(kernel.call("terminal", kernel.handle(fd))["name"])

    @provide(os, posix)
    def sync() -> None:
        kernel.call("sync")

    @provide(fcntl)
    def flock(fd: Any, operation: int, /) -> None:
        kinds = {fcntl.LOCK_SH: "shared", fcntl.LOCK_EX: "exclusive", fcntl.LOCK_UN: "none"}
        handle = kernel.handle(fd if isinstance(fd, int) else fd.fileno())
        wait = not operation & fcntl.LOCK_NB
        kernel.call("lock", handle, kinds.get(operation & ~fcntl.LOCK_NB), 0, 0, wait, True)
