"""A line of history in the database, and the tree in memory that caches it."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from kernel.driver import Usage
from kernel.store.inode import Inode, Record
from kernel.store.tree import Tree
from kernel.store.versions import View, Writer
from kernel.text import encode

if TYPE_CHECKING:
    from kernel.store.workspace import Workspace


class Branch:
    """The workspace itself, a fork, or (never written) a checkpoint."""

    def __init__(self, workspace: Workspace, view: View) -> None:
        self._workspace = workspace
        self.view = view
        self.durable = workspace.durable
        self.promises = workspace.promises
        self.tree = Tree(workspace.now, self)

    def inode(self, ino: int) -> Record | None:
        return self.view.inode(ino)

    def entries(self, ino: int) -> list[tuple[str, Record]]:
        return self.view.entries(ino)

    def chunk(self, digest: bytes) -> bytes:
        return self._workspace.chunks.get(digest)

    def allocate(self) -> int:
        self._workspace.last_ino += 1
        return self._workspace.last_ino

    def usage(self) -> Usage:
        return Usage(self.view.database.size(), self._workspace.capacity)

    def changed(self) -> None:
        self._workspace.commit_soon()

    def commit(self) -> None:
        self._workspace.save()

    def writer(self, author: str) -> Writer:
        """The branch's last epoch stays open until a checkpoint or fork sees it, or another author writes."""
        database, branch = self.view.database, self.view.fork or 0
        last = database.rows(
            "SELECT epoch, author FROM epochs WHERE branch = ? ORDER BY epoch DESC LIMIT 1", branch
        )
        sealed = 0 if branch else max(self._workspace.kept_epochs(), default=0)
        if last and last[0][1] == author and last[0][0] > sealed:
            epoch = last[0][0]
        else:
            query = "INSERT INTO epochs (branch, author, time) VALUES (?, ?, ?)"
            epoch = database.insert(query, branch, author, self._workspace.now())
        return Writer(database, self._workspace.chunks, branch, epoch)

    def write_changes(self) -> dict[Inode, Record]:
        """Write what the tree has not saved. Once that is committed, give the result to `Tree.saved`."""
        tree, put = self.tree, self._workspace.chunks.put
        uses: Counter[bytes] = Counter()
        records = {
            inode: Record(
                inode.ino, inode.mode, inode.nlink, inode.size, inode.atime, inode.mtime, inode.ctime,
                b"".join([put(chunk, uses) for chunk in inode.chunks]),
            )
            for inode in sorted(tree.dirty, key=lambda inode: inode.ino)
            if inode.nlink
        }  # fmt: skip
        writer = self.writer(tree.author)
        known = [inode.ino for inode in tree.dirty if inode.saved]
        writer.write(
            list(records.values()), known, [inode.ino for inode in tree.dirty if not inode.nlink], uses
        )
        children = [(parent, name, tree.entries(parent).get(name)) for parent, name in tree.dirty_entries]
        writer.write_entries(
            [(parent.ino, encode(name), child.ino if child else 0) for parent, name, child in children]
        )
        return records
