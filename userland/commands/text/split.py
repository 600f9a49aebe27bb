"""split: cut a file into pieces."""

import re
from collections.abc import Iterator
from itertools import count as counting
from string import ascii_lowercase

from kernel.files import BLOCK, WRITE, BytesFile, File
from kernel.pipe import make_pipe
from kernel.runtimes import launch
from kernel.signals import SIGPIPE
from kernel.task import Task
from kernel.text import encode
from userland.command import Command
from userland.commands.text.destination import is_one_of
from userland.commands.text.ends import Amount
from userland.commands.text.lines import split_lines
from userland.commands.text.operands import count, operands
from userland.options import Arguments, CommandError, Option, UsageError
from userland.printf.quoting import locale_quote
from userland.streams import Reader, open_input

_WAYS = {
    "lines": "number of lines",
    "bytes": "number of bytes",
    "line-bytes": "number of bytes",
    "number": "",
}
_ALPHABETS = {"numeric-suffixes": "0123456789", "hex-suffixes": "0123456789abcdef"}
_MAX_CHUNKS = 1 << 20


def _suffixes(args: Arguments, needed: int) -> Iterator[str]:
    """By default they never run out: `yz` is followed by `zaaa`, which keeps the names in order."""
    kind = args.last_of(*_ALPHABETS) or ""
    alphabet = _ALPHABETS.get(kind, ascii_lowercase)
    starts = [value for key, value in args.given if key in _ALPHABETS and value is not None]
    start = starts[-1] if starts else None
    if start is not None and not re.fullmatch(f"[{alphabet}]{{1,200}}", start):
        raise UsageError(f"{locale_quote(start)}: invalid start value for numerical suffix")
    base, first = len(alphabet), int(start, len(alphabet)) if start else 0
    given = count(args.get("suffix-length", "0"), "suffix length", most=255)
    least = next(length for length in counting(1) if base**length >= needed + first * (first < needed))
    if given and given < least:
        raise CommandError(f"the suffix length needs to be at least {least}")
    length, lead = given or max(least, 2), ""
    if first >= base**length:
        raise UsageError("numerical suffix start value is too large for the suffix length")
    widens = not given and start is None and not needed
    while True:
        for number in range(first, (base - widens) * base ** (length - 1)):
            yield lead + "".join(alphabet[number // base**place % base] for place in reversed(range(length)))
        if not widens:
            raise CommandError("output file suffixes exhausted")
        lead, length = lead + alphabet[-1], length + 1


class _Pieces:
    """The output files. Each is made when it is first written to."""

    def __init__(self, task: Task, args: Arguments, needed: int) -> None:
        self._task, self._args = task, args
        self._suffixes = _suffixes(args, needed)
        self._file: File | None = None
        self._filter: Task | None = None

    async def write(self, data: bytes) -> None:
        if not self._file and (data or "elide-empty-files" not in self._args):
            self._file = await self._open()
        try:
            if self._file and data:
                await self._file.write(data)
        except BrokenPipeError:
            if not self._filter:  # A filter need not read everything.
                raise

    async def _open(self) -> File:
        task, args = self._task, self._args
        source, prefix = [*args.operands, *["-", "x"][len(args.operands) :]]
        name = prefix + next(self._suffixes) + args.get("additional-suffix", "")
        if "verbose" in args:
            await task.write(
                encode(f"executing with FILE={name}\n" if "filter" in args else f"creating file '{name}'\n")
            )
        if "filter" in args:
            reading, writing = make_pipe()
            with reading:
                argv = ["sh", "-c", args.get("filter", "")]
                self._filter = await launch(task, argv, {**task.env, "FILE": name}, {**task.fds, 0: reading})
            return writing
        if await is_one_of(task, name, [source]):
            raise CommandError(f"'{name}' would overwrite input; aborting")
        return await task.fs.open(name, WRITE)

    def release(self) -> None:
        if self._file:
            self._file.release()
        self._file = None

    async def close(self) -> None:
        self.release()
        running, self._filter = self._filter, None
        if running and (status := await running.wait()) and running.killed_by != SIGPIPE:
            raise CommandError(f"exit {status} from command: {self._args.get('filter')}", status)


async def _by_count(reader: Reader, pieces: _Pieces, amount: Amount) -> None:
    wanted = amount.number
    async for block in reader:
        while block:
            stop, wanted = amount.take(block, wanted)
            await pieces.write(block[:stop])
            block = block[stop:]
            if not wanted:
                await pieces.close()
                wanted = amount.number


async def _by_line_bytes(reader: Reader, pieces: _Pieces, size: int, end: bytes) -> None:
    room = size
    async for block in reader.lines(end):
        start = 0
        while len(block) - start > room or (len(block) - start == room and not block.endswith(end)):
            stop = block.rfind(end, start, start + room) + 1 or (start + size if room == size else start)
            if stop > start:
                await pieces.write(block[start:stop])
            await pieces.close()
            start, room = stop, size
        if start < len(block):
            await pieces.write(block[start:])
            room -= len(block) - start


async def _by_chunks(
    task: Task, reader: Reader, pieces: _Pieces, plan: tuple[str, int, int], end: bytes
) -> None:
    way, only, total = plan
    if way == "r":
        data = await reader.read_all()
        lines = [line + end for line in split_lines(data, end)]
        if not data.endswith(end) and lines:
            lines[-1] = lines[-1][:-1]
        for number in [only - 1] if only else range(total):
            await (task.write if only else pieces.write)(b"".join(lines[number::total]))
            await pieces.close()
        return
    file = reader.file if reader.file.stat().is_file else BytesFile(await reader.read_all())
    size, position = file.stat().size - file.seek(0, 1), 0
    for number in range(1, (only or total) + 1):
        stop = size if number == total else number * max(size // total, 1)
        write = pieces.write if not only else task.write if number == only else None
        while True:
            block = await task.read(file, min(stop - position, BLOCK)) if position < stop else b""
            if way == "l" and block and position + len(block) == stop and not block.endswith(end):
                block += await file.read_until(end)
            position += len(block)
            if write:
                await write(block)
            if not block:
                break
        await pieces.close()


def _chunk_plan(text: str) -> tuple[str, int, int]:
    """`l` for whole lines or `r` for lines in turn, the one chunk to print or 0, and how many there are."""
    way = text[0] if text.startswith(("l/", "r/")) else ""
    only, _, total = text[2 * len(way) :].rpartition("/")
    chunks = count(total, "number of chunks", 1, _MAX_CHUNKS)
    return way, count(only, "chunk number", 1, chunks) if only else 0, chunks


@Command(
    "split",
    "Write FILE in pieces of 1000 lines, to PREFIXaa, PREFIXab and so on. PREFIX is x by default.",
    usage="[OPTION]... [FILE [PREFIX]]",
    options=[
        Option("-a, --suffix-length=N", "make suffixes of N characters"),
        Option("--additional-suffix=SUFFIX", "end each name with SUFFIX"),
        Option("-b, --bytes=SIZE", "put SIZE bytes in each piece"),
        Option("-C, --line-bytes=SIZE", "put as many whole lines as fit in SIZE bytes"),
        Option("-d, --numeric-suffixes[=FROM]", "use decimal suffixes"),
        Option("-x, --hex-suffixes[=FROM]", "use hexadecimal suffixes"),
        Option("-e, --elide-empty-files", "with -n, make no empty files"),
        Option("--filter=COMMAND", "pipe each piece to a shell COMMAND, with its name in $FILE"),
        Option("-l, --lines=NUMBER", "put NUMBER lines in each piece"),
        Option("-n, --number=CHUNKS", "make N pieces: N, l/N (whole lines) or r/N (lines in turn)"),
        Option("-t, --separator=SEP", "lines end with SEP"),
        Option("--verbose", "name each piece as it is made"),
    ],
    notes="In CHUNKS, K/N in place of N prints only piece K.",
    differences=["`-n` accepts a pipe. `-n r/N` reads all its input first, and `-u` is not implemented."],
    digits="lines",
)
async def split(task: Task, args: Arguments) -> int:
    source, _ = operands(args, 0, 2)
    ways = [key for key, _ in args.given if key in _WAYS] or ["lines"]
    if len(ways) > 1:
        raise UsageError("cannot split in more than one way")
    if "/" in (suffix := args.get("additional-suffix", "")):
        raise UsageError(f"invalid suffix {locale_quote(suffix)}, contains directory separator")
    end = encode(args.get("separator", "\n").replace("\\0", "\0"))
    if len(end) != 1:
        raise CommandError("multi-character separator" if end else "empty record separator")
    way, text = ways[0], args.get(ways[0], "1000")
    plan = _chunk_plan(text) if way == "number" else ("", 0, 0)
    size = (
        0 if way == "number" else count(text, _WAYS[way], 1, suffixes="" if way == "lines" else "bkKmMGTPEZY")
    )
    pieces = _Pieces(task, args, plan[2])
    try:
        with await open_input(task, source) as file:
            if way == "number":
                await _by_chunks(task, Reader(task, file), pieces, plan, end)
            elif way == "line-bytes":
                await _by_line_bytes(Reader(task, file), pieces, size, end)
            else:
                await _by_count(Reader(task, file), pieces, Amount(size, "", end * (way == "lines")))
        await pieces.close()
    finally:
        pieces.release()
    return 0
