"""The three-way merge of whole trees, with renames, and putting its result in the work tree."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

from kernel.text import encode
from userland.diff.merge import MARKER_SIZE, Favour, Style, is_binary, merge_texts
from userland.git.checkout import switch_files
from userland.git.diff.changes import configured_similarity, find_renames
from userland.git.diff.lines import changes_for_merge
from userland.git.history import merge_bases
from userland.git.index import Index, Stages
from userland.git.objects import EMPTY_BLOB, GITLINK, Entry, Files
from userland.git.paths import ancestors, directories_of, in_order
from userland.git.repository import Repository
from userland.git.trees import differing_paths

BASE, OURS, THEIRS = 0, 1, 2
Labels = tuple[str, str, str]
"""The names of the base, of ours and of theirs."""


@dataclass
class TreeMerge:
    ours: Files
    files: Files
    """What the work tree should hold, conflict markers included."""
    conflicts: dict[str, Stages] = field(default_factory=dict)
    messages: list[str] = field(default_factory=list)


async def merge_files(
    repo: Repository,
    base: Files,
    ours: Files,
    theirs: Files,
    labels: Labels,
    favour: Favour = "",
    depth: int = 0,
) -> TreeMerge:
    """Touches neither the index nor the work tree. `depth` is above zero when merging merge bases."""
    return await _Merger(repo, (base, ours, theirs), labels, favour, depth).run()


async def merge_commits(
    repo: Repository, ours: str, theirs: str, names: tuple[str, str], favour: Favour = ""
) -> TreeMerge:
    bases = await merge_bases(repo.objects, ours, theirs)
    label = (
        "merged common ancestors" if bases[1:] else await repo.abbreviate(bases[0]) if bases else "empty tree"
    )
    base = await _common_files(repo, bases, 1)
    return await merge_files(
        repo, base, await repo.files_of(ours), await repo.files_of(theirs), (label, *names), favour
    )


async def _common_files(repo: Repository, bases: list[str], depth: int) -> Files:
    """Several merge bases are merged into one, conflicts and all."""
    bases = bases[::-1]
    files = await repo.files_of(bases[0] if bases else None)
    labels = "merged common ancestors", "Temporary merge branch 1", "Temporary merge branch 2"
    for count, other in enumerate(bases[1:], 1):
        below = await _common_files(repo, await merge_bases(repo.objects, other, *bases[:count]), depth + 1)
        files = (await merge_files(repo, below, files, await repo.files_of(other), labels, "", depth)).files
    return files


async def apply_merge(repo: Repository, index: Index, merged: TreeMerge, quiet: bool = False) -> None:
    """Raises `WouldOverwrite`, having changed nothing, if local changes are in the way."""
    await switch_files(repo, index, merged.ours, merged.files, "merge", also=merged.conflicts)
    if merged.conflicts:
        for path, stages in merged.conflicts.items():
            index.put(path, None)
            index.conflicts[path] = stages
        await index.save()
    for message in merged.messages if merged.conflicts or not quiet else ():
        repo.session.print(message)


class _Merger:
    def __init__(
        self, repo: Repository, trees: tuple[Files, Files, Files], labels: Labels, favour: Favour, depth: int
    ) -> None:
        self._repo, self._trees, self._labels, self._favour, self._depth = repo, trees, labels, favour, depth
        self._result = TreeMerge(trees[OURS], dict(trees[OURS]))
        self._changed = {side: differing_paths(trees[BASE], trees[side]) for side in (OURS, THEIRS)}
        self._slots = {
            path: [tree.get(path) for tree in trees] for path in self._changed[OURS] | self._changed[THEIRS]
        }
        """The three versions of each path that is still to be decided."""
        self._origins: dict[str, list[str]] = {}
        """Where the three versions came from, if not all from the path itself."""
        self._messages: list[tuple[str, str]] = []

    async def run(self) -> TreeMerge:
        for path in self._slots:
            self._result.files.pop(path, None)
        renames = {side: await self._renames(side) for side in (OURS, THEIRS)}
        for side in () if self._depth else (OURS, THEIRS):
            self._follow_directories(side, renames)
        for side in (OURS, THEIRS):
            for old, new in renames[side].items():
                if old in self._slots:
                    await self._follow_rename(side, old, new, renames[3 - side].get(old))
        contested = [slot for slot in self._slots.values() if len(set(slot)) == 3]
        await self._repo.objects.prefetch(e.id for slot in contested for e in slot if e and e.is_regular)
        for path in in_order(self._slots):
            await self._decide(path, *self._slots[path])
        self._clear_directories()
        self._result.messages = [text for _, text in sorted(self._messages, key=lambda pair: encode(pair[0]))]
        return self._result

    def _conflict(self, path: str, stages: list[Entry | None], kind: str = "", why: str = "") -> None:
        self._result.conflicts[path] = stages[BASE], stages[OURS], stages[THEIRS]
        if kind:
            self._messages.append((path, f"CONFLICT ({kind}): {why}"))

    # Renames

    def _added(self, side: int) -> Files:
        tree, base = self._trees[side], self._trees[BASE]
        return {path: tree[path] for path in self._changed[side] if path not in base}

    async def _renames(self, side: int) -> dict[str, str]:
        """Only those that matter: of files that the other side changed, or from directories that it added to."""
        similarity = configured_similarity(self._repo, "merge")
        if similarity is None:
            return {}
        base, tree = self._trees[BASE], self._trees[side]
        vacated = directories_of(self._added(3 - side)) - directories_of(tree)
        removed = {
            path: base[path]
            for path in self._changed[side]
            if path not in tree and base[path].id != EMPTY_BLOB
        }
        relevant = {
            p for p in removed if p in self._changed[3 - side] or not vacated.isdisjoint(ancestors(p))
        }
        if not relevant:
            return {}
        added = self._added(side)
        exact = {change.source: change.path for change in await find_renames(self._repo, removed, added, 100)}
        taken = set(exact.values())
        rest = {path: removed[path] for path in relevant if path not in exact}
        similar = await find_renames(
            self._repo, rest, {p: e for p, e in added.items() if p not in taken}, similarity
        )
        return {old: new for old, new in exact.items() if old in relevant} | {
            c.source: c.path for c in similar
        }

    def _follow_directories(self, side: int, renames: dict[int, dict[str, str]]) -> None:
        """What the other side added to a directory that this side renamed goes along, for the user to confirm."""
        setting = self._repo.config.choice("merge.directoryrenames", "conflict")
        if setting == "false" or not renames[side]:
            return
        other, remaining = 3 - side, directories_of(self._trees[side])
        votes: dict[str, Counter[str]] = {}
        for old, new in renames[side].items():
            while (old := old.rpartition("/")[0]) and old not in remaining:
                new = new.rpartition("/")[0]
                votes.setdefault(old, Counter())[new] += 1
                if old.rpartition("/")[2] != new.rpartition("/")[2]:
                    break
        moved = set(renames[other].values())
        for path, entry in self._added(other).items():
            directory = next((above for above in reversed(list(ancestors(path))) if above in votes), None)
            if directory is None or path in moved:
                continue
            (winner, most), *others = votes[directory].most_common(2)
            target = (winner + path[len(directory) :]).lstrip("/")
            if (others and others[0][1] == most) or target in self._slots or target in self._result.files:
                continue
            self._result.files[target], stages = entry, self._slots.pop(path)
            if setting == "conflict":
                why = (
                    f"{path} added in {self._labels[other]} inside a directory that was renamed in "
                    f"{self._labels[side]}, suggesting it should perhaps be moved to {target}."
                )
                self._conflict(target, stages, "file location", why)

    async def _follow_rename(self, side: int, old: str, new: str, other_new: str | None) -> None:
        other, labels, files = 3 - side, self._labels, self._result.files
        if new not in self._slots:
            return
        target, versions, origins = self._slots[new], self._slots.pop(old), [old] * 3
        versions[side], origins[side] = target[side], new
        if other_new == new:
            target[BASE] = versions[BASE]
        elif other_new and other_new in self._slots:
            versions[other], origins[other] = self._slots[other_new][other], other_new
            merged = (await self._merge_versions(old, versions, origins))[0]
            why = f"{old} renamed to {origins[OURS]} in {labels[OURS]} and to {origins[THEIRS]} in {labels[THEIRS]}."
            self._conflict(old, [versions[BASE], None, None], "rename/rename", why)
            for each in (OURS, THEIRS):
                self._slots[origins[each]][each] = merged
                self._conflict(origins[each], self._slots[origins[each]])
        elif versions[other] is None:
            why = f"{old} renamed to {new} in {labels[side]}, but deleted in {labels[other]}."
            self._conflict(new, target if target[other] else versions, "rename/delete", why)
            if not target[other] and (entry := target[side]):
                self._slots[new], files[new] = versions, entry
        elif target[other]:
            target[side] = (await self._merge_versions(old, versions, origins))[0]
        else:
            self._slots[new], self._origins[new] = versions, origins

    # Single paths

    async def _decide(self, path: str, base: Entry | None, ours: Entry | None, theirs: Entry | None) -> None:
        stages, labels = [base, ours, theirs], self._labels
        if len(set(stages)) < 3:
            entry = theirs if base == ours else ours
        elif not (ours and theirs):
            entry = base if self._depth else ours or theirs
            kept, gone = (labels[OURS], labels[THEIRS]) if ours else (labels[THEIRS], labels[OURS])
            why = f"{path} deleted in {gone} and modified in {kept}.  Version {kept} of {path} left in tree."
            self._conflict(path, stages, "modify/delete", why)
        elif ours.mode >> 12 != theirs.mode >> 12:
            entry = base if self._depth else self._separate(path, base, ours, theirs)
        else:
            entry, clean = await self._merge_versions(path, stages, self._origins.get(path))
            if not clean:
                kind = "submodule" if ours.mode == GITLINK else "content" if base else "add/add"
                self._conflict(path, stages, kind, f"Merge conflict in {path}")
        if entry:
            self._result.files[path] = entry

    def _separate(self, path: str, base: Entry | None, ours: Entry, theirs: Entry) -> Entry:
        """Files of different types cannot share a path: the regular one moves aside."""
        moving = THEIRS if theirs.is_regular else OURS
        for side, entry in ((OURS, ours), (THEIRS, theirs)):
            place = self._free_name(path, side) if side == moving else path
            stages = [base if base and base.mode >> 12 == entry.mode >> 12 else None, None, None]
            stages[side] = self._result.files[place] = entry
            self._conflict(place, stages)
        why = (
            f"{path} had different types on each side; renamed one of them so each can be recorded somewhere."
        )
        self._messages.append((path, f"CONFLICT (distinct types): {why}"))
        return self._result.files[path]

    def _free_name(self, path: str, side: int) -> str:
        stem = name = f"{path}~{self._labels[side].replace('/', '_')}"
        number = 0
        while name in self._result.files or name in self._slots:
            name, number = f"{stem}_{number}", number + 1
        return name

    def _clear_directories(self) -> None:
        files, conflicts = self._result.files, self._result.conflicts
        for path in directories_of(files) & files.keys():
            side = OURS if path in self._trees[OURS] else THEIRS
            place, entry = self._free_name(path, side), files.pop(path)
            files[place] = entry
            conflicts[place] = conflicts.pop(
                path, (None, entry, None) if side == OURS else (None, None, entry)
            )
            why = f"directory in the way of {path} from {self._labels[side]}; moving it to {place} instead."
            later = [
                (place, text.replace(f" {path} ", f" {place} ")) for at, text in self._messages if at == path
            ]
            self._messages = [pair for pair in self._messages if pair[0] != path]
            self._messages += (place, f"CONFLICT (file/directory): {why}"), *later

    async def _merge_versions(
        self, path: str, versions: list[Entry | None], origins: list[str] | None
    ) -> tuple[Entry, bool]:
        """The merged file, and whether it is free of conflicts."""
        base, ours, theirs = versions
        assert ours is not None and theirs is not None
        base_mode, base_id = base or (0, "")
        mode = theirs.mode if ours.mode == base_mode else ours.mode
        clean = ours.mode == theirs.mode or base_mode in (ours.mode, theirs.mode)
        if len({base_id, ours.id, theirs.id}) < 3:
            return Entry(mode, theirs.id if ours.id == base_id else ours.id), clean
        if not (ours.is_regular and theirs.is_regular):
            return (theirs if self._favour == "theirs" else ours), bool(self._favour) and ours.mode != GITLINK
        labels = self._labels
        if origins:
            labels = f"{labels[0]}:{origins[0]}", f"{labels[1]}:{origins[1]}", f"{labels[2]}:{origins[2]}"
        texts = [await self._repo.objects.blob(e.id) if e and e.is_regular else b"" for e in versions]
        data, merged = await self._merge_contents(path, texts, labels)
        self._messages.append((path, f"Auto-merging {path}"))
        return ours._replace(mode=mode, id=await self._repo.objects.write("blob", data)), clean and merged

    async def _merge_contents(self, path: str, texts: list[bytes], labels: Labels) -> tuple[bytes, bool]:
        driver = (await self._repo.attributes.of(path)).get("merge")
        custom = f"merge.{driver}.driver" in self._repo.config
        if custom or driver in (False, "binary") or any(map(is_binary, texts)):
            if self._favour or self._depth:
                return texts[BASE if self._depth else THEIRS if self._favour == "theirs" else OURS], True
            what = "Merge drivers are not supported" if custom else "Cannot merge binary files"
            self._messages.append((path, f"warning: {what}: {path} ({labels[OURS]} vs. {labels[THEIRS]})"))
            return texts[OURS], False
        styles: dict[str, Style] = {"diff3": "diff3", "zdiff3": "zdiff3"}
        merged = merge_texts(
            texts[BASE],
            texts[OURS],
            texts[THEIRS],
            labels,
            style=styles.get(self._repo.config.get("merge.conflictstyle"), "merge"),
            favour="union" if driver == "union" else self._favour,
            marker_size=MARKER_SIZE + 2 * self._depth,
            differ=changes_for_merge,
        )
        return merged.data, not merged.conflicts
