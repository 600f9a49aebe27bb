"""Writing a file under a temporary name, so that a failure leaves any earlier one as it was."""

from kernel.files import O_CREAT, O_EXCL, O_WRONLY, File
from kernel.task import Task
from userland.trees.move import discard
from userland.trees.paths import temporary_beside


class Staged:
    """`async with` gives the file to write. It takes the place of `path` if the block ends without an exception."""

    def __init__(self, task: Task, path: str, mode: int = 0o666) -> None:
        self._task = task
        self._path = path
        self._mode = mode
        self.temporary = temporary_beside(path)

    async def __aenter__(self) -> File:
        try:
            self._file = await self._task.fs.open(self.temporary, O_WRONLY | O_CREAT | O_EXCL, self._mode)
        except OSError as failure:
            failure.filename = self._path
            raise
        return self._file

    async def __aexit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._file.release()
        if kind is GeneratorExit:
            return None
        if kind:
            return await discard(self._task, self.temporary)
        try:
            await self._task.fs.rename(self.temporary, self._path)
        except BaseException as failure:
            if isinstance(failure, OSError):
                failure.filename = self._path
            if not isinstance(failure, GeneratorExit):
                await discard(self._task, self.temporary)
            raise
