"""Moves a workspace in and out as a gzipped pax archive: `MANIFEST`, then the stored files below `FILES`."""

from collections.abc import Iterator
from stat import S_ISDIR

from kernel.store.inode import Inode
from kernel.store.tree import Tree
from system.trash import TRASH

MANIFEST = "workspace.json"
FILES = "files"
GZIP = 31
"""What zlib's `wbits` must be for that format."""


def every_file(tree: Tree) -> Iterator[tuple[str, Inode]]:
    """Each path with its inode, a directory before what is in it. Only the trash is left out."""
    waiting = [("", tree.root)]
    while waiting:
        path, inode = waiting.pop()
        if path == TRASH:
            continue
        yield path, inode
        if S_ISDIR(inode.mode):
            entries = tree.entries(inode)
            waiting += ((f"{path}/{name}", entries[name]) for name in sorted(entries, reverse=True))
