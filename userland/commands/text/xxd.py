"""xxd: make a hexadecimal dump, or turn one back into bytes."""

import re

from kernel.files import BLOCK, O_CREAT, O_WRONLY, File
from kernel.task import Task
from kernel.text import encode
from userland.command import Command
from userland.commands.text.destination import Destination
from userland.commands.text.lines import read_lines
from userland.commands.text.operands import c_count, operands
from userland.commands.text.rows import MAX_ROW, PRINTABLE, Rows
from userland.options import Arguments, CommandError, Option
from userland.streams import Inputs, Reader, open_input

_WORD = re.compile(
    r"--?(autoskip|bits|capitalize|cols|groupsize|include|len|name|offset|plain|postscript|ps|revert|seek|skip)"
)
_DIGIT = rb"[0-9a-fA-F]"
_ADDRESSED = re.compile(rb"[^0-9a-fA-F]*(%b{1,16}).(.*)" % _DIGIT, re.DOTALL)
_PAIRS = re.compile(rb"[^0-9a-fA-F]*+((?:%b{2}[^0-9a-fA-F]?)*)" % _DIGIT)
_PAIR = re.compile(_DIGIT * 2)
_MAX_COLUMNS = 256
_UNREADABLE, _UNSEEKABLE, _BACKWARDS = 2, 4, 5


def _shorten(words: list[str]) -> list[str]:
    """xxd spells its long options with one dash."""
    return [
        "-C" if "capitalize" in word else f"-{word.lstrip('-')[0]}" if _WORD.fullmatch(word) else word
        for word in words
    ]


def _offset(args: Arguments, key: str) -> int:
    text = args.get(key, "0").removeprefix("+")
    return c_count(text.removeprefix("-"), "offset") * (-1 if text.startswith("-") else 1)


class _Table:
    """The usual layout: address, groups of digits, text."""

    def __init__(self, args: Arguments, columns: int) -> None:
        self._bits, self._swapped, self._upper = "b" in args, "e" in args, "u" in args
        group = c_count(args.get("g", "1" if self._bits else "4" if self._swapped else "2"), "group size")
        self._group = group = min(group or columns, columns)
        if self._swapped and group & (group - 1):
            raise CommandError("number of octets per group must be a power of 2 with -e.")
        self._width = ((group * (8 if self._bits else 2) + 1) * columns - 1) // group
        self._address = "{:08d}" if "d" in args else "{:08x}"
        self._shift = _offset(args, "o")
        self._zeros = bytes(columns) if "a" in args else None
        self._held: list[str] = []

    def show(self, offset: int, row: bytes) -> str:
        group = self._group
        if self._bits or self._swapped:
            groups = [row[start : start + group] for start in range(0, len(row), group)]
            if self._bits:
                digits = " ".join(f"{int.from_bytes(part):0{8 * len(part)}b}" for part in groups)
            else:
                digits = " ".join(part[::-1].hex().rjust(2 * group) for part in groups)
        else:
            digits = row.hex(" ", -group)
        digits = (digits.upper() if self._upper else digits).ljust(self._width)
        address = self._address.format((offset + self._shift) % 2**64)
        line = f"{address}: {digits}  {row.translate(PRINTABLE).decode()}\n"
        if row != self._zeros:
            return self._release() + line if self._held else line
        self._held[3:] = [line]
        return line if len(self._held) == 1 else ""

    def _release(self) -> str:
        """What stands for the rows of zeros after the first: a single one is shown, and more are a star."""
        held, self._held = self._held[1:], []
        return "*\n" if len(held) > 1 else "".join(held)

    def ending(self) -> str:
        last = self._held.pop() if len(self._held) > 1 else ""
        return self._release() + last


async def _include(rows: Rows, args: Arguments, columns: int) -> None:
    name = args.get("n", args.operands[0] if args.operands[:1] not in ([], ["-"]) else "")
    name = "__" * name[:1].isdigit() + re.sub(rb"[^A-Za-z0-9]", b"_", encode(name)).decode()
    name, length = (name.upper(), "LEN") if "C" in args else (name, "len")
    template, start = "0X%02X" if "u" in args else "0x%02x", rows.offset

    def show(offset: int, row: bytes) -> str:
        return ("  " if offset == start else ",\n  ") + ", ".join([template] * len(row)) % tuple(row)

    await rows.write(f"unsigned char {name}[] = {{\n" * bool(name))
    await rows.dump(columns, show, squeeze=False)
    await rows.write("\n" * (rows.offset > start))
    await rows.write(f"}};\nunsigned int {name}_{length} = {rows.offset - start};\n" * bool(name))


async def _dump(rows: Rows, args: Arguments, columns: int) -> None:
    if "i" in args:
        await _include(rows, args, columns)
    elif "p" in args:
        upper, end = "u" in args, "" if args.get("c") == "0" else "\n"
        await rows.dump(
            columns, lambda _, row: (row.hex().upper() if upper else row.hex()) + end, squeeze=False
        )
        await rows.write("" if end else "\n")
    else:
        table = _Table(args, columns)
        await rows.dump(columns, table.show, squeeze=False)
        await rows.write(table.ending())


async def _revert_plain(task: Task, reader: Reader, output: File) -> None:
    odd = b""
    async for block in reader:
        digits = odd + block.translate(None, b" \t\r\n")
        whole = len(digits.rstrip(b"0123456789abcdefABCDEF"))
        whole += (len(digits) - whole) & ~1
        odd = digits[whole:]
        await task.write(
            bytes.fromhex(b"".join(re.findall(rb"(?:%b{2})+" % _DIGIT, digits[:whole])).decode()), output
        )


async def _revert(task: Task, reader: Reader, output: File, columns: int, shift: int) -> None:
    """Each line's bytes go to its address, so a dump of a few lines patches a file."""
    position, pending = 0, bytearray()
    while lines := await read_lines(reader):
        for match in filter(None, map(_ADDRESSED.match, lines)):
            if gap := int(match[1], 16) + shift - position:
                await task.write(bytes(pending), output)
                pending.clear()
                await _move(task, output, gap)
            pairs = _PAIRS.match(match[2])
            data = bytes.fromhex(b"".join(_PAIR.findall(pairs[1] if pairs else b"")[:columns]).decode())
            pending += data
            position += gap + len(data)
        await task.write(bytes(pending), output)
        pending.clear()


async def _move(task: Task, output: File, gap: int) -> None:
    if output.stat().is_file:
        output.seek(gap, 1)
    elif gap < 0:
        raise CommandError("Sorry, cannot seek backwards.", _BACKWARDS)
    else:
        for done in range(0, gap, BLOCK):
            await task.write(bytes(min(BLOCK, gap - done)), output)


async def _run_revert(task: Task, args: Arguments, source: str, target: str, columns: int) -> None:
    if args.last_of("b", "e", "i"):
        raise CommandError("Sorry, cannot revert this type of hexdump", 255)
    with await open_input(task, source) as file:
        async with Destination(task, target, [source], O_WRONLY | O_CREAT) as output:
            if "p" in args:
                await _move(task, output, _offset(args, "s"))
                await _revert_plain(task, Reader(task, file), output)
            else:
                await _revert(task, Reader(task, file), output, columns, _offset(args, "s"))


@Command(
    "xxd",
    "Print a hexadecimal dump, or turn one back into bytes.",
    usage="[OPTION]... [INFILE [OUTFILE]]",
    options=[
        Option("-a", "show a run of zero lines as *"),
        Option("-b", "show bits"),
        Option("-C", "with -i, use capitals for the names"),
        Option("-c COLS", "show COLS bytes a line"),
        Option("-d", "show offsets in decimal"),
        Option("-e", "show little-endian groups"),
        Option("-g BYTES", "group BYTES bytes"),
        Option("-i", "write a C array"),
        Option("-l LEN", "stop after LEN bytes"),
        Option("-n NAME", "with -i, the name of the array"),
        Option("-o OFFSET", "add OFFSET to the offsets shown"),
        Option("-p", "show only the digits"),
        Option("-r", "turn a dump into bytes, patching OUTFILE"),
        Option("-s OFFSET", "start at OFFSET, from the end if it is negative"),
        Option("-u", "use capital digits"),
    ],
    differences=["`-E` is not implemented. Letters can be combined: `-rp` is `-r -p`."],
    prepare=_shorten,
)
async def xxd(task: Task, args: Arguments) -> int:
    source, target = operands(args, 0, 2)
    columns = c_count(args.get("c", "0"), "number of columns", MAX_ROW if "p" in args else _MAX_COLUMNS)
    columns = columns or (30 if "p" in args else 12 if "i" in args else 6 if "b" in args else 16)
    try:
        stat = task.file(0).stat() if source == "-" else await task.fs.stat(source)
    except OSError as failure:
        raise CommandError(f"{source}: {failure.strerror}", _UNREADABLE) from None
    if "r" in args:
        await _run_revert(task, args, source, target, columns)
        return 0
    start = _offset(args, "s")
    if start < 0 and (start := start + stat.size) < 0:
        raise CommandError("Sorry, cannot seek.", _UNSEEKABLE)
    with Inputs(task, "xxd", [source]) as inputs:
        async with Destination(task, target, [source]) as output:
            rows = Rows(task, inputs, c_count(args.get("l", ""), "length") if "l" in args else None, output)
            if not await rows.skip(start) and not stat.is_file:
                raise CommandError("Sorry, cannot seek.", _UNSEEKABLE)
            await _dump(rows, args, columns)
    return inputs.status and _UNREADABLE
