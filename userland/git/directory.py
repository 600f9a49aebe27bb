"""The small files of a `.git` directory. Each is replaced in one step, so none needs a lock file."""

from kernel.files import APPEND
from kernel.task import Task
from kernel.text import decode, encode

ABSENT = (FileNotFoundError, NotADirectoryError, IsADirectoryError)


class Directory:
    def __init__(self, task: Task, path: str) -> None:
        self._task = task
        self.fs = task.fs
        self.path = path

    async def read(self, name: str) -> bytes | None:
        try:
            return await self.fs.read_file(f"{self.path}/{name}")
        except ABSENT:
            return None

    async def text(self, name: str) -> str:
        """Empty if there is no such file."""
        return decode(await self.read(name) or b"")

    async def has(self, name: str) -> bool:
        return await self.fs.try_stat(f"{self.path}/{name}") is not None

    async def names(self, name: str) -> dict[str, int]:
        try:
            return await self.fs.list(f"{self.path}/{name}")
        except ABSENT:
            return {}

    async def write(self, name: str, content: bytes | str, mode: int = 0o666) -> None:
        path, data = f"{self.path}/{name}", encode(content) if isinstance(content, str) else content
        try:
            await self.fs.write_file(path, data, mode)
        except FileNotFoundError:
            await self.fs.makedirs(path.rpartition("/")[0])
            await self.fs.write_file(path, data, mode)
        except IsADirectoryError:
            await self.fs.rmdir(path)
            await self.fs.write_file(path, data, mode)

    async def append(self, name: str, text: str) -> None:
        if not await self.has(name):
            await self.write(name, text)
            return
        with await self.fs.open(f"{self.path}/{name}", APPEND) as file:
            await file.write(encode(text))

    async def remove(self, *names: str) -> None:
        for name in names:
            try:
                await self.fs.unlink(f"{self.path}/{name}")
            except ABSENT:
                pass

    async def remove_tree(self, name: str) -> None:
        from userland.trees.remove import remove_tree

        if await self.has(name):
            await remove_tree(self._task, f"{self.path}/{name}")

    async def prune(self, name: str, keep: int = 0) -> None:
        """Remove the empty directories above `name`, but for the outermost `keep`."""
        while (name := name.rpartition("/")[0]) and name.count("/") >= keep:
            try:
                await self.fs.rmdir(f"{self.path}/{name}")
            except OSError:
                break
