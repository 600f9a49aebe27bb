"""The file calls that never wait, which go straight to a driver's `Folder`."""

from __future__ import annotations

import errno
import re
from typing import TYPE_CHECKING

from kernel.driver import Redirect
from kernel.drivers.folder import Folder
from kernel.errors import error
from kernel.files import MAX_PATH, O_RDONLY, File, Stat
from kernel.namespace import Place
from kernel.text import encode

if TYPE_CHECKING:
    from kernel.task import Task

CREDIT = 32
"""How many quick calls, or KiB through them, may pass between looks at the clock, which is slow in a browser."""
_MAX_PLACES = 4096
_MAX_ROUNDABOUT = 12
untidy = re.compile(r"/\.{0,2}(?:/|\Z)").search


class QuickCalls:
    """The calls named `..._now` never fail. `None` or `False` means that only the ordinary call can tell."""

    __slots__ = ("_task",)

    def __init__(self, task: Task) -> None:
        self._task = task

    def stat_now(self, path: str, follow: bool = True) -> Stat | None:
        """`ABSENT` if the directory is there and the name is not."""
        folder, name = self._near(path)
        return folder.stat(name, follow) if folder else None

    def read_now(self, path: str) -> bytes | None:
        folder, name = self._near(path)
        try:
            data = folder.read(name) if folder else None
        except OSError:
            return None
        if data:
            self._task.kernel.credit -= len(data) >> 10
        return data

    def write_now(self, path: str, data: bytes, append: bool = False, mode: int = 0o666) -> bool:
        task = self._task
        task.kernel.credit -= len(data) >> 10
        folder, name = self._near(path)
        try:
            return folder is not None and folder.write(task, name, data, mode & ~task.umask, append)
        except OSError:
            return False

    def open_now(self, path: str, flags: int = O_RDONLY, mode: int = 0o666) -> File | None:
        folder, name = self._near(path)
        try:
            return folder.open(self._task, name, flags, mode & ~self._task.umask) if folder else None
        except OSError:
            return None

    def create_now(self, path: str, mode: int, target: str = "") -> bool:
        folder, name = self._near(path)
        try:
            return bool(folder and folder.add(self._task, name, mode, encode(target)))
        except OSError:
            return False

    def unlink_now(self, path: str) -> bool:
        folder, name = self._near(path)
        try:
            return bool(
                folder and not self._task.kernel.write_backs.unsettled and folder.unlink(self._task, name)
            )
        except OSError:
            return False

    def rename_now(self, old: str, new: str) -> bool:
        """Only a file, and only to a name that is free or in place of another plain file."""
        (folder, name), (other, new_name) = self._near(old), self._near(new)
        try:
            return bool(folder and other and folder.move(self._task, name, other, new_name))
        except OSError:
            return False

    def utime_now(self, path: str, atime: int | None, mtime: int | None) -> bool:
        folder, name = self._near(path)
        try:
            return bool(folder and folder.set_times(self._task, name, atime, mtime))
        except OSError:
            return False

    def folder_now(self, path: str) -> Folder | None:
        """The directory at `path`, for calls on many of its names."""
        return self._near(path + "_" if path[-1:] == "/" else path + "/_")[0] if path else None

    def gap(self, directory: str, names: set[str]) -> tuple[Folder, set[str]] | None:
        """For names that an absolute directory lacks: a folder, and the names of which one must appear there first."""
        while not (folder := self._find_folder((self._task.cwd, directory, "/"))):
            if not directory:
                return None
            directory, _, name = directory.rpartition("/")
            names = {name}
        return (
            (folder, names)
            if folder.entries.keys().isdisjoint(names) and names.isdisjoint(folder.shadowed)
            else None
        )

    def _absolute(self, path: str) -> str:
        if not path or len(path) > MAX_PATH or "\0" in path:
            code = errno.ENAMETOOLONG if len(path) > MAX_PATH else errno.EINVAL if path else errno.ENOENT
            raise about(error(code), path)
        first = path[0]
        if first == "/":
            return path
        if first == "#" and "/" + path.partition("/")[0] in self._task.namespace.mounts:
            return "/" + path
        if first == "." and path.startswith("./"):
            path = path[2:]
        cwd = self._task.cwd
        return f"{cwd}/{path}" if cwd != "/" else "/" + path

    def _near(self, path: str) -> tuple[Folder | None, str]:
        """The folder that holds `path`, if calls on it need not wait, and the last name."""
        task = self._task
        kernel = task.kernel
        kernel.credit -= 1
        if kernel.credit < 0:
            if task.due():
                return None, ""
            kernel.credit = CREDIT
        directory, slash, name = path.rpartition("/")
        folder = task.namespace.folders.get((task.cwd, directory, slash))
        if folder is None or folder.generation != folder.tree.generation:
            folder = self._find_folder((task.cwd, directory, slash))
            if folder is None:
                return None, name
        return None if name in folder.shadowed else folder, name

    def _find_folder(self, place: Place) -> Folder | None:
        namespace, (cwd, directory, slash) = self._task.namespace, place
        if place in namespace.folderless or len(directory) + len(cwd) > MAX_PATH // 2:
            return None
        if len(namespace.folders) + len(namespace.folderless) > _MAX_PLACES:
            namespace.folders.clear()
            namespace.folderless.clear()
        above, its_slash, name = directory.rpartition("/")
        parent = namespace.folders.get((cwd, above, its_slash))
        try:
            if parent and parent.generation == parent.tree.generation and (folder := parent.child(name)):
                whole = f"{parent.path}/{name}"
            else:
                inside = self._absolute(f"{directory}{slash}_")
                driver, inner = namespace.locate(inside)
                if untidy(inside):
                    return self._roundabout(place)
                if not inner:
                    return None
                folder, whole = driver.folder(inner[:-2]), inside[:-2]
        except (OSError, Redirect):
            return None
        if folder:
            namespace.folders[place] = folder.settle(namespace, whole)
        else:
            namespace.folderless.add(place)
        return folder

    def _roundabout(self, place: Place) -> Folder | None:
        """For a path with `.`, `..` or `//`. It must keep to one tree, whose generation then covers each step."""
        namespace, (cwd, directory, _) = self._task.namespace, place
        above, slash, name = directory.rpartition("/")
        if not directory or above.count("/") > _MAX_ROUNDABOUT:
            return None
        folder = parent = self._find_folder((cwd, above, slash))
        if parent and name == "..":
            folder = self._find_folder((cwd, parent.path.rpartition("/")[0], "/"))
        elif parent and name not in ("", "."):
            folder = self._find_folder((cwd, f"{parent.path}/{name}", "/"))
        if not (folder and parent and folder.tree is parent.tree):
            return None
        namespace.folders[place] = folder
        return folder


def about(failure: OSError, path: str) -> OSError:
    failure.filename = path
    return failure
