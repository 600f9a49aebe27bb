"""How ls and du show a file's times: `--time` and `--time-style`."""

from collections.abc import Callable
from operator import attrgetter

from kernel.files import Stat
from kernel.task import Task
from userland.choices import choose
from userland.commands.files.attributes import NANOSECONDS

FULL = "%Y-%m-%d %H:%M:%S.%N %z"
_HALF_A_YEAR = 31_556_952 // 2 * NANOSECONDS
_FIELDS = {
    "atime": "atime", "access": "atime", "use": "atime", "ctime": "ctime", "status": "ctime",
    "mtime": "mtime", "modification": "mtime",
}  # fmt: skip
_STYLES = {
    "full-iso": FULL,
    "long-iso": "%Y-%m-%d %H:%M",
    "iso": "%Y-%m-%d \n%m-%d %H:%M",
    "locale": "%b %e  %Y\n%b %e %H:%M",
}


def time_field(word: str) -> Callable[[Stat], int]:
    return attrgetter(choose("--time", word, _FIELDS))


def time_printer(task: Task, style: str) -> Callable[[int], str]:
    """A style has one format, or on two lines one for old times and one for recent ones."""
    from userland.dates.strftime import format_time
    from userland.dates.zones import zone_for

    style = style.removeprefix("posix-")
    old, newline, recent = (
        style[1:] if style[:1] == "+" else choose("time style", style, _STYLES)
    ).partition("\n")
    zone, now = zone_for(task.env.get("TZ")), task.kernel.now()
    resolution = 1 if "N" in old + recent else NANOSECONDS
    shown: dict[int, str] = {}

    def show(time: int) -> str:
        tick = time // resolution
        if tick not in shown:
            chosen = recent if newline and now - _HALF_A_YEAR < time <= now else old
            shown[tick] = format_time(chosen, time // NANOSECONDS, zone, time % NANOSECONDS)
        return shown[tick]

    return show
