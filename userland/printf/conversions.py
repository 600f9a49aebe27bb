"""C's printf conversions, one value at a time: what the shell, awk, seq, stat and find share."""

import math
import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fractions import Fraction

MAX_FIELD = 1 << 26
"""The largest width or precision: a field is built whole in memory."""

STAR = -2
"""A width or precision written as `*`, to be taken from the arguments by `Spec.resolved`."""

SPEC_PATTERN = r"%(?P<flags>[-+ #0']*)(?P<width>\*|[0-9]*)(?:\.(?P<precision>\*|[0-9]*))?"
"""Matches up to the conversion letter; `Spec.from_match` reads its groups."""

INTEGER_CONVERSIONS = frozenset("diouxX")
FLOAT_CONVERSIONS = frozenset("eEfFgGaA")


class FieldTooWideError(ValueError):
    def __init__(self) -> None:
        super().__init__(f"field width or precision is larger than {MAX_FIELD}")


@dataclass(slots=True)
class Spec:
    """One `%` directive. A precision of -1 means that none was given."""

    conversion: str
    flags: str = ""
    width: int = 0
    precision: int = -1
    template: str = field(init=False)
    """The same directive for Python's `%` operator, which differs from C's only in corners."""

    def __post_init__(self) -> None:
        if self.width > MAX_FIELD or self.precision > MAX_FIELD:
            raise FieldTooWideError
        flags = self.flags.replace("'", "")
        width = self.width if self.width > 0 else ""
        precision = f".{self.precision}" if self.precision >= 0 else ""
        self.template = f"%{flags}{width}{precision}{self.conversion}"

    @classmethod
    def from_match(cls, match: re.Match[str], conversion: str) -> "Spec":
        precision = match["precision"]
        return cls(
            conversion, match["flags"], _size(match["width"]), -1 if precision is None else _size(precision)
        )

    @property
    def has_star(self) -> bool:
        return self.width == STAR or self.precision == STAR

    def resolved(self, width: int, precision: int) -> "Spec":
        """Fill in the stars; a value for which there is no star is not used."""
        flags = self.flags
        if self.width != STAR:
            width = self.width
        elif width < 0:
            flags, width = flags + "-", -width
        precision = max(precision, -1) if self.precision == STAR else self.precision
        return Spec(self.conversion, flags, width, precision)


def _size(digits: str) -> int:
    if digits == "*":
        return STAR
    if len(digits.lstrip("0")) > 10:
        raise FieldTooWideError
    return int(digits[-10:] or 0)


_DIRECTIVE = re.compile(SPEC_PATTERN + r"[hlLjzt]*(?P<conversion>[diouxXeEfFgGaAcs%])")


@lru_cache(maxsize=256)
def parse_format(text: str) -> tuple[str | Spec, ...]:
    """Split a C format into literal text and directives. A `%` that starts no directive stays literal."""
    parts: list[str | Spec] = []
    literal, position = "", 0
    for match in _DIRECTIVE.finditer(text):
        literal += text[position : match.start()]
        position = match.end()
        if match["conversion"] == "%":
            literal += "%"
            continue
        parts += literal, Spec.from_match(match, match["conversion"])
        literal = ""
    parts.append(literal + text[position:])
    return tuple(part for part in parts if part != "")


def format_text(spec: Spec, text: str) -> str:
    """`%s` with width and precision counted in characters, as in gawk."""
    if spec.precision >= 0:
        text = text[: spec.precision]
    return text.ljust(spec.width) if "-" in spec.flags else text.rjust(spec.width)


def format_bytewise(spec: Spec, text: str) -> str:
    """`%s` with width and precision counted in UTF-8 bytes, as in C."""
    if text.isascii():
        return format_text(spec, text)
    octets = text.encode("utf-8", "surrogateescape").decode("latin-1")
    return format_text(spec, octets).encode("latin-1").decode("utf-8", "surrogateescape")


def format_integer(spec: Spec, value: int) -> str:
    """`%d %i %o %u %x %X`. The unsigned conversions show a negative value modulo 2**64."""
    conversion, flags = spec.conversion, spec.flags
    signed = conversion in "di"
    if signed and spec.precision < 0:
        return spec.template % value
    if signed:
        prefix = _sign(value < 0, flags)
        digits = str(abs(value))
    else:
        if value < 0:
            value &= (1 << 64) - 1
        prefix = "0" + conversion if "#" in flags and conversion in "xX" and value else ""
        digits = format(value, "d" if conversion == "u" else conversion)
    digits = "" if spec.precision == 0 and not value else digits.zfill(spec.precision)
    if conversion == "o" and "#" in flags and not digits.startswith("0"):
        digits = "0" + digits
    return _pad_number(spec, prefix, digits, zeros=spec.precision < 0)


def format_float(spec: Spec, value: "float | Fraction") -> str:
    """`%e %f %g %a` and their capitals. A Fraction stands for a long double and is shown exactly."""
    conversion = spec.conversion
    if isinstance(value, float | int):
        finite = math.isfinite(value)
        if finite and conversion not in "aA":
            return spec.template % value
        negative = math.copysign(1.0, value) < 0
    else:
        finite, negative = True, value < 0
    prefix = _sign(negative, spec.flags)
    if finite:
        from userland.printf.long_double import exact_digits

        digits = exact_digits(spec, -value if negative else value)
        prefix += "0x" if conversion in "aA" else ""
    else:
        digits = "nan" if math.isnan(value) else "inf"
    text = _pad_number(spec, prefix, digits, zeros=finite)
    return text.upper() if conversion.isupper() else text


def _sign(negative: bool, flags: str) -> str:
    return "-" if negative else "+" if "+" in flags else " " if " " in flags else ""


def _pad_number(spec: Spec, prefix: str, digits: str, *, zeros: bool) -> str:
    if "-" in spec.flags:
        return (prefix + digits).ljust(spec.width)
    if zeros and "0" in spec.flags:
        return prefix + digits.rjust(spec.width - len(prefix), "0")
    return (prefix + digits).rjust(spec.width)
