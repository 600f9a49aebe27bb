"""File contents in the database: each distinct chunk once, under its hash, with a count of its uses."""

import errno
from collections import Counter, OrderedDict
from hashlib import sha256
from time import monotonic

from kernel.errors import error
from kernel.store.database import Database
from kernel.store.inode import ZEROS, Chunk, Stored
from kernel.store.promises import MARK
from kernel.store.tree import split_digests

CACHE_BYTES = 32 << 20
COLLECT_SECONDS = 0.1


class Chunks:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._cache: OrderedDict[bytes, bytes] = OrderedDict()
        self._cached = 0
        self._zeros = b""

    def get(self, digest: bytes) -> bytes:
        data = self._cache.get(digest)
        if data is None:
            data = self._database.value(
                "SELECT data FROM chunks JOIN blobs USING (blob) WHERE digest = ?", digest
            )
            if data is None:
                why = "has not been fetched yet" if digest.startswith(MARK) else "is missing from the store"
                raise error(errno.EIO, f"Input/output error (part of a file {why})")
            self._remember(digest, data)
        return data

    def put(self, chunk: Chunk, uses: Counter[bytes]) -> bytes:
        """Store a chunk unless it is there already, and give its digest. `uses` is the tally of this save."""
        if isinstance(chunk, Stored):
            digest = chunk.digest
            if digest.startswith(MARK):
                self._database.rows("INSERT OR IGNORE INTO chunks VALUES (?, 0, 0)", digest)
        else:
            if chunk is ZEROS:  # A sparse file is many references to this one object.
                digest = self._zeros = self._zeros or sha256(chunk).digest()
            else:
                digest = sha256(chunk).digest()
            database = self._database
            if digest not in uses and not database.rows("SELECT 1 FROM chunks WHERE digest = ?", digest):
                blob = database.insert("INSERT INTO blobs (data) VALUES (?)", chunk)
                database.insert("INSERT INTO chunks VALUES (?, ?, 1)", digest, blob)
                uses[digest] -= 1
            self._remember(digest, bytes(chunk))
        uses[digest] += 1
        return digest

    def count(self, uses: Counter[bytes]) -> None:
        changes = [(change, digest) for digest, change in uses.items() if change]
        self._database.each("UPDATE chunks SET uses = uses + ? WHERE digest = ?", changes)

    def release(self, rows: list[tuple[bytes]]) -> None:
        """Rows of `inodes` with these `digests` have gone."""
        uses: Counter[bytes] = Counter()
        for (digests,) in rows:
            uses.subtract(split_digests(digests))
        self.count(uses)

    def collect(self) -> bool:
        """Delete unused chunks, for a moment at most, since freeing one reads it. Says whether more are left."""
        database, deadline = self._database, monotonic() + COLLECT_SECONDS
        while unused := database.rows("SELECT digest, blob FROM chunks WHERE uses = 0 LIMIT 32"):
            if monotonic() > deadline:
                return True
            database.each("DELETE FROM blobs WHERE blob = ?", [(blob,) for _, blob in unused])
            database.each("DELETE FROM chunks WHERE digest = ?", [(digest,) for digest, _ in unused])
        return False

    def _remember(self, digest: bytes, data: bytes) -> None:
        if digest not in self._cache:
            self._cache[digest] = data
            self._cached += len(data) + 200
            while self._cached > CACHE_BYTES:
                self._cached -= len(self._cache.popitem(last=False)[1]) + 200
