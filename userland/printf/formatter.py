"""The printf command: a format is compiled once, then applied until the arguments run out."""

import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from userland.printf import escapes
from userland.printf.conversions import (
    FLOAT_CONVERSIONS,
    INTEGER_CONVERSIONS,
    SPEC_PATTERN,
    STAR,
    FieldTooWideError,
    Spec,
    format_bytewise,
    format_float,
    format_integer,
)
from userland.printf.quoting import backslash_quote, gnu_quote, locale_quote

_BASH_DIRECTIVE = re.compile(
    SPEC_PATTERN + r"[hjlLtz]*(?:\((?P<time>(?:[^()]|\([^()]*\))*)\)T|(?P<conversion>.?))", re.DOTALL
)
_GNU_DIRECTIVE = re.compile(SPEC_PATTERN + r"[hjlLtz]*(?P<conversion>.?)", re.DOTALL)
_WIDTH = re.compile("-?[1-9][0-9]{0,3}|0").fullmatch, int
_INTEGER = re.compile(r"[ \t-\r]*([-+]?)(?:0[xX]([0-9a-fA-F]+)|(0[0-7]*)|([0-9]+))")


@dataclass(slots=True)
class Printed:
    text: str
    status: int = 0
    errors: Sequence[str] = ()
    """Messages for standard error, without the `printf: ` in front."""
    counts: Sequence[tuple[str, int]] = ()
    """The variables that `%n` sets, with their values."""


@dataclass(slots=True)
class Layout:
    template: str
    conversions: str
    padded: bool
    """Some string has a width or a precision, which count bytes."""


@dataclass(slots=True)
class _Time:
    spec: Spec
    format: str


@dataclass(slots=True)
class _Invalid:
    message: str


_Test = Callable[[str], object]
_Conversion = Callable[[str], str | float]
_Part = escapes.Unescaped | Spec | _Time | _Invalid


@dataclass(slots=True)
class _Format:
    parts: list[_Part]
    arity: int
    template: str | None
    """For Python's `%` operator, which agrees with C on ASCII text and on plain decimal numbers."""
    converted: list[tuple[int, _Test, _Conversion]]
    """Each argument of one pass that is not for `%s`: its place, the test for a plain one, and its value."""
    padded: bool


def bash_printf(
    format: str, arguments: Sequence[str], zone: Callable[[], str | None] = lambda: None, started: float = 0
) -> Printed:
    """Bash's builtin. For `%(...)T`, `zone` gives the exported TZ and `started` is when the shell began."""
    text = plainly_formatted(format, arguments)
    if text is not None:
        return Printed(text)
    return _Run(arguments, False, zone, started).apply(_compile(format, False))


def gnu_printf(format: str, arguments: Sequence[str]) -> Printed:
    """The printf program of coreutils."""
    return _Run(arguments, True, lambda: None, 0).apply(_compile(format, True))


def plain_layout(format: str) -> Layout | None:
    """For a format of strings and integers that Python's `%` operator can apply."""
    compiled = _compile(format, False)
    conversions = "".join(part.conversion for part in compiled.parts if isinstance(part, Spec))
    if compiled.template is None or format[0] == "-" or not compiled.template.isascii():
        return None
    if len(conversions) != compiled.arity or conversions.strip("sdiouxX"):
        return None
    return Layout(compiled.template, conversions, compiled.padded)


def plainly_formatted(format: str, arguments: Sequence[str]) -> str | None:
    """What Bash's builtin prints, if Python's `%` operator can do the work."""
    compiled = _compile(format, False)
    template, arity, count = compiled.template, compiled.arity, len(arguments)
    if template is None:
        return None
    if not arity:
        return template % ()
    if not count or count % arity or (compiled.padded and not "".join(arguments).isascii()):
        return None
    values: list[str | float] = [*arguments]
    for first, is_plain, convert in compiled.converted:
        if count == arity:
            if not is_plain(arguments[first]):
                return None
            values[first] = convert(arguments[first])
        elif all(map(is_plain, column := arguments[first::arity])):
            values[first::arity] = map(convert, column)
        else:
            return None
    text = template * (count // arity) % tuple(values)
    return text if text.isascii() else escapes.join_bytes(text)


@lru_cache(maxsize=512)
def _compile(format: str, gnu: bool) -> _Format:
    parts: list[_Part] = []
    dialect = escapes.GNU_FORMAT if gnu else escapes.BASH_FORMAT
    position = 0
    for match in (_GNU_DIRECTIVE if gnu else _BASH_DIRECTIVE).finditer(format):
        parts += escapes.unescape(format[position : match.start()], dialect), _directive(match, gnu)
        position = match.end()
    parts.append(escapes.unescape(format[position:], dialect))
    specs = [part for part in parts if isinstance(part, Spec)]
    pieces = [_template_piece(part) for part in parts]
    slots = [slot for spec in specs for slot in [_WIDTH] * (spec.width == STAR) + [_plain_argument(spec)]]
    return _Format(
        parts,
        arity=len(slots),
        template=None if None in pieces else "".join(filter(None, pieces)),
        converted=[(index, slot[0], slot[1]) for index, slot in enumerate(slots) if slot],
        padded=any(spec.conversion in "sbqc" and _template_piece(spec) != "%s" for spec in specs),
    )


def _directive(match: re.Match[str], gnu: bool) -> _Part:
    if match[0] == "%%":
        return escapes.Unescaped("%")
    conversion = match["conversion"]
    try:
        spec = Spec.from_match(match, conversion or "T")
    except FieldTooWideError as error:
        return _Invalid(str(error))
    if conversion is None:
        return _Time(spec, match["time"] or "%X")
    if conversion in INTEGER_CONVERSIONS or conversion in FLOAT_CONVERSIONS:
        return spec
    if gnu:
        takes_modifiers = conversion == "s" or (conversion == "c" and spec.precision == -1)
        valid = match[0] in ("%b", "%q") or (takes_modifiers and not set("#0'") & set(spec.flags))
        return spec if valid else _Invalid(f"{match[0]}: invalid conversion specification")
    if not conversion:
        return _Invalid(f"`{match[0]}': missing format character")
    return spec if conversion in "csbqQn" else _Invalid(f"`{conversion}': invalid format character")


def _template_piece(part: _Part) -> str | None:
    if isinstance(part, escapes.Unescaped):
        return None if part.incomplete else part.text.replace("%", "%%")
    if not isinstance(part, Spec) or part.precision == STAR:
        return None
    conversion, head = part.conversion, part.template[:-1]
    if conversion in INTEGER_CONVERSIONS:
        suits = part.precision < 0 and not part.flags.strip("-0")
    elif conversion in "bqc":
        suits, conversion = part.precision < 0, ".1s" if conversion == "c" else "s"
    else:
        suits = conversion == "s" or (conversion == "f" and part.precision < 15)
    if part.width == STAR:
        flags, point, precision = head.partition(".")
        head = f"{flags}*{point}{precision}"
    return head + conversion if suits else None


def _plain_argument(spec: Spec) -> tuple[_Test, _Conversion] | None:
    match spec.conversion:
        case "s":
            return None
        case "b":
            return lambda text: "\\" not in text, str
        case "q":
            return str.isascii, backslash_quote
        case "c":
            return bool, str
        case "f":
            return _fits_a_double(spec.precision), float
    return re.compile(("-?" if spec.conversion in "di" else "") + "(?:0|[1-9][0-9]{0,17})").fullmatch, int


@lru_cache(maxsize=32)
def _fits_a_double(precision: int) -> _Test:
    """A double prints the same as a long double unless it sits on a tie or shows over 15 digits."""
    if (places := 6 if precision < 0 else precision) >= 15:
        return lambda text: False
    tie = rf"\d{{{places}}}50*\Z"
    return re.compile(rf"-?(?=.{{1,15}}\Z)\d{{1,{15 - places}}}(?:\.(?!{tie})\d*)?", re.ASCII).fullmatch


class _Run:
    """One use of a format: the arguments left, and what has been printed and complained of."""

    def __init__(
        self, arguments: Sequence[str], gnu: bool, zone: Callable[[], str | None], started: float
    ) -> None:
        self.pending = list(reversed(arguments))
        self.gnu = gnu
        self.zone = zone
        self.started = started
        self.output: list[str] = []
        self.errors: list[str] = []
        self.counts: list[tuple[str, int]] = []
        self.status = 0
        self.stopped = False

    def apply(self, compiled: _Format) -> Printed:
        while not self.stopped:
            before = len(self.pending)
            self._one_pass(compiled.parts)
            if len(self.pending) in (0, before):
                break
        if self.gnu and self.pending and not self.stopped:
            first = locale_quote(self.pending[-1])
            self.errors.append(f"warning: ignoring excess arguments, starting with {first}")
        return Printed(escapes.join_bytes("".join(self.output)), self.status, self.errors, self.counts)

    def _one_pass(self, parts: list[_Part]) -> None:
        start = len(self.output)
        for part in parts:
            try:
                if isinstance(part, escapes.Unescaped):
                    self.output.append(self._literal(part))
                elif isinstance(part, _Invalid):
                    self._fail(part.message, stop=True)
                elif isinstance(part, _Time):
                    self.output.append(self._time(self._resolve(part.spec), part.format))
                elif part.conversion == "n":
                    self._count("".join(self.output[start:]))
                else:
                    self.output.append(self._convert(self._resolve(part)))
            except FieldTooWideError as error:
                self._fail(str(error), stop=True)
            if self.stopped:
                return

    def _fail(self, message: str, *, stop: bool = False) -> None:
        self.errors.append(message)
        self.status = 1
        self.stopped |= stop

    def _next(self) -> str:
        return self.pending.pop() if self.pending else ""

    def _literal(self, part: escapes.Unescaped) -> str:
        self.stopped |= part.stopped
        if self.gnu and part.incomplete:
            self._fail("missing hexadecimal number in escape", stop=True)
            return part.text.partition("\\" + part.incomplete[0])[0]
        for letter in part.incomplete:
            self.errors.append(f"missing {'hex' if letter == 'x' else 'unicode'} digit for \\{letter}")
        return part.text

    def _resolve(self, spec: Spec) -> Spec:
        if not spec.has_star:
            return spec
        width = self._integer() if spec.width == STAR else 0
        return spec.resolved(width, self._integer() if spec.precision == STAR else 0)

    def _convert(self, spec: Spec) -> str:
        conversion = spec.conversion
        if conversion in INTEGER_CONVERSIONS:
            return format_integer(spec, self._integer(signed=conversion in "di"))
        if conversion in FLOAT_CONVERSIONS:
            return self._float(spec)
        text = self._next()
        if conversion == "b":
            dialect = escapes.GNU_ARGUMENT if self.gnu else escapes.BASH_ARGUMENT
            text = self._literal(escapes.unescape(text, dialect))
        elif conversion == "q":
            text = gnu_quote(text) if self.gnu else backslash_quote(text)
        elif conversion == "Q":
            text = backslash_quote(format_bytewise(replace(spec, width=0), text))
            spec = replace(spec, precision=-1)
        elif conversion == "c":
            text, spec = text or "\0", replace(spec, precision=1)
        return format_bytewise(spec, text)

    def _count(self, printed: str) -> None:
        name = self._next()
        if name.isidentifier() and name.isascii():
            self.counts.append((name, len(printed.encode("utf-8", "surrogateescape"))))
        elif name:
            self._fail(f"`{name}': not a valid identifier", stop=True)

    def _time(self, spec: Spec, format: str) -> str:
        from userland.dates.strftime import format_time
        from userland.dates.zones import zone_for

        seconds = self._integer() if self.pending else -1
        seconds = int({-1: time.time(), -2: self.started}.get(seconds, seconds))
        return format_bytewise(spec, format_time(format, seconds, zone_for(self.zone()), gnu=False))

    def _integer(self, *, signed: bool = True) -> int:
        text = self._next()
        if text.startswith(("'", '"')):
            return _character_code(text)
        match = _INTEGER.match(text)
        self._check_number(text, match.end() if match else 0)
        if not match:
            return 0
        sign, hexadecimal, octal, decimal = match.groups()
        value = int(hexadecimal, 16) if hexadecimal else int(octal, 8) if octal else int(decimal[:30])
        value = -value if sign == "-" else value
        low, high = (-(1 << 63), (1 << 63) - 1) if signed else (1 - (1 << 64), (1 << 64) - 1)
        if low <= value <= high:
            return value
        if self.gnu:
            self._fail(f"{locale_quote(text)}: Numerical result out of range")
        else:
            self.errors.append(f"warning: {text}: Numerical result out of range")
        return low if signed and value < 0 else high

    def _float(self, spec: Spec) -> str:
        text = self._next()
        if text.startswith(("'", '"')):
            text = str(_character_code(text))
        if spec.conversion == "f" and _fits_a_double(spec.precision)(text):
            return format_float(spec, float(text))
        from userland.printf.long_double import parse_long_double

        value, length = parse_long_double(text)
        self._check_number(text, length)
        return format_float(spec, value)

    def _check_number(self, text: str, length: int) -> None:
        if length == len(text):
            return
        if self.gnu:
            problem = "value not completely converted" if length else "expected a numeric value"
            self._fail(f"{locale_quote(text)}: {problem}")
        else:
            base = "octal " if re.match("0[0-9]", text) else "hex " if text.startswith("0x") else ""
            self._fail(f"{text}: invalid {base}number")


def _character_code(text: str) -> int:
    """The value of a numeric argument that starts with a quote: the code of its next character."""
    code = ord(text[1]) if len(text) > 1 else 0
    return code - 0xDC00 if 0xDC80 <= code <= 0xDCFF else code
