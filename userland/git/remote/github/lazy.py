"""A large clone's files, which are there as soon as they are listed. Contents follow, or come when opened."""

import asyncio
import errno
import json
from dataclasses import dataclass
from itertools import chain
from stat import S_IFREG

from kernel.binding import mount
from kernel.drivers.tree import TreeDriver, memory
from kernel.errors import error
from kernel.store.promises import Promise
from kernel.task import Task
from userland.git.attributes import Attributes
from userland.git.checkout import check_paths
from userland.git.errors import GitError
from userland.git.index import Index
from userland.git.objects import EXECUTABLE, GITLINK, LINK, Files
from userland.git.paths import directories_of
from userland.git.remote.addresses import api_address
from userland.git.remote.github.api import Api, understanding
from userland.git.remote.github.blobs import Blobs
from userland.git.repository import Repository, create_repository, open_repository
from userland.git.session import Session

BATCH_COUNT, BATCH_SIZE = 100, 4 << 20
"""What comes along with a file that is opened. A clone that is no larger than this is not lazy."""
_BACKGROUND_BATCHES = 4


@dataclass(frozen=True, slots=True)
class Source:
    api: str
    project: str
    commit: str
    directory: str

    def __str__(self) -> str:
        return json.dumps([self.api, self.project, self.commit, self.directory])


async def promise_files(
    repo: Repository, index: Index, files: Files, sizes: dict[str, int], source: Source
) -> Files:
    """Put the files in the work tree without their contents. Gives those that must be written in full instead."""
    task, attributes = repo.task, Attributes(repo, files)
    driver, top = task.namespace.locate(repo.work.top)
    if not (isinstance(driver, TreeDriver) and driver.name == "store"):
        return files
    check_paths(files)
    promises = {
        path: Promise(bytes.fromhex(id), str(source), path, sizes[id])
        for path, (mode, id) in files.items()
        if mode not in (LINK, GITLINK)
        and sizes.get(id)
        and not path.endswith((".gitignore", ".gitattributes"))  # Nearly every git command reads these.
        and await attributes.to_work(path, b"\n") == b"\n"
        and not await repo.objects.has(id)
    }
    task.kernel.workspace.promises.make(promises.values())
    for directory in sorted(directories_of(promises)):
        await repo.work.make_directory(directory)
    for path, promise in promises.items():
        mode = (0o777 if files[path].mode == EXECUTABLE else 0o666) & ~task.umask
        index.put(path, files[path], driver.promise(task, f"{top}/{path}", S_IFREG | mode, promise))
        if task.due():
            await task.pause()
    return {path: entry for path, entry in files.items() if path not in promises}


async def fetch_promised(task: Task, promise: Promise) -> None:
    """The store's keeper. If the rest of a clone was interrupted, this sets it going again."""
    promises = task.kernel.workspace.promises
    while under_way := promises.fetching.get(promise.key):
        await asyncio.shield(under_way)
    if promise.key in promises.pending:
        child = task.fork(["git"], listed=False)
        try:
            await _Fetcher(child, promise.source).fetch(_batch(task, promise.source, 1, promise))
        except GitError as failure:
            raise error(errno.EIO, f"Its contents are still on GitHub: {failure}") from None
        finally:
            child.exit(0)
        fetch_in_background(task, promise.source)


def fetch_in_background(parent: Task, source: str) -> None:
    async def work(task: Task) -> int:
        fetcher = _Fetcher(task, source)
        try:
            while batch := _batch(task, source, _BACKGROUND_BATCHES):
                await fetcher.fetch(batch)
                task.kernel.workspace.promises.drop_unused(source)
        except (GitError, OSError) as failure:
            task.kernel.host.report(
                f"Some files of {project} are still on GitHub, and come when opened: {failure}"
            )
            return 1
        return 0

    project = json.loads(source)[1]
    argv = ["git", "fetching the files of", project]
    if _batch(parent, source, 1) and not any(task.argv == argv for task in parent.kernel.tasks.values()):
        task = parent.fork(argv, fds={})
        task.pgid, task.terminal = task.pid, None
        task.start(work, inline=False)


def _batch(task: Task, source: str, scale: int, first: Promise | None = None) -> list[Promise]:
    """Promises that nobody is fetching: `first`, then those listed after it, as tools read files in that order."""
    promises = task.kernel.workspace.promises
    free = [
        each
        for each in promises.pending.values()
        if each.source == source and each.key not in promises.fetching
    ]
    start = free.index(first) if first in free else 0
    batch: list[Promise] = []
    size = 0
    for promise in chain(free[start:], free[:start]):
        size += promise.size
        if batch and (len(batch) == BATCH_COUNT * scale or size > BATCH_SIZE * scale):
            break
        batch.append(promise)
    return batch


class _Fetcher:
    """What it fetches goes into the clone's own objects too, if the clone is still where it was made."""

    def __init__(self, task: Task, source: str) -> None:
        self._task = task
        self._source = Source(*json.loads(source))
        self._api = Api(task, self._source.project)

    async def fetch(self, batch: list[Promise]) -> None:
        task, source, promises = self._task, self._source, self._task.kernel.workspace.promises
        if source.api != api_address(task):
            raise GitError(f"it was cloned through {source.api}, which is no longer the address in Settings")
        done = asyncio.get_running_loop().create_future()
        promises.fetching |= dict.fromkeys((each.key for each in batch), done)
        try:
            scratch = await self._scratch_repository()
            blobs = Blobs(self._api, scratch.objects, quiet=True)
            for each in batch:
                blobs.expect(each.key.hex(), each.size, source.commit, each.name)
            with understanding():
                await blobs.fetch([each.key.hex() for each in batch], ())
            contents = {each.key: await scratch.objects.blob(each.key.hex()) for each in batch}
            await self._add_to_clone(list(contents.values()))
            promises.keep(contents)
        finally:
            for each in batch:
                del promises.fetching[each.key]
            done.set_result(None)

    async def _scratch_repository(self) -> Repository:
        task = self._task.fork(["git"], fds={}, listed=False)
        await mount(task, {"": memory(task.kernel.now)}, "none", "/tmp")
        return await create_repository(Session(task), "/tmp/scratch", bare=True)

    async def _add_to_clone(self, blobs: list[bytes]) -> None:
        try:
            repo = await open_repository(Session(self._task), self._source.directory)
            if repo.objects.promisor and await repo.objects.has(self._source.commit):
                for data in blobs:
                    await repo.objects.write("blob", data)
                await repo.objects.flush()
        except (GitError, OSError):
            pass  # It has been moved or removed, or is read-only here. Git fetches what it lacks when it needs it.
