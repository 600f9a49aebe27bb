"""Copying files and trees, by the rules of GNU cp."""

import errno
from contextlib import suppress
from dataclasses import dataclass, field
from stat import S_IFDIR, S_IFIFO, S_IFLNK, S_IFREG
from typing import Literal

from kernel.drivers.folder import BATCH
from kernel.files import BLOCK, O_TRUNC, WRITE, File, Stat
from kernel.task import Task
from userland.report import Raising, Report, quote
from userland.trees.paths import directory_name
from userland.trees.replace import Refusal, Replacing, arrow, check_kinds, just_created, same_file
from userland.trees.walk import Entry, Follow, Walk

EVERYTHING = frozenset({"mode", "timestamps", "links"})


@dataclass(slots=True)
class CopyOptions:
    recursive: bool = True
    follow: Follow = "never"
    preserve: frozenset[str] = EVERYTHING
    make: Literal["copies", "links", "symlinks", "empty"] = "copies"
    replacing: Replacing = field(default_factory=Replacing)
    force: bool = False
    """Remove a target that cannot be opened."""
    unlink_first: bool = False
    default_mode: bool = False
    """New files get the usual mode, whatever their sources have."""
    one_file_system: bool = False
    verbose: bool = False


async def copy_tree(task: Task, source: str, target: str) -> None:
    """Copy `source` to the name `target` as `cp -aT` does. Raises the first `OSError`."""
    await Copier(Raising(task), CopyOptions()).copy(source, target)


async def pour(task: Task, source: File, target: File) -> None:
    while block := await task.read(source):
        await task.write(block, target)


class Copier:
    def __init__(self, report: Report, options: CopyOptions) -> None:
        self._report = report
        self._task = report.task
        self._fs = report.task.fs
        self._options = options
        self._first_copies: dict[tuple[int, int], str] = {}
        self._made: dict[str, str] = {}
        """The source of each target that was named outright, so that a later one cannot destroy it."""

    async def copy(self, source: str, target: str) -> None:
        walk = Walk(self._fs, self._options.follow)
        try:
            entries = await walk.start(source)
        except OSError as failure:
            await self._report.fail(f"cannot stat {quote(source)}", failure)
            return
        prefix = target.rstrip("/")
        fresh: list[bool] = []  # For each open directory, whether this copy made its target.
        top, device = Stat(0), 0
        for entry in entries:
            path = prefix + walk.below_root(entry) if entry.depth else target
            try:
                if entry.leaving:
                    await self._finish_directory(entry, path, fresh.pop())
                elif entry.kind != S_IFDIR:
                    await self._copy_file(entry, path, bool(fresh and fresh[-1]))
                elif entry.stat.same_file(top):
                    raise Refusal(f"cannot copy a directory, {quote(source)}, into itself, {quote(target)}")
                elif walk.loop(entry):
                    raise Refusal(f"cannot copy cyclic symbolic link {quote(entry.path)}")
                else:
                    made = await self._make_directory(entry, path, bool(fresh and fresh[-1]))
                    if not entry.depth:
                        top, device = await self._fs.stat(path), entry.stat.dev
                    if entry.stat.dev == device or not self._options.one_file_system:
                        inside = await walk.enter(entry)
                        fresh.append(made)
                        if made:
                            await self._copy_in_bulk(entry.path, path, inside)
            except Refusal as refusal:
                await self._report.fail(refusal.what, refusal.why)
            except BrokenPipeError:
                raise
            except OSError as failure:
                await self._report.fail(f"cannot access {quote(failure.filename or path)}", failure)

    async def _copy_in_bulk(self, source: str, target: str, entries: list[Entry]) -> None:
        """Copy a directory's plain files into a new one, and take them off the list."""
        options, task, fs = self._options, self._task, self._fs
        if options.verbose or options.default_mode or options.make != "copies" or options.follow == "always":
            return
        mask = 0o7777 if "mode" in options.preserve else 0o777 & ~task.umask
        names, done = [entry.name for entry in entries if entry.kind == S_IFREG], set[str]()
        with suppress(OSError):
            for start in range(0, len(names), BATCH):
                if task.due():
                    await task.pause()
                if (old := fs.folder_now(source)) and (new := fs.folder_now(target)):
                    batch = names[start : start + BATCH]
                    done.update(new.copy_from(task, old, batch, mask, "timestamps" in options.preserve))
        entries[:] = [entry for entry in entries if entry.name not in done]

    async def _existing(self, target: str) -> Stat | None:
        try:
            return await self._fs.stat(target, follow=False)
        except FileNotFoundError:
            return None
        except OSError as failure:
            raise Refusal(f"cannot stat {quote(target)}", failure) from None

    async def _make_directory(self, entry: Entry, target: str, fresh: bool) -> bool:
        options = self._options
        if not options.recursive:
            raise Refusal(f"-r not specified; omitting directory {quote(entry.path)}")
        if not fresh and (existing := await self._existing(target)):
            if existing.same_file(entry.stat):
                raise same_file(entry.path, target)
            check_kinds(entry.path, True, target, existing)
            return False
        try:
            await self._fs.mkdir(target, 0o777 if options.default_mode else entry.stat.mode & 0o1777 | 0o700)
        except OSError as failure:
            raise Refusal(f"cannot create directory {quote(target)}", failure) from None
        if options.verbose:
            await self._report.print(arrow(entry.path, target, ""))
        return True

    async def _finish_directory(self, entry: Entry, target: str, made: bool) -> None:
        if made and entry.stat.mode & 0o700 != 0o700 and not self._options.default_mode:
            await self._fs.chmod(target, entry.stat.mode & 0o1777 & ~self._task.umask)
        await self.preserve(entry.stat, target, made)

    async def preserve(self, stat: Stat, target: str, made: bool = False) -> None:
        """Give `target` the attributes that are to be kept. If it was just `made`, the mode may be right."""
        preserve = self._options.preserve
        if "timestamps" in preserve:
            await self._fs.utime(target, stat.atime, stat.mtime, follow=not stat.is_link)
        if "mode" in preserve and not stat.is_link and (not made or stat.mode & (0o7000 | self._task.umask)):
            await self._fs.chmod(target, stat.mode)

    async def _copy_file(self, entry: Entry, target: str, fresh: bool) -> None:
        options, source = self._options, entry.path
        if entry.kind == S_IFLNK and (why := await entry.unreachable(self._fs, options.follow)):
            raise Refusal(f"cannot stat {quote(source)}", why)
        first = None
        if "links" in options.preserve and (entry.stat.nlink > 1 or options.follow != "never"):
            first = self._first_copies.get((entry.stat.dev, entry.stat.ino))
        writes = not first and options.make in ("copies", "empty")
        writes = writes and (entry.kind == S_IFREG or (entry.kind != S_IFLNK and not options.recursive))
        existing, backup = None if fresh else await self._existing(target), ""
        if existing:
            if not await self._may_replace(entry, target, existing, writes):
                return
            if backup := await options.replacing.back_up(self._report, source, target):
                existing = None
            elif options.unlink_first or (not writes and (options.force or options.make == "copies")):
                await self._unlink(target)
                existing = None
        if options.verbose:
            await self._report.print(arrow(source, target, backup))
        try:
            await (self._write(entry, target, existing) if writes else self._make_other(entry, target, first))
        except Refusal:
            if backup:
                await self._fs.rename(backup, target)
            raise
        if not entry.depth:
            self._made[target] = source
        if options.preserve and not first and options.make in ("copies", "empty"):
            if entry.stat.ino and (entry.stat.nlink > 1 or options.follow != "never"):
                self._first_copies[entry.stat.dev, entry.stat.ino] = target
            await self.preserve(entry.stat, target, not existing)

    async def _may_replace(self, entry: Entry, target: str, existing: Stat, writes: bool) -> bool:
        options, source = self._options, entry.path
        replacing = options.replacing
        if replacing.never:
            return False
        through = writes and not (replacing.backups or options.unlink_first)
        if existing.is_link and through:
            reached = await self._fs.try_stat(target)
            if not reached:
                raise Refusal(f"not writing through dangling symlink {quote(target)}")
            existing = reached
        if existing.same_file(entry.stat) and options.make == "links":
            return False
        if await self._is_same(entry, target, existing, through):
            raise same_file(source, target)
        if self._made.get(target) == source:
            await self._report.warn(f"warning: source file {quote(source)} specified more than once")
            return False
        if not existing.is_dir and not await replacing.allows(self._report, entry.stat, target, existing):
            return False
        check_kinds(source, False, target, existing)
        if target in self._made and not (replacing.backups and replacing.backups.method == "numbered"):
            raise just_created(source, target)
        return True

    async def _is_same(self, entry: Entry, target: str, existing: Stat, through: bool) -> bool:
        fs, source = self._fs, entry.path
        if existing.same_file(entry.stat):
            if through:
                return True
        elif existing.ino and existing.is_file and entry.stat.is_file:
            return False
        name = await fs.resolve_parent(target)
        if name == await fs.resolve_parent(source):
            return True
        return bool(await fs.try_stat(source)) and name == await fs.realpath(source)

    async def _unlink(self, target: str) -> None:
        try:
            await self._fs.unlink(target)
        except OSError as failure:
            raise Refusal(f"cannot remove {quote(target)}", failure) from None
        if self._options.verbose:
            await self._report.print(f"removed {quote(target)}\n")

    async def _write(self, entry: Entry, target: str, existing: Stat | None) -> None:
        fs, options = self._fs, self._options
        mode = 0o666 if options.default_mode else entry.stat.mode & 0o777
        reading = True
        try:
            if options.make == "copies" and entry.kind == S_IFREG and entry.stat.size <= 4 * BLOCK:
                data = await fs.read_file(entry.path)
                reading = False
                await fs.write_file(target, data, mode)
                return None
            with await fs.open(entry.path) as source:
                reading = False
                with await fs.open(
                    target, WRITE & ~O_TRUNC if options.make == "empty" else WRITE, mode
                ) as file:
                    if options.make == "copies":
                        await pour(self._task, source, file)
        except OSError as failure:
            if reading:
                raise Refusal(f"cannot open {quote(entry.path)} for reading", failure) from None
            if failure.errno == errno.EACCES and existing and options.force:
                await self._unlink(target)
                return await self._write(entry, target, None)
            if failure.errno == errno.EISDIR and target.endswith("/"):
                raise Refusal(f"cannot create regular file {quote(target)}: Not a directory") from None
            writing = failure.filename is None or failure.errno in (errno.ENOSPC, errno.EFBIG)
            what = "error writing" if writing else "cannot create regular file"
            raise Refusal(f"{what} {quote(target)}", failure) from None

    async def _make_other(self, entry: Entry, target: str, first: str | None) -> None:
        fs, source, make = self._fs, entry.path, self._options.make
        what = f"special file {quote(target)}"
        try:
            if first or make == "links":
                what = f"hard link {quote(target)} to {quote(first or source)}"
                resolved = source if first or entry.kind == S_IFLNK else await fs.realpath(source)
                await fs.link(first or resolved, target)
            elif make == "symlinks":
                if source[0] != "/" and await fs.realpath(directory_name(target)) != self._task.cwd:
                    raise Refusal(f"{target}: can make relative symbolic links only in current directory")
                what = f"symbolic link {quote(target)} to {quote(source)}"
                await fs.symlink(source, target)
            elif entry.kind == S_IFLNK:
                what = f"symbolic link {quote(target)}"
                await fs.symlink(await fs.readlink(source), target)
            elif entry.kind == S_IFIFO:
                what = f"fifo {quote(target)}"
                await fs.mkfifo(target, entry.stat.mode & 0o777)
            else:
                raise Refusal(f"cannot create {what}: Operation not permitted")
        except OSError as failure:
            raise Refusal(f"cannot create {what}", failure) from None
