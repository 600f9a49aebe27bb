"""An output file that is named on the command line, and may also be the input."""

from collections.abc import Sequence

from kernel.files import WRITE, Capture, File
from kernel.task import Task


class Destination:
    """`async with` gives the file to write; `-` is standard output.

    A file that is also one of `sources` is replaced in one step at the end, and only if all went well.
    """

    def __init__(self, task: Task, name: str, sources: Sequence[str], flags: int = WRITE) -> None:
        self._task = task
        self._name = name
        self._sources = sources
        self._flags = flags
        self._held: Capture | None = None

    async def __aenter__(self) -> File:
        if self._name == "-":
            self._file = self._task.file(1).retain()
        elif await is_one_of(self._task, self._name, self._sources):
            self._file = self._held = Capture()
        else:
            self._file = await self._task.fs.open(self._name, self._flags)
        return self._file

    async def __aexit__(self, failure: object, *_: object) -> None:
        self._file.release()
        if self._held and not failure:
            await self._task.fs.write_file(self._name, self._held.value())


async def is_one_of(task: Task, name: str, sources: Sequence[str]) -> bool:
    """Whether writing to `name` would overwrite one of the input files."""
    target = await task.fs.try_stat(name)
    if not target or not target.is_file:
        return False
    for source in sources:
        stat = task.file(0).stat() if source == "-" else await task.fs.try_stat(source)
        if source == name or (stat and stat.same_file(target)):
            return True
    return False
