"""od: dump bytes as numbers or characters."""

import math
import re
import struct
from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from kernel.task import Task
from userland.command import Command
from userland.commands.text.operands import c_count, keyword
from userland.commands.text.rows import CONTROL_NAMES, ESCAPED_BYTES, INTEGER_CODES, MAX_ROW, PRINTABLE, Rows
from userland.options import Arguments, CommandError, Option
from userland.printf.quoting import locale_quote
from userland.streams import Inputs

_TYPE = re.compile(r"(?:([ac])|([doux])([0-9]{1,9}|[CSIL]|)|(f)([0-9]{1,9}|[FDL]|))(z?)")
_SIZES = {"C": 1, "S": 2, "I": 4, "L": 8, "F": 4, "D": 8}
_SHORTHANDS = {
    "a": "a", "b": "o1", "c": "c", "d": "u2", "f": "fF", "i": "dI", "l": "dL", "o": "o2", "s": "d2",
    "x": "x2",
}  # fmt: skip
_ADDRESSES = {"o": "{:07o}", "d": "{:07d}", "x": "{:06x}", "n": ""}
_NAMED = [name.replace("lf", "nl") for name in CONTROL_NAMES] + ["sp", *map(chr, range(33, 127)), "del"]


@dataclass(frozen=True, slots=True)
class _Type:
    size: int
    code: str
    """For `struct`."""
    width: int
    conversion: str
    """For `%`, after the width."""
    with_text: bool
    convert: Callable[[Any], str] | None = None


def _shortest(value: float, code: str) -> str:
    """The fewest digits that read back as the same float."""
    if not math.isfinite(value):
        return "-nan" if math.isnan(value) and math.copysign(1, value) < 0 else str(value)
    fewest, smallest = (6, 2.0**-126) if code == "f" else (15, 2.0**-1022)
    for digits in range(1 if abs(value) < smallest else fewest, 18):
        text = f"{value:.{digits}g}"
        if array(code, [float(text)])[0] == value:
            break
    return text


@lru_cache(maxsize=32)
def _types(text: str) -> list[_Type]:
    if stray := _TYPE.sub("", text):
        raise CommandError(f"invalid character '{stray[0]}' in type string {locale_quote(text)}")
    return [_type(text, a + b + c, d + e, bool(z)) for a, b, d, c, e, z in _TYPE.findall(text)]


def _type(text: str, letter: str, written: str, with_text: bool) -> _Type:
    if letter in "ac":
        return _Type(1, "B", 3, "s", with_text, (_NAMED * 2 if letter == "a" else ESCAPED_BYTES).__getitem__)
    size = _SIZES.get(written) or int(written or (8 if letter == "f" else 4))
    if size not in ((4, 8) if letter == "f" else INTEGER_CODES) or letter + written == "fL":
        raise CommandError(
            f"invalid type string {locale_quote(text)};\nthis system doesn't provide that size"
        )
    if letter == "f":
        code = "f" if size == 4 else "d"
        return _Type(
            size, code, 15 if size == 4 else 24, "s", with_text, lambda value: _shortest(value, code)
        )
    if letter == "d":
        return _Type(size, INTEGER_CODES[size], len(str(-(256**size) // 2)), "d", with_text)
    width = len(f"%{letter}" % (256**size - 1))
    return _Type(
        size, INTEGER_CODES[size].upper(), width, letter if letter == "u" else f".{width}{letter}", with_text
    )


class _Line:
    """Shows a row as one type, spread over `columns` so that it lines up with the other types."""

    def __init__(self, kind: _Type, row_size: int, columns: int, order: str) -> None:
        self._kind, self._columns, self._order = kind, columns, order
        fields = row_size // kind.size
        spare = columns - kind.width * fields
        widths = [kind.width + spare * n // fields - spare * (n - 1) // fields for n in range(fields, 0, -1)]
        self._fields = [f"%{width}{kind.conversion}" for width in widths]

    def show(self, row: bytes) -> str:
        kind = self._kind
        fields = -(-len(row) // kind.size)
        values = struct.unpack(f"{self._order}{fields}{kind.code}", row.ljust(fields * kind.size, b"\0"))
        text = "".join(self._fields[:fields]) % (tuple(map(kind.convert, values)) if kind.convert else values)
        return (
            f"{text.ljust(self._columns)}  >{row.translate(PRINTABLE).decode()}<" if kind.with_text else text
        )


async def _row_size(task: Task, args: Arguments, kinds: Sequence[_Type]) -> int:
    unit = max(kind.size for kind in kinds)
    size = c_count(args.get("width", "32"), "-w argument", MAX_ROW) if "width" in args else 16
    if size and not size % unit:
        return size
    await task.warn(f"od: warning: invalid width {size}; using {unit} instead")
    return unit


@Command(
    "od",
    "Print the bytes of the files as numbers or characters, by default as octal words.",
    options=[
        Option("-A, --address-radix=RADIX", "show offsets in d, o or x, or n for none"),
        Option("--endian=ORDER", "big or little"),
        Option("-j, --skip-bytes=BYTES", "skip BYTES first"),
        Option("-N, --read-bytes=BYTES", "stop after BYTES"),
        Option("-t, --format=TYPE", "a (names), c (characters), or d, f, o, u or x with a size; z adds text"),
        Option("-v, --output-duplicates", "do not show repeated lines as *"),
        Option("-w[BYTES], --width[=BYTES]", "show BYTES a line (32)"),
        *(
            Option(f"-{key}{', -h' * (key == 'x')}", f"the same as -t {kind}")
            for key, kind in _SHORTHANDS.items()
        ),
    ],
    differences=["`-S`, `--traditional`, offset operands and `-t fL` are not implemented."],
)
async def od(task: Task, args: Arguments) -> int:
    written = [(value or "") if key == "format" else _SHORTHANDS.get(key, "") for key, value in args.given]
    kinds = [kind for text in written for kind in _types(text)] or _types("o2")
    if (radix := args.get("address-radix", "o")[:1]) not in _ADDRESSES:
        raise CommandError(f"invalid output address radix '{radix}'; it must be one character from [doxn]")
    address = _ADDRESSES[radix].format
    order = ">" if keyword(args.get("endian", "little"), "--endian", ("big", "little")) == "big" else "<"
    size = await _row_size(task, args, kinds)
    columns = max((kind.width + 1) * (size // kind.size) for kind in kinds)
    lines, gap = [_Line(kind, size, columns, order) for kind in kinds], "\n" + " " * len(address(0))
    limit = c_count(args.get("read-bytes", ""), "-N argument") if "read-bytes" in args else None

    def show(offset: int, row: bytes) -> str:
        return address(offset) + gap.join([line.show(row) for line in lines]) + "\n"

    with Inputs(task, "od", args.operands) as inputs:
        rows = Rows(task, inputs, limit)
        if not await rows.skip(c_count(args.get("skip-bytes", "0"), "-j argument")):
            raise CommandError("cannot skip past end of combined input")
        await rows.dump(size, show, squeeze="output-duplicates" not in args)
    if rows.opened and radix != "n":
        await task.write(address(rows.offset).encode() + b"\n")
    return inputs.status
