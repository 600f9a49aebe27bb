"""hexdump and hd: dump bytes in a layout that format strings describe."""

import re
import struct
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile

from kernel.task import Task
from kernel.text import decode, encode
from userland.command import Command
from userland.commands.text.operands import c_count, read_operand
from userland.commands.text.rows import CONTROL_NAMES, ESCAPED_BYTES, INTEGER_CODES, MAX_ROW, PRINTABLE, Rows
from userland.options import Arguments, CommandError, Option
from userland.printf.conversions import SPEC_PATTERN, Spec, format_float, format_integer, format_text
from userland.streams import Inputs

_UNIT = re.compile(r'\s*(?:([0-9]{1,9})\s*)?(?:/\s*([0-9]{1,9})\s*)?"((?:[^"\\]|\\.)*)"\s*', re.DOTALL)
_DIRECTIVE = re.compile(SPEC_PATTERN + r"(?P<letter>_[aA][dox]|_?.?)", re.DOTALL)
_ESCAPES = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_BYTE_FORMS: dict[str, Callable[[int], str]] = {
    "c": chr,
    "_c": ESCAPED_BYTES.__getitem__,
    "_p": lambda code: chr(PRINTABLE[code]),
    "_u": lambda code: (
        CONTROL_NAMES[code]
        if code < 32
        else chr(code)
        if code < 127
        else "del"
        if code == 127
        else f"{code:x}"
    ),
}
_END = '"%07.7_Ax\n"'
_CANNED = {
    "one-byte-octal": (_END, '"%07.7_ax " 16/1 "%03o " "\n"'),
    "one-byte-char": (_END, '"%07.7_ax " 16/1 "%3_c " "\n"'),
    "canonical": ('"%08.8_Ax\n"', '"%08.8_ax  " 8/1 "%02x " "  " 8/1 "%02x "', '"  |" 16/1 "%_p" "|\n"'),
    "two-bytes-decimal": (_END, '"%07.7_ax " 8/2 "  %05u " "\n"'),
    "two-bytes-octal": (_END, '"%07.7_ax " 8/2 " %06o " "\n"'),
    "two-bytes-hex": (_END, '"%07.7_ax " 8/2 "   %04x " "\n"'),
}
_DEFAULT = (_END, '"%07.7_ax " 8/2 "%04x " "\n"')


@dataclass(slots=True)
class _Conversion:
    letter: str
    spec: Spec
    size: int

    def show(self, data: bytes, offset: int) -> str:
        letter, spec = self.letter, self.spec
        if not self.size:
            return format_integer(spec, offset)
        if letter in _BYTE_FORMS:
            return format_text(spec, _BYTE_FORMS[letter](data[0]))
        if letter == "s":
            return format_text(spec, data.partition(b"\0")[0].decode("latin-1"))
        if letter in "eEfgG":
            return format_float(
                spec, struct.unpack("<f" if self.size == 4 else "<d", data.ljust(self.size, b"\0"))[0]
            )
        return format_integer(
            spec, int.from_bytes(data.ljust(self.size, b"\0"), "little", signed=letter in "di")
        )


@dataclass
class _Unit:
    repeats: int
    parts: list[str | _Conversion] = field(default_factory=list)
    size: int = 0
    at_end: bool = False

    @cached_property
    def _template(self) -> tuple[str, str] | None:
        """For a repeated plain integer, formats for `%` and `struct` that do all the repeats at once."""
        match self.parts:
            case [str(before), _Conversion(letter, spec, size), str(after)] if (
                letter in "diouxX"
                and spec.flags in ("", "0", "-")
                and spec.precision < 0
                and self.repeats > 1
            ):
                template = (before + spec.template + after) * self.repeats
                code = INTEGER_CODES[size] if letter in "di" else INTEGER_CODES[size].upper()
                return template[:-1] if after[-1:].isspace() else template, f"<{self.repeats}{code}"
        return None

    def show(self, row: bytes, start: int, offset: int) -> str:
        if self._template and start + self.size * self.repeats <= len(row):
            template, layout = self._template
            return template % struct.unpack_from(layout, row, start)
        output = []
        for _ in range(self.repeats or 1):
            for part in self.parts:
                if isinstance(part, str):
                    output.append(part)
                    continue
                data = row[start : start + part.size]
                output.append(
                    part.show(data, offset + start)
                    if start < len(row) or self.at_end
                    else " " * part.spec.width
                )
                start += part.size
        if self.repeats > 1 and isinstance(last := self.parts[-1], str) and last[-1:].isspace():
            output[-1] = last[:-1]
        return "".join(output)


def _conversion(match: re.Match[str], size: int) -> _Conversion:
    letter = match["letter"]
    if "*" in match[0] or re.search("[0-9]{5}", match[0]):
        raise CommandError(f"bad conversion character {match[0]}")
    spec = Spec.from_match(match, letter[-1:])
    if letter[:2] in ("_a", "_A") and len(letter) == 3:
        return _Conversion(letter, spec, 0)
    if letter == "s" and (size or spec.precision > 0):
        return _Conversion(letter, spec, size or spec.precision)
    if letter not in (*_BYTE_FORMS, *"diouxXeEfgG"):
        raise CommandError(
            "%s requires a precision or a byte count"
            if letter == "s"
            else f"bad conversion character %{letter}"
        )
    sizes = (1,) if letter in _BYTE_FORMS else (8, 4) if letter in "eEfgG" else (4, 1, 2, 8)
    if size and size not in sizes:
        raise CommandError(f"bad byte count for conversion character {letter}")
    return _Conversion(letter, spec, size or sizes[0])


def _parse(text: str) -> list[_Unit]:
    if _UNIT.sub("", text).strip():
        raise CommandError(f"bad format {{{text}}}")
    units = []
    for repeats, size, body in _UNIT.findall(encode(text).decode("latin-1")):
        body = re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), body, flags=re.DOTALL)
        unit, position = _Unit(int(repeats or 0)), 0
        for match in _DIRECTIVE.finditer(body):
            conversion = _conversion(match, int(size or 0))
            if size and unit.size and conversion.size:
                raise CommandError("byte count with multiple conversion characters")
            unit.parts += body[position : match.start()], conversion
            unit.size += conversion.size
            unit.at_end |= conversion.letter.startswith("_A")
            position = match.end()
        unit.parts.append(body[position:])
        units.append(unit)
    return units


class _Layout:
    def __init__(self, formats: list[str]) -> None:
        self._formats = [units for text in formats if (units := _parse(text))]
        sizes = [sum(unit.size * (unit.repeats or 1) for unit in units) for units in self._formats]
        self.row_size = max(sizes, default=0)
        if max([self.row_size, *(unit.repeats for units in self._formats for unit in units)]) > MAX_ROW:
            raise CommandError(f"a format may cover at most {MAX_ROW} bytes")
        for units, size in zip(self._formats, sizes, strict=True):
            if not units[-1].repeats and units[-1].size:
                units[-1].repeats = 1 + (self.row_size - size) // units[-1].size

    def show(self, offset: int, row: bytes) -> str:
        output = []
        for units in self._formats:
            start = 0
            for unit in takewhile(lambda unit: not unit.at_end, units):
                output.append(unit.show(row, start, offset))
                start += unit.size * (unit.repeats or 1)
        return "".join(output)

    def ending(self, offset: int) -> str:
        units = [unit for units in self._formats for unit in units if unit.at_end]
        parts = units[-1].parts if units and offset else []
        return "".join(
            part if isinstance(part, str) else "" if part.size else part.show(b"", offset) for part in parts
        )


def _canonical(offset: int, row: bytes) -> str:
    """`-C` alone, which is nearly every use, without interpreting its formats."""
    return (
        f"{offset:08x}  {row[:8].hex(' '):23}  {row[8:].hex(' '):23}  |{row.translate(PRINTABLE).decode()}|\n"
    )


async def _dump(task: Task, command: str, args: Arguments, formats: list[str]) -> int:
    for key, value in args.given:
        if key == "format-file":
            lines = decode(await read_operand(task, value or "")).split("\n")
            formats += [line for line in lines if not line.lstrip().startswith("#")]
        else:
            formats += [value or ""] if key == "format" else _CANNED.get(key, ())
    layout = _Layout(formats or list(_DEFAULT))
    show = _canonical if tuple(formats) == _CANNED["canonical"] else layout.show
    limit = c_count(args.get("length", ""), "length") if "length" in args else None
    with Inputs(task, command, args.operands) as inputs:
        rows = Rows(task, inputs, limit)
        if layout.row_size and limit != 0:
            await rows.skip(c_count(args.get("skip", "0"), "offset"))
            await rows.dump(layout.row_size, show, squeeze="no-squeezing" not in args)
    await rows.write(layout.ending(rows.offset))
    return inputs.status


_OPTIONS = [
    Option("-b, --one-byte-octal", "bytes in octal"),
    Option("-c, --one-byte-char", "bytes as characters"),
    Option("-C, --canonical", "bytes in hexadecimal, and as text"),
    Option("-d, --two-bytes-decimal", "pairs of bytes in decimal"),
    Option("-o, --two-bytes-octal", "pairs of bytes in octal"),
    Option("-x, --two-bytes-hex", "pairs of bytes in hexadecimal"),
    Option("-e, --format=FORMAT", 'units of COUNT/SIZE "printf format", with %_a, %_A, %_c, %_p and %_u'),
    Option("-f, --format-file=FILE", "read formats from FILE"),
    Option("-n, --length=LENGTH", "stop after LENGTH bytes"),
    Option("-s, --skip=OFFSET", "skip OFFSET bytes first"),
    Option("-v, --no-squeezing", "do not show repeated lines as *"),
]


@Command(
    "hexdump",
    "Print the bytes of the files, by default as hexadecimal words.",
    options=_OPTIONS,
    differences=["`--color` is not implemented. `-s` works on a pipe too."],
)
async def hexdump(task: Task, args: Arguments) -> int:
    return await _dump(task, "hexdump", args, [])


@Command("hd", "The same as hexdump -C.", options=_OPTIONS)
async def hd(task: Task, args: Arguments) -> int:
    return await _dump(task, "hd", args, list(_CANNED["canonical"]))
