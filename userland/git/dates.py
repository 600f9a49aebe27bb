"""Dates as git reads and shows them."""

import re
from collections.abc import Mapping

from userland.dates.zones import DAY, NANOSECONDS, zone_for
from userland.git.errors import GitError
from userland.git.objects import Signature

_ISO, _STRICT, _RFC = "%Y-%m-%d %H:%M:%S %z", "%Y-%m-%dT%H:%M:%S%:z", "%a, %-d %b %Y %H:%M:%S %z"
_FORMATS = {
    "default": "%a %b %-d %H:%M:%S %Y %z", "iso": _ISO, "iso8601": _ISO, "iso-strict": _STRICT,
    "iso8601-strict": _STRICT, "rfc": _RFC, "rfc2822": _RFC, "short": "%Y-%m-%d", "raw": "%s %z", "unix": "%s",
}  # fmt: skip


def local_zone(seconds: int, env: Mapping[str, str]) -> str:
    offset = zone_for(env.get("TZ")).local(seconds).offset
    return f"{'-' if offset < 0 else '+'}{abs(offset) // 3600:02}{abs(offset) // 60 % 60:02}"


def read_date(text: str, now: int, env: Mapping[str, str]) -> tuple[int, str]:
    """The time in seconds, and its zone. `now` is in nanoseconds."""
    text = text.strip()
    if found := re.fullmatch(r"(?:@([0-9]{1,15})|([0-9]{9,15}))(?: ([-+][0-9]{4}))?", text):
        seconds = int(found[1] or found[2])
        return seconds, found[3] or local_zone(seconds, env)
    from userland.dates.parse import parse_date

    words = re.sub(r"(?<=[a-z])[._]|[._](?=[a-z])", " ", text)
    words = re.sub(r"\A([0-9]{4})\.([0-9]{2})\.", r"\1-\2-", words)
    words = re.sub(r"( [0-9:]{8})( [0-9]{4})( [-+][0-9]{4})$", r"\2\1\3", words)
    if re.fullmatch(r"[0-9]+ ?(second|minute|hour|day|week|month|year)s?", words):
        words += " ago"
    try:
        seconds = parse_date(words, now, zone_for(env.get("TZ"))) // NANOSECONDS
    except ValueError:
        raise GitError(f"invalid date format: {text}") from None
    if zone := re.search(r":[0-9.]+ ?(?:[0-9]{4} )?(?:([-+][0-9]{2}):?([0-9]{2})?|Z|UTC|GMT)$", text):
        return seconds, (zone[1] or "+00") + (zone[2] or "00")
    return seconds, local_zone(seconds, env)


def show_date(when: Signature, style: str, now: int, env: Mapping[str, str]) -> str:
    from userland.dates.strftime import format_time

    if style == "relative":
        return _relative(now // NANOSECONDS - when.time)
    name, _, own = ("default-local" if style == "local" else style).partition(":")
    local, name = name.endswith("-local"), name.removesuffix("-local")
    if name != "format" and name not in _FORMATS:
        raise GitError(f"unknown date format {style}")
    layout = _FORMATS.get(name, own)
    if local:
        return format_time(layout[:-3] if name == "default" else layout, when.time, zone_for(env.get("TZ")))
    # POSIX counts offsets westwards.
    rule = f"UTC{'-' if when.offset > 0 else '+'}{when.zone[1:3]}:{when.zone[3:]}"
    return format_time(layout, when.time, zone_for(rule))


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _relative(age: int) -> str:
    if age < 0:
        return "in the future"
    minutes = (age + 30) // 60
    hours = (minutes + 30) // 60
    days = (hours * 3600 + DAY // 2) // DAY
    for fits, number, unit in (
        (age < 90, age, "second"),
        (minutes < 90, minutes, "minute"),
        (hours < 36, hours, "hour"),
        (days < 14, days, "day"),
        (days < 70, (days + 3) // 7, "week"),
        (days < 365, (days + 15) // 30, "month"),
        (days >= 1825, (days + 183) // 365, "year"),
    ):
        if fits:
            return f"{counted(number, unit)} ago"
    years, months = divmod((days * 24 + 365) // 730, 12)
    return counted(years, "year") + (f", {counted(months, 'month')}" if months else "") + " ago"
