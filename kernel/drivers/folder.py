"""A directory of a tree that has been walked to, as a 9P fid has, so that calls on its names need no walk."""

from __future__ import annotations

from collections.abc import Iterator
from stat import S_IFDIR, S_IFLNK, S_IFREG, S_IRUSR, S_IRWXU, S_IWUSR, S_IXUSR
from typing import TYPE_CHECKING

from kernel.files import BLOCK, KIND_MASK, O_ACCMODE, O_CREAT, O_EXCL, O_RDONLY, O_TRUNC, O_WRONLY, File, Stat
from kernel.quota import charge
from kernel.store.file import InodeFile, write_at
from kernel.store.inode import Inode
from kernel.store.tree import INODE_COST, Tree

if TYPE_CHECKING:
    from kernel.namespace import Namespace
    from kernel.task import Task

ABSENT = Stat(0)
"""What `Folder.stat` gives for a name that is free."""

_SHORT_NAME = 63  # No name of this many characters is too long, however they are encoded.
BATCH = 32
"""How many files are copied or removed as one change."""
_READABLE, _WRITABLE = S_IFREG | S_IRUSR, S_IFREG | S_IWUSR


class Folder:
    """No call waits or refuses. Each does the plain case, or else gives `None` or `False` with nothing done,
    and the driver has the last word. It is good for as long as `generation` is that of its tree.
    """

    __slots__ = (
        "_driver",
        "_inode",
        "_promises",
        "entries",
        "generation",
        "has_mounts",
        "path",
        "shadowed",
        "tree",
    )

    # These are set by `settle`.
    path: str
    shadowed: frozenset[str]
    """The names that are not the folder's to answer for."""
    has_mounts: bool

    def __init__(self, driver: object, tree: Tree, inode: Inode) -> None:
        self._driver = driver
        self.tree = tree
        self.generation = tree.generation
        self.entries = tree.entries(inode)
        self._inode = inode
        self._promises = tree.backing.promises if tree.backing else None

    def read_only(self, driver: object) -> Folder:
        return _ReadOnlyFolder(driver, self.tree, self._inode)

    def settle(self, namespace: Namespace, path: str) -> Folder:
        """Say where it was found."""
        mounted = namespace.children.get(path)
        self.path, self.has_mounts = path, bool(mounted)
        self.shadowed = namespace.reserved.union(mounted) if mounted else namespace.reserved
        return self

    def child(self, name: str) -> Folder | None:
        inode = self.entries.get(name)
        if inode is None or inode.mode & (KIND_MASK | S_IXUSR) != S_IFDIR | S_IXUSR or name in self.shadowed:
            return None
        return type(self)(self._driver, self.tree, inode)

    def stat(self, name: str, follow: bool) -> Stat | None:
        inode = self.entries.get(name)
        if inode is None:
            return ABSENT if len(name) <= _SHORT_NAME and "\0" not in name else None
        return None if follow and inode.mode & KIND_MASK == S_IFLNK else self.tree.stat(inode)

    def kinds(self) -> dict[str, int] | None:
        """Each name, in order, with its kind."""
        entries = self.entries
        if self.has_mounts or not self._inode.mode & S_IRUSR:
            return None
        return {name: entries[name].mode & KIND_MASK for name in sorted(entries)}

    def stats(self) -> dict[str, Stat] | None:
        entries, stat = self.entries, self.tree.stat
        if self.has_mounts or not self._inode.mode & S_IRUSR:
            return None
        return {name: stat(entries[name]) for name in sorted(entries)}

    def read(self, name: str) -> bytes | None:
        """The whole of a small file that nobody has open."""
        inode = self.entries.get(name)
        if (
            inode is None
            or inode.mode & (KIND_MASK | S_IRUSR) != _READABLE
            or inode.size > BLOCK
            or inode.opens
        ):
            return None
        if self._promises and self._promises.pending and self._promises.owed(inode):
            return None
        chunks = inode.chunks
        return chunks[0] if chunks and type(chunks[0]) is bytes else inode.read_all(self.tree.load)

    def open(self, task: Task, name: str, flags: int, mode: int) -> File | None:
        inode = self.entries.get(name)
        if inode is None:
            inode = self.add(task, name, S_IFREG | mode & 0o7777) if flags & O_CREAT else None
            return InodeFile(self.tree, inode, flags, task) if inode else None
        access = flags & O_ACCMODE
        needed = (
            _WRITABLE
            if access == O_WRONLY
            else _READABLE
            if access == O_RDONLY and not flags & O_TRUNC
            else 0
        )
        if not needed or inode.mode & (KIND_MASK | needed) != needed or flags & O_EXCL:
            return None
        if flags & O_TRUNC:
            replace(self.tree, task, inode, b"")
        elif self._promises and self._promises.pending and self._promises.owed(inode):
            return None
        return InodeFile(self.tree, inode, flags, task)

    def write(self, task: Task, name: str, data: bytes, mode: int, append: bool = False) -> bool:
        inode, tree = self.entries.get(name), self.tree
        if inode is None:
            return self.add(task, name, S_IFREG | mode & 0o7777, data) is not None
        if inode.mode & (KIND_MASK | S_IWUSR) != _WRITABLE:
            return False
        if not append:
            replace(tree, task, inode, data)
        elif self._promises and self._promises.pending and self._promises.owed(inode):
            return False
        else:
            write_at(tree, task.author, task.kernel.quota, inode, inode.size, data)
        return True

    def add(self, task: Task, name: str, mode: int, data: bytes = b"") -> Inode | None:
        if name in self.entries or len(name) > _SHORT_NAME or "\0" in name or not self._inode.mode & S_IWUSR:
            return None
        return add(self.tree, task, self._inode, name, mode, data)

    def unlink(self, task: Task, name: str) -> bool:
        inode = self.entries.get(name)
        if inode is None or inode.mode & KIND_MASK == S_IFDIR or not self._inode.mode & S_IWUSR:
            return False
        self.tree.begin(task.author)
        self.tree.detach(self._inode, [name])
        return True

    def set_times(self, task: Task, name: str, atime: int | None, mtime: int | None) -> bool:
        inode = self.entries.get(name)
        if inode is None or inode.mode & KIND_MASK == S_IFLNK:
            return False
        self.tree.begin(task.author)
        inode.set_times(atime, mtime, self.tree.now())
        self.tree.changed(inode)
        return True

    def copy_from(
        self, task: Task, source: Folder, names: list[str], mode_mask: int, times: bool
    ) -> list[str]:
        """Copy those of a batch of names that are small, plain files with one link. Gives the names that it did."""
        tree, found = self.tree, source.entries
        if tree is not source.tree or self.has_mounts or source.has_mounts or not self._inode.mode & S_IWUSR:
            return []
        if (self._promises and self._promises.pending) or not self.entries.keys().isdisjoint(names):
            return []
        files = {
            name: inode
            for name in names
            if (inode := found.get(name))
            and inode.mode & (KIND_MASK | S_IRUSR) == _READABLE
            and inode.size <= BLOCK
            and inode.nlink == 1
        }
        if files:
            cost = sum([inode.size for inode in files.values()]) + INODE_COST * len(files)
            charge(tree, task, cost)
            tree.begin(task.author, cost)
            now = tree.now()
            copies = {name: tree.copy(inode, mode_mask, now, times) for name, inode in files.items()}
            tree.attach(self._inode, copies)
        return [*files]

    def empty(self, task: Task) -> Iterator[None]:
        """Remove all below that permissions allow. Go on from a pause only if no file has changed in it."""
        tree, directories = self.tree, [self._inode]
        for directory in directories:
            if directory.mode & S_IRWXU == S_IRWXU:
                entries = tree.entries(directory)
                directories += [inode for inode in entries.values() if inode.mode & KIND_MASK == S_IFDIR]
            yield
        for directory in reversed(directories):
            if directory.mode & S_IRWXU == S_IRWXU:
                names = [
                    name
                    for name, inode in tree.entries(directory).items()
                    if inode.mode & KIND_MASK != S_IFDIR or inode.entries == {}
                ]
                for start in range(0, len(names), BATCH):
                    batch = names[start : start + BATCH]
                    tree.begin(task.author, 0, len(batch))
                    tree.detach(directory, batch)
                    yield

    def move(self, task: Task, name: str, target: Folder, new: str) -> bool:
        """Rename a file to a name that is free, or a plain file over another that may be written."""
        inode, replaced, tree = self.entries.get(name), target.entries.get(new), self.tree
        if inode is None or inode is replaced or inode.mode & KIND_MASK == S_IFDIR:
            return False
        if replaced:
            if inode.mode & KIND_MASK != S_IFREG or replaced.mode & (KIND_MASK | S_IWUSR) != _WRITABLE:
                return False
        elif target.stat(new, False) is not ABSENT:
            return False
        if target._driver is not self._driver or not self._inode.mode & target._inode.mode & S_IWUSR:
            return False
        tree.begin(task.author)
        if replaced:
            tree.detach(target._inode, [new])
        tree.detach(self._inode, [name], moving=True)
        tree.attach(target._inode, {new: inode})
        return True


class _ReadOnlyFolder(Folder):
    __slots__ = ()

    def open(self, task: Task, name: str, flags: int, mode: int) -> File | None:
        return super().open(task, name, flags, mode) if flags == O_RDONLY else None

    def write(self, task: Task, name: str, data: bytes, mode: int, append: bool = False) -> bool:
        return False

    def add(self, task: Task, name: str, mode: int, data: bytes = b"") -> Inode | None:
        return None

    def unlink(self, task: Task, name: str) -> bool:
        return False

    def set_times(self, task: Task, name: str, atime: int | None, mtime: int | None) -> bool:
        return False

    def copy_from(
        self, task: Task, source: Folder, names: list[str], mode_mask: int, times: bool
    ) -> list[str]:
        return []

    def empty(self, task: Task) -> Iterator[None]:
        return iter(())

    def move(self, task: Task, name: str, target: Folder, new: str) -> bool:
        return False


def add(tree: Tree, task: Task, directory: Inode, name: str, mode: int, data: bytes) -> Inode:
    charge(tree, task, INODE_COST + len(data))
    tree.begin(task.author, INODE_COST + len(data))
    inode = tree.new(mode)
    if data:
        inode.replace(data)
    tree.attach(directory, {name: inode})
    return inode


def replace(tree: Tree, task: Task, inode: Inode, data: bytes) -> None:
    charge(tree, task, len(data) - inode.size)
    tree.begin(task.author, len(data))
    inode.replace(data)
    tree.modified(inode)
