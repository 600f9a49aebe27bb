"""df: show how full file systems are."""

from kernel.namespace import within
from kernel.task import Task
from userland.command import Command
from userland.commands.files import units
from userland.commands.files.units import Unit, unit_from
from userland.options import Arguments, CommandError, Option, UsageError
from userland.printf.quoting import gnu_quote, locale_quote
from userland.report import Report
from userland.sizes import human_size

_HEADINGS = {
    "source": "Filesystem", "fstype": "Type", "size": "Size", "used": "Used", "avail": "Avail",
    "pcent": "Use%", "file": "File", "target": "Mounted on",
}  # fmt: skip
_NARROWEST = {"source": 14, "size": 5, "used": 5, "avail": 5}
_NUMBERS = ("size", "used", "avail", "pcent")


def mount_of(task: Task, whole: str) -> str:
    return max((mount for mount in task.namespace.mounts if within(whole, mount)), key=len, default="")


@Command(
    "df",
    "Show the size and use of the file systems that hold each FILE, or of all of them.",
    options=[
        Option("-a, --all", "include file systems that store nothing"),
        Option("-B, --block-size=SIZE", "show sizes in units of SIZE"),
        units.OPTIONS[0],
        Option("-H, --si", "the same, in powers of 1000"),
        Option("-k, --kilobytes", "the same as --block-size=1K"),
        Option("-m, --megabytes", "the same as --block-size=1M"),
        Option("-l, --local", "accepted: every file system is local"),
        Option("--output[=FIELDS]", "show these of: " + ", ".join(_HEADINGS)),
        Option("-P, --portability", "use the headings of POSIX"),
        Option("-T, --print-type", "show each file system's type"),
        Option("-t, --type=TYPE", "show only file systems of this type"),
        Option("-x, --exclude-type=TYPE", "leave out file systems of this type"),
        Option("--total", "add a line of totals"),
    ],
    differences=["There is no limit on inodes, so `-i` is not supported."],
)
async def df(task: Task, args: Arguments) -> int:
    fields, unit = _fields(args), unit_from(args, task.env, "DF_BLOCK_SIZE") or Unit(1024)
    rows, capacity, used = [], 0, 0
    async with Report(task, "df") as report:
        for name in args.operands or sorted(
            mount or "/" for mount in task.namespace.mounts if mount[:2] != "/#"
        ):
            try:
                whole, usage = (await task.fs.realpath(name)).rstrip("/"), await task.fs.usage(name)
            except OSError as failure:
                await report.fail(gnu_quote(name), failure)
                continue
            kind = task.namespace.locate(whole)[0].name
            selected = kind in (args.all("type") or [kind]) and kind not in args.all("exclude-type")
            if selected and (usage.capacity or args.operands or "all" in args):
                names = {"source": kind, "fstype": kind, "target": mount_of(task, whole) or "/"}
                rows.append(names | _numbers(usage.capacity, usage.used, unit) | {"file": name})
                capacity, used = capacity + usage.capacity, used + usage.used
        if not rows and not report.status:
            raise CommandError("no file systems processed")
        if rows and "total" in args:
            rows.append({"source": "total"} | _numbers(capacity, used, unit))
        if rows:
            await report.print(_table(fields, [_headings(args, unit), *rows]))
    return report.status


def _fields(args: Arguments) -> list[str]:
    if "output" not in args:
        return ["source", *(["fstype"] if "print-type" in args else []), *_NUMBERS, "target"]
    fields = ",".join(args.all("output")).split(",") if args.get("output") else list(_HEADINGS)
    for field in fields:
        if field not in _HEADINGS:
            raise UsageError(f"option --output: field {locale_quote(field)} unknown")
    return fields


def _headings(args: Arguments, unit: Unit) -> dict[str, str]:
    if unit.human:
        return _HEADINGS
    if "portability" in args:
        return _HEADINGS | {"size": f"{unit.size}-blocks", "avail": "Available", "pcent": "Capacity"}
    blocks = {"size": f"{human_size(unit.size).replace('.0', '')}{'B' if unit.size < 1024 else ''}-blocks"}
    return _HEADINGS | blocks | ({} if "output" in args else {"avail": "Available"})


def _numbers(capacity: int, used: int, unit: Unit) -> dict[str, str]:
    percent = f"{-(-100 * used // capacity)}%" if capacity else "-"
    free = max(capacity - used, 0)
    return {"size": unit.show(capacity), "used": unit.show(used), "avail": unit.show(free), "pcent": percent}


def _table(fields: list[str], rows: list[dict[str, str]]) -> str:
    columns = []
    for field in fields:
        cells = [row.get(field, "-") for row in rows]
        width = max(_NARROWEST.get(field, 0), *map(len, cells))
        columns.append([cell.rjust(width) if field in _NUMBERS else cell.ljust(width) for cell in cells])
    return "".join(" ".join(line).rstrip() + "\n" for line in zip(*columns, strict=True))
