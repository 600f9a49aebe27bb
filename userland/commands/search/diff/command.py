"""diff: pairs up the files and directories to compare."""

import errno
from collections.abc import Callable
from dataclasses import dataclass
from stat import S_IFCHR, S_IFDIR, S_IFIFO, S_IFLNK

from kernel.errors import error
from kernel.files import Stat
from kernel.task import Task
from kernel.text import encode
from userland.command import Command
from userland.commands.search.diff.files import Operand, compare_files
from userland.commands.search.diff.options import OPTIONS, Settings, read_settings
from userland.commands.search.reading import read_lines
from userland.glob import compile_pattern
from userland.options import Arguments, CommandError, UsageError
from userland.printf.quoting import gnu_quote
from userland.trees.paths import base_name, join

_KINDS = {S_IFDIR: "directory", S_IFLNK: "symbolic link", S_IFIFO: "fifo", S_IFCHR: "character special file"}


def _kind(stat: Stat) -> str:
    return _KINDS.get(stat.kind) or ("regular file" if stat.size else "regular empty file")


@dataclass(frozen=True, slots=True)
class _Pair:
    old: str
    new: str
    listed: tuple[bool, bool] = (True, True)
    """Whether each is in its directory."""
    above: tuple[tuple[Stat | None, Stat | None], ...] = ()


class _Differ:
    def __init__(self, task: Task, settings: Settings, excluded: list[Callable[[str], object]]) -> None:
        self._task = task
        self._settings = settings
        self._args = args = settings.args
        self._excluded = excluded
        self._may_be_absent = ("new-file" in args or "unidirectional-new-file" in args, "new-file" in args)
        self._pending: list[_Pair] = []
        words = task.argv[1:]
        for operand in args.operands:
            del words[len(words) - 1 - words[::-1].index(operand)]
        self._switches = "".join(" " + gnu_quote(word) for word in words)

    async def run(self, pairs: list[_Pair]) -> int:
        status = 0
        self._pending = pairs[::-1]
        while self._pending:
            try:
                status = max(status, await self._compare(self._pending.pop()))
            except BrokenPipeError:
                raise
            except OSError as failure:
                status = await self._complain(failure)
        return status

    async def _complain(self, failure: OSError) -> int:
        await self._task.warn(f"diff: {failure.filename or '-'}: {failure.strerror}")
        return 2

    async def _say(self, message: str, status: int) -> int:
        await self._task.write(encode(message + "\n"))
        return status

    async def _stat(self, path: str) -> Stat | OSError:
        try:
            if path == "-":
                return self._task.file(0).stat()
            return await self._task.fs.stat(path, follow="no-dereference" not in self._args)
        except OSError as failure:
            return failure

    async def _compare(self, pair: _Pair) -> int:
        for side, path in enumerate((pair.new, pair.old)):
            if not pair.listed[side] and not self._may_be_absent[side]:
                directory, _, name = path.rpartition("/")
                return await self._say(f"Only in {self._as_given(directory, pair)}: {name}", 1)
        results = [await self._stat(pair.old), await self._stat(pair.new)]
        failures = [
            result
            for side, result in enumerate(results)
            if isinstance(result, OSError)
            and not (
                result.errno == errno.ENOENT
                and self._may_be_absent[side]
                and isinstance(results[1 - side], Stat)
            )
        ]
        if failures:
            return max([await self._complain(failure) for failure in failures])
        stats = [result if isinstance(result, Stat) else None for result in results]
        labels = [*self._args.all("label"), None, None]
        return await self._dispatch(
            pair, Operand(pair.old, stats[0], labels[0]), Operand(pair.new, stats[1], labels[1])
        )

    def _as_given(self, directory: str, pair: _Pair) -> str:
        given = (
            name for name in self._args.operands if len(pair.above) == 1 and name.rstrip("/") == directory
        )
        return next(given, directory or "/")

    async def _dispatch(self, pair: _Pair, old: Operand, new: Operand) -> int:
        first, second = old.stat or new.stat, new.stat or old.stat
        assert first and second
        if first.is_dir and second.is_dir:
            if pair.above and "recursive" not in self._args:
                return await self._say(f"Common subdirectories: {old.path} and {new.path}", 0)
            return await self._expand(pair, old, new)
        if not pair.above and (first.is_dir or second.is_dir):
            return await self._file_and_directory(old, new, first.is_dir)
        if first.is_link and second.is_link and old.stat and new.stat:
            if await self._task.fs.readlink(old.path) == await self._task.fs.readlink(new.path):
                return 0
            return await self._say(f"Symbolic links {old.path} and {new.path} differ", 1)
        if first.is_link or second.is_link or (pair.above and not (first.is_file and second.is_file)):
            return await self._say(
                f"File {old.name} is a {_kind(first)} while file {new.name} is a {_kind(second)}", 1
            )
        title = f"diff{self._switches} {old.quoted} {new.quoted}\n" if pair.above else ""
        return await compare_files(self._task, self._settings, old, new, title)

    async def _file_and_directory(self, old: Operand, new: Operand, first_is_directory: bool) -> int:
        directory, file = (old, new) if first_is_directory else (new, old)
        if file.path == "-":
            raise CommandError("cannot compare '-' to a directory")
        directory.path = join(directory.path, base_name(file.path))
        directory.stat = await self._task.fs.stat(directory.path)
        return await compare_files(self._task, self._settings, old, new, "")

    async def _expand(self, pair: _Pair, old: Operand, new: Operand) -> int:
        stats = old.stat, new.stat
        if pair.above and all(
            stat is None or any(above and stat.same_file(above) for above in ancestors)
            for stat, ancestors in zip(stats, zip(*pair.above, strict=True), strict=True)
        ):
            failure = error(errno.ELOOP, "recursive directory loop")
            failure.filename = old.path if old.stat else new.path
            raise failure
        left, right = [await self._task.fs.list(each.path) if each.stat else {} for each in (old, new)]
        start = "" if pair.above else self._args.get("starting-file", "")
        above = (*pair.above, stats)
        self._pending += [
            _Pair(join(old.path, name), join(new.path, name), (name in left, name in right), above)
            for name in sorted(left.keys() | right.keys(), reverse=True)
            if name >= start and not any(matches(name) for matches in self._excluded)
        ]
        return 0


def _pairs(task: Task, args: Arguments) -> list[_Pair]:
    operands, source, target = args.operands, args.get("from-file"), args.get("to-file")
    if source is not None and target is not None:
        raise CommandError("--from-file and --to-file both specified")
    if source is not None or target is not None:
        return [_Pair(source or operand, target or operand) for operand in operands]
    if len(operands) < 2:
        raise UsageError(f"missing operand after '{task.argv[-1]}'")
    if len(operands) > 2:
        raise UsageError(f"extra operand '{operands[2]}'")
    return [_Pair(operands[0], operands[1])]


async def _exclusions(task: Task, args: Arguments) -> list[Callable[[str], object]]:
    globs = args.all("exclude")
    for name in args.all("exclude-from"):
        globs += await read_lines(task, name)
    return [compile_pattern(glob).matches for glob in globs]


@Command(
    "diff",
    "Compare files line by line.",
    usage="[OPTION]... FILE1 FILE2",
    options=OPTIONS,
    notes="The status is 0 if the inputs are the same, 1 if they differ, and 2 after an error.",
    differences=(
        "Without -d, over 1,600 moved lines in one stretch may be shown with more changes than GNU's.",
        "There is no --paginate, --palette or --ignore-file-name-case.",
    ),
    failure=2,
    digits="lines",
)
async def diff(task: Task, args: Arguments) -> int:
    settings = read_settings(task, args)
    return await _Differ(task, settings, await _exclusions(task, args)).run(_pairs(task, args))
