"""numfmt: convert numbers to and from forms such as 1.5K."""

import re

from kernel.task import Task
from kernel.text import decode, encode
from userland.command import Command
from userland.commands.text.lines import ZERO_TERMINATED, line_end
from userland.commands.text.operands import MAX_WIDTH, count, keyword
from userland.commands.text.ranges import END, parse_ranges
from userland.commands.text.seq import fixed_point
from userland.options import Arguments, CommandError, Option
from userland.printf.quoting import locale_quote
from userland.sizes import UNITS
from userland.streams import Reader

_NUMBER = re.compile(r"(-?(?:[0-9]*\.([0-9]+)|[0-9]+(?![0-9.])))[ \t]*(.?)(.*)", re.DOTALL)
_FORMAT = re.compile(r"((?:[^%]|%%)*+)%([ '0]*)(-?[0-9]{0,4})(?:\.([0-9]{0,2}))?f((?:[^%]|%%)*)", re.DOTALL)
_FIELD = re.compile(r"([ \t\n]*)([^ \t\n]*)([ \t\n]?)")
_SCALES = ("none", "si", "iec", "iec-i")
_ROUNDINGS = ("up", "down", "from-zero", "towards-zero", "nearest")
_MAX_DIGITS = 27
_EXACT_DIGITS = 19
_INVALID = 2


class _BadNumberError(Exception):
    pass


def _unit_size(text: str) -> int:
    """Here `K` is 1000 and `Ki` is 1024."""
    return count(text if text[-1:].isdigit() else text + "B", "unit size", 1, suffixes=UNITS)


class _Converter:
    def __init__(self, args: Arguments) -> None:
        self._from = keyword(args.get("from", "none"), "--from", ("auto", *_SCALES))
        self._to = keyword(args.get("to", "none"), "--to", _SCALES)
        self._rounding = keyword(args.get("round", "from-zero"), "--round", _ROUNDINGS)
        self._from_unit, self._to_unit = (_unit_size(args.get(key, "1")) for key in ("from-unit", "to-unit"))
        self._suffix = args.get("suffix", "")
        padding = args.get("padding", "")
        self._padding = (
            count(padding.removeprefix("-"), "padding value", 1, MAX_WIDTH) if "padding" in args else 0
        )
        self._padding *= -1 if padding.startswith("-") else 1
        if "grouping" in args and ("format" in args or self._to != "none"):
            raise CommandError(
                f"--grouping cannot be combined with {'--format' if 'format' in args else '--to'}"
            )
        if not (match := _FORMAT.fullmatch(text := args.get("format", "%f"))):
            raise CommandError(f"invalid format {locale_quote(text)}, directive must be %[0]['][-][N][.][N]f")
        self._before, self._after = match[1].replace("%%", "%"), match[5].replace("%%", "%")
        self._precision = None if match[4] is None else int(match[4] or 0)
        width = int(match[3]) if match[3].strip("-") else 0
        self._zeros = width if "0" in match[2] and width > 0 else 0
        self._padding = self._padding if self._zeros else width or self._padding

    def convert(self, text: str, keep_width: int) -> str:
        top, bottom, places = self._read(text.removesuffix(self._suffix).lstrip(" \t"))
        shown = self._show(top * self._from_unit, bottom * self._to_unit, places) + self._suffix
        padding = self._padding or keep_width
        return self._before + (shown.rjust(padding) if padding > 0 else shown.ljust(-padding)) + self._after

    def _read(self, text: str) -> tuple[int, int, int]:
        """A numerator, a denominator, and the decimal places to keep."""
        if not (match := _NUMBER.fullmatch(text)):
            raise _BadNumberError(f"invalid number: {locale_quote(text)}")
        number, fraction, unit, rest = match.groups("")
        if max(len(number) - len(fraction), len(fraction)) > _MAX_DIGITS:
            raise _BadNumberError(f"value too large to be converted: {locale_quote(text)}")
        if unit not in UNITS:
            raise _BadNumberError(f"invalid suffix in input: {locale_quote(text)}")
        digits = int(number.replace(".", ""))
        if not unit:
            return digits, 10 ** len(fraction), len(fraction)
        if self._from == "none":
            raise _BadNumberError(f"rejecting suffix in input: {locale_quote(text)} (consider using --from)")
        binary = rest.startswith("i") and self._from in ("auto", "iec-i")
        if self._from == "iec-i" and not binary:
            raise _BadNumberError(f"missing 'i' suffix in input: {locale_quote(text)} (e.g Ki/Mi/Gi)")
        if rest[binary:]:
            raise _BadNumberError(
                f"invalid suffix in input {locale_quote(text)}: {locale_quote(rest[binary:])}"
            )
        base = 1024 if binary or self._from == "iec" else 1000
        return digits * base ** (UNITS.index(unit) + 1), 10 ** len(fraction), 0

    def _round(self, top: int, bottom: int) -> int:
        how = self._rounding
        away = how == "from-zero" or how == ("up" if top > 0 else "down")
        whole = (abs(top) + (bottom // 2 if how == "nearest" else bottom - 1 if away else 0)) // bottom
        return -whole if top < 0 else whole

    def _show(self, top: int, bottom: int, places: int) -> str:
        """The value is the fraction `top / bottom`."""
        precision = self._precision
        if self._to == "none":
            places = places if precision is None else precision
            if len(str(abs(top) // bottom)) + places > _EXACT_DIGITS:
                raise _BadNumberError(
                    f"value too large to be printed: '{top / bottom:g}' (consider using --to)"
                )
            return fixed_point(self._round(top * 10**places, bottom), places).zfill(self._zeros)
        base, power = 1000 if self._to == "si" else 1024, 0
        while abs(top) >= base * bottom:
            bottom, power = bottom * base, power + 1
        scale = 10 ** (int(abs(top) < 10 * bottom) if precision is None else min(precision, 3 * power))
        top, bottom = self._round(top * scale, bottom), scale
        if abs(top) >= base * bottom:
            bottom, power = bottom * base, power + 1
        if power > len(UNITS):
            raise _BadNumberError("value too large to be printed (cannot handle values > 999Y)")
        places = int(0 < abs(top) < 10 * bottom and power > 0) if precision is None else precision
        unit = UNITS[power - 1] + "i" * (self._to == "iec-i") if power else ""
        digits, rest = divmod(top * 10**places, bottom)
        digits += 2 * rest + digits % 2 > bottom  # A half goes to the even side, as in printf.
        return fixed_point(digits, places).zfill(self._zeros) + unit


class _Lines:
    def __init__(self, task: Task, args: Arguments) -> None:
        self._task, self._converter = task, _Converter(args)
        self._delimiter = args.get("delimiter")
        if self._delimiter is not None and len(encode(self._delimiter)) > 1:
            raise CommandError("the delimiter must be a single character")
        if len(args.all("field")) > 1:
            raise CommandError("multiple field specifications")
        fields = args.get("field", "1")
        self._ranges = [(0, END)] if fields == "-" else parse_ranges(fields)
        self._invalid = keyword(
            args.get("invalid", "abort"), "--invalid", ("abort", "fail", "warn", "ignore")
        )
        self.status = 0

    def _fields(self, line: str) -> list[str]:
        if self._delimiter is not None:
            return line.split(self._delimiter or "\0")
        fields = []
        for blanks, word, gap in _FIELD.findall(line):
            fields.append(blanks + word)
            if not gap:
                break
        return fields

    async def print(self, line: str, end: str) -> None:
        fields, joint = self._fields(line), " " if self._delimiter is None else self._delimiter
        for at, field in enumerate(fields):
            if not any(start <= at < stop for start, stop in self._ranges):
                continue
            aligned = self._delimiter is None and (at or field[:1].isspace())
            try:
                fields[at] = self._converter.convert(field, len(field) if aligned else 0)
            except _BadNumberError as failure:
                if self._invalid == "abort":
                    await self._task.write(encode(joint.join([*fields[:at], ""])))
                    raise CommandError(str(failure), _INVALID) from None
                if self._invalid != "ignore":
                    await self._task.warn(f"numfmt: {failure}")
                self.status = _INVALID if self._invalid == "fail" else 0
        await self._task.write(encode(joint.join(fields) + end))


@Command(
    "numfmt",
    "Reformat each NUMBER, or the numbers on standard input.",
    usage="[OPTION]... [NUMBER]...",
    options=[
        Option("-d, --delimiter=X", "fields end at X, not at blanks"),
        Option("--field=FIELDS", "convert these fields, as cut lists them (1)"),
        Option("--format=FORMAT", "use a printf FORMAT with one %f"),
        Option("--from=UNIT", "read suffixes: none, auto, si, iec or iec-i"),
        Option("--from-unit=N", "the input counts units of N"),
        Option("--grouping", "group digits as the locale does, which is not at all"),
        Option("--header[=N]", "copy the first N lines as they are (1)"),
        Option("--invalid=MODE", "for a bad number: abort, fail, warn or ignore"),
        Option("--padding=N", "align right in N columns, or left if N is negative"),
        Option("--round=METHOD", ", ".join(_ROUNDINGS)),
        Option("--suffix=SUFFIX", "add SUFFIX to output, and accept it on input"),
        Option("--to=UNIT", "write suffixes: none, si, iec or iec-i"),
        Option("--to-unit=N", "the output counts units of N"),
        ZERO_TERMINATED,
    ],
    differences=["Arithmetic is exact, so a last digit can differ where GNU's floating point is not."],
)
async def numfmt(task: Task, args: Arguments) -> int:
    lines, end = _Lines(task, args), line_end(args).decode()
    headers = count(args.get("header", "1"), "header value", 1) if "header" in args else 0
    for number in args.operands:
        await lines.print(number, end)
    if args.operands:
        return lines.status
    async for block in Reader(task, task.file(0)).lines(end.encode()):
        for line, ending in re.findall(f"(?=.)([^{end}]*)({end}?)", decode(block), re.DOTALL):
            headers -= 1
            await (task.write(encode(line + ending)) if headers >= 0 else lines.print(line, ending))
    return lines.status
