"""`sprintf`, and turning numbers into strings by CONVFMT and OFMT."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from userland.commands.languages.awk.values import (
    UNSET,
    Fatal,
    Value,
    as_number,
    not_scalar,
    special_text,
    to_int,
    to_number,
)
from userland.commands.languages.floats import COMPARISONS
from userland.printf.conversions import (
    STAR,
    FieldTooWideError,
    Spec,
    format_float,
    format_integer,
    format_text,
)
from userland.printf.escapes import byte_character

_DIRECTIVE = re.compile(
    r"%(?:(?P<position>[1-9][0-9]{0,5})\$)?(?P<flags>[-+ #0']*)(?P<width>\*|[0-9]*)"
    r"(?:\.(?P<precision>\*|[0-9]*))?[hlLjzt]?(?P<conversion>[diouxXeEfFgGaAcs%])"
)


@dataclass(frozen=True, slots=True)
class Layout:
    """A parsed format: one more literal than it has directives."""

    literals: list[str]
    specs: list[Spec]
    positions: list[int]
    """For `%2$s`; 0 takes the next argument."""

    def template(self) -> str | None:
        """The same for Python's `%`, where that agrees for all finite numbers."""
        for spec in self.specs:
            letter = spec.conversion
            if spec.has_star or letter not in "sdieEfgG" or (letter in "di" and spec.precision >= 0):
                return None
        if any(self.positions):
            return None
        templates = [spec.template for spec in self.specs]
        return "".join(a.replace("%", "%%") + b for a, b in zip(self.literals, [*templates, ""], strict=True))


@lru_cache(maxsize=256)
def parse_layout(text: str) -> Layout:
    layout, position = Layout([""], [], []), 0
    for match in _DIRECTIVE.finditer(text):
        layout.literals[-1] += text[position : match.start()]
        position = match.end()
        if match["conversion"] == "%":
            layout.literals[-1] += "%"
        else:
            layout.specs.append(Spec.from_match(match, match["conversion"]))
            layout.positions.append(int(match["position"] or 0))
            layout.literals.append("")
    layout.literals[-1] += text[position:]
    return layout


def _format_number(spec: Spec, number: float) -> str:
    letter = spec.conversion
    if not math.isfinite(number):
        text = special_text(number)
        return text.upper() if letter.isupper() else text
    if letter not in "diouxX":
        return format_float(spec, number)
    if letter in "di" or -(2**63) <= number < 2**64:
        return format_integer(spec, int(number))
    return format_float(Spec("g", spec.flags, spec.width, spec.precision), number)


class Formatter:
    """The conversions that depend on the program's variables."""

    def __init__(self, variables: dict[str, Value], bytewise: bool) -> None:
        self._variables = variables
        self._bytewise = bytewise

    def text(self, value: Value) -> str:
        if isinstance(value, str):
            return value
        if type(value) is float and value.is_integer():
            return str(int(value))
        return self._uncommon(value, "v_CONVFMT")

    def output_text(self, value: Value) -> str:
        if isinstance(value, str):
            return value
        if type(value) is float and value.is_integer():
            return str(int(value))
        return self._uncommon(value, "v_OFMT")

    def _uncommon(self, value: Value, variable: str) -> str:
        if value is UNSET:
            return ""
        if not isinstance(value, float):
            raise not_scalar()
        if not math.isfinite(value):
            return special_text(value)
        layout = self._variables[variable]
        if layout == "%.6g" or "s" in (spec.conversion for spec in parse_layout(layout).specs):
            return f"{value:.6g}"
        return self.sprintf(layout, value)

    def comparison(self, operator: str) -> Callable[[Value, Value], bool]:
        """A comparison of values whose types are not known beforehand."""
        test, text, variables = COMPARISONS[operator], self.text, self._variables

        def compare(left: Value, right: Value) -> bool:
            if (a := as_number(left)) is not None and (b := as_number(right)) is not None:
                return test(a, b)
            if variables["ignoring_case"]:
                return test(text(left).lower(), text(right).lower())
            return test(text(left), text(right))

        return compare

    def quick_sprintf(self, layout: str, template: str, *values: Value) -> str:
        """For a constant format, with each value already of the type that its directive wants."""
        try:
            text = template % values
        except (OverflowError, ValueError):
            return self.sprintf(layout, *values)
        suspect = "inf" in text or "nan" in text or "INF" in text or "NAN" in text
        return self.sprintf(layout, *values) if suspect else text

    def sprintf(self, text: str, *values: Value) -> str:
        try:
            layout, rest = parse_layout(text), iter(values)
            pieces = [layout.literals[0]]
            for spec, position, literal in zip(
                layout.specs, layout.positions, layout.literals[1:], strict=True
            ):
                if spec.has_star:
                    width = to_int(to_number(next(rest))) if spec.width == STAR else 0
                    spec = spec.resolved(
                        width, to_int(to_number(next(rest))) if spec.precision == STAR else 0
                    )
                pieces += self._convert(spec, values[position - 1] if position else next(rest)), literal
        except (StopIteration, IndexError):
            raise Fatal(f"not enough arguments to satisfy format string\n\t`{text}'") from None
        except FieldTooWideError as error:
            raise Fatal(str(error)) from None
        return "".join(pieces)

    def _convert(self, spec: Spec, value: Value) -> str:
        if spec.conversion == "s":
            return format_text(spec, self.text(value))
        if spec.conversion != "c":
            return _format_number(spec, to_number(value))
        if (number := as_number(value)) is None:
            character = self.text(value)[:1] or "\0"
        else:
            code = to_int(number)
            is_character = not self._bytewise and (0 <= code < 0xD800 or 0xE000 <= code < 0x110000)
            character = chr(code) if is_character else byte_character(code)
        return character.ljust(spec.width) if "-" in spec.flags else character.rjust(spec.width)
