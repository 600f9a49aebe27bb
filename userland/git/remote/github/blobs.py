"""Downloads the contents of files by the cheapest way that works, and checks each against its id.

With a token, text comes from GraphQL, a hundred files a request. A public repository's files come from the raw
host, which does not count against the limit. Whatever is left takes a REST request each.
"""

from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from urllib.parse import quote

import httpx

from kernel.network import Policy, origin_of
from kernel.text import encode
from userland.git.errors import GitError
from userland.git.objects import TREE, Commit, hash_object
from userland.git.remote.addresses import PUBLIC_API
from userland.git.remote.github.api import Api, ApiError, Unreachable
from userland.git.remote.requests import Progress, in_parallel
from userland.git.store import ObjectStore

Source = Callable[[list[str]], Awaitable[dict[str, bytes]]]

_BATCH_COUNT, _BATCH_SIZE = 100, 2 << 20
_WAVE_COUNT, _WAVE_SIZE = 800, 32 << 20
_MAX_TEXT = 500_000
_USUAL_SIZE = 16 << 10
_FEW = 16


class Blobs:
    def __init__(self, api: Api, objects: ObjectStore, quiet: bool) -> None:
        self._api = api
        self._objects = objects
        self._quiet = quiet
        self.sizes: dict[str, int] = {}
        """Of the blobs in the trees that were listed."""
        self._raw: tuple[httpx.AsyncClient, str] | None = None
        self._places: dict[str, tuple[str, str]] = {}

    def expect(self, id: str, size: int, commit: str, path: str) -> None:
        """Say where a blob is, for a caller that has no trees to find it in."""
        self.sizes[id] = size
        self._places[id] = commit, quote(encode(path))

    async def fetch(self, ids: list[str], commits: Iterable[Commit]) -> None:
        """`commits` are where to look for the files' paths, which the raw host needs."""
        api = self._api
        progress = Progress(api.task, "Receiving files", len(ids), self._quiet)
        if api.has_token and len(ids) > 1:
            ids = await self._take(self._from_graphql, ids, progress)
        if ids and (not api.has_token or (len(ids) > _FEW and not (await api.about())["private"])):
            await self._locate(set(ids), commits)
            if self._places and not self._raw:
                self._raw = await self._raw_host()
            ids = await self._take(self._from_raw, ids, progress)
        await self._take(self._from_rest, ids, progress)

    async def _take(self, source: Source, ids: list[str], progress: Progress) -> list[str]:
        """Store what `source` gets right, and give the ids that are left."""
        left: list[str] = []
        for wave in self._groups(ids, _WAVE_COUNT if source == self._from_graphql else 128, _WAVE_SIZE):
            found, before = await source(wave), len(left)
            for id in wave:
                if id in found and hash_object("blob", found[id]) == id:
                    await self._objects.write("blob", found[id])
                elif id in found and source == self._from_rest:
                    raise GitError(f"what GitHub sent for blob {id} does not match that id")
                else:
                    left.append(id)
            await progress.advance(len(wave) - (len(left) - before))
        return left

    def _groups(self, ids: Sequence[str], count: int, size: int) -> Iterator[list[str]]:
        group: list[str] = []
        total = 0
        for id in ids:
            total += self.sizes.get(id, _USUAL_SIZE)
            if group and (len(group) == count or total > size):
                yield group
                group, total = [], self.sizes.get(id, _USUAL_SIZE)
            group.append(id)
        if group:
            yield group

    async def _from_graphql(self, ids: list[str]) -> dict[str, bytes]:
        small = [id for id in ids if self.sizes.get(id, 0) <= _MAX_TEXT]
        answers = await in_parallel(self._batch, list(self._groups(small, _BATCH_COUNT, _BATCH_SIZE)), 4)
        return {id: data for answer in answers for id, data in answer.items()}

    async def _batch(self, ids: list[str], halve: bool = True) -> dict[str, bytes]:
        fields = " ".join(
            f'b{n}: object(oid: "{id}") {{ ... on Blob {{ text }} }}' for n, id in enumerate(ids)
        )
        query = f"query($owner: String!, $name: String!) {{ repository(owner: $owner, name: $name) {{ {fields} }} }}"
        owner, name = self._api.project.split("/")
        try:
            found = (await self._api.graphql(query, owner=owner, name=name))["repository"]
        except ApiError as failure:
            if failure.code == 401:
                raise
            return {}
        except Unreachable:  # A batch that takes too long looks the same as an outage.
            if not halve or len(ids) < _FEW:
                return {}
            return await self._batch(ids[::2], False) | await self._batch(ids[1::2], False)
        texts = {id: (found[f"b{n}"] or {}).get("text") for n, id in enumerate(ids)}
        return {id: encode(text) for id, text in texts.items() if text is not None}

    async def _locate(self, wanted: set[str], commits: Iterable[Commit]) -> None:
        seen: set[str] = set()
        for commit in commits:
            waiting = [(commit.tree, "")]
            while waiting and wanted:
                tree, prefix = waiting.pop()
                if tree not in seen and await self._objects.has(tree):
                    seen.add(tree)
                    for name, (mode, id) in (await self._objects.tree(tree)).items():
                        if mode == TREE:
                            waiting.append((id, f"{prefix}{name}/"))
                        elif id in wanted:
                            wanted.remove(id)
                            self._places[id] = commit.id, quote(encode(prefix + name))

    async def _raw_host(self) -> tuple[httpx.AsyncClient, str] | None:
        """A client that has no token, and the address under which the repository's commits are."""
        api, task = self._api, self._api.task
        base = f"https://raw.githubusercontent.com/{api.project}"
        if api.base != PUBLIC_API:
            commit, path = next(iter(self._places.values()))
            about = await api.find(f"/contents/{path}", ref=commit) or {}
            base, found, _ = (about.get("download_url") or "").partition(f"/{commit}/")
            if not found:
                return None
        allowed = "github" in task.network.services  # The raw host is a part of that service.
        return task.kernel.gate.client(
            Policy(frozenset([origin_of(base)])) if allowed else task.network
        ), base

    async def _from_raw(self, ids: list[str]) -> dict[str, bytes]:
        if not self._raw:
            return {}
        (client, base), ids = self._raw, [id for id in ids if id in self._places]

        async def get(id: str) -> bytes:
            request = client.build_request("GET", "/".join([base, *self._places[id]]))
            return (await self._api.persist(client, request)).content

        try:
            return dict(zip(ids, await in_parallel(get, ids, 16), strict=True))
        except (ApiError, Unreachable):
            self._raw = None
            return {}

    async def _from_rest(self, ids: list[str]) -> dict[str, bytes]:
        async def get(id: str) -> bytes | None:
            try:
                return (
                    await self._api.send("GET", f"/git/blobs/{id}", accept="application/vnd.github.raw+json")
                ).content
            except ApiError as failure:
                if failure.code not in (404, 422):
                    raise
                await self._api.about()  # Fails, with the cause, if the whole repository is out of reach.
                return None

        return {
            id: data for id, data in zip(ids, await in_parallel(get, ids), strict=True) if data is not None
        }
