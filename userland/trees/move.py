"""Moving files and trees, within a driver or between two."""

import errno

from kernel.task import Task
from userland.trees.copy import copy_tree
from userland.trees.paths import temporary_beside
from userland.trees.remove import remove_tree
from userland.trees.walk import Walk


async def move_tree(task: Task, source: str, target: str) -> None:
    """As `rename`, but also between drivers. Raises `OSError`.

    Between drivers, neither `source` nor an existing `target` is touched until a whole copy is ready.
    """
    try:
        await task.fs.rename(source, target)
        return
    except OSError as failure:
        if failure.errno != errno.EXDEV:
            raise
    partial = temporary_beside(target)
    try:
        await copy_tree(task, source.rstrip("/"), partial)
        await task.fs.rename(partial, target)
    except GeneratorExit:
        raise
    except BaseException:
        await discard(task, partial)
        raise
    await task.kernel.sync()  # The two drivers may not reach the disk in order.
    await remove_tree(task, source.rstrip("/"))


async def discard(task: Task, path: str) -> None:
    """Remove what is left of unfinished work, without hiding the failure that ended it."""
    walk = Walk(task.fs)
    try:
        for entry in await walk.start(path):
            if entry.stat.is_dir and not entry.leaving:
                await task.fs.chmod(entry.path, 0o700)
                await walk.enter(entry)
        await remove_tree(task, path)
    except OSError:
        pass
