"""A workspace's files: its branches, and the group commit that saves them all at once."""

from __future__ import annotations

import asyncio
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from kernel.host import Host
from kernel.store.branch import Branch
from kernel.store.chunks import Chunks
from kernel.store.database import Database
from kernel.store.promises import Promises
from kernel.store.tree import ROOT
from kernel.store.versions import View

COMMIT_DELAY = 0.5
"""Seconds until changes that nobody has asked to flush are saved anyway."""


class Workspace:
    """Without a connection, files live in memory and reach a database there only when a checkpoint needs it."""

    def __init__(self, host: Host, now: Callable[[], int], connection: sqlite3.Connection | None) -> None:
        self.durable = connection is not None
        self.capacity = host.capacity
        self.now = now
        self.database = Database(connection or sqlite3.connect(":memory:"))
        self.chunks = Chunks(self.database)
        self.promises = Promises(self)
        self.last_ino: int = self.database.value("SELECT max(ino) FROM inodes") or ROOT
        self._report = host.report
        self._timer: asyncio.TimerHandle | None = None
        self._failing = self._garbage_left = False
        self.branches: dict[View, Branch] = {}
        self.main = self.branch(View(self.database))

    def branch(self, view: View) -> Branch:
        if view not in self.branches:
            self.branches[view] = Branch(self, view)
        return self.branches[view]

    def kept_epochs(self) -> list[int]:
        """The epochs of the workspace that a checkpoint or a fork still looks at, in order."""
        query = "SELECT epoch FROM checkpoints UNION SELECT base FROM forks ORDER BY 1"
        return [epoch for (epoch,) in self.database.rows(query)]

    def commit(self) -> None:
        """Make every change durable. If this fails, the changes stay in memory for the next try."""
        if self.durable:
            self.save()

    def save(self) -> None:
        dirty = [branch for branch in self.branches.values() if branch.tree.dirty]
        if dirty:
            with self.transaction():
                written = [branch.write_changes() for branch in dirty]
            for branch, records in zip(dirty, written, strict=True):
                branch.tree.saved(records)
            self._failing = False

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self.database.transaction():
            yield
            # A removed file that is still open reads chunks that no row counts.
            if not any(branch.tree.orphans for branch in self.branches.values()):
                self._garbage_left = self.chunks.collect()
        if self._garbage_left:
            self._soon()

    def commit_soon(self) -> None:
        if self.durable:
            self._soon()

    def _soon(self) -> None:
        if not self._timer:
            self._timer = asyncio.get_running_loop().call_later(COMMIT_DELAY, self._commit_unasked)

    def _commit_unasked(self) -> None:
        self._timer = None
        try:
            self.commit()
            if self._garbage_left:
                with self.transaction():  # Each one collects some.
                    self._soon()
            elif self.database.shrink():
                self._soon()
        except (OSError, sqlite3.Error) as failure:
            if not self._failing:
                why = getattr(failure, "strerror", failure)
                self._report(f"Recent changes are not saved: {why}. Free some space; Pinion keeps trying.")
            self._failing = True
            self.commit_soon()

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
        try:
            self.commit()
        finally:
            self.database.close()
