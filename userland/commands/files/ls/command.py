"""The ls command: which files are listed, under which headings, and in what order."""

from collections.abc import Callable
from typing import Any

from kernel.files import Stat
from kernel.task import Task
from kernel.text import encode
from userland.command import Command
from userland.commands.files.ls.render import Item, Renderer
from userland.commands.files.ls.settings import OPTIONS, Settings, settle
from userland.glob import fnmatch
from userland.options import Arguments
from userland.printf.quoting import gnu_quote
from userland.report import Report, quote
from userland.versions import version_key
from userland.width import display_width

_SERIOUS = 2


@Command(
    "ls",
    "List files, or the contents of directories, sorted by name.",
    options=OPTIONS,
    failure=_SERIOUS,
    differences=[
        "Without `LS_COLORS`, `--color` also colours archives, pictures, sounds and dangling links.",
        "Devices are shown with a size of 0, not with major and minor numbers.",
    ],
)
async def ls(task: Task, args: Arguments) -> int:
    async with Report(task, "ls") as report:
        await _Lister(report, settle(task, args)).run(args.operands or ["."])
    return report.status


class _Lister:
    def __init__(self, report: Report, settings: Settings) -> None:
        self._report = report
        self._fs = report.task.fs
        self._settings = settings
        self._args = args = settings.args
        self._renderer = Renderer(report.task, settings)
        self._hidden = args.last_of("all", "f", "almost-all")
        self._ignored = args.all("ignore") + ([] if self._hidden else args.all("hide"))
        self._ignored += ["*~", ".*~"] if "ignore-backups" in args else []
        self._follow = "dereference" in args
        self._grouped = "group-directories-first" in args and settings.sort != "none"
        self._needs_links = settings.format == "long" or bool(settings.palette) or self._grouped
        self._needs_stats = not settings.plain or settings.sort in ("size", "time") or self._follow

    async def run(self, names: list[str]) -> None:
        items = []
        for name in names:
            try:
                items.append(await self._operand(name))
            except OSError as failure:
                await self._report.fail(f"cannot access {quote(name)}", failure, _SERIOUS)
        self._sort(items)
        opened = "directory" not in self._args
        directories = [item for item in items if opened and item.stat.is_dir]
        files = [item for item in items if not (opened and item.stat.is_dir)]
        await self._report.print(self._renderer.listing(files, directories))
        headed, gap = len(names) > 1 or "recursive" in self._args, "\n" if files else ""
        pending: list[tuple[Item, tuple[Stat, ...]]] = [(item, ()) for item in reversed(directories)]
        while pending:
            directory, above = pending.pop()
            path = directory.name
            if self._follow and any(directory.stat.same_file(other) for other in above):
                await self._report.fail(
                    f"{gnu_quote(path)}: not listing already-listed directory", None, _SERIOUS
                )
                continue
            try:
                items = await self._contents(path)
            except OSError as failure:
                await self._report.fail(
                    f"cannot open directory {quote(path)}", failure, 1 if above else _SERIOUS
                )
                continue
            heading = f"{gap}{self._settings.quote(path)}:\n" if headed else ""
            await self._report.print(heading + self._text(items))
            gap = "\n"
            if "recursive" in self._args:
                above += (directory.stat,)
                below = [item for item in items if item.stat.is_dir and item.name not in (".", "..")]
                pending += [(Item(_child(path, item.name), item.stat), above) for item in reversed(below)]

    def _text(self, items: list[Item]) -> str:
        settings = self._settings
        if settings.format == "lines" and settings.quote is str and settings.plain:
            return "".join([item.name + settings.end for item in items])
        return self._renderer.total(items) + self._renderer.listing(items, [])

    async def _operand(self, name: str) -> Item:
        args, settings = self._args, self._settings
        stat = await self._fs.stat(name, self._follow or "dereference-command-line" in args)
        if not stat.is_link:
            return Item(name, stat)
        item = await self._with_target(Item(name, stat), name)
        literal = "directory" in args or settings.format == "long" or "*" in settings.indicators
        if (
            item.reached
            and item.reached.is_dir
            and (not literal or "dereference-command-line-symlink-to-dir" in args)
        ):
            return Item(name, item.reached)
        return item

    async def _with_target(self, item: Item, path: str) -> Item:
        item.target, item.reached = await self._fs.readlink(path), await self._fs.try_stat(path)
        return item

    async def _contents(self, path: str) -> list[Item]:
        if self._needs_stats:
            items = [Item(name, stat) for name, stat in (await self._fs.scan(path)).items()]
        else:
            kinds = await self._fs.list(path)
            stats = {kind: Stat(kind) for kind in set(kinds.values())}
            items = [Item(name, stats[kind]) for name, kind in kinds.items()]
        if not self._hidden:
            items = [item for item in items if item.name[0] != "."]
        elif self._hidden != "almost-all":
            items[:0] = [Item(name, await self._fs.stat(_child(path, name))) for name in (".", "..")]
        for pattern in self._ignored:
            items = [item for item in items if not fnmatch(item.name, pattern, period=True)]
        if self._needs_links or self._follow:
            for item in [item for item in items if item.stat.is_link]:
                await self._look_through(item, _child(path, item.name))
        self._sort(items)
        return items

    async def _look_through(self, item: Item, path: str) -> None:
        try:
            if self._follow:
                item.stat = await self._fs.stat(path)
            else:
                await self._with_target(item, path)
        except OSError as failure:
            if not self._settings.plain or "recursive" in self._args:
                await self._report.fail(f"cannot access {quote(path.removeprefix('./'))}", failure)

    def _sort(self, items: list[Item]) -> None:
        settings = self._settings
        if settings.sort == "none" or len(items) < 2:
            return
        keys: dict[str, Callable[[Item], Any]] = {
            "size": lambda item: -item.stat.size,
            "time": lambda item: -settings.time(item.stat),
            "extension": lambda item: encode(item.name[item.name.rfind(".") :]) if "." in item.name else b"",
            "version": lambda item: version_key(item.name),
            "width": lambda item: display_width(settings.quote(item.name)),
        }
        items.sort(key=lambda item: item.name.encode("utf-8", "surrogateescape"))
        if settings.sort in keys:
            items.sort(key=keys[settings.sort])
        if "reverse" in self._args:
            items.reverse()
        if self._grouped:
            items.sort(key=lambda item: not item.leads_to_directory)


def _child(directory: str, name: str) -> str:
    return directory + name if directory.endswith("/") else f"{directory}/{name}"
