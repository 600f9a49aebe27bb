"""seq: print a sequence of numbers."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from kernel.task import Task
from kernel.text import encode
from userland.command import Command
from userland.commands.text.operands import operands
from userland.instant import Result
from userland.options import Arguments, CommandError, Option, UsageError
from userland.printf.quoting import locale_quote

_DECIMAL = re.compile(r"\s*([-+]?)(?=\.?[0-9])([0-9]{0,400})(?:\.([0-9]{0,400}))?(?:[eE]([-+]?[0-9]{1,3}))?")
_HEXADECIMAL = re.compile(r"\s*[-+]?0[xX][0-9a-fA-F]{1,99}")
_INFINITY = re.compile(r"\s*([-+]?)inf(?:inity)?", re.IGNORECASE)
_NEGATIVE = re.compile(r"-[.0-9]")
_TAKES_VALUE = re.compile(r"-w*[fs]|--[fs][a-z]*")
_BATCH = 8192


@dataclass(slots=True)
class _Number:
    """`digits / 10**places`, so that stepping is exact."""

    digits: int
    places: int = 0
    whole_width: int = 0
    """How many characters were written before the point."""
    negative_zero: bool = False
    infinite: bool = False

    def scaled(self, places: int) -> int:
        return int(self.digits * 10 ** (places - self.places))


def _parse(text: str) -> _Number:
    if match := _DECIMAL.fullmatch(text):
        sign, whole, fraction, exponent = match.groups("")
        digits, shift = int(sign + whole + fraction), int(exponent or 0)
        places = len(fraction) - shift
        width = (sign == "-") + max(len(whole) + shift, 1)
        return _Number(digits * 10 ** max(-places, 0), max(places, 0), width, sign == "-" and not digits)
    if _HEXADECIMAL.fullmatch(text):
        return _Number(int(text, 16))
    if match := _INFINITY.fullmatch(text):
        return _Number(int(match[1] + "1" + "0" * 2000), infinite=True)
    kind = "‘not-a-number’" if text.lower().lstrip("+-") == "nan" else "floating point"
    raise UsageError(f"invalid {kind} argument: {locale_quote(text)}")


def _end_options_at_number(words: list[str]) -> list[str]:
    position = 0
    while position < len(words) and words[position].startswith("-") and words[position] != "--":
        if _NEGATIVE.match(words[position]):
            return [*words[:position], "--", *words[position:]]
        position += 2 if _TAKES_VALUE.fullmatch(words[position]) else 1
    return words


def _formatter(text: str, places: int) -> Callable[[int], str]:
    """Shows a scaled value as `-f` asks."""
    from fractions import Fraction

    from userland.printf.conversions import SPEC_PATTERN, FieldTooWideError, Spec, format_float
    from userland.printf.long_double import to_long_double

    match = re.fullmatch(f"(?P<before>(?:[^%]|%%)*+){SPEC_PATTERN}L?(?P<letter>.?)(?P<after>.*)", text, re.S)
    about = f"format {locale_quote(text)}"
    if not match:
        raise CommandError(f"{about} has no % directive")
    letter = "*" if "*" in (match["width"], match["precision"]) else match["letter"]
    if not letter or letter not in "efgaEFGA":
        raise CommandError(f"{about} has unknown %{letter} directive" if letter else f"{about} ends in %")
    if "%" in match["after"].replace("%%", ""):
        raise CommandError(f"{about} has too many % directives")
    try:
        spec = Spec.from_match(match, letter)
    except FieldTooWideError as failure:
        raise CommandError(str(failure)) from None
    before, after, unit = match["before"].replace("%%", "%"), match["after"].replace("%%", "%"), 10**places

    def show(value: int) -> str:
        fits_double = not places and abs(value) < 2**53 and letter not in "aA"
        return (
            before
            + format_float(spec, float(value) if fits_double else to_long_double(Fraction(value, unit)))
            + after
        )

    return show


def fixed_point(digits: int, places: int) -> str:
    """`digits / 10**places`, written out."""
    text = str(abs(digits)).zfill(places + 1)
    return "-" * (digits < 0) + (f"{text[:-places]}.{text[-places:]}" if places else text)


def _printer(args: Arguments, _: object) -> Result | None:
    """For a short run of small, whole numbers."""
    words = args.operands
    if (
        args.given
        or not 0 < len(words) < 3
        or not all(word.isdigit() and word.isascii() and len(word) < 9 for word in words)
    ):
        return None
    values = range(int(words[0]) if len(words) == 2 else 1, int(words[-1]) + 1)
    if not 0 < len(values) <= _BATCH:
        return None
    return (_each_after("\n", values)[1:] + "\n").encode(), 0


@cache
def _last_digits() -> list[str]:
    return [f"{number:03}" for number in range(1000)]


def _each_after(separator: str, values: range) -> str:
    """Spelling out a number is slow, so a run of them is made a thousand at a time."""
    start = values.start
    if values.step != 1 or start < 0:
        return (separator.replace("%", "%%") + "%d") * len(values) % tuple(values)
    text = separator.join(["", *map(str, range(start, min(values.stop, 100)))])
    for thousand in range(start // 1000, -(-values.stop // 1000)):
        first, stop = max(start, 100) - thousand * 1000, values.stop - thousand * 1000
        text += f"{separator}{thousand or ''}".join(["", *_last_digits()[max(first, 0) : stop]])
    return text


@Command(
    "seq",
    "Print the numbers from FIRST to LAST, in steps of INCREMENT.",
    usage="[OPTION]... [FIRST [INCREMENT]] LAST",
    options=[
        Option("-f, --format=FORMAT", "use a printf floating-point FORMAT"),
        Option("-s, --separator=STRING", "separate numbers with STRING, not newline"),
        Option("-w, --equal-width", "pad with zeros to one width"),
    ],
    differences=[
        "Steps are exact decimals.",
        "Hexadecimal operands must be whole, and only LAST may be infinite.",
        "`-f` shows `-0` as 0.",
    ],
    permute=False,
    prepare=_end_options_at_number,
    printer=_printer,
)
async def seq(task: Task, args: Arguments) -> int:
    operands(args, 1, 3)
    *leading, last = map(_parse, args.operands)
    first, step = [*leading, _Number(1, 0, 1), _Number(1)][:2]
    if not step.digits:
        raise UsageError(f"invalid Zero increment value: {locale_quote(args.operands[1])}")
    if first.infinite or step.infinite:
        raise CommandError("only LAST may be infinite")
    if "format" in args and "equal-width" in args:
        raise UsageError("format string may not be specified when printing equal width strings")
    places = max(first.places, step.places)
    finest, direction = max(places, last.places), 1 if step.digits > 0 else -1
    stop = direction * (direction * last.scaled(finest) // 10 ** (finest - places) + 1)
    values = range(first.scaled(places), stop, step.scaled(places))
    width = max(first.whole_width, last.whole_width) + places + bool(places) if "equal-width" in args else 0
    show = (
        _formatter(args.get("format", ""), places)
        if "format" in args
        else lambda value: fixed_point(value, places).zfill(width)
    )
    if not values:
        return 0
    separator = args.get("separator", "\n")
    plain = not (places or width or "format" in args)
    signed = first.negative_zero and "format" not in args
    text = "-" + fixed_point(0, places).zfill(width - 1) if signed else show(values[0])
    values = values[1:]
    while True:
        batch, values = values[:_BATCH], values[_BATCH:]
        text += _each_after(separator, batch) if plain else separator.join(["", *map(show, batch)])
        await task.write(encode(text if values else text + "\n"))
        if not values:
            return 0
        text = ""
