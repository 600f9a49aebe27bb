"""grep's --include, --exclude and --exclude-dir."""

from collections.abc import Callable
from stat import S_IFDIR, S_IFREG
from typing import Self

from kernel.files import Stat
from kernel.task import Task
from userland.commands.search.reading import read_lines
from userland.glob import compile_pattern
from userland.options import Arguments
from userland.trees.walk import Entry


class Globs:
    """The last glob that matches a file decides."""

    def __init__(self) -> None:
        self._files: list[tuple[bool, Callable[[str], object]]] = []
        self._directories: list[Callable[[str], object]] = []

    async def read(self, task: Task, args: Arguments) -> None:
        for key, value in args.given:
            if value is not None and key in ("include", "exclude", "exclude-dir", "exclude-from"):
                for glob in await read_lines(task, value) if key == "exclude-from" else [value]:
                    if key == "exclude-dir":
                        self._directories.append(compile_pattern(glob.rstrip("/") or glob).matches)
                    else:
                        self._files.append((key == "include", compile_pattern(glob).matches))

    async def inside(self, directory: Entry, entries: list[Entry]) -> Self:
        return self

    def admits(self, path: str, entry: Entry) -> bool:
        if len(self._files) == 1 and entry.kind == S_IFREG:
            include, matches = self._files[0]
            return bool(matches(entry.name)) == include
        return not (self._files or self._directories) or self._admits([entry.name], entry.kind)

    def admits_operand(self, path: str, stat: Stat) -> bool:
        parts = path.split("/")
        return self._admits(["/".join(parts[start:]) for start in range(len(parts))], stat.kind)

    def _admits(self, names: list[str], kind: int) -> bool:
        if kind == S_IFDIR:
            return not any(matches(name) for matches in self._directories for name in names)
        for include, matches in reversed(self._files):
            if any(map(matches, names)):
                return include
        return not (self._files and self._files[0][0])
