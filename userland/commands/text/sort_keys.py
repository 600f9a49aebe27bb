"""sort's keys: which part of a line is compared, and as what.

Lines are Latin-1 `str`, one character a byte, because Python compares those faster than `bytes`.
Every function here takes a whole list.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from userland.options import CommandError
from userland.printf.quoting import locale_quote
from userland.versions import version_key

BLANKS = " \t\n"
_FEW = 32
_FAR = 1 << 30
_POSITION = r"([0-9]{1,40})(?:\.([0-9]{1,40}))?([bdfghiMnRrV]*)"
_KEY = re.compile(f"{_POSITION}(?:,{_POSITION})?")
_NUMBER = r"[ \t\n]*(-?(?:[0-9]+\.?[0-9]*|\.[0-9]+)|)"
_leading_number: Callable[[str], Any] = re.compile(_NUMBER).match
_leading_size: Callable[[str], Any] = re.compile(_NUMBER + "([kKMGTPEZY]?)").match
_leading_float: Callable[[str], Any] = re.compile(
    r"[ \t-\r]*([-+]?(?:(0x)[0-9a-f]+|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]{1,8})?|inf|(nan))|)", re.I
).match
_EXACT_DIGITS = 15
_MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
_UPPER = bytes(range(256)).upper().decode("latin-1")
_IGNORED = {"d": re.compile(r"[^A-Za-z0-9 \t\n]+"), "i": re.compile(r"[^ -~]+")}


@dataclass(frozen=True, slots=True)
class Key:
    """Fields and characters count from 1. An end of 0 is the end of the line or the field."""

    flags: str = ""
    start_field: int = 1
    start_character: int = 1
    end_field: int = 0
    end_character: int = 0
    start_skips_blanks: bool = False
    end_skips_blanks: bool = False

    def values(self, lines: list[str], tab: str, salt: bytes) -> Sequence[Any]:
        """What to compare for each line."""
        texts, flags = self._texts(lines, tab), self.flags
        if ignored := _IGNORED.get("d" if "d" in flags else "i" if "i" in flags else ""):
            texts = [ignored.sub("", text) for text in texts]
        if "f" in flags:
            texts = [text.upper() if text.isascii() else text.translate(_UPPER) for text in texts]
        if "R" in flags:
            from hashlib import blake2b

            return [blake2b(text.encode(), digest_size=16, key=salt).digest() for text in texts]
        convert = next((_CONVERSIONS[flag] for flag in flags if flag in _CONVERSIONS), None)
        if convert is None or convert is _numbers:
            return convert(texts) if convert else texts
        distinct = list(dict.fromkeys(texts))
        return list(map(dict(zip(distinct, convert(distinct), strict=True)).__getitem__, texts))

    def reconcile(self, values: list[Any]) -> None:
        """Make the results of several `values` calls comparable: some may be floats and others decimals."""
        if "n" in self.flags and len(set(map(type, values))) > 1:
            from decimal import Decimal

            values[:] = [Decimal(str(value)) for value in values]

    def _texts(self, lines: list[str], tab: str) -> list[str]:
        first, last = self.start_field, self.end_field
        if self.start_character == 1 and not self.end_character and not self.start_skips_blanks:
            if first == 1 and not last:
                return lines
            if first <= last or not last:
                if len(lines) > _FEW and (found := self._fields_at_once(lines, tab)):
                    return found
                span = _through_fields(last - first + 1, tab) if last else ".*"
                match = _matcher(f"{_skip_fields(first - 1, tab)}({span})")
                return [match(line)[1] for line in lines]
        start = _matcher(_position(first, self.start_skips_blanks, self.start_character - 1, tab))
        if self.end_character:
            end = _matcher(_position(last, self.end_skips_blanks, self.end_character, tab))
        else:
            end = _matcher(_through_fields(last, tab) if last else ".*")
        return [line[start(line).end() : end(line).end()] for line in lines]

    def _fields_at_once(self, lines: list[str], tab: str) -> list[str] | None:
        """One search of all the text. A line with too few fields runs into the next and spoils the count."""
        text, skipped, taken = (
            "\n".join(lines) + "\n",
            self.start_field - 1,
            self.end_field - self.start_field,
        )
        if (
            max(skipped, taken) > _FEW
            or tab == "\n"
            or (not tab and "\t" in text)
            or text.count("\n") != len(lines)
        ):
            return None
        if tab := re.escape(tab):
            skip, field, further = f"[^{tab}]*+.?+", f"[^{tab}\n]*+", f"{tab}?+[^{tab}\n]*+"
        else:
            skip, field, further = " *+[^ ]*+", " *+[^ \n]*+", " *+[^ \n]*+"
        key = field + further * taken if self.end_field else "[^\n]*+"
        found = re.findall(f"{skip * skipped}({key})[^\n]*+.?", text, re.DOTALL)[:-1]
        return found if len(found) == len(lines) else None


@lru_cache(maxsize=64)
def _matcher(pattern: str) -> Callable[[str], Any]:
    """For patterns that match every line."""
    return re.compile(pattern, re.DOTALL).match


def _skip_fields(fields: int, tab: str) -> str:
    field = f"[^{re.escape(tab)}]*+.?+" if tab else r"[ \t\n]*+[^ \t\n]*+"
    return field * fields if fields < 16 else f"(?:{field}){{0,{fields}}}"


def _through_fields(fields: int, tab: str) -> str:
    return f"{_skip_fields(fields - 1, tab)}[^{re.escape(tab)}]*" if tab else _skip_fields(fields, tab)


def _position(field: int, skips_blanks: bool, characters: int, tab: str) -> str:
    return _skip_fields(field - 1, tab) + r"[ \t\n]*" * skips_blanks + f".{{0,{characters}}}"


def _exactly(numbers: list[str]) -> Sequence[Any]:
    if max(map(len, numbers), default=0) <= _EXACT_DIGITS:
        return [float(number or 0) for number in numbers] if "" in numbers else list(map(float, numbers))
    from decimal import Decimal

    return [Decimal(number or 0) for number in numbers]


def _numbers(texts: list[str]) -> Sequence[Any]:
    if not "".join(texts).encode("latin-1").translate(None, b"0123456789.- "):
        try:
            return _exactly(texts)
        except (ValueError, ArithmeticError):
            pass
    return _exactly([_leading_number(text)[1] for text in texts])


def _sizes(texts: list[str]) -> Sequence[Any]:
    matches = list(map(_leading_size, texts))
    numbers = _exactly([match[1] for match in matches])
    return [
        (" KMGTPEZY".index(match[2].upper()) * ((number > 0) - (number < 0)), number)
        for match, number in zip(matches, numbers, strict=True)
    ]


def _floats(texts: list[str]) -> Sequence[Any]:
    from decimal import Decimal

    return [
        (0, 0) if not text else (1, 0) if nan else (2, int(text, 16) if hexadecimal else Decimal(text))
        for text, hexadecimal, nan in (_leading_float(text).groups() for text in texts)
    ]


def _months(texts: list[str]) -> Sequence[Any]:
    numbers = {name: number for number, name in enumerate(_MONTHS, 1)}
    return [numbers.get(text.lstrip(BLANKS)[:3].upper(), 0) for text in texts]


_CONVERSIONS: dict[str, Callable[[list[str]], Sequence[Any]]] = {
    "n": _numbers,
    "h": _sizes,
    "g": _floats,
    "M": _months,
    "V": lambda texts: list(map(version_key, texts)),
}


@lru_cache(maxsize=64)
def parse_key(text: str, inherited: str) -> Key:
    """A `-k` argument. A key with no letters of its own takes the `inherited` ones."""
    match = _KEY.fullmatch(text)
    if not match:
        raise CommandError(f"invalid field specification {locale_quote(text)}")
    first, offset, start_flags, last, limit, end_flags = match.groups("")
    if not int(first) or not int(last or 1) or not int(offset or 1):
        fault = "field number" if int(offset or 1) else "character offset"
        raise CommandError(f"{fault} is zero: invalid field specification {locale_quote(text)}")
    if not start_flags and not end_flags:
        start_flags = end_flags = inherited
    flags = "".join(flag for flag in "dfghiMnRrV" if flag in start_flags + end_flags)
    if sum(flag in flags for flag in "ghMn") + any(flag in flags for flag in "diRV") > 1:
        raise CommandError(f"options '-{flags.replace('r', '')}' are incompatible")
    a, b, c, d = (min(int(number or 0), _FAR) for number in (first, offset or 1, last, limit))
    return Key(flags, a, b, c, d, "b" in start_flags, "b" in end_flags)
