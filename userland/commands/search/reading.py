"""Reads the files that options name: scripts, patches, and lists of patterns."""

from kernel.task import Task
from kernel.text import decode
from userland.streams import Reader


async def read_whole(task: Task, name: str) -> bytes:
    """The named file, or standard input for `-`."""
    if name != "-":
        return await task.fs.read_file(name)
    return await Reader(task, task.file(0)).read_all()


async def read_lines(task: Task, name: str) -> list[str]:
    text = decode(await read_whole(task, name))
    return text.removesuffix("\n").split("\n") if text else []
