"""Checkpoints and forks. Each is a pointer to an epoch, so every operation costs only what changed."""

import errno
from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from kernel.errors import error
from kernel.store.changes import Change, compare
from kernel.store.tree import split_digests
from kernel.store.versions import LATEST, View, changed_in
from kernel.store.workspace import Workspace
from kernel.text import decode, encode


@dataclass(frozen=True, slots=True)
class Checkpoint:
    id: int
    epoch: int
    label: str
    time: int


class Checkpoints:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._database = workspace.database

    def create(self, label: str = "") -> Checkpoint:
        self._workspace.save()
        epoch, time = (
            self._database.value("SELECT max(epoch) FROM epochs WHERE branch = 0"),
            self._workspace.now(),
        )
        with self._database.transaction():
            query = "INSERT INTO checkpoints (epoch, label, time) VALUES (?, ?, ?)"
            return Checkpoint(self._database.insert(query, epoch, encode(label), time), epoch, label, time)

    def all(self) -> list[Checkpoint]:
        rows = self._database.rows("SELECT id, epoch, label, time FROM checkpoints ORDER BY id")
        return [Checkpoint(number, epoch, decode(label), time) for number, epoch, label, time in rows]

    def view(self, checkpoint: Checkpoint) -> View:
        return View(self._database, checkpoint.epoch)

    def diff(self, old: View, new: View | None = None) -> list[Change]:
        """What differs from `old` to `new`, which by default is the workspace as it is now."""
        self._workspace.save()
        return compare(old, new or self._workspace.main.view)

    def work_of(self, author: str) -> list[tuple[View, View]]:
        """The workspace before and after each run of an author's changes, as far back as checkpoints reach."""
        self._workspace.save()
        oldest = min(self._workspace.kept_epochs(), default=LATEST)
        query = "SELECT epoch FROM epochs WHERE branch = 0 AND author = ? AND epoch > ? ORDER BY epoch"
        epochs = self._database.rows(query, author, oldest)
        return [(View(self._database, epoch - 1), View(self._database, epoch)) for (epoch,) in epochs]

    def restore(self, checkpoint: Checkpoint, author: str = "") -> Checkpoint:
        """Make the workspace as it was then. Gives a new checkpoint of how it was just before."""
        undo = self.create(f"before restoring {checkpoint.id}")
        main, then = self._workspace.main, self.view(checkpoint)
        inos, names = changed_in(self._database, then.epochs_apart(main.view))
        found = {ino: then.inode(ino) for ino in inos}
        records = [record for record in found.values() if record]
        uses = Counter(digest for record in records for digest in split_digests(record.digests))
        with self._database.transaction():
            writer = main.writer(author)
            writer.write(records, (), [ino for ino, record in found.items() if not record], uses)
            writer.write_entries([(parent, name, then.entry(parent, name)) for parent, name in names])
        main.tree.reload(inos)
        return undo

    def delete(self, checkpoint: Checkpoint) -> None:
        self._workspace.save()
        with self._workspace.transaction():
            self._database.rows("DELETE FROM checkpoints WHERE id = ?", checkpoint.id)
            self._prune(checkpoint.epoch)
        self._workspace.branches.pop(self.view(checkpoint), None)
        self._workspace.commit_soon()

    # Forks

    def forks(self) -> dict[str, View]:
        rows = self._database.rows("SELECT name, base, branch FROM forks ORDER BY branch")
        return {decode(name): View(self._database, base, branch) for name, base, branch in rows}

    def fork(self, checkpoint: Checkpoint, name: str) -> View:
        """A writable, lasting copy of a checkpoint."""
        if name in self.forks():
            raise error(errno.EEXIST, "A fork has that name already")
        if name in ("", ".", "..") or "/" in name or name.isdigit():
            raise error(errno.EINVAL, "A fork's name must be a file name that is not a number")
        with self._database.transaction():
            self._database.insert(
                "INSERT INTO forks (name, base) VALUES (?, ?)", encode(name), checkpoint.epoch
            )
        return self.forks()[name]

    def delete_fork(self, view: View) -> None:
        self._workspace.save()
        database, mine = self._database, "epoch IN (SELECT epoch FROM epochs WHERE branch = ?)"
        with self._workspace.transaction():
            self._workspace.chunks.release(
                database.rows(f"SELECT digests FROM inodes WHERE {mine}", view.fork)
            )
            for table in ("inodes", "entries", "epochs"):
                database.rows(f"DELETE FROM {table} WHERE {mine}", view.fork)
            database.rows("DELETE FROM forks WHERE branch = ?", view.fork)
            self._prune(view.epoch)
        if branch := self._workspace.branches.pop(view, None):
            branch.tree.retire()
        self._workspace.commit_soon()

    # Forgetting

    def _prune(self, released: int) -> None:
        """Drop the versions that only the epoch `released` still needed."""
        database, kept = self._database, self._workspace.kept_epochs()
        previous = max((epoch for epoch in kept if epoch <= released), default=0)
        following = min((epoch for epoch in kept if epoch >= released), default=LATEST)
        inos, names = changed_in(database, View(database, previous).epochs_apart(View(database, following)))
        history = "JOIN epochs USING (epoch, branch) WHERE branch = 0 AND {} ORDER BY epoch"
        for ino in inos:
            versions = database.rows(
                f"SELECT epoch, author, nlink FROM inodes {history.format('ino = ?')}", ino
            )
            for epoch in _unneeded(versions, kept):
                query = "DELETE FROM inodes WHERE ino = ? AND epoch = ? RETURNING digests"
                self._workspace.chunks.release(database.rows(query, ino, epoch))
        key = "parent = ? AND name = ?"
        for name in names:
            versions = database.rows(f"SELECT epoch, author, ino FROM entries {history.format(key)}", *name)
            database.each(
                f"DELETE FROM entries WHERE {key} AND epoch = ?",
                [(*name, epoch) for epoch in _unneeded(versions, kept)],
            )


def _unneeded(versions: list[tuple[int, str, int]], kept: list[int]) -> list[int]:
    """Of one row's versions (epoch, author, whether it exists), the epochs that nothing can look at.

    After the oldest checkpoint, a version that another author replaced stays, so each one's work can be undone.
    """
    unneeded = []
    for (epoch, author, _), (replaced, replacer, _) in pairwise(versions):
        earlier = bisect_left(kept, epoch)
        if earlier == bisect_left(kept, replaced) and (not earlier or author == replacer):
            unneeded.append(epoch)
    oldest = next(version for version in versions if version[0] not in unneeded)
    return unneeded if oldest[2] else [*unneeded, oldest[0]]
