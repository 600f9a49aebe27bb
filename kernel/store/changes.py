"""The paths that differ between two views, found from the rows that changed instead of by walking the tree."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from stat import S_ISDIR

from kernel.store.inode import Record
from kernel.store.tree import ROOT
from kernel.store.versions import View, changed_in
from kernel.text import decode, encode


@dataclass(frozen=True, slots=True)
class Change:
    """A path whose kind, mode or contents differ. `None` means that it is absent on that side."""

    path: str
    old: Record | None
    new: Record | None


def compare(old: View, new: View) -> list[Change]:
    suspects = _suspects(old, new)
    changes = []
    stack = [("", old.inode(ROOT), new.inode(ROOT))]
    while stack:
        path, before, after = stack.pop()
        if not (before and after) or (before.mode, before.digests) != (after.mode, after.digests):
            changes.append(Change(path or "/", before, after))
        if before and after and before.ino == after.ino:
            names = suspects.get(before.ino, ())
            left, right = _some_entries(old, before, names), _some_entries(new, after, names)
        else:
            left, right = _all_entries(old, before), _all_entries(new, after)
        stack += [(f"{path}/{name}", left.get(name), right.get(name)) for name in left | right]
    return sorted(changes, key=lambda change: encode(change.path).split(b"/"))


def _suspects(old: View, new: View) -> dict[int, set[bytes]]:
    """For each directory, the names that changed or that may lead to something that did."""
    inos, names = changed_in(old.database, old.epochs_apart(new))
    suspects: dict[int, set[bytes]] = defaultdict(set)
    for parent, name in names:
        suspects[parent].add(name)
    waiting = list(inos)
    while waiting:
        for parent, name in old.database.rows(
            "SELECT parent, name FROM entries WHERE ino = ?", waiting.pop()
        ):
            suspects[parent].add(name)
            if parent not in inos:
                inos.add(parent)
                waiting.append(parent)
    return suspects


def _some_entries(view: View, directory: Record, names: Iterable[bytes]) -> dict[str, Record]:
    records = {decode(name): view.inode(view.entry(directory.ino, name)) for name in names}
    return {name: record for name, record in records.items() if record}


def _all_entries(view: View, record: Record | None) -> dict[str, Record]:
    return dict(view.entries(record.ino)) if record and S_ISDIR(record.mode) else {}
