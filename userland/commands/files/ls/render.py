"""The text of one listing: decorated names, and the long format."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from stat import S_IFDIR, S_IFIFO, S_IFLNK, S_IFREG, filemode

from kernel.files import Stat
from kernel.task import Task
from userland.commands.files.attributes import USER, USER_ID, disk_usage
from userland.commands.files.colors import RESET, paint
from userland.commands.files.ls import layout
from userland.commands.files.ls.settings import Settings
from userland.commands.files.times import time_printer
from userland.commands.files.units import Unit
from userland.width import display_width

_MARKS = {S_IFDIR: "/", S_IFLNK: "@", S_IFIFO: "|"}


@dataclass(slots=True)
class Item:
    name: str
    stat: Stat
    target: str = ""
    reached: Stat | None = None
    """For a symbolic link, what it leads to, if anything."""

    @property
    def leads_to_directory(self) -> bool:
        return (self.reached or self.stat).is_dir


def indicator(stat: Stat) -> str:
    """The character that `-F` adds to a name."""
    return "*" if stat.kind == S_IFREG and stat.mode & 0o111 else _MARKS.get(stat.kind, "")


class Renderer:
    def __init__(self, task: Task, settings: Settings) -> None:
        self._task = task
        self._settings = settings
        self._blocks = Unit(1024) if not settings.unit else settings.unit
        self._painted = False

    def total(self, items: list[Item]) -> str:
        if self._settings.format != "long" and "size" not in self._settings.args:
            return ""
        return f"total {self._blocks.show(sum(disk_usage(item.stat) for item in items))}{self._settings.end}"

    def listing(self, items: list[Item], aligned_with: list[Item]) -> str:
        """The numbers are made wide enough for those of `aligned_with` as well."""
        if not items:
            return ""
        settings = self._settings
        names = [settings.quote(item.name) for item in items]
        indents = [""] * len(items)
        if settings.aligns_quotes and any(
            settings.quote(item.name) != item.name for item in items + aligned_with
        ):
            indents = [" " if name == item.name else "" for name, item in zip(names, items, strict=True)]
        before = [
            prefix + indent
            for prefix, indent in zip(self._prefixes(items + aligned_with), indents, strict=False)
        ]
        rows = list(zip(before, names, items, strict=True))
        if settings.format == "long":
            lines = [prefix + self._long_name(name, item) for prefix, name, item in rows]
        else:
            lines = [prefix + self._paint(name, item) + self._mark(item.stat) for prefix, name, item in rows]
        if settings.format not in ("long", "lines"):
            widths = [
                len(prefix + self._mark(item.stat)) + display_width(name) for prefix, name, item in rows
            ]
            if settings.format == "commas" or not settings.width:
                lines = layout.separated(
                    lines, widths, "," if settings.format == "commas" else " ", settings.width
                )
            else:
                lines = layout.in_columns(
                    lines, widths, settings.format == "across", settings.width, settings.tab
                )
        return settings.end.join(lines) + settings.end

    def _prefixes(self, items: list[Item]) -> list[str]:
        settings, args = self._settings, self._settings.args
        stats = [item.stat for item in items]
        columns = []
        if "inode" in args:
            columns.append([str(stat.ino) for stat in stats])
        if "size" in args:
            columns.append([self._blocks.show(disk_usage(stat)) for stat in stats])
        if settings.format == "long":
            owner = str(USER_ID) if "numeric-uid-gid" in args else USER
            owners = ("g" not in args) + ("o" not in args and "no-group" not in args) + ("author" in args)
            show = settings.unit.show if settings.unit else str
            columns += [filemode(stat.mode) for stat in stats], [str(stat.nlink) for stat in stats]
            columns += [[owner] * len(stats)] * owners
            columns.append([show(stat.size) for stat in stats])
        if settings.format != "commas":
            widths = [max(map(len, column)) for column in columns]
            columns = [
                [cell.rjust(width) for cell in column] for column, width in zip(columns, widths, strict=True)
            ]
        if settings.format == "long":
            columns.append([self._show_time(settings.time(stat)) for stat in stats])
        return [" ".join(cells) + " " for cells in zip(*columns, strict=True)] or [""] * len(items)

    @cached_property
    def _show_time(self) -> Callable[[int], str]:
        args = self._settings.args
        if args.last_of("full-time", "time-style") == "full-time":
            return time_printer(self._task, "full-iso")
        return time_printer(self._task, args.get("time-style", self._task.env.get("TIME_STYLE") or "locale"))

    def _long_name(self, name: str, item: Item) -> str:
        if not item.target:
            return self._paint(name, item) + self._mark(item.stat)
        target = Item(item.target, item.reached or Stat(0))
        shown = f"{self._paint(name, item)} -> {self._paint(self._settings.quote(item.target), target)}"
        return shown + (self._mark(target.stat) if self._settings.indicators != "/" else "")

    def _mark(self, stat: Stat) -> str:
        wanted = self._settings.indicators
        return mark if wanted and (mark := indicator(stat)) in wanted else ""

    def _paint(self, name: str, item: Item) -> str:
        palette = self._settings.palette
        if not palette or not (
            code := palette.code(item.name, item.stat.mode, item.stat.is_link and not item.reached)
        ):
            return name
        first, self._painted = not self._painted, True
        return (RESET if first else "") + paint(name, code)
