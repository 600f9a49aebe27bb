"""File calls by path, as one task sees them: `await task.fs.read_file("notes.txt")`.

Failures are `OSError`s as on Linux, with the path as given in `filename`. Calls yield when the time
slice is over, so a loop of file calls can be interrupted.
"""

from __future__ import annotations

import errno
from collections.abc import Awaitable, Callable
from stat import S_IFDIR, S_IFIFO, S_IFLNK
from typing import TypeVar

from kernel.driver import Attributes, Driver, Listener, Redirect, Usage, exists, kinds
from kernel.drivers.folder import ABSENT
from kernel.errors import error
from kernel.files import MAX_PATH, O_CREAT, O_NOFOLLOW, O_RDONLY, File, Stat
from kernel.namespace import within
from kernel.quickcalls import QuickCalls, about, untidy

T = TypeVar("T")
Operation = Callable[[Driver, str, str], Awaitable[T]]
"""Given a driver, the path within it, and the whole path."""

MAX_LINKS = 40


class _Budget:
    """The links that one call may still follow."""

    links = MAX_LINKS


class FileSystem(QuickCalls):
    __slots__ = ()

    async def open(self, path: str, flags: int = O_RDONLY, mode: int = 0o666) -> File:
        """Use as `with await fs.open(path) as file`. The umask applies to `mode`, as everywhere here."""
        return self.open_now(path, flags, mode) or await self._open(path, flags, mode & ~self._task.umask)

    async def read_file(self, path: str) -> bytes:
        data = self.read_now(path)
        if data is None:
            return await self._call(path, self._read_at)
        return data

    async def write_file(self, path: str, data: bytes, mode: int = 0o666) -> None:
        """Create the file or replace its contents. In the store this is atomic, and keeps mode and links."""
        if not self.write_now(path, data, False, mode):
            await self._write(path, data, mode & ~self._task.umask)

    async def stat(self, path: str, follow: bool = True) -> Stat:
        folder, name = self._near(path)
        stat = folder and folder.stat(name, follow)
        if stat is ABSENT:
            raise about(error(errno.ENOENT), path)
        return stat or await self._stat(path, follow)

    async def try_stat(self, path: str, follow: bool = True) -> Stat | None:
        """As `stat`, with `None` for any failure."""
        folder, name = self._near(path)
        if stat := folder and folder.stat(name, follow):
            return None if stat is ABSENT else stat
        try:
            return await self._stat(path, follow)
        except OSError:
            return None

    async def list(self, path: str) -> dict[str, int]:
        """A directory's names in sorted order, each with its kind (`stat.S_IFDIR` and so on)."""
        if (folder := self.folder_now(path)) and (found := folder.kinds()) is not None:
            self._task.kernel.credit -= len(found) >> 3
            return found
        return await self._list(path)

    def _list(self, path: str) -> Awaitable[dict[str, int]]:
        task = self._task

        async def list_with_mounts(driver: Driver, inner: str, whole: str) -> dict[str, int]:
            entries = await driver.list(task, inner)
            if whole in task.namespace.children:
                entries.update(kinds(await self._mounts_in(whole)))
            return dict(sorted(entries.items()))

        return self._call(path, list_with_mounts)

    async def scan(self, path: str) -> dict[str, Stat]:
        """A directory's names in sorted order, each with its attributes, links not followed."""
        if (folder := self.folder_now(path)) and (found := folder.stats()) is not None:
            self._task.kernel.credit -= len(found) >> 1
            return found
        return await self._scan(path)

    def _scan(self, path: str) -> Awaitable[dict[str, Stat]]:
        async def scan_with_mounts(driver: Driver, inner: str, whole: str) -> dict[str, Stat]:
            entries = await driver.scan(self._task, inner) | await self._mounts_in(whole)
            return {name: entries[name] for name in sorted(entries)}

        return self._call(path, scan_with_mounts)

    def readlink(self, path: str) -> Awaitable[str]:
        return self._call(path, lambda driver, inner, _: driver.readlink(self._task, inner))

    async def realpath(self, path: str) -> str:
        """The absolute path of an existing file, with no links, `.` or `..` in it."""
        folder, name = self._near(path)
        if folder and (stat := folder.stat(name, True)) and stat is not ABSENT:
            return f"{folder.path}/{name}"
        return (await self._resolve(path))[0] or "/"

    async def chdir(self, path: str) -> None:
        if folder := self.folder_now(path):
            self._task.cwd = folder.path or "/"
            return
        whole, stat = await self._resolve(path)
        if not stat.is_dir or not stat.mode & 0o100:
            raise about(error(errno.EACCES if stat.is_dir else errno.ENOTDIR), path)
        self._task.cwd = whole or "/"

    def mkdir(self, path: str, mode: int = 0o777) -> Awaitable[None]:
        return self._create(path.rstrip("/") or path, S_IFDIR | mode & ~self._task.umask)

    async def makedirs(self, path: str) -> None:
        """Make a directory and those above it, unless they exist."""
        stat = await self.try_stat(path)
        if not (stat and stat.is_dir):
            parent = path.rstrip("/").rpartition("/")[0]
            if parent and not stat and not await self.try_stat(parent):
                await self.makedirs(parent)
                return await self.makedirs(path)
            await self.mkdir(path)
        return None

    def mkfifo(self, path: str, mode: int = 0o666) -> Awaitable[None]:
        return self._create(path, S_IFIFO | mode & ~self._task.umask)

    def symlink(self, target: str, path: str) -> Awaitable[None]:
        if not target or len(target) > MAX_PATH or path.endswith("/"):
            raise about(error(errno.ENAMETOOLONG if len(target) > MAX_PATH else errno.ENOENT), path)
        return self._create(path, S_IFLNK | 0o777, target)

    async def unlink(self, path: str) -> None:
        if self.unlink_now(path):
            return
        await self._call(path, lambda driver, inner, whole: self._remove(driver, inner, whole, False))

    def rmdir(self, path: str) -> Awaitable[None]:
        path = path.rstrip("/") or path
        last = path.rpartition("/")[2]
        if last in (".", ".."):
            raise about(error(errno.EINVAL if last == "." else errno.ENOTEMPTY), path)
        return self._call(path, lambda driver, inner, whole: self._remove(driver, inner, whole, True))

    async def rename(self, old: str, new: str) -> None:
        """Atomic. Between two drivers it fails with `EXDEV`, and the caller copies."""
        task = self._task
        if self.rename_now(old, new):
            return
        source, target = await self.resolve_parent(old), await self.resolve_parent(new)
        stat = await self.stat(old.rstrip("/") or old, follow=False)
        if not stat.is_dir and (old.endswith("/") or new.endswith("/")):
            raise about(error(errno.ENOTDIR), old)
        for given, whole in ((old, source), (new, target)):
            dotted = given.rstrip("/").rpartition("/")[2] in (".", "..")
            if dotted or any(within(mount, whole) for mount in task.namespace.mounts):
                raise about(error(errno.EBUSY), given)
        driver = await self._between(old, source, target, lambda driver, a, b: driver.rename(task, a, b))
        if stat.is_dir:
            for each in task.kernel.tasks.values():
                if within(each.cwd, source) and each.namespace.locate(source)[0] is driver:
                    each.cwd = target + each.cwd[len(source) :]

    async def link(self, old: str, new: str) -> None:
        """A hard link; if `old` is a symbolic link, to that link."""
        source = (await self._resolve(old, follow=False))[0]
        target = await self.resolve_parent(new)
        await self._between(new, source, target, lambda driver, a, b: driver.link(self._task, a, b))

    def chmod(self, path: str, mode: int) -> Awaitable[None]:
        return self._wstat(path, Attributes(mode=mode & 0o7777), True)

    async def utime(self, path: str, atime: int | None, mtime: int | None, follow: bool = True) -> None:
        """Set times in nanoseconds; `None` leaves one alone. `task.kernel.now()` is the present."""
        if not self.utime_now(path, atime, mtime):
            await self._wstat(path, Attributes(atime=atime, mtime=mtime), follow)

    def watch(self, path: str, listener: Listener, recursive: bool = False) -> Awaitable[Callable[[], None]]:
        return self._call(path, lambda driver, inner, _: driver.watch(self._task, inner, listener, recursive))

    async def usage(self, path: str) -> Usage:
        return self._task.namespace.locate((await self._resolve(path))[0])[0].usage()

    async def resolve_parent(self, path: str) -> str:
        """The namespace's own form of a name that need not exist: its directory resolved, the root `""`."""
        folder, name = self._near(path)
        if folder and folder.stat(name, False):
            return f"{folder.path}/{name}"
        whole = self._absolute(path).rstrip("/")
        parent, _, name = whole.rpartition("/")
        if name in ("", ".", ".."):
            return (await self._resolve(path))[0]
        try:
            return f"{(await self._resolve(parent + '/.'))[0]}/{name}"
        except OSError as failure:
            raise about(failure, path) from None

    async def _mounts_in(self, whole: str) -> dict[str, Stat]:
        mounts = self._task.namespace.children.get(whole, {})
        stats = {name: await exists(driver.stat(self._task, "", False)) for name, driver in mounts.items()}
        return {name: stat for name, stat in stats.items() if stat}

    async def _create(self, path: str, mode: int, target: str = "") -> None:
        if self.create_now(path, mode, target):
            return
        await self._call(path, lambda driver, inner, _: driver.create(self._task, inner, mode, target))

    def _open(self, path: str, flags: int, mode: int) -> Awaitable[File]:
        if flags & O_CREAT and path.endswith("/"):
            raise about(error(errno.EISDIR), path)
        task, follow = self._task, not flags & O_NOFOLLOW
        return self._call(path, lambda driver, inner, _: driver.open(task, inner, flags, mode), follow)

    def _read_at(self, driver: Driver, inner: str, _: str) -> Awaitable[bytes]:
        return driver.read_file(self._task, inner)

    def _write(self, path: str, data: bytes, mode: int) -> Awaitable[None]:
        if path.endswith("/"):
            raise about(error(errno.EISDIR), path)
        return self._call(path, lambda driver, inner, _: driver.write_file(self._task, inner, data, mode))

    def _stat(self, path: str, follow: bool) -> Awaitable[Stat]:
        return self._call(path, lambda driver, inner, _: driver.stat(self._task, inner, follow))

    def _wstat(self, path: str, changes: Attributes, follow: bool) -> Awaitable[None]:
        return self._call(path, lambda driver, inner, _: driver.wstat(self._task, inner, changes, follow))

    def _remove(self, driver: Driver, inner: str, whole: str, directory: bool) -> Awaitable[None]:
        if not inner:
            raise error(errno.EBUSY)
        if directory and whole in self._task.namespace.children:
            raise error(errno.ENOTEMPTY)
        if self._task.kernel.write_backs.unsettled:
            return self._remove_once_settled(driver, inner, directory)
        return driver.remove(self._task, inner, directory)

    async def _remove_once_settled(self, driver: Driver, inner: str, directory: bool) -> None:
        """After `cat a > /mnt/x/a && rm a`, the original must stay unless the copy has really arrived."""
        await self._task.kernel.write_backs.settle()
        await driver.remove(self._task, inner, directory)

    async def _between(self, given: str, source: str, target: str, operation: Operation[None]) -> Driver:
        driver, old = self._task.namespace.locate(source)
        other, new = self._task.namespace.locate(target)
        try:
            if driver is not other:
                raise error(errno.EXDEV)
            await operation(driver, old, new)
        except OSError as failure:
            raise about(failure, given) from None
        return driver

    def _resolve(self, path: str, follow: bool = True) -> Awaitable[tuple[str, Stat]]:
        return self._call(path, lambda driver, inner, whole: self._stat_at(driver, inner, whole, follow))

    async def _stat_at(self, driver: Driver, inner: str, whole: str, follow: bool = True) -> tuple[str, Stat]:
        return whole, await driver.stat(self._task, inner, follow)

    async def _call(self, path: str, operation: Operation[T], follow: bool = True) -> T:
        """Apply `operation` where `path` leads. Without `follow`, the last name may not be a link."""
        task = self._task
        if task.due():
            await task.pause()
        whole = self._absolute(path)
        try:
            if not untidy(whole):
                # The usual case: a clean path, and no link on the way.
                driver, inner = task.namespace.locate(whole)
                try:
                    return await operation(driver, inner, whole)
                except Redirect:
                    pass
            return await self._walk(whole, operation, _Budget(), follow)
        except OSError as failure:
            raise about(failure, path) from None

    async def _walk(self, whole: str, operation: Operation[T], budget: _Budget, follow: bool = True) -> T:
        while True:
            if untidy(whole):
                whole = await self._tidy(whole, budget)
            driver, inner = self._task.namespace.locate(whole)
            try:
                return await operation(driver, inner, whole)
            except Redirect as link:
                budget.links -= 1
                if budget.links < 0 or not (follow or link.rest):
                    raise error(errno.ELOOP) from None
                if len(link.rest) >= len(inner):  # A link has replaced the source of a bind.
                    raise error(errno.ENOENT) from None
                directory = whole[: len(whole) - len(link.rest)].rpartition("/")[0]
                whole = (link.target if link.target[0] == "/" else f"{directory}/{link.target}") + link.rest

    async def _tidy(self, whole: str, budget: _Budget) -> str:
        """Remove `.`, `..` and extra slashes. What stands before `..` or a final slash is looked up."""
        tidy = ""
        names = whole.split("/")
        for index, name in enumerate(names, 1):
            if name == ".." or (index == len(names) and name in ("", ".")):
                tidy, stat = await self._walk(tidy, self._stat_at, budget)
                if not stat.is_dir:
                    raise error(errno.ENOTDIR)
                if name == "..":
                    tidy = tidy.rpartition("/")[0]
            elif name and name != ".":
                tidy = f"{tidy}/{name}"
        return tidy
