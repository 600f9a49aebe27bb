"""A remote that is another repository in the namespace."""

import posixpath
from collections.abc import Iterable, Sequence

from userland.git.errors import GitError
from userland.git.history import topological
from userland.git.objects import Commit
from userland.git.remote.outgoing import commits_among, edge_of, objects_for, settle_shallow
from userland.git.remote.transport import Listing, Update
from userland.git.repository import NoRepository, Repository, open_repository
from userland.git.session import Session
from userland.git.store import ObjectStore

UNREADABLE = (
    "Could not read from remote repository.\n\n"
    "Please make sure you have the correct access rights\nand the repository exists."
)


async def find_repository(session: Session, path: str) -> Repository | None:
    """The repository at exactly this place, or at the same with `.git` added."""
    task, env = session.task, session.task.env
    task.env = {name: value for name, value in env.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
    try:
        for place in (path, path.rstrip("/") + ".git"):
            if await task.fs.try_stat(f"{place}/.git") or await task.fs.try_stat(f"{place}/HEAD"):
                return await open_repository(session, place)
    except NoRepository:
        pass
    finally:
        task.env = env
    return None


async def open_local(repo: Repository, path: str) -> "Local":
    start = repo.task.cwd if repo.bare else repo.work.top or "/"
    other = await find_repository(repo.session, posixpath.join(start, repo.session.expand_home(path)))
    if other is None:
        raise GitError(f"'{path}' does not appear to be a git repository\nfatal: {UNREADABLE}")
    return Local(repo, other)


async def _copy(source: ObjectStore, target: ObjectStore, ids: Iterable[str]) -> None:
    for id in ids:
        if not await target.has(id):
            await target.write_as(id, *await source.read(id))
    await target.flush()


class Local:
    def __init__(self, repo: Repository, other: Repository) -> None:
        self._objects = repo.objects
        self._other = other

    async def list_refs(self, patterns: Sequence[str], pushing: bool = False) -> Listing:
        other = self._other
        listing = Listing(head=await other.refs.target("HEAD"))
        if head := await other.head():
            listing.refs["HEAD"] = head
        for name, id in (await other.refs.all()).items():
            listing.refs[name] = id
            if name.startswith("refs/tags/") and (target := (await other.objects.peel(id))[1]) != id:
                listing.peeled[name] = target
        return listing

    async def fetch(self, wanted: Sequence[str], spare: Sequence[str], depth: int | None) -> None:
        source, target, tips = self._other.objects, self._objects, [*wanted, *spare]
        if missing := [id for id in tips if not await source.has(id)]:
            raise GitError(f"remote error: upload-pack: not our ref {missing[0]}")
        found: dict[str, Commit] = {}
        level, generation = await commits_among(source, tips), 0
        while level and generation != depth:
            fresh = [
                id for id in dict.fromkeys(level) if id not in found and (depth or not await target.has(id))
            ]
            found |= {id: await source.commit(id) for id in fresh}
            level = [parent for id in fresh if id not in source.shallow for parent in found[id].parents]
            generation += 1
        parents = {id: commit.parents for id, commit in found.items()}
        walked = {id: tuple(parent for parent in parents[id] if parent in found) for id in found}
        commits = topological(list(found.values()), walked)[::-1]
        edge = [id for id in await edge_of(source, commits) if await target.has(id)]
        ids = await objects_for(source, tips, commits, edge)
        cut = await settle_shallow(target, parents)
        await _copy(source, target, ids)
        await target.set_shallow(cut)

    async def supply(self, ids: list[str], kind: str) -> None:
        await _copy(self._other.objects, self._objects, ids)

    async def holds(self, commit: str) -> bool:
        return await self._other.objects.has(commit)

    async def push(self, updates: Sequence[Update], commits: Sequence[Commit], atomic: bool) -> None:
        other, objects = self._other, self._objects
        tips = [update.new for update in updates if not update.deletes]
        await _copy(
            objects, other.objects, await objects_for(objects, tips, commits, await edge_of(objects, commits))
        )
        current = await other.refs.target("HEAD")
        guarded = other.config.choice("receive.denycurrentbranch", "refuse") not in (
            "ignore",
            "warn",
            "false",
        )
        for update in updates:
            if update.name == current and update.deletes:
                update.refuse("deletion of the current branch prohibited")
            elif update.name == current and guarded and not other.bare:
                update.refuse("branch is currently checked out")
            elif update.forced and other.config.flag("receive.denynonfastforwards"):
                update.refuse("non-fast-forward")
        doomed = atomic and any(update.rejection for update in updates)
        for update in [update for update in updates if not update.rejection]:
            if doomed:
                update.refuse("atomic push failure")
            elif update.deletes:
                await other.refs.delete(update.name)
            else:
                try:
                    await other.refs.set(update.name, update.new, "push", expected=update.old)
                except GitError:
                    update.refuse("failed to update ref")
