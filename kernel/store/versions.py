"""Versioned rows: reading the tree as it was at some epoch, and writing the versions of a new one."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from kernel.store.chunks import Chunks
from kernel.store.database import Database
from kernel.store.inode import Record
from kernel.store.tree import ROOT, split_digests
from kernel.text import decode, encode

LATEST = 1 << 62
_VISIBLE = "(branch = 0 AND epoch <= ?2 OR branch = ?3)"
_RECORD = "ino, mode, nlink, size, atime, mtime, ctime, digests"

Entry = tuple[int, bytes, int]
"""A directory, a name in it, and the inode there (0 for none)."""


@dataclass(frozen=True, slots=True)
class View:
    """The workspace up to `epoch`, and on top of that everything in the branch `fork`, if there is one."""

    database: Database
    epoch: int = LATEST
    fork: int | None = None

    def inode(self, ino: int) -> Record | None:
        query = f"SELECT {_RECORD} FROM inodes WHERE ino = ?1 AND {_VISIBLE} ORDER BY epoch DESC LIMIT 1"
        rows = self.database.rows(query, ino, self.epoch, self.fork)
        return Record(*rows[0]) if rows and rows[0][2] else None

    def entry(self, parent: int, name: bytes) -> int:
        query = f"SELECT ino FROM entries WHERE parent = ?1 AND name = ?4 AND {_VISIBLE} ORDER BY epoch DESC LIMIT 1"
        return self.database.value(query, parent, self.epoch, self.fork, name) or 0

    def find(self, path: str) -> Record | None:
        """What is at an absolute path. Links are not followed."""
        ino = ROOT
        for name in filter(None, encode(path).split(b"/")):
            ino = self.entry(ino, name)
        return self.inode(ino)

    def entries(self, ino: int) -> list[tuple[str, Record]]:
        query = f"""
            SELECT name, {_RECORD}
            FROM (SELECT name, ino AS child, max(epoch) FROM entries WHERE parent = ?1 AND {_VISIBLE} GROUP BY name)
            CROSS JOIN inodes ON ino = child
            WHERE epoch = (SELECT epoch FROM inodes WHERE ino = child AND {_VISIBLE} ORDER BY epoch DESC LIMIT 1)
        """
        rows = self.database.rows(query, ino, self.epoch, self.fork)
        return [(decode(row[0]), Record._make(row[1:])) for row in rows]

    def epochs_apart(self, other: "View") -> list[int]:
        """The epochs that one of the two views sees and the other does not."""
        query = "SELECT epoch FROM epochs WHERE branch = 0 AND epoch > ? AND epoch <= ? OR branch IN (?, ?)"
        forks = (None, None) if self.fork == other.fork else (self.fork, other.fork)
        return [epoch for (epoch,) in self.database.rows(query, *sorted((self.epoch, other.epoch)), *forks)]


def changed_in(database: Database, epochs: Iterable[int]) -> tuple[set[int], set[tuple[int, bytes]]]:
    """The inodes and the names that these epochs changed."""
    inos: set[int] = set()
    names: set[tuple[int, bytes]] = set()
    for epoch in epochs:
        inos.update(ino for (ino,) in database.rows("SELECT ino FROM inodes WHERE epoch = ?", epoch))
        names.update(database.rows("SELECT parent, name FROM entries WHERE epoch = ?", epoch))
    return inos, names


@dataclass(frozen=True, slots=True)
class Writer:
    """Writes versions into the open epoch of a branch, replacing those that the epoch already has."""

    database: Database
    chunks: Chunks
    branch: int
    epoch: int

    def write(
        self, records: list[Record], known: Iterable[int], removed: list[int], uses: Counter[bytes]
    ) -> None:
        """`known` are the inodes that may have a row already; `uses` counts the chunks of `records`."""
        database, at = self.database, f"{self.epoch}, {self.branch}"
        for ino in known:
            if digests := database.value(
                "SELECT digests FROM inodes WHERE ino = ? AND epoch = ?", ino, self.epoch
            ):
                uses.subtract(split_digests(digests))
        self.chunks.count(uses)
        database.each(f"INSERT OR REPLACE INTO inodes VALUES (?, {at}, ?, ?, ?, ?, ?, ?, ?)", records)
        gone = [(ino,) for ino in removed]
        database.each(f"DELETE FROM inodes WHERE ino = ? AND epoch = {self.epoch}", gone)
        # A removal needs a row only to hide an older version.
        database.each(
            f"INSERT INTO inodes SELECT ino, {at}, 0, 0, 0, 0, 0, 0, x'' FROM inodes WHERE ino = ? LIMIT 1",
            gone,
        )

    def write_entries(self, entries: list[Entry]) -> None:
        database, at = self.database, f"{self.epoch}, {self.branch}"
        database.each(
            f"INSERT OR REPLACE INTO entries VALUES (?, ?, {at}, ?)", [row for row in entries if row[2]]
        )
        gone, key = [row[:2] for row in entries if not row[2]], "parent = ? AND name = ?"
        database.each(f"DELETE FROM entries WHERE {key} AND epoch = {self.epoch}", gone)
        database.each(
            f"INSERT INTO entries SELECT parent, name, {at}, 0 FROM entries WHERE {key} LIMIT 1", gone
        )
