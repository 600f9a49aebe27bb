"""How tar shows members, and how it makes their names safe."""

import re
from collections.abc import Callable
from functools import cached_property
from stat import filemode

from userland.commands.archives.tar import headers
from userland.commands.archives.tar.headers import Member
from userland.commands.files.attributes import NANOSECONDS
from userland.options import Arguments
from userland.printf.quoting import c_escape
from userland.report import Report

_LETTERS = {
    headers.REGULAR: "-", headers.HARD_LINK: "h", headers.SYMLINK: "l", headers.CHARACTER: "c",
    headers.DEVICE: "b", headers.DIRECTORY: "d", headers.FIFO: "p",
}  # fmt: skip
_UNSAFE_START = re.compile(r"(?:.*/)?\.\.(?:/+|\Z)|/+", re.DOTALL)


def shown(name: str) -> str:
    return name if name.isprintable() and "\\" not in name else c_escape(name)


class Lister:
    """Prints nothing, names, or long lines, as `detail` is 0, 1 or more."""

    def __init__(self, report: Report, args: Arguments, detail: int) -> None:
        self._report = report
        self._args = args
        self.detail = detail
        self._width = 19
        self._removed: set[str] = set()

    async def show(self, member: Member) -> None:
        if self.detail == 1:
            return await self._report.print(shown(member.name) + "\n")
        numeric = "numeric-owner" in self._args
        user, group = ("", "") if numeric else (member.user, member.group)
        owner = f"{user or member.uid}/{group or member.gid}"
        size = str(member.full_size or member.size)
        if member.type in (headers.CHARACTER, headers.DEVICE):
            size = ",".join(map(str, member.device))
        self._width = max(self._width, len(owner) + 1 + len(size))
        mode = _LETTERS.get(member.type, "?") + filemode(member.mode)[1:]
        start = f"{mode} {owner}{size.rjust(self._width - len(owner))}"
        arrow = {headers.SYMLINK: " -> ", headers.HARD_LINK: " link to "}.get(member.type)
        link = arrow + shown(member.link) if arrow else ""
        return await self._report.print(
            f"{start} {self._show_time(member.mtime)} {shown(member.name)}{link}\n"
        )

    @cached_property
    def _show_time(self) -> Callable[[int], str]:
        from userland.dates.strftime import format_time
        from userland.dates.zones import zone_for

        zone = zone_for("UTC" if "utc" in self._args else self._report.task.env.get("TZ"))
        layout = "%Y-%m-%d %H:%M:%S" if "full-time" in self._args else "%Y-%m-%d %H:%M"
        return lambda time: format_time(layout, time // NANOSECONDS, zone)

    async def relative(self, name: str, what: str = "member names") -> str:
        """`name` without the start that would lead out of a directory. Each such start is reported once."""
        if "absolute-names" in self._args or not (match := _UNSAFE_START.match(name)):
            return name
        if match[0] + what not in self._removed:
            self._removed.add(match[0] + what)
            await self._report.flush()
            await self._report.task.warn(f"tar: Removing leading `{match[0]}' from {what}")
        return name[match.end() :] or "."
