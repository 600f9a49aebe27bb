"""Discards unstaged changes so that it can be undone.

The copies are kept outside the repository: an untracked secret must not become readable through git.
"""

import json
import posixpath

from kernel.errors import Refusal
from kernel.task import Task
from userland.git.checkout import write_files
from userland.git.index import INTENT_TO_ADD
from userland.git.objects import GITLINK
from userland.git.paths import is_safe
from userland.git.repository import Repository
from userland.trees.copy import copy_tree
from userland.trees.remove import remove_tree

KEPT = 20


def _store(task: Task) -> str:
    return f"{task.env.get('HOME', '')}/.local/state/discarded"


async def _numbers(task: Task) -> list[int]:
    """The latest first."""
    await task.fs.makedirs(_store(task))
    return sorted((int(name) for name in await task.fs.list(_store(task)) if name.isdecimal()), reverse=True)


async def _version(repo: Repository, path: str) -> list[int | str] | None:
    stat = await repo.work.stat(path)
    return list(await repo.work.entry(path, stat, None) or ()) if stat else None


async def discard(repo: Repository, paths: list[str]) -> None:
    task, top, index = repo.task, repo.work.top, await repo.index()
    for path in paths:
        stat, staged = await repo.work.stat(path.rstrip("/")), index.files.get(path)
        if not is_safe(path) or path in index.conflicts or (staged and staged.mode == GITLINK):
            raise Refusal(
                f"{path} is a repository or has a conflict, so it cannot be discarded here.", "EINVAL"
            )
        if (stat and stat.is_dir) or (await repo.work.obstacle(path) or path) not in (path, *paths):
            raise Refusal(
                f"A folder and a file have changed places at {path}. Move one aside first.", "EISDIR"
            )
    earlier = await _numbers(task)
    place = f"{_store(task)}/{max(earlier, default=0) + 1}"
    await task.fs.makedirs(f"{place}/files")
    for path in paths:
        if await repo.work.stat(path):
            await task.fs.makedirs(posixpath.dirname(f"{place}/files/{path}"))
            await copy_tree(task, f"{top}/{path}", f"{place}/files/{path}")
    wanted = {
        path: None if index.flags.get(path, 0) & INTENT_TO_ADD else index.files.get(path) for path in paths
    }
    try:
        await write_files(repo, index, wanted)
    finally:
        left = {path: await _version(repo, path) for path in paths}
        await task.fs.write_file(f"{place}/record.json", json.dumps({"folder": top, "left": left}).encode())
    for number in earlier[KEPT - 1 :]:
        await remove_tree(task, f"{_store(task)}/{number}")


async def undo_discard(repo: Repository) -> None:
    task, top = repo.task, repo.work.top
    for number in await _numbers(task):
        place = f"{_store(task)}/{number}"
        if await task.fs.try_stat(f"{place}/record.json"):
            record = json.loads(await task.fs.read_file(f"{place}/record.json"))
            if record["folder"] == top:
                break
    else:
        raise Refusal("There is no discard to undo in this repository.", "ENOENT")
    for path, version in record["left"].items():
        if await _version(repo, path) != version:
            raise Refusal(f"{path} has changed since. What was discarded is in {place}/files.", "ESTALE")
    for path in record["left"]:
        await repo.work.remove(path)
    for path in record["left"]:
        kept = await task.fs.try_stat(f"{place}/files/{path}", follow=False)
        if kept and not kept.is_dir:
            await task.fs.makedirs(posixpath.dirname(f"{top}/{path}"))
            await copy_tree(task, f"{place}/files/{path}", f"{top}/{path}")
    await remove_tree(task, place)
