"""The builtins on dates.

A broken-down time is [year, month from 0, day, hour, minute, second, weekday, day of the year from 0].
"""

import math
import re
import time
from collections.abc import Sequence
from functools import lru_cache

from userland.commands.languages.jq.library.native import Native, NativeLike
from userland.commands.languages.jq.machine import Runtime
from userland.commands.languages.jq.values import NUMERIC, JqError, Value, double, number
from userland.dates.strftime import MONTHS, WEEKDAYS, format_time
from userland.dates.zones import UTC, Zone, civil_seconds, zone_for

_LARGEST = 2**55
_SHORTHAND = {"F": "%Y-%m-%d", "T": "%H:%M:%S", "R": "%H:%M", "r": "%I:%M:%S %p", "c": "%a %b %e %H:%M:%S %Y"}
_SHORTHAND |= {"D": "%m/%d/%y", "x": "%m/%d/%y", "X": "%H:%M:%S"}
_DAY, _HOUR, _TWELVE = r"\s*(3[01]|[12]\d|0?[1-9])", r"\s*(2[0-3]|[01]?\d)", r"\s*(1[0-2]|0?[1-9])"


def _any_name(names: Sequence[str]) -> str:
    return "(" + "|".join(f"{name}|{name[:3]}" for name in names) + ")"


_FIELDS = {
    "Y": r"\s*(\d{1,4}+)",
    **dict.fromkeys("yC", r"\s*(\d\d?+)"),
    **dict.fromkeys("de", _DAY),
    **dict.fromkeys("Hk", _HOUR),
    **dict.fromkeys("mIl", _TWELVE),
    **dict.fromkeys("bBh", _any_name(MONTHS)),
    **dict.fromkeys("aA", _any_name(WEEKDAYS)),
    **dict.fromkeys("UWVGguw", r"\s*(\d{1,4})"),
    **dict.fromkeys("nt", r"(\s*)"),
    "M": r"\s*([0-5]?\d)",
    "S": r"\s*(6[01]|[0-5]?\d)",
    "j": r"\s*(\d{1,3})",
    "s": r"(\d{1,16})",
    "p": "([AP]M)",
    "z": r"\s*(Z|[-+]\d\d(?::?\d\d)?)",
    "Z": r"\s*(\S*)",
    "%": "(%)",
}


def _broken_down(seconds: Value, zone: Zone, name: str) -> list[Value]:
    if type(seconds) not in NUMERIC:
        raise JqError(f"{name}() requires numeric inputs")
    if not abs(exact := double(seconds)) < _LARGEST:
        raise JqError("error converting number of seconds since epoch to datetime")
    at = zone.local(int(exact))
    second = number(at.second + exact % 1)
    return [at.year, at.month - 1, at.day, at.hour, at.minute, second, at.weekday, at.yearday - 1]


def _timestamp(fields: Value, zone: Zone, name: str) -> int:
    if type(fields) is not list or any(
        type(it) not in NUMERIC or math.isnan(double(it)) for it in fields[:8]
    ):
        raise JqError(f"{name} requires parsed datetime inputs")
    whole = [int(max(-(2**31), min(double(field), 2**31))) for field in fields[:6]]
    year, month, *rest = whole + [1900, 0, 0, 0, 0, 0][len(whole) :]
    return zone.timestamp(year, month + 1, *rest)


def _mktime(fields: Value) -> Value:
    if type(fields) is not list:
        raise JqError("mktime requires array inputs")
    return _timestamp(fields, UTC, "mktime")


def _format(value: Value, layout: Value, zone: Zone, name: str) -> str:
    if type(value) in NUMERIC:
        value = _broken_down(value, zone, name)
    seconds = _timestamp(value, zone, name)
    if type(layout) is not str:
        raise JqError(f"{name} requires a string format")
    return format_time(layout, seconds, zone, gnu=False)


@lru_cache(maxsize=32)
def _date_pattern(layout: str) -> tuple[re.Pattern[str], list[str]]:
    letters: list[str] = []

    def translate(piece: re.Match[str]) -> str:
        if not piece[1]:
            return r"\s*" if piece[0].isspace() else re.escape(piece[0])
        letters.append(piece[1])
        return _FIELDS.get(piece[1], "((?!))")

    layout = re.sub(r"%[-_0^#EO]*(.)", lambda field: _SHORTHAND.get(field[1], "%" + field[1]), layout)
    return re.compile(re.sub(r"(?s)%(.)|\s+|.", translate, layout) + r"(?=\s|\Z)", re.I | re.A), letters


def _strptime(text: Value, layout: Value) -> list[Value]:
    if type(text) is not str or type(layout) is not str:
        raise JqError("strptime/1 requires string inputs and arguments")
    pattern, letters = _date_pattern(layout)
    if not (match := pattern.match(text)):
        raise JqError(f'date "{text}" does not match format "{layout}"')
    found = dict(zip(letters, match.groups(), strict=True))
    fields = _broken_down(int(found["s"]), UTC, "strptime") if "s" in found else _calendar(found)
    return [*fields, text[match.end() :]] if text[match.end() :] else fields


def _calendar(found: dict[str, str]) -> list[Value]:
    def read(letters: str, default: int) -> int:
        return next((int(found[letter]) for letter in letters if letter in found), default)

    short_year = read("y", 0)
    year = read("Y", read("C", 20 if "y" in found and short_year < 69 else 19) * 100 + short_year)
    month, day = read("m", 1), read("de", 0)
    for letter in found.keys() & set("bBh"):
        month = [name[:3] for name in MONTHS].index(found[letter][:3].title()) + 1
    if "j" in found and not day:
        moment = UTC.local(civil_seconds(year, 1, read("j", 1)))
        month, day = moment.month, moment.day
    hour = read("Hk", read("Il", 0) % 12 + 12 * (found.get("p", "").upper() == "PM"))
    midnight = civil_seconds(year, month, day)
    derived = [UTC.local(midnight).weekday, (midnight - civil_seconds(year, 1, 1)) // 86400]
    has_date = found.keys() & set("YyCmbBhdej")
    return [year, month - 1, day, hour, read("M", 0), read("S", 0), *(derived if has_date else [8, 367])]


def _local_zone(runtime: Runtime) -> Zone:
    return zone_for(runtime.environment.get("TZ"))


FUNCTIONS: dict[str, NativeLike] = {
    "now/0": lambda value: number(round(time.time(), 6)),
    "mktime/0": _mktime,
    "gmtime/0": lambda value: _broken_down(value, UTC, "gmtime"),
    "localtime/0": Native(
        lambda runtime, value: _broken_down(value, _local_zone(runtime), "localtime"), needs_runtime=True
    ),
    "strftime/1": lambda value, layout: _format(value, layout, UTC, "strftime/1"),
    "strflocaltime/1": Native(
        lambda runtime, value, layout: _format(value, layout, _local_zone(runtime), "strflocaltime/1"),
        needs_runtime=True,
    ),
    "strptime/1": _strptime,
}
