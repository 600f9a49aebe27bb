"""The TZ variable, and conversion between epoch seconds and the calendar for any year."""

import io
import re
import struct
from dataclasses import dataclass
from datetime import date, datetime, timedelta, tzinfo
from functools import lru_cache

DAY = 86400
NANOSECONDS = 10**9
_EPOCH_ORDINAL = 719163
# The calendar repeats every 400 years, weekdays too, which takes `datetime` beyond years 1 to 9999.
_CYCLE_DAYS = 146097
_CYCLE = _CYCLE_DAYS * DAY

_NAME = r"(?:[A-Za-z]{3,}|<[-+A-Za-z0-9]{3,}>)"
_OFFSET = r"[-+]?[0-9]{1,2}(?::[0-9]{1,2}){0,2}"
_POSIX_ZONE = rf"(?P<name>{_NAME})(?P<offset>{_OFFSET})(?P<summer>{_NAME}(?:{_OFFSET})?)?(?P<rule>,.*)?"


@dataclass(slots=True)
class Moment:
    """An instant as the clocks of one zone show it."""

    year: int
    month: int
    day: int
    hour: int
    minute: int
    second: int
    weekday: int
    """Sunday is 0."""
    yearday: int
    """The first of January is 1."""
    offset: int
    """Seconds east of Greenwich."""
    abbreviation: str
    dst: bool
    seconds: int
    nanoseconds: int

    def iso_week(self) -> tuple[int, int]:
        """The year and week of ISO 8601."""
        cycles, year = divmod(self.year, 400)
        iso = date(year + 400, self.month, self.day).isocalendar()
        return iso.year + (cycles - 1) * 400, iso.week


def civil_seconds(year: int, month: int, day: int, hour: int = 0, minute: int = 0, second: int = 0) -> int:
    """C's timegm: fields out of range carry over."""
    years, month = divmod(month - 1, 12)
    cycles, year = divmod(year + years - 1, 400)
    days = date(year + 1, month + 1, 1).toordinal() + cycles * _CYCLE_DAYS - _EPOCH_ORDINAL + day - 1
    return days * DAY + hour * 3600 + minute * 60 + second


@dataclass(frozen=True, slots=True)
class Zone:
    """A fixed offset with its name, or rules that give both."""

    name: str
    offset: int = 0
    rules: tzinfo | None = None

    def local(self, seconds: int, nanoseconds: int = 0) -> Moment:
        offset, name, dst = self.offset, self.name, False
        if self.rules:
            shown = datetime.fromtimestamp(_within_datetime_range(seconds), self.rules)
            offset, name, dst = _seconds(shown.utcoffset()), shown.tzname() or "", bool(shown.dst())
        days, rest = divmod(seconds + offset, DAY)
        cycles, ordinal = divmod(days + _EPOCH_ORDINAL - 1, _CYCLE_DAYS)
        year, month, day, _, _, _, weekday, yearday, _ = date.fromordinal(ordinal + 1).timetuple()
        clock = rest // 3600, rest // 60 % 60, rest % 60
        year += cycles * 400
        return Moment(
            year, month, day, *clock, (weekday + 1) % 7, yearday, offset, name, dst, seconds, nanoseconds
        )

    def timestamp(
        self, year: int, month: int, day: int, hour: int = 0, minute: int = 0, second: int = 0
    ) -> int:
        """C's mktime: fields out of range carry over, and a time that occurs twice is the first."""
        wall = civil_seconds(year, month, day, hour, minute, second)
        if not self.rules:
            return wall - self.offset
        shown = datetime(1970, 1, 1, tzinfo=self.rules) + timedelta(seconds=_within_datetime_range(wall))
        return wall - _seconds(shown.utcoffset())


UTC = Zone("UTC")


@lru_cache(maxsize=32)
def zone_for(tz: str | None) -> Zone:
    """The zone for a value of TZ. As in glibc, one that cannot be understood is UTC under that name."""
    tz = (tz or "UTC").removeprefix(":").removeprefix("/usr/share/zoneinfo/")
    if tz in ("UTC", "UTC0", "Etc/UTC"):
        return UTC
    posix = re.fullmatch(_POSIX_ZONE, tz)
    if posix and not posix["summer"]:
        hours, minutes, seconds, *_ = map(int, f"{posix['offset'].lstrip('+-')}:0:0".split(":"))
        west = min(hours, 24) * 3600 + minutes * 60 + seconds
        return Zone(posix["name"].strip("<>"), west if posix["offset"].startswith("-") else -west)
    from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

    try:
        if posix:
            rule = tz if posix["rule"] else tz + ",M3.2.0,M11.1.0"
            return Zone(tz, rules=ZoneInfo.from_file(_zone_file(rule)))
        return Zone(tz, rules=ZoneInfo(tz))
    except (ZoneInfoNotFoundError, ValueError, OSError):
        name = re.match("[A-Za-z]{3,}", tz)
        return Zone(name[0] if name else "")


def _zone_file(rule: str) -> io.BytesIO:
    """A TZif file of nothing but a POSIX rule, which zoneinfo reads only from a file's last line."""
    block = b"TZif2" + bytes(15) + struct.pack(">6l", 0, 0, 0, 0, 1, 1) + bytes(7)
    return io.BytesIO(block * 2 + f"\n{rule}\n".encode())


def _within_datetime_range(seconds: int) -> int:
    if seconds > 4 * _CYCLE:
        return seconds % _CYCLE + 3 * _CYCLE
    return max(seconds, -4 * _CYCLE)


def _seconds(span: timedelta | None) -> int:
    return int(span.total_seconds()) if span else 0
