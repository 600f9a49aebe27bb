"""The object store. Every read comes through here, and what a lazy clone lacks is fetched here."""

from __future__ import annotations

import zlib
from collections.abc import Iterable
from typing import TYPE_CHECKING, Protocol

from kernel.task import Task
from userland.git.directory import Directory
from userland.git.errors import GitError
from userland.git.objects import (
    EMPTY_BLOB,
    EMPTY_TREE,
    Commit,
    Entry,
    Tag,
    hash_object,
    object_header,
    parse_commit,
    parse_tag,
    parse_tree,
)

if TYPE_CHECKING:
    from userland.git.packs import Pack

PACK_THRESHOLD = 100
"""From this many new objects on, one pack is written instead of a file each."""
_MAX_PENDING = 32 << 20
_MAX_TREES = 4096
_STAND_INS = "objects/info/stand-ins"


class Promisor(Protocol):
    """Where a lazy clone gets what it lacks. It `write`s what it fetched to the store."""

    async def fetch(self, ids: list[str], kind: str) -> None:
        """Get these objects, and any more that are worth having. `kind` is empty if it is not known."""

    async def deepen(self, id: str) -> None:
        """A walk wants the parents of this shallow commit: get them and `set_shallow`, or do nothing."""


class ObjectStore:
    def __init__(self, task: Task, directory: Directory) -> None:
        self._task = task
        self._directory = directory
        self.promisor: Promisor | None = None
        self.shallow: set[str] = set()
        self._pending: dict[str, tuple[str, bytes]] = {}
        self._pending_size = 0
        self._held = {EMPTY_TREE: ("tree", b""), EMPTY_BLOB: ("blob", b"")}
        self._packs: dict[str, Pack] | None = None
        self._loose: dict[str, dict[str, int]] = {}
        self._commits: dict[str, Commit] = {}
        self._trees: dict[str, dict[str, Entry]] = {}
        self._stand_ins: dict[str, str] | None = None

    # Reading

    async def read(self, id: str, kind: str = "") -> tuple[str, bytes]:
        """An object's kind and contents. If `kind` is given, it must be of that kind."""
        found = await self.find(id)
        if found is None:
            self._packs = None  # Another command may have added a pack.
            await self.prefetch([id], kind)
            found = await self.find(id)
        if found is None:
            raise GitError(f"bad object {id}")
        if kind and found[0] != kind:
            raise GitError(f"object {id} is a {found[0]}, not a {kind}")
        return found

    async def find(self, id: str) -> tuple[str, bytes] | None:
        """As `read`, but only what is here already."""
        if self._task.due():
            await self._task.pause()
        if found := self._pending.get(id) or self._held.get(id):
            return found
        if (stored := await self._directory.read(f"objects/{id[:2]}/{id[2:]}")) is not None:
            try:
                header, _, data = zlib.decompress(stored).partition(b"\0")
            except zlib.error:
                raise GitError(f"loose object {id} is corrupt") from None
            return header.partition(b" ")[0].decode("latin-1"), data
        for pack in await self._all_packs():
            if (offset := pack.offset(id)) is not None:
                return await pack.read(offset)
        stand_in = (await self._all_stand_ins()).get(id)
        return await self.find(stand_in) if stand_in else None

    async def has(self, id: str) -> bool:
        """Whether the object is here. Nothing is fetched."""
        return id in self._pending or await self._is_stored(id) or id in await self._all_stand_ins()

    async def prefetch(self, ids: Iterable[str], kind: str = "blob") -> None:
        """Call this before reading many objects, so that a lazy clone asks for them together."""
        if self.promisor:
            missing = [id for id in dict.fromkeys(ids) if id not in self._held and not await self.has(id)]
            if missing:
                await self.promisor.fetch(missing, kind)
                await self.flush()

    async def blob(self, id: str) -> bytes:
        return (await self.read(id, "blob"))[1]

    async def tree(self, id: str) -> dict[str, Entry]:
        """One level of a tree, in git's order. The result is shared: do not change it."""
        if (entries := self._trees.get(id)) is None:
            if len(self._trees) >= _MAX_TREES:
                self._trees.clear()
            entries = self._trees[id] = parse_tree(id, (await self.read(id, "tree"))[1])
        return entries

    async def commit(self, id: str) -> Commit:
        if id not in self._commits:
            self._commits[id] = parse_commit(id, (await self.read(id, "commit"))[1])
        elif self._task.due():
            await self._task.pause()
        return self._commits[id]

    def commits_read(self) -> list[Commit]:
        """In the order in which they were first asked for."""
        return list(self._commits.values())

    async def tag(self, id: str) -> Tag:
        return parse_tag(id, (await self.read(id, "tag"))[1])

    async def parents(self, commit: Commit) -> tuple[str, ...]:
        """None at the edge of a shallow clone, unless history can be deepened there."""
        if commit.id in self.shallow and self.promisor:
            await self.promisor.deepen(commit.id)
        return () if commit.id in self.shallow else commit.parents

    async def peel(self, id: str) -> tuple[str, str]:
        """The kind and id of what a chain of tags ends in."""
        while (kind := "commit" if id in self._commits else (await self.read(id))[0]) == "tag":
            id = (await self.tag(id)).target
        return kind, id

    async def starting_with(self, prefix: str) -> set[str]:
        fan = prefix[:2]
        ids = {fan + name for name in await self._loose_names(fan) if name.startswith(prefix[2:])}
        ids.update(id for id in (*self._pending, *await self._all_stand_ins()) if id.startswith(prefix))
        return ids.union(*(pack.starting_with(prefix) for pack in await self._all_packs()))

    # Writing

    async def write(self, kind: str, data: bytes) -> str:
        """Add an object. It reaches the disk at `flush`, which saving the index or a ref does first."""
        id = hash_object(kind, data)
        if not await self.has(id):
            self._pending[id] = kind, data
            self._pending_size += len(data)
            if self._pending_size > _MAX_PENDING:
                await self.flush()
        return id

    async def write_as(self, id: str, kind: str, data: bytes) -> None:
        """As `write`. If `data` only approximates the object `id`, it stands in for that from now on."""
        if (actual := await self.write(kind, data)) != id and not await self.has(id):
            await self.flush()
            await self._directory.write(f"refs/replace/{id}", actual + "\n")  # How real git learns of it.
            await self._directory.append(_STAND_INS, f"{id} {actual}\n")
            self._stand_ins = None

    def hold(self, data: bytes) -> str:
        """Make a blob readable by its id for as long as this store lives, without storing it."""
        id = hash_object("blob", data)
        self._held[id] = "blob", data
        return id

    async def flush(self) -> None:
        if len(self._pending) >= PACK_THRESHOLD:
            from userland.git.packs import build_pack

            await self.add_pack(*await build_pack(self._task, self._pending))
        else:
            for id, (kind, data) in self._pending.items():
                name = f"objects/{id[:2]}/{id[2:]}"
                if not await self._directory.has(name):
                    await self._directory.write(
                        name, zlib.compress(object_header(kind, data) + data, 1), 0o444
                    )
                self._loose.pop(id[:2], None)
        self._pending, self._pending_size = {}, 0

    async def add_pack(self, pack: bytes, index: bytes) -> str:
        """Store a pack and return its name in `.git`, less the suffix. Its index, written last, makes it live."""
        name = f"objects/pack/pack-{pack[-20:].hex()}"
        for suffix, data in ((".pack", pack), (".idx", index)):
            if not await self._directory.has(name + suffix):
                await self._directory.write(name + suffix, data, 0o444)
        self._packs = None
        return name

    async def set_shallow(self, ids: Iterable[str]) -> None:
        await self.flush()
        wanted, stored = set(ids), set((await self._directory.text("shallow")).split())
        self.shallow = wanted | (
            stored - self.shallow
        )  # Another command may have deepened history meanwhile.
        if self.shallow:
            await self._directory.write("shallow", "".join(f"{id}\n" for id in sorted(self.shallow)))
        else:
            await self._directory.remove("shallow")

    async def _is_stored(self, id: str) -> bool:
        if id[2:] in await self._loose_names(id[:2]):
            return True
        return any(pack.offset(id) is not None for pack in await self._all_packs())

    async def _all_stand_ins(self) -> dict[str, str]:
        if self._stand_ins is None:
            ids = (await self._directory.text(_STAND_INS)).split()
            pairs = dict(zip(ids[::2], ids[1::2], strict=False))
            self._stand_ins = {id: actual for id, actual in pairs.items() if actual not in pairs}
        return self._stand_ins

    async def _loose_names(self, fan: str) -> dict[str, int]:
        if fan not in self._loose:
            self._loose[fan] = await self._directory.names(f"objects/{fan}")
        return self._loose[fan]

    async def _all_packs(self) -> Iterable[Pack]:
        if self._packs is None:
            packs = {}
            for name in await self._directory.names("objects/pack"):
                if name.endswith(".idx") and (index := await self._directory.read(f"objects/pack/{name}")):
                    from userland.git.packs import Pack

                    path = f"{self._directory.path}/objects/pack/{name[:-4]}.pack"
                    packs[name] = Pack(self._task, path, index)
            self._packs = packs
        return self._packs.values()
