"""System calls from Python, for what the C library cannot ask."""

import errno
import json
import os
from typing import Any


class Kernel:
    def __init__(self, process: Any) -> None:
        """`process` is the object of static/sandbox/python/process.js."""
        self.process = process
        self._perform = process.perform

    def _ask(self, *words: object) -> Any:
        failure, value = json.loads(self._perform(json.dumps(words)))
        if failure:
            raise OSError(getattr(errno, failure[0]), failure[1])
        return value

    def try_call(self, name: str, *arguments: object) -> Any:
        """Raises `InterruptedError` if a signal arrives and its handler returns."""
        return self._ask("system", "call", name, *arguments)

    def call(self, name: str, *arguments: object) -> Any:
        while True:
            try:
                return self.try_call(name, *arguments)
            except InterruptedError:
                pass

    def post(self, name: str, *arguments: object) -> None:
        self._ask("system", "post", name, *arguments)

    def handle(self, fd: int) -> int:
        """The kernel's number for one of this program's descriptors."""
        handle: int = self._ask("process", "handle", fd)
        return handle

    def path_of(self, fd: int) -> str:
        return str(self._ask("process", "pathOf", fd) or "")

    def adopt(self, handle: int, kind: int) -> int:
        """A descriptor for something that a call has opened. `kind` is `stat.S_IFSOCK` or the like."""
        fd: int = self._ask("table", "adopt", handle, kind, os.O_RDWR)
        return fd

    def expect_stats(self, paths: list[str], follow: bool) -> None:
        """Fetch in one call what is about to be asked for path by path."""
        self._ask("table", "expectStats", paths, follow)

    def inheritable(self) -> list[int]:
        fds: list[int] = self._ask("table", "inheritable")
        return fds
