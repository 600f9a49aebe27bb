"""Git repositories. Git itself is imported only once there is one, since Files always follows them."""

from __future__ import annotations

import asyncio
import posixpath
import time
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager
from stat import S_IFDIR
from typing import TYPE_CHECKING

from kernel.errors import Refusal
from kernel.files import BytesFile, Capture, File
from kernel.namespace import within
from kernel.network import Policy
from kernel.runtimes import launch
from kernel.signals import SIGINT
from kernel.task import Task
from kernel.waiters import Waiters
from system.handlers.session import github_service
from system.peer import Call, Handler
from system.protocol import git
from system.protocol.shell import Finished, Output

if TYPE_CHECKING:
    from userland.git.repository import Repository

_MOST_FOLDERS_SEARCHED = 2000
_MOST_REPOSITORIES = 50
_SHORTEST_REST = 0.1


class _Relay(File):
    """A standard error whose writes go to the client as events."""

    def __init__(self, call: Call) -> None:
        super().__init__()
        self._call = call
        self.written = bytearray()

    def try_write(self, data: bytes) -> bool:
        return False

    async def write(self, data: bytes) -> None:
        self.written += data
        await self._call.emit(Output(2, data))


def _watched_environment(task: Task) -> dict[str, str]:
    from userland.git.remote.transport import PROGRESS_VARIABLE

    return {**task.env, PROGRESS_VARIABLE: "1", "GIT_EDITOR": ":"}


@asynccontextmanager
async def _opened(call: Call, folder: str) -> AsyncIterator[Repository]:
    from userland.git.errors import GitError
    from userland.git.repository import open_repository
    from userland.git.session import Session

    task = call.task
    task.fds[2].release()
    task.env, task.fds[2] = _watched_environment(task), _Relay(call)
    try:
        yield await open_repository(Session(task), folder)
    except GitError as failure:
        raise Refusal(str(failure)) from None


async def check_github(call: Call, request: git.CheckGitHub) -> str:
    from userland.git.errors import GitError
    from userland.git.remote.github.identity import signed_in_as

    call.task.network = Policy(services={"github": github_service(request.github)})
    try:
        return await signed_in_as(call.task)
    except GitError as failure:
        raise Refusal(f"{str(failure)[0].upper()}{str(failure)[1:]}.") from None


async def _is_repository(task: Task, folder: str) -> bool:
    return await task.fs.try_stat(f"{folder}/.git") is not None


async def _find_repositories(task: Task, folders: list[str]) -> list[str]:
    """Those around and below these folders, the nearest first. Hidden folders and repositories are not entered."""
    found = []
    for folder in folders:
        while folder != "/" and not await _is_repository(task, folder):
            folder = posixpath.dirname(folder)
        found += [folder] * (folder != "/")
    waiting, searched = deque(folders), 0
    while waiting and (searched := searched + 1) <= _MOST_FOLDERS_SEARCHED:
        folder = waiting.popleft()
        try:
            names = await task.fs.list(folder)
        except OSError:
            continue
        found += [folder] * (".git" in names)
        # On a server each folder costs a request, and GitHub allows sixty an hour without a token.
        is_remote = task.namespace.locate(folder.rstrip("/"))[0].name in ("github", "http", "webdav")
        if (".git" not in names or folder in folders) and not is_remote:
            inner = (name for name, kind in names.items() if kind == S_IFDIR and name[0] not in ".#")
            waiting += (
                posixpath.join(folder, name) for name in inner if name not in ("node_modules", "proc")
            )
        if task.due():
            await task.pause()
    return list(dict.fromkeys(found))[:_MOST_REPOSITORIES]


class _Follower:
    def __init__(self, task: Task, folders: list[str], watches: ExitStack) -> None:
        self._task = task
        self._folders = [posixpath.normpath(posixpath.join("/", folder)) for folder in folders]
        self._watches = watches
        self._watched: list[str] = []
        self._changed = {"/"}
        self._news = Waiters()
        self._states: dict[str, git.RepositoryState] = {}

    def _listener(self, folder: str) -> Callable[[set[str]], None]:
        def note(paths: set[str]) -> None:
            self._changed.update(posixpath.join(folder, path).rstrip("/") for path in paths)
            self._news.wake()

        return note

    async def _watch(self, folder: str) -> None:
        if not any(within(folder, other) for other in self._watched if other != "/"):
            try:
                self._watches.callback(await self._task.fs.watch(folder, self._listener(folder), True))
            except OSError:
                return  # It is gone, or its driver tells of no changes.
            self._watched.append(folder)

    async def wait(self) -> None:
        while not self._changed:
            await self._news.wait()

    async def _may_have_others(self, changed: set[str]) -> bool:
        """Whether a repository may have come or gone."""
        insides = tuple(f"{top}/" for top in self._states)
        for path in changed:
            if path.endswith("/.git") or any(within(top, path) for top in self._states):
                return True
            if not path.startswith(insides) and (stat := await self._task.fs.try_stat(path)) and stat.is_dir:
                return True
        return False

    async def refresh(self) -> list[git.RepositoryState]:
        changed, self._changed = self._changed, set()
        tops = list(self._states)
        if await self._may_have_others(changed):
            tops = await _find_repositories(self._task, self._folders)
        for folder in (*self._folders, *tops):
            await self._watch(folder)
        settings_changed = any(path.endswith("/.gitconfig") for path in changed)
        states = {}
        for top in tops:
            if (
                top in self._states
                and not settings_changed
                and not any(within(path, top) or within(top, path) for path in changed)
            ):
                states[top] = self._states[top]
            else:
                from system.repositories import read_state

                states[top] = await read_state(self._task, top)
        self._states = states
        return list(states.values())


async def follow(call: Call, request: git.FollowRepositories) -> None:
    told = None
    with ExitStack() as watches:
        follower = _Follower(call.task, request.folders, watches)
        while True:
            await follower.wait()
            began = time.monotonic()
            if (states := await follower.refresh()) != told:
                await call.emit(git.Repositories(told := states))
            # However fast files change, most of the time is left for whatever changes them.
            await asyncio.sleep(max(_SHORTEST_REST, 4 * (time.monotonic() - began)))


async def run_git(call: Call, request: git.RunGit) -> Finished:
    task = call.task
    await task.fs.chdir(request.folder)
    with Capture() as output, _Relay(call) as errors:
        words = ["/usr/bin/git", "--literal-pathspecs", *request.words]
        child = await launch(
            task, words, _watched_environment(task), {0: BytesFile(request.stdin), 1: output, 2: errors}
        )
        try:
            status = await child.wait()
        finally:
            for each in task.kernel.descendants([child]):
                each.signal(SIGINT)
    await task.kernel.sync()
    return Finished(status, output.value(), bytes(errors.written))


async def discard(call: Call, request: git.Discard | git.UndoDiscard) -> None:
    from userland.git import discarding

    async with _opened(call, request.folder) as repo:
        await (
            discarding.discard(repo, request.paths)
            if isinstance(request, git.Discard)
            else discarding.undo_discard(repo)
        )
    await call.task.kernel.sync()


async def read(call: Call, request: git.ReadHistory | git.ReadCommit | git.ReadDiff) -> object:
    from system import repositories

    async with _opened(call, request.folder) as repo:
        if isinstance(request, git.ReadHistory):
            return await repositories.read_history(repo, request.count)
        if isinstance(request, git.ReadCommit):
            return await repositories.read_commit(repo, request.id)
        return await repositories.read_diff(repo, request.path, request.side, request.source)


HANDLERS: dict[type, Handler] = {
    git.CheckGitHub: check_github,
    git.FollowRepositories: follow,
    git.RunGit: run_git,
    git.Discard: discard,
    git.UndoDiscard: discard,
    git.ReadHistory: read,
    git.ReadCommit: read,
    git.ReadDiff: read,
}
