"""awk's values and the conversions between them.

A number is a float. A `str` is a string, and a `StrNum` is input, which is a number if it looks like one.
"""

import math
import re
from collections import defaultdict
from itertools import repeat
from typing import Any

Value = Any
Array = dict[Any, Value]


class Fatal(Exception):
    """Ends the program with status 2."""


class StrNum(str):
    __slots__ = ()


class TypedRegex(str):
    __slots__ = ()


class UnsetNumber(float):
    __slots__ = ()

    def __hash__(self) -> int:
        return 0x5EED_5EED  # As a subscript it is "", and so not the same element as 0.


class UnsetText(StrNum):
    __slots__ = ()


# A variable that was never set is both 0 and "". It starts as whichever suits the values that it will hold,
# so that Python's own operators work on it with no test.
UNSET = UnsetNumber()
UNSET_TEXT = UnsetText()

_NUMBER = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|[-+](?i:inf|nan)(?=\s*\Z)"
_prefix = re.compile(rf"\s*({_NUMBER})", re.ASCII).match
_whole = re.compile(rf"\s*({_NUMBER})\s*", re.ASCII).fullmatch


def new_array(unset: Value = UNSET) -> defaultdict[Any, Value]:
    """Reading an element creates it."""
    return defaultdict(repeat(unset).__next__)


def strnum(text: str) -> str:
    return text if text is UNSET_TEXT else StrNum(text)


def parse_number(text: str) -> float:
    """The number that a string begins with, or 0."""
    if "." <= text[-1:] <= "9" and "_" not in text:
        try:
            return float(text)
        except ValueError:
            pass
    match = _prefix(text)
    return float(match[1]) if match else 0.0


def looks_numeric(text: str) -> float | None:
    """The number that a whole string spells, blanks aside."""
    if text.replace(".", "", 1).isdigit() and text.isascii():
        return float(text)
    if match := _whole(text):
        return float(match[1])
    return 0.0 if text is UNSET_TEXT else None


def not_scalar() -> Fatal:
    return Fatal("attempt to use array in a scalar context")


def to_number(value: Value) -> float:
    if isinstance(value, float):
        return value
    if isinstance(value, str):
        return parse_number(value)
    raise not_scalar()


def as_number(value: Value) -> float | None:
    """The number that a value stands for in a comparison, if any."""
    if isinstance(value, float):
        return value
    return looks_numeric(value) if isinstance(value, StrNum) else None


def truth(value: Value) -> bool:
    if isinstance(value, dict):
        raise not_scalar()
    number = as_number(value)
    return bool(value if number is None else number)


def to_int(number: float) -> int:
    """Towards zero, with the infinities and NaN far outside any useful range."""
    return int(number) if -1e18 < number < 1e18 else 1 << 62 if number > 0 else -(1 << 62)


def special_text(number: float) -> str:
    return ("-" if math.copysign(1, number) < 0 else "+") + ("nan" if math.isnan(number) else "inf")


def modulo(left: float, right: float) -> float:
    if not right:
        raise Fatal("division by zero attempted in `%'")
    return -math.nan if math.isinf(left) else math.fmod(left, right)


def type_of(value: Value) -> str:
    if value is UNSET or value is UNSET_TEXT:
        return "untyped"
    if isinstance(value, StrNum):
        return "string" if looks_numeric(value) is None else "strnum"
    return {float: "number", str: "string", TypedRegex: "regexp"}.get(type(value), "array")
