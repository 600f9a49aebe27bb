"""The one depth-first walk of a tree. It does not recurse, and it waits once for each directory.

    walk = Walk(task.fs)
    for entry in await walk.start(path):
        if entry.kind == S_IFDIR and not entry.leaving:
            await walk.enter(entry)

A directory that is not entered is skipped. One that is comes again after its contents, with `leaving` set.
"""

import errno
from collections.abc import Iterator
from dataclasses import dataclass
from stat import S_IFLNK
from typing import Literal

from kernel.errors import error
from kernel.files import KIND_MASK, Stat
from kernel.filesystem import FileSystem
from userland.trees.paths import base_name

Follow = Literal["never", "roots", "always"]
"""Which symbolic links stand for their targets: the usual `-P`, `-H` and `-L`."""


@dataclass(slots=True)
class Entry:
    path: str
    name: str
    depth: int
    kind: int
    """A followed link has its target's kind; it is `S_IFLNK` only if that target cannot be reached."""
    stat: Stat
    leaving: bool = False

    async def unreachable(self, fs: FileSystem, follow: Follow) -> OSError | None:
        """Why this is still a link, if it is one that the walk should have followed."""
        if self.kind == S_IFLNK and (follow == "always" or (follow == "roots" and not self.depth)):
            try:
                await fs.stat(self.path)
            except OSError as failure:
                return failure
        return None


class Walk:
    def __init__(self, fs: FileSystem, follow: Follow = "never", stats: bool = True) -> None:
        """Without `stats` the walk is quicker, and below the root `Entry.stat` is blank."""
        self._fs = fs
        self._follow = follow
        self._stats = stats or follow == "always"
        self._levels: list[tuple[Entry | None, Iterator[Entry]]] = []
        self._root_length = 0

    async def start(self, path: str) -> Iterator[Entry]:
        """The entries from `path` down, itself first. An `OSError` means that it is not there."""
        stat = await self._fs.stat(path, follow=False)
        root = Entry(path, base_name(path), 0, stat.kind, stat)
        if self._follow != "never":
            await self._resolve(root)
        self._root_length = len(path.removesuffix("/"))
        self._levels = [(None, iter([root]))]
        return self._entries()

    def below_root(self, entry: Entry) -> str:
        """The rest of an entry's path: `""` for the root, otherwise like `/a/b`."""
        return entry.path[self._root_length :] if entry.depth else ""

    def loop(self, directory: Entry) -> Entry | None:
        """The directory above this one that is the same one, to which a followed link has led back."""
        if self._follow != "always":
            return None
        return next(
            (above for above, _ in self._levels if above and above.stat.same_file(directory.stat)), None
        )

    async def enter(self, directory: Entry) -> list[Entry]:
        """Visit a directory's contents next, in name order. The caller may change the returned list first."""
        if self._follow == "always" and self.loop(directory):
            raise error(errno.ELOOP)
        path, depth = directory.path, directory.depth + 1
        prefix = path if path[-1] == "/" else path + "/"
        if self._stats:
            found = (await self._fs.scan(path)).items()
            entries = [Entry(prefix + name, name, depth, stat.mode & KIND_MASK, stat) for name, stat in found]
        else:
            blank, kinds = Stat(0), (await self._fs.list(path)).items()
            entries = [Entry(prefix + name, name, depth, kind, blank) for name, kind in kinds]
        if self._follow == "always":
            for entry in entries:
                await self._resolve(entry)
        self._levels.append((directory, iter(entries)))
        return entries

    async def _resolve(self, entry: Entry) -> None:
        if entry.kind == S_IFLNK and (target := await self._fs.try_stat(entry.path)):
            entry.kind, entry.stat = target.kind, target

    def _entries(self) -> Iterator[Entry]:
        levels = self._levels
        while levels:
            level = levels[-1]
            directory, entries = level
            for entry in entries:
                yield entry
                if levels[-1] is not level:
                    break
            else:
                levels.pop()
                if directory:
                    directory.leaving = True
                    yield directory
