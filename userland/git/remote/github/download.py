"""Brings commits, tags and trees from GitHub into the object store."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from userland.git.errors import GitError
from userland.git.objects import (
    EMPTY_BLOB,
    EMPTY_TREE,
    GITLINK,
    TREE,
    Commit,
    Entry,
    format_tree,
    hash_object,
)
from userland.git.packs import build_pack
from userland.git.remote.github.api import Api, id_of
from userland.git.remote.github.blobs import Blobs
from userland.git.remote.github.lazy import BATCH_COUNT, BATCH_SIZE
from userland.git.remote.github.rebuild import Rebuilder, commit_from
from userland.git.remote.outgoing import settle_shallow
from userland.git.remote.requests import in_parallel
from userland.git.repository import Repository
from userland.git.trees import differing_files

PAGE = 100
_GLIMPSE = 10
Objects = dict[str, tuple[str, bytes]]


class Download:
    """Commits and tags are gathered in memory, and `save` stores them together."""

    def __init__(self, repo: Repository, api: Api, quiet: bool) -> None:
        self._repo = repo
        self._objects = repo.objects
        self._api = api
        self._rebuilder = Rebuilder(repo.task)
        self._records: dict[str, Any] = {}
        self._gathered: Objects = {}
        self._previewed: dict[str, Any] = {}
        self.blobs = Blobs(api, repo.objects, quiet)
        self.commits: dict[str, Commit] = {}

    # History

    async def _list(self, id: str, count: int) -> None:
        """Learn of a commit, and of as many of its ancestors as the same request will tell."""
        records = await self._api.find("/commits", sha=id, per_page=count) if count > 1 else None
        for record in records or filter(None, [await self._api.find(f"/git/commits/{id}")]):
            self._records[id_of(record)] = record

    async def glimpse(self, tips: Sequence[str]) -> None:
        """List the latest few commits of many branches at once."""
        await in_parallel(lambda id: self._list(id, _GLIMPSE), [id for id in tips if id not in self._records])

    async def gather(self, tips: Iterable[str], depth: int | None, requests: float) -> bool:
        """Walk back to commits that are here, or to `depth`. Tells whether `requests` sufficed for that."""
        level, generation, finished = list(tips), 0, True
        seen: set[str] = set()
        while level and generation != depth:
            parents: list[str] = []
            for id in [id for id in dict.fromkeys(level) if id not in seen]:
                seen.add(id)
                if await self._objects.has(id):
                    parents += (await self._objects.commit(id)).parents if depth else ()
                    continue
                if id not in self._records and (requests > 0 or not generation):
                    requests -= 1
                    await self._list(id, min(PAGE, depth - generation) if depth else PAGE)
                if id in self._records:
                    parents += (await self._take(id)).parents
                else:
                    finished = False
            level, generation = parents, generation + 1
        return finished

    async def _take(self, id: str) -> Commit:
        if id not in self.commits:
            self._gathered[id] = "commit", await self._rebuilder.commit(self._records[id])
            self.commits[id] = commit_from(self._records[id])
        return self.commits[id]

    async def tags(self, ids: Sequence[str]) -> list[str]:
        """Gather annotated tags, and give the commits that they lead to."""
        commits = []
        while ids:
            records, ids = await in_parallel(lambda id: self._api.find(f"/git/tags/{id}"), ids), []
            for record in filter(None, records):
                self._gathered[id_of(record)] = "tag", self._rebuilder.tag(record)
                kind, target = record["object"]["type"], id_of(record["object"])
                if kind == "commit":
                    commits.append(target)
                elif kind == "tag" and target not in self._gathered:
                    ids.append(target)
                elif kind == "tree":
                    await self._complete([(EMPTY_TREE, target)])
                elif kind == "blob":
                    await self.blobs.fetch([target], ())
        return commits

    async def save(self, lazy: bool) -> None:
        """Unless `lazy`, every file of the commits comes first, so that a commit that is here is whole."""
        commits, objects = self.commits, self._objects
        if not lazy:
            pairs = []
            for commit in commits.values():
                parent = commit.parents[0] if commit.parents else ""
                known = commits.get(parent) or (await objects.has(parent) and await objects.commit(parent))
                pairs.append((known.tree if known else EMPTY_TREE, commit.tree))
            await self._complete(pairs)
        cut = await settle_shallow(objects, {id: commit.parents for id, commit in commits.items()})
        await self._store(self._gathered, lazy)
        await objects.set_shallow(cut)
        self._gathered, self.commits = {}, {}

    async def _complete(self, pairs: list[tuple[str, str]]) -> None:
        """Get the second tree of each pair, with the files that the first lacks."""
        objects = self._objects
        await self.trees([tree for _, tree in pairs], lazy=False)
        ids: dict[str, None] = {}
        for pair in pairs:
            changed = (await differing_files(objects, *pair))[1].values()
            ids |= {id: None for mode, id in changed if mode != GITLINK and not await objects.has(id)}
        await self.blobs.fetch(list(ids), self.commits.values())
        if missing := [id for id in ids if not await objects.has(id)]:
            raise GitError(f"GitHub does not have blob {missing[0]}")

    # Trees

    async def trees(self, roots: Iterable[str], lazy: bool) -> None:
        """Get these trees and all that are below them. What is cut off in one listing is asked for apart."""
        found: Objects = {}
        level = list(roots)
        while level := [
            id for id in dict.fromkeys(level) if id not in found and not await self._has_tree(id)
        ]:
            wave, level = level[:16], level[16:]
            for id, (entries, whole) in zip(wave, await in_parallel(self._listing, wave), strict=True):
                if entries is not None:
                    found |= await self._trees_in(id, entries, whole)
                    level += [] if whole else [id_of(entry) for entry in entries if entry["type"] == "tree"]
        await self._store(found, lazy)

    async def is_large(self, commit: str) -> bool:
        """Whether a gathered commit's files are more than one batch. Its listing is kept for `trees`."""
        tree = self.commits[commit].tree
        if tree == EMPTY_TREE or not (answer := await self._api.find(f"/git/trees/{tree}", recursive=1)):
            return False
        self._previewed[tree] = answer
        sizes = [entry["size"] for entry in answer["tree"] if "size" in entry]
        return answer["truncated"] or len(sizes) > BATCH_COUNT or sum(sizes) > BATCH_SIZE

    async def _has_tree(self, id: str) -> bool:
        return id == EMPTY_TREE or await self._objects.has(id)

    async def _listing(self, id: str) -> tuple[Any, bool]:
        """A tree's entries, and whether those of its subtrees are among them."""
        answer = self._previewed.pop(id, None) or await self._api.find(f"/git/trees/{id}", recursive=1)
        if answer is None or id_of(answer) != id:
            await self._api.about()  # Fails, with the cause, if the whole repository is out of reach.
            return None, True
        if not answer["truncated"]:
            return answer["tree"], True
        if (answer := await self._api.call("GET", f"/git/trees/{id}"))["truncated"]:
            raise GitError(f"the directory {id} has more entries than GitHub's API will list")
        return answer["tree"], False

    async def _trees_in(self, root: str, entries: list[Any], whole: bool) -> Objects:
        ids, task = {"": root}, self._repo.task
        contents: defaultdict[str, dict[str, Entry]] = defaultdict(dict)
        for record in entries:
            directory, _, name = record["path"].rpartition("/")
            contents[directory][name] = entry = Entry(int(record["mode"], 8), id_of(record))
            if entry.mode == TREE and whole:
                ids[record["path"]] = entry.id
            elif "size" in record:
                self.blobs.sizes[entry.id] = record["size"]
            if task.due():
                await task.pause()
        if EMPTY_BLOB in self.blobs.sizes:
            await self._objects.write("blob", b"")  # Nothing here would ever fetch it, but real git needs it.
        found = {}
        for path, id in ids.items():
            if not await self._objects.has(id):
                found[id] = "tree", format_tree(contents[path])
                if hash_object(*found[id]) != id and "\ufffd" in "".join(contents[path]):
                    await task.warn(
                        f"warning: a name in '{path or '.'}' is not UTF-8, and GitHub's API garbles it"
                    )
        return found

    async def _store(self, found: Objects, lazy: bool) -> None:
        """Real git forgives a missing object only if what refers to it is in a pack marked as promising it."""
        objects = self._objects
        exact = {id: pair for id, pair in found.items() if lazy and hash_object(*pair) == id}
        for id, (kind, data) in found.items():
            if id not in exact:
                await objects.write_as(id, kind, data)
        await objects.flush()
        if exact:
            name = await objects.add_pack(*await build_pack(self._repo.task, exact))
            await self._repo.directory.write(name + ".promisor", "")
