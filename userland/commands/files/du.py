"""du: add up the space that trees of files take."""

from dataclasses import dataclass
from stat import S_IFDIR

from kernel.task import Task
from userland.command import Command
from userland.commands.files import units
from userland.commands.files.attributes import disk_usage
from userland.commands.files.operands import listed_names
from userland.commands.files.times import time_field, time_printer
from userland.commands.files.units import Unit, unit_from
from userland.options import Arguments, CommandError, Option, UsageError
from userland.printf.quoting import locale_quote
from userland.report import Report, quote
from userland.sizes import parse_size
from userland.trees.patterns import NamePattern
from userland.trees.walk import Entry, Follow, Walk

_FOLLOW: dict[str | None, Follow] = {"dereference": "always", "dereference-args": "roots"}


@dataclass(slots=True)
class _Sum:
    size: int = 0
    latest: int = 0
    in_subdirectories: int = 0


class _Counter:
    def __init__(self, report: Report, args: Arguments, excluded: list[NamePattern], many: bool) -> None:
        task = report.task
        self._report = report
        self._args = args
        self._excluded = excluded
        self._follow = _FOLLOW.get(args.last_of("dereference", "dereference-args", "no-dereference"), "never")
        self._inodes = "inodes" in args
        self._apparent = "apparent-size" in args or "bytes" in args
        unit = unit_from(args, task.env, "DU_BLOCK_SIZE") or Unit(1024)
        self._unit = Unit() if self._inodes and not unit.human else unit
        self._max_depth = _max_depth(args)
        self._threshold = _threshold(args.get("threshold", "0"))
        self._time = time_field(args.get("time", "mtime"))
        style = args.get("time-style", "long-iso")
        self._show_time = time_printer(task, "+%F" if style == "iso" else style) if "time" in args else None
        self._repeats_likely = many or self._follow == "always"
        self._seen: set[tuple[int, int]] = set()
        self.total = _Sum()

    async def count(self, root: str) -> None:
        report, walk = self._report, Walk(self._report.task.fs, self._follow)
        try:
            entries = await walk.start(root)
        except OSError as failure:
            await report.fail(f"cannot access {quote(root)}", failure)
            return
        sums, device, every_file = [self.total], 0, "all" in self._args
        for entry in entries:
            stat = entry.stat
            device = device if entry.depth else stat.dev
            if entry.leaving:
                own = sums.pop()
            elif self._skips(entry, device) or (entry.kind == S_IFDIR and walk.loop(entry)):
                continue
            else:
                own = _Sum(
                    1 if self._inodes else stat.size if self._apparent else disk_usage(stat), self._time(stat)
                )
                if entry.kind == S_IFDIR:
                    try:
                        await walk.enter(entry)
                        sums.append(own)
                        continue
                    except OSError as failure:
                        await report.fail(f"cannot read directory {quote(entry.path)}", failure)
            above = sums[-1]
            above.size += own.size
            above.latest = max(above.latest, own.latest)
            if entry.kind == S_IFDIR:
                above.in_subdirectories += own.size
                own.size -= own.in_subdirectories if "separate-dirs" in self._args else 0
            if entry.depth <= self._max_depth and (every_file or entry.kind == S_IFDIR or not entry.depth):
                limit = self._threshold
                if own.size >= limit if limit >= 0 else own.size <= -limit:
                    await self.show(own, entry.path)

    def _skips(self, entry: Entry, device: int) -> bool:
        stat = entry.stat
        if self._excluded and any(pattern.matches(entry.path) for pattern in self._excluded):
            return True
        if stat.dev != device and "one-file-system" in self._args:
            return True
        if (self._repeats_likely or stat.nlink > 1) and stat.ino and "count-links" not in self._args:
            if (stat.dev, stat.ino) in self._seen:
                return True
            self._seen.add((stat.dev, stat.ino))
        return False

    async def show(self, counted: _Sum, name: str) -> None:
        time = f"{self._show_time(counted.latest)}\t" if self._show_time else ""
        end = "\0" if "null" in self._args else "\n"
        await self._report.print(f"{self._unit.show(counted.size)}\t{time}{name}{end}")


def _max_depth(args: Arguments) -> int:
    text = args.get("max-depth", "0" if "summarize" in args else str(1 << 30))
    if not (text.isascii() and text.isdigit() and len(text) < 20):
        raise UsageError(f"invalid maximum depth {locale_quote(text)}")
    if "summarize" in args and "all" in args:
        raise UsageError("cannot both summarize and show all entries")
    if "summarize" in args and int(text):
        raise UsageError(f"warning: summarizing conflicts with --max-depth={text}")
    return int(text)


def _threshold(text: str) -> int:
    try:
        return -parse_size(text[1:]) if text.startswith("-") else parse_size(text)
    except ValueError:
        raise CommandError(f"invalid --threshold argument {quote(text)}") from None


@Command(
    "du",
    "Show the space that each FILE takes, with all that is below it.",
    options=[
        Option("-0, --null", "end each line with NUL"),
        Option("-a, --all", "show files as well as directories"),
        Option("--apparent-size", "count bytes, not whole blocks"),
        Option("-B, --block-size=SIZE", "show sizes in units of SIZE"),
        Option("-b, --bytes", "the same as --apparent-size --block-size=1"),
        Option("-c, --total", "add a grand total"),
        Option("-D, -H, --dereference-args", "follow symbolic links that are named"),
        Option("-d, --max-depth=N", "show nothing more than N levels down"),
        Option("--files0-from=FILE", "read names that end with NUL from FILE"),
        *units.OPTIONS,
        Option("--inodes", "count files, not space"),
        Option("-k, --kilobytes", "the same as --block-size=1K"),
        Option("-L, --dereference", "follow every symbolic link"),
        Option("-l, --count-links", "count a file once for each of its names"),
        Option("-m, --megabytes", "the same as --block-size=1M"),
        Option("-P, --no-dereference", "follow no symbolic link (the default)"),
        Option("-S, --separate-dirs", "leave subdirectories out of a directory's size"),
        Option("-s, --summarize", "show only a total for each operand"),
        Option("-t, --threshold=SIZE", "leave out what is smaller than SIZE, or larger than -SIZE"),
        Option("--time[=WORD]", "show the latest time of modification, or atime or ctime"),
        Option("--time-style=STYLE", "full-iso, long-iso, iso or +FORMAT"),
        Option("-X, --exclude-from=FILE", "leave out files that match a pattern in FILE"),
        Option("--exclude=PATTERN", "leave out files that match"),
        Option("-x, --one-file-system", "skip directories on other file systems"),
    ],
    differences=["Space is a file's size in whole blocks of 4 KiB, although equal contents are stored once."],
)
async def du(task: Task, args: Arguments) -> int:
    names, patterns = args.operands or ["."], args.all("exclude")
    if (source := args.get("files0-from")) is not None:
        if args.operands:
            raise UsageError("file operands cannot be combined with --files0-from")
        names = await listed_names(task, source)
    for source in args.all("exclude-from"):
        patterns += await listed_names(task, source, "\n")
    async with Report(task, "du") as report:
        counter = _Counter(report, args, [NamePattern(pattern) for pattern in patterns], len(names) > 1)
        for name in names:
            await counter.count(name)
        if "total" in args:
            await counter.show(counter.total, "total")
    return report.status
