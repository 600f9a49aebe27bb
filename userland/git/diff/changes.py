"""Which files differ between two sets, and which of them were renamed."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass

from kernel.text import encode
from userland.diff.merge import is_binary
from userland.git.objects import GITLINK, Entry, Files
from userland.git.paths import in_order
from userland.git.repository import Repository
from userland.git.trees import differing_paths

SIMILAR = 50
"""The percentage from which a removed and an added file count as a rename."""
_MAX_PAIRS = 1000 * 1000
_CHUNKS = re.compile(rb"[^\n]{0,63}\n|[^\n]{1,64}").findall


@dataclass(frozen=True, slots=True)
class FileChange:
    path: str
    old: Entry | None
    new: Entry | None
    source: str = ""
    """The former path of a renamed file."""
    similarity: int = 0
    """In percent; negative if the two were paired by the user, so that this is no rename."""

    @property
    def old_path(self) -> str:
        return self.source or self.path

    @property
    def is_submodule(self) -> bool:
        return any(side and side.mode == GITLINK for side in (self.old, self.new))

    @property
    def status(self) -> str:
        """Added, deleted, modified, renamed, of another type, or with neither side unmerged: its initial."""
        if not (self.old and self.new):
            return "D" if self.old else "A" if self.new else "U"
        return "R" if self.source else "T" if (self.old.mode ^ self.new.mode) & 0o170000 else "M"


def configured_similarity(repo: Repository, topic: str = "diff") -> int | None:
    setting = repo.config.choice(f"{topic}.renames", repo.config.choice("diff.renames", "true"))
    return None if setting == "false" else SIMILAR


async def compare(
    repo: Repository, old: Files, new: Files, similarity: int | None = SIMILAR
) -> list[FileChange]:
    """In order of path. Renames are looked for unless `similarity` is `None`."""
    changes = {path: FileChange(path, old.get(path), new.get(path)) for path in differing_paths(old, new)}
    if similarity is not None:
        removed = {path: old[path] for path in changes if path not in new}
        added = {path: new[path] for path in changes if path not in old}
        for change in await find_renames(repo, removed, added, similarity):
            del changes[change.source]
            changes[change.path] = change
    return [changes[path] for path in in_order(changes)]


async def contents(repo: Repository, entry: Entry | None) -> bytes:
    if entry is None:
        return b""
    return (
        encode(f"Subproject commit {entry.id}\n")
        if entry.mode == GITLINK
        else await repo.objects.blob(entry.id)
    )


async def prefetch(repo: Repository, changes: list[FileChange]) -> None:
    sides = (side for change in changes for side in (change.old, change.new))
    await repo.objects.prefetch(side.id for side in sides if side and side.mode != GITLINK)


def _name(path: str) -> str:
    return path.rpartition("/")[2]


async def find_renames(
    repo: Repository, removed: Files, added: Files, least: int = SIMILAR
) -> list[FileChange]:
    if not (removed and added):
        return []
    pairs = _Pairs(repo, removed, added)
    pairs.match_identical()
    if least < 100 and pairs.sources and pairs.targets:
        await repo.objects.prefetch(entry.id for entry in [*pairs.sources.values(), *pairs.targets.values()])
        await pairs.match_names((least + 100) / 2)
        if len(pairs.sources) * len(pairs.targets) <= _MAX_PAIRS:
            await pairs.match_similar(least)
        else:
            await repo.session.warn("warning: exhaustive rename detection was skipped due to too many files.")
    return pairs.found


class _Pairs:
    def __init__(self, repo: Repository, removed: Files, added: Files) -> None:
        self._repo = repo
        self.sources = {path: removed[path] for path in in_order(removed)}
        self.targets = {path: added[path] for path in in_order(added)}
        self.found: list[FileChange] = []
        self._prints: dict[str, tuple[int, dict[int, int]]] = {}

    def _take(self, source: str, target: str, score: float) -> None:
        self.found.append(
            FileChange(target, self.sources.pop(source), self.targets.pop(target), source, int(score))
        )

    def match_identical(self) -> None:
        """Afterwards only regular files are left, since no others are compared."""
        by_id: dict[tuple[str, int], list[str]] = {}
        for path, entry in self.sources.items():
            by_id.setdefault((entry.id, entry.mode >> 12), []).append(path)
        for target, entry in list(self.targets.items()):
            if same := by_id.get((entry.id, entry.mode >> 12)):
                source = next((path for path in same[:100] if _name(path) == _name(target)), same[0])
                same.remove(source)
                self._take(source, target, 100)
        self.sources = {path: entry for path, entry in self.sources.items() if entry.is_regular}
        self.targets = {path: entry for path, entry in self.targets.items() if entry.is_regular}

    async def match_names(self, least: float) -> None:
        """Files that moved under a name which no other has need not be compared with all the rest."""
        names = Counter(map(_name, self.sources)), Counter(map(_name, self.targets))
        targets = {_name(path): path for path in self.targets}
        for source in list(self.sources):
            name = _name(source)
            if names[0][name] == names[1][name] == 1:
                score = await self._score(source, targets[name], least)
                if score >= least:
                    self._take(source, targets[name], score)

    async def match_similar(self, least: int) -> None:
        scored = [
            (score, _name(source) == _name(target), source, target)
            for target in self.targets
            for source in self.sources
            if (score := await self._score(source, target, least)) >= least
        ]
        for score, _, source, target in sorted(scored, key=lambda row: (-row[0], not row[1])):
            if source in self.sources and target in self.targets:
                self._take(source, target, score)

    async def _score(self, source: str, target: str, least: float) -> float:
        """How much of the larger file the two share, in percent."""
        if self._repo.task.due():
            await self._repo.task.pause()
        size, chunks = await self._print(self.sources[source].id)
        other_size, others = await self._print(self.targets[target].id)
        larger = max(size, other_size)
        if min(size, other_size) * 100 < larger * least:
            return 0
        return 100 * sum([min(chunks[key], others[key]) for key in chunks.keys() & others.keys()]) / larger

    async def _print(self, id: str) -> tuple[int, dict[int, int]]:
        """A blob's size, and how many of its bytes each distinct piece accounts for."""
        if id not in self._prints:
            data = await self._repo.objects.blob(id)
            counts = Counter(_CHUNKS(data if is_binary(data) else data.replace(b"\r\n", b"\n")))
            self._prints[id] = len(data), {hash(chunk): len(chunk) * count for chunk, count in counts.items()}
        return self._prints[id]
