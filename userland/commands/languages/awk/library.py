"""The built-in functions that work on numbers, times and matches."""

import math
import operator
import re
import time
from collections.abc import Callable
from functools import reduce
from typing import TYPE_CHECKING

from userland.commands.languages.awk import arrays, strings
from userland.commands.languages.awk.expression_parser import number_constant
from userland.commands.languages.awk.values import (
    Array,
    Fatal,
    StrNum,
    TypedRegex,
    Value,
    as_number,
    parse_number,
    to_int,
    to_number,
)
from userland.commands.languages.floats import logarithm, total
from userland.regex import Regex

if TYPE_CHECKING:
    from random import Random

    from userland.dates.zones import Zone

DEFAULT_TIME_FORMAT = "%a %b %e %H:%M:%S %Z %Y"
_WORD = (1 << 64) - 1


def _mathematical(function: Callable[[float], float]) -> Callable[[float], float]:
    """A NaN from a domain error has its sign bit set, as on the machines that gawk runs on."""
    safe = total(function)
    return lambda x: -math.nan if math.isnan(result := safe(x)) and not math.isnan(x) else result


def _bitwise(name: str, combine: Callable[..., int]) -> Callable[..., float]:
    def compute(*numbers: float) -> float:
        if not all(0 <= number < math.inf for number in numbers):
            raise Fatal(f"{name}: negative values are not allowed")
        result = combine(*map(int, numbers)) & _WORD
        # Keep the 53 bits from the lowest one that is set: a double holds no more.
        return float(result & ((result & -result) << 53) - 1)

    return compute


def _strtonum(value: Value) -> float:
    match = isinstance(value, str) and re.match(r"\s*(0[xX][0-9a-fA-F]+|0[0-7]++(?![0-9.eE]))", value)
    return number_constant(match[1]) if match else to_number(value) + 0.0


PURE: dict[str, Callable[..., Value]] = {
    **{name: _mathematical(getattr(math, name)) for name in ("sin", "cos", "exp", "sqrt")},
    "log": _mathematical(logarithm(math.log)),
    "atan2": math.atan2,
    "int": lambda number: math.modf(number)[1] + 0.0,
    "and": _bitwise("and", lambda *bits: reduce(operator.and_, bits)),
    "or": _bitwise("or", lambda *bits: reduce(operator.or_, bits)),
    "xor": _bitwise("xor", lambda *bits: reduce(operator.xor, bits)),
    "compl": _bitwise("compl", operator.invert),
    "lshift": _bitwise("lshift", lambda bits, count: bits << count % 64),
    "rshift": _bitwise("rshift", lambda bits, count: bits >> count % 64),
    "strtonum": _strtonum,
    "systime": lambda: int(time.time()),
    "toupper": strings.upper,
    "tolower": strings.lower,
    "substr": strings.substr,
    "isarray": lambda value: isinstance(value, dict),
    "mkbool": bool,
}


class Library:
    """The functions that read or set the program's variables."""

    def __init__(self, variables: dict[str, Value], text: Callable[[Value], str]) -> None:
        self._variables = variables
        self._text = text
        self._seed = 1.0
        self._random: Random | None = None

    def regex(self, pattern: str) -> Regex:
        return strings.compile_regex(pattern, self._variables["regex_flags"])

    def separator(self, value: Value) -> strings.Separator:
        if type(value) is TypedRegex:
            return self.regex(value)
        return strings.separator_for(self._text(value), self._variables["regex_flags"])

    def length(self, value: Value) -> int:
        return len(value if isinstance(value, dict) else self._text(value))

    def index(self, text: str, part: str) -> int:
        if self._variables["ignoring_case"]:
            text, part = strings.lower(text), strings.lower(part)
        return text.find(part) + 1

    def match(self, text: str, expression: Regex, groups: Array | None = None) -> int:
        variables, found = self._variables, expression.search(text)
        start, end = found.span() if found else (-1, -2)
        variables["v_RSTART"], variables["v_RLENGTH"] = start + 1.0, end - start + 0.0
        if groups is not None:
            groups.clear()
            for group in range(expression.groups + 1):
                if found and found[group] is not None:
                    prefix = f"{group}{variables['v_SUBSEP']}"
                    groups[str(group)] = StrNum(found[group])
                    groups[prefix + "start"] = found.start(group) + 1.0
                    groups[prefix + "length"] = len(found[group]) + 0.0
        return start + 1

    def gensub(self, expression: Regex, replacement: str, which: Value, text: str) -> str:
        everywhere = as_number(which) is None and self._text(which).startswith(("g", "G"))
        return strings.gensub(
            expression, replacement, None if everywhere else max(1, to_int(to_number(which))), text
        )

    def split(self, text: str, array: Array, separator: strings.Separator, gaps: Array) -> int:
        """The form with four arguments."""
        arrays.replace(gaps, ((at, StrNum(gap)) for at, gap in strings.separators(text, separator).items()))
        return arrays.fill(strings.split(text, separator), array, False, False)

    def patsplit(
        self, text: str, array: Array, pattern: Regex | None = None, gaps: Array | None = None
    ) -> int:
        matches = strings.find_fields(text, pattern or self.regex(self._variables["v_FPAT"]))
        if gaps is not None:
            arrays.replace(gaps, enumerate(map(StrNum, strings.between(text, matches)) if text else ()))
        return arrays.fill([match[0] for match in matches], array, False, False)

    def rand(self) -> float:
        if self._random is None:
            from random import Random

            self._random = Random(to_int(self._seed))
        return self._random.random()

    def srand(self, seed: float | None = None) -> float:
        previous, self._random = self._seed, None
        self._seed = float(to_int(time.time() if seed is None else seed))
        return previous

    def _zone(self, utc: bool) -> "Zone":
        from userland.dates.zones import UTC, zone_for

        name = self._variables["v_ENVIRON"].get("TZ")
        return UTC if utc else zone_for(None if name is None else self._text(name))

    def strftime(self, layout: str | None = None, seconds: float | None = None, utc: bool = False) -> str:
        from userland.dates.strftime import format_time

        if layout is None:
            layout = self._text(self._variables["v_PROCINFO"].get("strftime", DEFAULT_TIME_FORMAT))
        when = to_int(time.time() if seconds is None else seconds)
        return format_time(layout, when, self._zone(utc), gnu=False) if abs(when) < 1 << 55 else ""

    def mktime(self, text: str, utc: bool = False) -> int:
        match = re.match(r"\s*([-+]?[0-9]{1,9}+)" * 6, text)
        return (
            self._zone(utc).timestamp(*(int(parse_number(part)) for part in match.groups())) if match else -1
        )
