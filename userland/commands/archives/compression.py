"""What gzip, bzip2, xz and zstd all do with their operands. An original goes only once its replacement is whole."""

import errno
from dataclasses import dataclass
from stat import S_IFDIR

from kernel.errors import error
from kernel.files import WRITE, File, Stat
from userland.commands.archives.formats import FORMATS, GZIP, ZSTD, Format, Origin, gzip_origin
from userland.commands.archives.streams import BadData, Decompressing, Input, Output, Truncated, WrongFormat
from userland.commands.files.attributes import NANOSECONDS
from userland.options import Arguments, CommandError
from userland.report import Report
from userland.streams import open_input
from userland.trees.paths import base_name
from userland.trees.staged import Staged
from userland.trees.walk import Walk

_HEADER = 1024
_GZIP_FRAME = 18


@dataclass(frozen=True, slots=True)
class Manner:
    """How one family of commands words its complaints, and the status that each gives."""

    format: Format
    skipped: int
    exists: int
    damaged: int
    wrong_format: str
    truncated: str
    corrupt: str


class _Skipped(Exception):
    def __init__(self, message: str, status: int) -> None:
        self.message = message
        self.status = status


class Job:
    def __init__(self, report: Report, args: Arguments, manner: Manner, level: int) -> None:
        self._report = report
        self._task = report.task
        self._args = args
        self._manner = manner
        self._format = manner.format
        self._level = level
        self._action = args.last_of("compress", "decompress", "test", "list") or "compress"
        if self._action == "decompress":
            self._action = args.last_of("test", "list") or "decompress"
        self._force = "force" in args
        self._to_stdout = "stdout" in args or args.get("o") == "-"
        self._in_place = self._action in ("compress", "decompress") and not self._to_stdout
        self._keep = args.last_of("keep", "rm") != "rm" if self._format is ZSTD else "keep" in args
        self._suffixes = dict(self._format.suffixes)
        if (suffix := args.get("suffix")) is not None:
            if not suffix or "/" in suffix:
                raise CommandError(f"invalid suffix '{suffix}'")
            self._suffixes = {suffix: ""} | self._suffixes
        self._listed: list[tuple[int, int, int]] = []

    async def run(self) -> None:
        names = self._args.operands or ["-"]
        if "o" in self._args and len(names) > 1:
            raise CommandError("-o takes a single input file")
        for name in names:
            for path in await self._expand(name):
                try:
                    await self._handle(path)
                except _Skipped as skipped:
                    await self._complain(skipped.message, skipped.status)
                except BadData as failure:
                    await self._complain(f"{_label(path)}: {self._explain(failure)}", self._manner.damaged)
                except OSError as failure:
                    await self._complain(f"{failure.filename or _label(path)}: {failure.strerror}", 1)
        if len(self._listed) > 1 and "quiet" not in self._args:
            await self._print_sizes(*map(sum, zip(*self._listed, strict=True)), name="(totals)")

    async def _complain(self, message: str, status: int) -> None:
        """For gzip and xz, status 2 is only a warning, and gives way to an error."""
        report, warning = self._report, status == 2 == self._manner.skipped
        if not (warning and "quiet" in self._args):
            await report.warn(message)
        report.status = (report.status or status) if warning or not status else status

    def _explain(self, failure: BadData) -> str:
        manner = self._manner
        if isinstance(failure, WrongFormat | Truncated):
            return manner.truncated if isinstance(failure, Truncated) else manner.wrong_format
        if "incorrect data check" in str(failure):
            return "invalid compressed data--crc error"
        return "needs too much memory to decompress" if "emory" in str(failure) else manner.corrupt

    def _suffix_of(self, name: str) -> str | None:
        return next(
            (end for end in self._suffixes if base_name(name)[1:].lower().endswith(end.lower())), None
        )

    async def _expand(self, name: str) -> list[str]:
        fs, compressing = self._task.fs, self._action == "compress"
        stat = None if name == "-" else await fs.try_stat(name)
        if name != "-" and not stat and self._format is GZIP and not (compressing or self._suffix_of(name)):
            return [name + next(iter(self._suffixes))]
        if not (stat and stat.is_dir and "recursive" in self._args):
            return [name]
        walk, found = Walk(fs, "roots", stats=False), []
        for entry in await walk.start(name):
            if entry.kind != S_IFDIR and compressing != bool(self._suffix_of(entry.name)):
                found.append(entry.path)
            elif entry.kind == S_IFDIR and not entry.leaving:
                await walk.enter(entry)
        return found

    async def _handle(self, name: str) -> None:
        task, compressing = self._task, self._action == "compress"
        if name != "-":
            await self._check(name)
        with await open_input(task, name) as file:
            if file.terminal and not (compressing or self._force):
                raise CommandError("compressed data not read from a terminal. Use -f to force decompression.")
            source, stat = Input(task, file), file.stat()
            if self._in_place and (name != "-" or "o" in self._args):
                return await self._replace(name, source, stat)
            target = None if self._action in ("test", "list") else task.file(1)
            if target and target.terminal and compressing and not self._force:
                raise CommandError("compressed data not written to a terminal. Use -f to force compression.")
            if target and stat.is_file and stat.same_file(target.stat()):
                raise _Skipped(f"{name}: input file is output file", 1)
            origin = gzip_origin(await source.peek(_HEADER)) if self._action == "list" else Origin()
            count = await self._convert(name, source, stat, target)
        if self._action == "list":
            await self._list(name, origin, source.count, count)
        elif self._action == "test" and "verbose" in self._args:
            await task.warn(f"{name}:\t OK")
        return None

    async def _check(self, name: str) -> None:
        careful = self._in_place and not self._force and self._format is not ZSTD
        stat, skipped = await self._task.fs.stat(name, follow=not careful), self._manner.skipped
        if stat.is_dir:
            raise _Skipped(f"{name} is a directory -- ignored", skipped)
        if stat.is_link and self._format is GZIP:
            raise error(errno.ELOOP)
        if self._in_place and not stat.is_file and "o" not in self._args:
            raise _Skipped(f"{name} is not a directory or a regular file - ignored", skipped)
        if careful and stat.nlink > 1:
            raise _Skipped(
                f"{name} has {stat.nlink - 1} other link{'s' * (stat.nlink > 2)} -- file ignored", skipped
            )

    def _target_name(self, name: str, origin: Origin) -> str:
        suffix = self._suffix_of(name)
        if self._action == "compress":
            if suffix and not self._force and self._format is not ZSTD:
                status = 0 if self._format is GZIP else self._manner.skipped
                raise _Skipped(f"{name} already has {suffix} suffix -- unchanged", status)
            return name + next(iter(self._suffixes))
        if not suffix and self._format.name == "bzip2":
            return name + ".out"
        if not suffix:
            raise _Skipped(f"{name}: unknown suffix -- ignored", self._manner.skipped)
        if base_name(origin.name).strip("./"):
            return name.removesuffix(base_name(name)) + base_name(origin.name)
        return name[: -len(suffix)] + self._suffixes[suffix]

    async def _replace(self, name: str, source: Input, stat: Stat) -> None:
        task, fs = self._task, self._task.fs
        restores = self._action == "decompress" and self._args.last_of("name", "no-name") == "name"
        origin = gzip_origin(await source.peek(_HEADER)) if restores else Origin()
        target = self._args.get("o") or self._target_name(name, origin)
        if existing := await fs.try_stat(target, follow="o" in self._args):
            if existing.same_file(stat):
                raise _Skipped(f"{name} and {target} are the same file", 1)
            if "o" in self._args and not existing.is_file:
                with await fs.open(target, WRITE) as file:
                    await self._convert(name, source, stat, file)
                return
            stdin, question = task.fds.get(0), f"{target} already exists; do you wish to overwrite (y or n)"
            if not (self._force or (stdin and stdin.terminal and await self._report.ask(question))):
                raise _Skipped(f"{target} already exists;\tnot overwritten", self._manner.exists)
        async with Staged(task, target) as file:
            count = await self._convert(name, source, stat, file)
        if name != "-":
            await fs.chmod(target, stat.mode & 0o777)
            await fs.utime(target, stat.atime, origin.seconds * NANOSECONDS or stat.mtime)
            if not self._keep:
                if "o" in self._args:
                    await (
                        task.kernel.sync()
                    )  # It may be on another driver, which need not reach the disk first.
                await fs.unlink(name)
        if "verbose" in self._args:
            packed, plain = (count, source.count) if self._action == "compress" else (source.count, count)
            saved = _saving(packed - _GZIP_FRAME - len(base_name(name)) - 1, plain)
            await task.warn(f"{name}:\t{saved} -- {'created' if self._keep else 'replaced with'} {target}")

    async def _convert(self, name: str, source: Input, stat: Stat, target: File | None) -> int:
        """Gives the number of bytes that came out."""
        if self._action == "compress":
            named = stat.is_file and self._args.last_of("name", "no-name") != "no-name"
            origin = (
                Origin("" if name == "-" else base_name(name), stat.mtime // NANOSECONDS)
                if named
                else Origin()
            )
            output = Output(self._task, target, self._format.compressor(self._level, origin))
            await output.write_all(source)
            await output.finish()
            return output.count
        output, head = Output(self._task, target), await source.peek(8)
        readable = FORMATS.values() if self._format is ZSTD else [self._format]
        format = next((format for format in readable if head.startswith(format.magic)), None)
        if not format and self._force and self._action == "decompress" and (self._to_stdout or name == "-"):
            await output.write_all(source)
            return output.count
        await output.write_all(plain := Decompressing(source, format or self._format))
        if plain.trailing_garbage and self._format.name not in ("gzip", "bzip2"):
            raise BadData
        if plain.trailing_garbage:
            message = f"{_label(name)}: decompression OK, trailing garbage ignored"
            await self._complain(message, 2 if self._format is GZIP else 0)
        return output.count

    async def _list(self, name: str, origin: Origin, packed: int, plain: int) -> None:
        if not self._listed and "quiet" not in self._args:
            await self._report.print(f"{'compressed':>19} {'uncompressed':>19}  ratio uncompressed_name\n")
        frame = _GZIP_FRAME + (len(origin.name) + 1 if origin.name else 0)
        self._listed.append((packed, plain, frame))
        shown = (
            self._target_name(name, Origin()) if self._suffix_of(name) else "stdout" if name == "-" else name
        )
        await self._print_sizes(packed, plain, frame, name=shown)

    async def _print_sizes(self, *sizes: int, name: str) -> None:
        packed, plain, frame = sizes
        await self._report.print(f"{packed:19} {plain:19} {_saving(packed - frame, plain)} {name}\n")


def _label(name: str) -> str:
    return "stdin" if name == "-" else name


def _saving(packed: int, plain: int) -> str:
    return f"{100 * (plain - packed) / plain if plain else 0:5.1f}%"
