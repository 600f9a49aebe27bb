"""The index, versions 2 to 4. Entries keep their bytes from disk, so only those that changed are encoded."""

from __future__ import annotations

import re
import struct
from collections.abc import Mapping
from hashlib import sha1
from typing import TypeVar

from kernel.files import Stat
from kernel.text import encode
from userland.git.directory import Directory
from userland.git.errors import GitError
from userland.git.objects import Entry, Files
from userland.git.paths import in_order
from userland.git.store import ObjectStore

T = TypeVar("T")
Stages = tuple[Entry | None, Entry | None, Entry | None]
"""The base, ours and theirs."""

# An entry's two words of flags, as one number.
ASSUME_UNCHANGED, SKIP_WORK_TREE, INTENT_TO_ADD = 0x8000_0000, 0x4000, 0x2000
_EXTENDED, _NAME_MASK = 0x4000, 0xFFF
_FIXED = struct.Struct(">24xI12x20sH")
_STAMP = struct.Struct(">10I")
_CACHED_TOP = re.compile(rb"\0[0-9]+ [0-9]+\n(.{20})", re.DOTALL)
_WORD, _SECOND = 0xFFFFFFFF, 10**9


def _stamp(stat: Stat, mode: int) -> bytes:
    changed, changed_fraction = divmod(stat.ctime, _SECOND)
    modified, modified_fraction = divmod(stat.mtime, _SECOND)
    return _STAMP.pack(
        changed & _WORD, changed_fraction, modified & _WORD, modified_fraction,
        0, stat.ino & _WORD, mode, 0, 0, stat.size & _WORD,
    )  # fmt: skip


def _record(path: str, entry: Entry, stamp: bytes = b"", stage: int = 0, flags: int = 0) -> bytes:
    name, extended = encode(path), flags & 0xFFFF
    first = flags >> 16 | stage << 12 | min(len(name), _NAME_MASK) | (extended and _EXTENDED)
    words = struct.pack(">HH", first, extended) if extended else first.to_bytes(2)
    record = (stamp or _stamp(Stat(0), entry.mode)) + bytes.fromhex(entry.id) + words + name
    return record + bytes(8 - len(record) % 8)


class _Contents:
    """What an index file says."""

    def __init__(self, data: bytes = b"") -> None:
        self.files: Files = {}
        self.conflicts: dict[str, Stages] = {}
        self.flags: dict[str, int] = {}
        self._records: dict[str, tuple[Entry, bytes]] = {}
        self._tree: tuple[str, Files] = "", {}
        self._take(data)

    def _take(self, data: bytes) -> None:
        self._data = data
        try:
            position = self._take_entries(data) if data else 0
            while position < len(data) - 20:
                name, size = struct.unpack_from(">4sI", data, position)
                if not name[:1].isupper():  # The others are caches, which git rebuilds.
                    raise GitError(
                        f"the index uses the '{name.decode('latin-1')}' extension, which is not supported; "
                        "turn off core.splitIndex and index.sparse where the repository was made"
                    )
                if name == b"TREE" and (top := _CACHED_TOP.match(data, position + 8)):
                    self._tree = top[1].hex(), dict(self.files)
                position += 8 + size
        except (struct.error, ValueError, IndexError):
            raise GitError("index file corrupt") from None

    def _take_entries(self, data: bytes) -> int:
        signature, version, count = struct.unpack_from(">4sII", data)
        if signature != b"DIRC" or not 2 <= version <= 4:
            raise ValueError
        files, records, unpack = self.files, self._records, _FIXED.unpack_from
        position, name = 12, b""
        for _ in range(count):
            mode, raw_id, word = unpack(data, position)
            start = position + (64 if word & _EXTENDED else 62)
            if version == 4:
                name, following = _compressed_name(data, start, name)
            else:
                end = data.index(0, start)
                name, following = data[start:end], end + 8 - (end - position) % 8
            path, entry = name.decode("utf-8", "surrogateescape"), Entry(mode, raw_id.hex())
            if word <= _NAME_MASK and version != 4:
                files[path], records[path] = entry, (entry, data[position:following])
            elif stage := word >> 12 & 3:
                sides = list(self.conflicts.get(path, (None, None, None)))
                sides[stage - 1] = entry
                self.conflicts[path] = sides[0], sides[1], sides[2]
            else:
                files[path], records[path] = (
                    entry,
                    (entry, _record(path, entry, data[position : position + 40])),
                )
                if flags := word << 16 & ASSUME_UNCHANGED | int.from_bytes(data[position + 62 : start]):
                    self.flags[path] = flags
            position = following
        return position


def same_entries(one: bytes, other: bytes) -> bool:
    """Whether two index files differ only in their caches, which even `git status` rewrites."""
    try:
        first, second = _Contents(one), _Contents(other)
    except GitError:
        return False
    return (first.files, first.conflicts, first.flags) == (second.files, second.conflicts, second.flags)


class Index(_Contents):
    """Change `files`, `conflicts` and `flags` freely, then `save`. A path is in only one of the first two."""

    def __init__(self, directory: Directory, objects: ObjectStore, name: str = "index") -> None:
        super().__init__()
        self.name = name
        self._directory = directory
        self._objects = objects
        self.refreshed = False
        """Whether saving would spare the next command some reading."""
        self._written = 0

    async def load(self) -> Index:
        stat = await self._directory.fs.try_stat(f"{self._directory.path}/{self.name}")
        self._written = stat.mtime if stat else 0
        self._take(await self._directory.read(self.name) or b"")
        return self

    def staged(self) -> Files:
        """What a commit would hold: not the files that are only intended."""
        intended = {path for path, flags in self.flags.items() if flags & INTENT_TO_ADD}
        return {p: entry for p, entry in self.files.items() if p not in intended} if intended else self.files

    @property
    def tree(self) -> str | None:
        """The tree that a commit would have, if that is known without building it."""
        id, files = self._tree
        return (
            id if id and not self.conflicts and files == self.files and self.staged() is self.files else None
        )

    def note_tree(self, id: str) -> None:
        """Remember that the entries as they stand make this tree."""
        self._tree, self.refreshed = (id, dict(self.files)), True

    def __contains__(self, path: object) -> bool:
        return path in self.files or path in self.conflicts

    def paths(self) -> list[str]:
        return in_order([*self.files, *self.conflicts])

    def put(self, path: str, entry: Entry | None, stat: Stat | None = None) -> None:
        """Stage a file, or its removal. `stat` is that of a file in the work tree which has these contents."""
        self.conflicts.pop(path, None)
        if self.flags.get(path, 0) & INTENT_TO_ADD or entry is None:
            self.flags.pop(path, None)
            self._records.pop(path, None)
        if entry is None:
            self.files.pop(path, None)
            return
        self.files[path] = entry
        if stat:
            self.note(path, stat)

    def note(self, path: str, stat: Stat) -> None:
        """Remember that the file with these attributes matches its entry."""
        entry = self.files[path]
        self._records[path] = entry, _record(path, entry, _stamp(stat, entry.mode))
        self.refreshed = True

    def is_fresh(self, path: str, stat: Stat) -> bool:
        """Whether the file is known to match its entry. One as new as the index might have changed unseen."""
        known = self._records.get(path)
        return (
            known is not None
            and stat.mtime < self._written
            and known[1].startswith(_stamp(stat, known[0].mode))
            and known[0] == self.files.get(path)
        )

    async def save(self) -> None:
        """If another command saved the index meanwhile, its changes are kept beside these."""
        await self._objects.flush()
        if await self._directory.has(f"{self.name}.lock"):
            raise GitError(
                f"Unable to create '{self._directory.path}/{self.name}.lock': File exists.\n\n"
                "Another git process seems to be running in this repository. If none is, remove the file."
            )
        if (current := await self._directory.read(self.name) or b"") != self._data:
            self._adopt(current)
        self._data = self._encode()
        await self._directory.write(self.name, self._data)
        self._written = (await self._directory.fs.stat(f"{self._directory.path}/{self.name}")).mtime
        self.refreshed = False

    async def save_refreshed(self) -> None:
        """Keep what was learnt about files' attributes, if that is allowed."""
        if self.refreshed:
            try:
                await self.save()
            except (OSError, GitError):
                pass

    def _adopt(self, current: bytes) -> None:
        before, theirs = _Contents(self._data), _Contents(current)
        _carry(before.files, theirs.files, self.files)
        _carry(before.conflicts, theirs.conflicts, self.conflicts)
        _carry(before.flags, theirs.flags, self.flags)

    def _encode(self) -> bytes:
        rows: list[bytes] = []
        files, records, flags = self.files, self._records, self.flags
        for path in in_order(files.keys() | self.conflicts.keys()):
            if stages := self.conflicts.get(path):
                rows += [_record(path, side, stage=stage) for stage, side in enumerate(stages, 1) if side]
                continue
            entry, known = files[path], records.get(path)
            row = known[1] if known and known[0] == entry else _record(path, entry)
            rows.append(_record(path, entry, row[:40], flags=flags[path]) if path in flags else row)
        version = 3 if any(value & 0xFFFF for value in flags.values()) else 2
        body = struct.pack(">4sII", b"DIRC", version, len(rows)) + b"".join(rows)
        if tree := self.tree:  # The top of git's cache of trees, with nothing below it.
            cache = b"\0%d 0\n%b" % (len(rows), bytes.fromhex(tree))
            body += struct.pack(">4sI", b"TREE", len(cache)) + cache
        return body + sha1(body).digest()


def _compressed_name(data: bytes, position: int, previous: bytes) -> tuple[bytes, int]:
    """Version 4 gives how much of the previous name to drop, and what to add."""
    dropped = data[position] & 127
    while data[position] & 128:
        position += 1
        dropped = (dropped + 1) << 7 | data[position] & 127
    end = data.index(0, position + 1)
    return previous[: len(previous) - dropped] + data[position + 1 : end], end + 1


def _carry(before: Mapping[str, T], after: Mapping[str, T], onto: dict[str, T]) -> None:
    for path in before.keys() | after.keys():
        if onto.get(path) == before.get(path) != after.get(path):
            if path in after:
                onto[path] = after[path]
            else:
                del onto[path]
