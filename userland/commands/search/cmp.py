"""cmp: compare two files byte by byte."""

import re
import sys

from kernel.task import Task
from kernel.text import encode
from userland.command import Command
from userland.diff.myers import common_prefix
from userland.options import Arguments, CommandError, Option, UsageError
from userland.sizes import parse_size
from userland.streams import Reader, open_input

_CHUNK = 16 * 1024


def _count(text: str, option: str) -> int:
    try:
        if re.fullmatch("0[xX][0-9a-fA-F]+|0[0-7]+", text):
            return int(text, 16 if text[1] in "xX" else 8)
        return parse_size(text, "kKMGTPEZY")
    except ValueError:
        raise UsageError(f"invalid {option} value '{text}'") from None


def _shown(byte: int) -> str:
    low = byte & 127
    return "M-" * (byte > 127) + (chr(low) if 32 <= low < 127 else "^" + chr(low ^ 64))


class _Input:
    def __init__(self, reader: Reader, skip: int) -> None:
        self.name = reader.name
        self.data = b""
        self._reader = reader
        self._skip = skip
        stat = reader.file.stat()
        self.size = max(0, stat.size - skip) if stat.is_file else sys.maxsize

    async def fill(self) -> None:
        try:
            while not self.data and (block := await self._reader.read()):
                self.data, self._skip = block[self._skip :], max(0, self._skip - len(block))
        except OSError as failure:
            failure.filename = self.name
            raise


async def _compare(task: Task, args: Arguments, left: _Input, right: _Input, limit: int) -> int:
    listing, with_bytes = "verbose" in args, "print-bytes" in args
    width = (
        len(str(min(limit, left.size, right.size))) if min(limit, left.size, right.size) < sys.maxsize else 19
    )
    offset = lines = status = 0
    last = b""
    while offset < limit:
        await left.fill()
        await right.fill()
        size = min(len(left.data), len(right.data), limit - offset, _CHUNK if listing else limit)
        if not size:
            break
        ours, theirs = left.data[:size], right.data[:size]
        if ours != theirs:
            if "quiet" in args:
                return 1
            if not listing:
                at = common_prefix(ours, 0, theirs, 0, size)
                line = lines + ours.count(b"\n", 0, at) + 1
                detail = (
                    f" is {ours[at]:3o} {_shown(ours[at])} {theirs[at]:3o} {_shown(theirs[at])}" * with_bytes
                )
                await task.write(
                    encode(f"{left.name} {right.name} differ: byte {offset + at + 1}, line {line}{detail}\n")
                )
                return 1
            status = 1
            await task.write(_listing(ours, theirs, offset, width, with_bytes))
        left.data, right.data = left.data[size:], right.data[size:]
        offset, lines, last = offset + size, lines + ours.count(b"\n"), ours[-1:]
    if offset >= limit or not (left.data or right.data):
        return status
    if "quiet" not in args:
        line_note = "" if listing else f", line {lines}" if last == b"\n" else f", in line {lines + 1}"
        where = f"after byte {offset}{line_note}" if offset else "which is empty"
        await task.warn(f"cmp: EOF on {right.name if left.data else left.name} {where}")
    return 1


def _listing(ours: bytes, theirs: bytes, offset: int, width: int, with_bytes: bool) -> bytes:
    rows = (
        f"{at:{width}} {a:3o} {_shown(a):4} {b:3o} {_shown(b)}\n"
        if with_bytes
        else f"{at:{width}} {a:3o} {b:3o}\n"
        for at, (a, b) in enumerate(zip(ours, theirs, strict=True), offset + 1)
        if a != b
    )
    return "".join(rows).encode()


@Command(
    "cmp",
    "Compare two files byte by byte.",
    usage="[OPTION]... FILE1 [FILE2 [SKIP1 [SKIP2]]]",
    options=(
        Option("-b, --print-bytes", "show the bytes that differ"),
        Option("-i, --ignore-initial=SKIP", "skip SKIP bytes of both files, or with SKIP1:SKIP2 of each"),
        Option("-l, --verbose", "list every byte that differs"),
        Option("-n, --bytes=LIMIT", "compare at most LIMIT bytes"),
        Option("-s, --quiet, --silent", "print nothing"),
        Option("-v, --version", "show the version"),
    ),
    failure=2,
)
async def cmp(task: Task, args: Arguments) -> int:
    operands = args.operands
    if not operands:
        raise UsageError(f"missing operand after '{task.argv[-1]}'")
    if len(operands) > 4:
        raise UsageError(f"extra operand '{operands[4]}'")
    if "verbose" in args and "quiet" in args:
        raise UsageError("options -l and -s are incompatible")
    first, _, second = args.get("ignore-initial", "0").partition(":")
    skips = [_count(text, "--ignore-initial") for text in (first, second or first)]
    for index, text in enumerate(operands[2:]):
        skips[index] = max(skips[index], _count(text, "--ignore-initial"))
    limit = min([_count(text, "--bytes") for text in args.all("bytes")], default=sys.maxsize)
    names = [*operands, "-"][:2]
    try:
        with await open_input(task, names[0]) as left, await open_input(task, names[1]) as right:
            if left is right:
                return 0
            inputs = (
                _Input(Reader(task, left, names[0]), skips[0]),
                _Input(Reader(task, right, names[1]), skips[1]),
            )
            return await _compare(task, args, *inputs, limit)
    except OSError as failure:
        if "quiet" in args:
            return 2
        raise CommandError(f"{failure.filename}: {failure.strerror}") from None
