"""Follows the git repositories in some folders, and names the statuses of their files."""

from collections.abc import Callable

import htpy as h

from app.files import KERNEL_GONE, Caller
from system.protocol.client import CallError
from system.protocol.git import FollowRepositories, RepositoryState

STATUS_NAMES = {
    "?": "untracked",
    "A": "added",
    "M": "modified",
    "T": "modified",
    "R": "renamed",
    "D": "deleted",
    "U": "conflicted",
}
_LETTERS = {"?": "U", "U": "!"}


async def follow_repositories(
    kernel: Caller, folders: list[str], changed: Callable[[list[RepositoryState]], None]
) -> None:
    """Runs until it is cancelled, through restarts of the kernel."""
    while True:
        await kernel.ready()
        try:
            await kernel.call(FollowRepositories(folders), lambda event: changed(event.states))
        except CallError as error:
            if error.code != KERNEL_GONE:
                raise


def statuses_by_path(states: list[RepositoryState]) -> dict[str, str]:
    """Git's letter for each changed file, by its full path. A folder above one counts as modified."""
    statuses: dict[str, str] = {}
    for state in states:
        for file in (*state.staged, *state.unstaged, *state.conflicts):
            path = f"{state.folder}/{file.path}".rstrip("/")
            if not (statuses.get(path) == "A" and file.status == "M"):
                statuses[path] = file.status
            while (path := path.rpartition("/")[0]) not in statuses and len(path) >= len(state.folder):
                statuses[path] = "M"
    return statuses


def status_mark(status: str, folder: bool = False) -> h.Element:
    name = STATUS_NAMES[status]
    label = "Holds changes" if folder else name.capitalize()
    return h.span(class_=["status-mark", name], title=label)["•" if folder else _LETTERS.get(status, status)]
