"""GNU's strftime in the C locale, with its flags and widths."""

import re
from collections.abc import Callable
from functools import lru_cache

from userland.dates.zones import Moment, Zone
from userland.printf.conversions import MAX_FIELD

MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
WEEKDAYS = ("Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday")

_Field = Callable[[Moment], str]
_DIRECTIVE = re.compile(r"%([-_0^#+]*)([0-9]{0,10})([EO]?)(:{1,3}z|.)", re.DOTALL)

# Each number has its usual width and padding flag.
_NUMBERS: dict[str, tuple[int, str, Callable[[Moment], int]]] = {
    "C": (2, "0", lambda moment: int(moment.year / 100)),
    "d": (2, "0", lambda moment: moment.day),
    "e": (2, "_", lambda moment: moment.day),
    "g": (2, "0", lambda moment: abs(moment.iso_week()[0]) % 100),
    "G": (4, "0", lambda moment: moment.iso_week()[0]),
    "H": (2, "0", lambda moment: moment.hour),
    "I": (2, "0", lambda moment: moment.hour % 12 or 12),
    "j": (3, "0", lambda moment: moment.yearday),
    "k": (2, "_", lambda moment: moment.hour),
    "l": (2, "_", lambda moment: moment.hour % 12 or 12),
    "m": (2, "0", lambda moment: moment.month),
    "M": (2, "0", lambda moment: moment.minute),
    "q": (1, "0", lambda moment: (moment.month + 2) // 3),
    "s": (1, "0", lambda moment: moment.seconds),
    "S": (2, "0", lambda moment: moment.second),
    "u": (1, "0", lambda moment: moment.weekday or 7),
    "U": (2, "0", lambda moment: (moment.yearday + 6 - moment.weekday) // 7),
    "V": (2, "0", lambda moment: moment.iso_week()[1]),
    "w": (1, "0", lambda moment: moment.weekday),
    "W": (2, "0", lambda moment: (moment.yearday + 6 - (moment.weekday + 6) % 7) // 7),
    "y": (2, "0", lambda moment: abs(moment.year) % 100),
    "Y": (4, "0", lambda moment: moment.year),
}
_WORDS: dict[str, _Field] = {
    "a": lambda moment: WEEKDAYS[moment.weekday][:3],
    "A": lambda moment: WEEKDAYS[moment.weekday],
    "b": lambda moment: MONTHS[moment.month - 1][:3],
    "B": lambda moment: MONTHS[moment.month - 1],
    "h": lambda moment: MONTHS[moment.month - 1][:3],
    "n": lambda _: "\n",
    "p": lambda moment: "AM" if moment.hour < 12 else "PM",
    "P": lambda moment: "am" if moment.hour < 12 else "pm",
    "t": lambda _: "\t",
    "Z": lambda moment: moment.abbreviation,
    "%": lambda _: "%",
}
_COMPOSITES = {
    "c": "%a %b %e %H:%M:%S %-Y",
    "r": "%I:%M:%S %p",
    "R": "%H:%M",
    "T": "%H:%M:%S",
    "x": "%m/%d/%y",
    "X": "%H:%M:%S",
}


def format_time(format: str, seconds: int, zone: Zone, nanoseconds: int = 0, *, gnu: bool = True) -> str:
    """Without `gnu`, as the C library does it, which lacks date's `%N`, `%q` and `%:z`."""
    return _compile(format, gnu)(zone.local(seconds, nanoseconds))


@lru_cache(maxsize=128)
def _compile(format: str, gnu: bool) -> _Field:
    parts: list[str | _Field] = []
    position = 0
    for match in _DIRECTIVE.finditer(format):
        flags, width, _, letter = match.groups()
        known = gnu or letter[0] not in "Nq:"
        field = _field(letter, flags, min(int(width or 0), MAX_FIELD), gnu) if known else None
        parts += format[position : match.start()], field or match[0]
        position = match.end()
    parts.append(format[position:])
    return lambda moment: "".join([part if isinstance(part, str) else part(moment) for part in parts])


def _field(letter: str, flags: str, width: int, gnu: bool) -> _Field | None:
    padding = re.sub("[#^]", "", flags)[-1:]
    if letter in _NUMBERS:
        digits, usual_padding, number = _NUMBERS[letter]
        may_sign = padding == "+" and letter in "CGYgy"

        def show(moment: Moment) -> str:
            value = number(moment)
            plus = may_sign and (value >= 10**digits or width > digits)
            sign = "-" if value < 0 else "+" * plus
            return _pad(sign, str(abs(value)), width or digits, padding or usual_padding)

        return show
    if letter == "F":
        year = f"{padding}{max(width - 6, 1)}" if padding or width else "+4"
        return _compile(f"%{year}Y-%m-%d", gnu)
    if letter == "N":
        return lambda moment: _fraction(moment.nanoseconds, width, padding)
    if letter.endswith("z"):
        return lambda moment: _offset(moment.offset, len(letter) - 1, width, padding or "0")
    composite = f"%m/%d/%{padding * gnu}y" if letter == "D" else _COMPOSITES.get(letter)
    text = _compile(composite, gnu) if composite else _WORDS.get(letter)
    if text is None:
        return None
    lower = letter == "P" or ("#" in flags and letter in "pZ")
    upper = "^" in flags or ("#" in flags and letter in "aAbBh")
    case = str.lower if lower else str.upper if upper else str
    return lambda moment: _pad("", case(text(moment)), width, padding or "_")


def _pad(sign: str, text: str, width: int, padding: str) -> str:
    if padding == "-":
        return sign + text
    if padding == "_":
        return (sign + text).rjust(width)
    return sign + text.rjust(width - len(sign), "0")


def _fraction(nanoseconds: int, width: int, padding: str) -> str:
    if padding == "-" and not width:
        return f"{nanoseconds:09}"
    width = width or 9
    digits = f"{nanoseconds:09}"[:width].rstrip("0") or "0"
    return digits if padding == "-" else digits.ljust(width, " " if padding == "_" else "0")


def _offset(offset: int, colons: int, width: int, padding: str) -> str:
    hours, minutes, seconds = abs(offset) // 3600, abs(offset) // 60 % 60, abs(offset) % 60
    if colons == 3:
        colons = 2 if seconds else 1 if minutes else 3
    digits, usual_width = (
        (str(hours * 100 + minutes), 5),
        (f"{hours}:{minutes:02}", 6),
        (f"{hours}:{minutes:02}:{seconds:02}", 9),
        (str(hours), 3),
    )[colons]
    return _pad("-" if offset < 0 else "+", digits, width or usual_width, padding)
