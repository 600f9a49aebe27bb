"""Which commits and objects another repository lacks."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from userland.git.errors import GitError
from userland.git.history import Walk, topological
from userland.git.objects import EMPTY_TREE, GITLINK, TREE, Commit
from userland.git.refs import REMOTES
from userland.git.remote.transport import Transport
from userland.git.repository import Repository
from userland.git.store import ObjectStore


@contextmanager
def offline(objects: ObjectStore) -> Iterator[None]:
    """Meanwhile a lazy clone fetches nothing, so its history ends where it is shallow."""
    promisor, objects.promisor = objects.promisor, None
    try:
        yield
    finally:
        objects.promisor = promisor


async def commits_among(objects: ObjectStore, ids: Iterable[str]) -> list[str]:
    """The commits that these objects lead to, leaving out those that are not here."""
    peeled = [await objects.peel(id) for id in dict.fromkeys(ids) if await objects.has(id)]
    return [id for kind, id in peeled if kind == "commit"]


async def _between(objects: ObjectStore, tips: Sequence[str], known: Sequence[str]) -> list[Commit]:
    walk = Walk(objects, tips, known)
    return topological(await walk.all(), walk.followed)[::-1]


async def outgoing_commits(
    repo: Repository, transport: Transport, tips: Iterable[str], listed: Iterable[str]
) -> list[Commit]:
    """Parents first. Remote-tracking refs only suggest where to stop: the other side has to confirm it."""
    objects = repo.objects
    tips, known = await commits_among(objects, tips), await commits_among(objects, listed)
    tracked = await commits_among(objects, (await repo.refs.all(REMOTES)).values())
    with offline(objects):
        commits = await _between(objects, tips, known + tracked)
    edge = {*tips, *(parent for commit in commits for parent in commit.parents)} - {c.id for c in commits}
    confirmed = [id for id in sorted(edge) if id in known or await transport.holds(id)]
    if len(confirmed) == len(edge):
        return commits
    commits = await _between(objects, tips, known + await commits_among(objects, confirmed))
    for commit in commits:
        if commit.id in objects.shallow and not all([await transport.holds(id) for id in commit.parents]):
            raise GitError(
                "the remote lacks history that this shallow clone lacks too: run 'git fetch --unshallow'"
            )
    return commits


async def objects_for(
    objects: ObjectStore, tips: Iterable[str], commits: Sequence[Commit], edge: Iterable[str]
) -> list[str]:
    """The ids of `commits`, of tags among `tips`, and of what they hold that the commits of `edge` do not.

    Each comes before what refers to it, so a copy that is cut short leaves nothing dangling.
    """
    roots, tags = [commit.tree for commit in commits], []
    blobs: list[str] = []
    for id in tips:
        while (kind := (await objects.read(id))[0]) == "tag":
            tags.append(id)
            id = (await objects.tag(id)).target
        if kind != "commit":
            (roots if kind == "tree" else blobs).append(id)
    seen: set[str] = set()
    await _descend(objects, [(await objects.commit(id)).tree for id in edge], seen)
    trees, files = await _descend(objects, roots, seen)
    await objects.prefetch(files)
    return [*blobs, *files, *reversed(trees), *(commit.id for commit in commits), *reversed(tags)]


async def _descend(objects: ObjectStore, level: list[str], seen: set[str]) -> tuple[list[str], list[str]]:
    """The trees and blobs at and below `level` that are not yet in `seen`."""
    trees, blobs = [], []
    while level := [id for id in dict.fromkeys(level) if id not in seen]:
        seen.update(level)
        trees += level
        await objects.prefetch(set(level) - {EMPTY_TREE}, "tree")
        entries = {entry for id in level for entry in (await objects.tree(id)).values()}
        fresh = {id for mode, id in entries if mode not in (TREE, GITLINK)} - seen
        blobs += sorted(fresh)
        seen |= fresh
        level = sorted(id for mode, id in entries if mode == TREE)
    return trees, blobs


async def edge_of(objects: ObjectStore, commits: Sequence[Commit]) -> list[str]:
    """The parents that are not among `commits` themselves."""
    parents = {parent for commit in commits for parent in commit.parents} - {commit.id for commit in commits}
    return await commits_among(objects, sorted(parents))


async def settle_shallow(objects: ObjectStore, arriving: dict[str, tuple[str, ...]]) -> set[str]:
    """Where history will end once commits with these parents are stored.

    They are marked at once, since a commit that is here without its parents must never pass for complete.
    """
    parents = {id: (await objects.commit(id)).parents for id in objects.shallow if await objects.has(id)}
    cut = {
        id
        for id, wanted in (parents | arriving).items()
        if not all([parent in arriving or await objects.has(parent) for parent in wanted])
    }
    if cut - objects.shallow:
        await objects.set_shallow(objects.shallow | cut)
    return cut
