"""Changes an environment all at once, or not at all.

New files are first written to a staging directory, which may take long and be interrupted. Then renames take
the old files out and put the new ones in, without a pause: neither a signal nor one of the store's commits
can fall between them, so even a crash leaves the old state or the new.
"""

from __future__ import annotations

import errno
import math
import posixpath
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import asynccontextmanager, suppress
from stat import S_IFDIR

from kernel.errors import error
from kernel.locks import Lock
from kernel.namespace import within
from kernel.task import Task
from userland.packages.environment import Environment
from userland.packages.errors import PackageError
from userland.packages.installed import Distribution
from userland.packages.wheel import Member
from userland.trees.move import discard, move_tree
from userland.trees.paths import lineage

_STAGING = ".pip-staging"
_NO_DEVICE = -1


@asynccontextmanager
async def changing(task: Task, environment: Environment) -> AsyncIterator[Transaction]:
    """What the block asks for happens if it ends without an exception. Others wait their turn."""
    transaction, locks = Transaction(task, environment), task.kernel.locks
    key = _NO_DEVICE, hash(environment.prefix)  # The directory may not exist yet.
    await locks.take(Lock(key, transaction, task.pid, "exclusive", 0, 1), wait=True)
    try:
        await transaction.begin()
        yield transaction
        await transaction.commit()
    except GeneratorExit:
        raise
    except BaseException:
        await transaction.roll_back()
        raise
    finally:
        locks.release(lambda lock: lock.owner is transaction)


class Transaction:
    def __init__(self, task: Task, environment: Environment) -> None:
        self._task = task
        self._fs = task.fs
        self._environment = environment
        self._prefix = environment.prefix.rstrip("/")
        self._staging = f"{self._prefix}/{_STAGING}"
        self._directories: set[str] = set()
        self._doomed: list[str] = []
        self._made: list[str] = []
        self._undo: list[Callable[[], Awaitable[None]]] = []

    async def add(self, members: Iterable[Member]) -> None:
        for member in members:
            path = f"{self._staging}/new/{member.path}"
            if (directory := posixpath.dirname(path)) not in self._directories:
                await self._fs.makedirs(directory)
                self._directories.add(directory)
            await self._fs.write_file(path, member.data, 0o777 if member.executable else 0o666)

    async def remove(self, distributions: Sequence[Distribution], installed: Iterable[Distribution]) -> None:
        """Files that belong to others too stay. Whatever a RECORD says, so does all outside the environment."""
        if not distributions:
            return
        files = {path for each in distributions for path in await each.files(self._task)}
        for other in (other for other in installed if other not in distributions):
            with suppress(PackageError):
                files.difference_update(await other.files(self._task))
        files = {path for path in files if within(path, self._prefix)}
        self._doomed += [each.info for each in distributions]
        self._doomed += [path for path in files if not await self._is_directory(path, follow=False)]
        modules = {path.removesuffix(".py") for path in files if path.endswith(".py")}
        for directory in set(map(posixpath.dirname, modules)):
            if await self._is_directory(cache := f"{directory}/__pycache__", follow=False):
                names = await self._fs.list(cache)
                self._doomed += (
                    f"{cache}/{n}" for n in names if f"{directory}/{n.partition('.')[0]}" in modules
                )

    async def begin(self) -> None:
        await discard(self._task, self._staging)  # Left by a crash.
        for directory in lineage(self._staging):
            if not await self._fs.try_stat(directory):
                await self._fs.mkdir(directory)
                self._made.append(directory)
        await self._fs.mkdir(f"{self._staging}/new")

    async def commit(self) -> None:
        await self._task.pause()
        self._task.kernel.slice_end = math.inf
        try:
            for path in self._doomed:
                if await self._fs.try_stat(path, follow=False):
                    await self._set_aside(path)
            await self._prune()
            await self._merge(f"{self._staging}/new", self._prefix)
            await self._task.kernel.sync()
            self._undo.clear()
            await self._clean_up()
        finally:
            self._task.kernel.start_slice()

    async def roll_back(self) -> None:
        self._task.kernel.slice_end = math.inf
        try:
            while self._undo:
                await self._undo.pop()()
            await self._clean_up()
        finally:
            self._task.kernel.start_slice()

    async def _clean_up(self) -> None:
        await discard(self._task, self._staging)
        for directory in reversed(self._made):
            if await self._is_empty(directory):
                await self._fs.rmdir(directory)

    async def _move(self, source: str, target: str) -> None:
        await move_tree(self._task, source, target)
        self._undo.append(lambda: move_tree(self._task, target, source))

    async def _set_aside(self, path: str) -> None:
        await self._move(path, f"{self._staging}/{len(self._undo)}")

    async def _prune(self) -> None:
        """Remove the directories that are now empty, which Python would import as namespace packages."""
        kept = {*lineage(self._environment.site), f"{self._prefix}/bin", f"{self._prefix}/include"}
        parents = {above for path in set(map(posixpath.dirname, self._doomed)) for above in lineage(path)}
        for directory in sorted(parents - kept, reverse=True):
            if await self._is_empty(directory):
                await self._set_aside(directory)

    async def _merge(self, staged: str, place: str) -> None:
        for name, kind in (await self._fs.list(staged)).items():
            source, target = f"{staged}/{name}", f"{place}/{name}"
            if await self._is_directory(target, follow=kind == S_IFDIR):
                if kind != S_IFDIR or target == self._staging:
                    raise OSError(errno.EISDIR, error(errno.EISDIR).strerror, target)
                await self._merge(source, target)
                continue
            if await self._fs.try_stat(target, follow=False):
                if kind == S_IFDIR:
                    raise OSError(errno.ENOTDIR, error(errno.ENOTDIR).strerror, target)
                await self._set_aside(target)
            await self._move(source, target)

    async def _is_directory(self, path: str, follow: bool) -> bool:
        stat = await self._fs.try_stat(path, follow)
        return stat is not None and stat.is_dir

    async def _is_empty(self, path: str) -> bool:
        return await self._is_directory(path, follow=False) and not await self._fs.list(path)
