"""wc: count lines, words, characters and bytes."""

import codecs
import re

from kernel.drivers.folder import ABSENT
from kernel.files import File
from kernel.task import Task
from kernel.text import encode
from userland.command import Command
from userland.commands.text.operands import listed_files
from userland.instant import Filter, Result
from userland.options import Arguments, Option
from userland.streams import open_input, read_small_files
from userland.width import display_width

_COLUMNS = ("lines", "words", "chars", "bytes", "max-line-length")
_NONE = dict.fromkeys(_COLUMNS, 0)
_PLAIN = frozenset({"lines", "bytes"})
_SPACES = b" \t\n\v\f\r"
# What cannot be printed neither starts a word nor ends one, and has the shape NUL.
_SHAPES = bytes(32 if code in _SPACES else 0 if code < 32 or code == 127 else 120 for code in range(256))
_WORD_START = b" x".decode("utf-16-le")
# By first byte, since looking for that is far quicker than a search that finds nothing.
_WIDE_SPACES_AND_CONTROLS = (
    (0xC2, re.compile(rb"\xc2\xa0"), b" "),
    (0xC2, re.compile(rb"\xc2[\x80-\x9f]"), b""),
    (0xE1, re.compile(rb"\xe1\x9a\x80"), b" "),
    (0xE2, re.compile(rb"\xe2(?:\x80[\x80-\x8a\xaf]|\x81[\x9f\xa0])"), b" "),
    (0xE2, re.compile(rb"\xe2\x80[\xa8\xa9]"), b""),
    (0xE3, re.compile(rb"\xe3\x80\x80"), b" "),
)
_LINE_BREAK = re.compile("[\n\r\f]")
_STREAM_WIDTH = 7


def _word_starts(shapes: bytes) -> int:
    """Counts `" x"`. Read as characters of two bytes, from each offset in turn, that is three times as quick."""
    padded = shapes if len(shapes) % 2 else shapes + b" "
    return sum(half.decode("utf-16-le").count(_WORD_START) for half in (padded[:-1], padded[1:]))


class _Counter:
    """The counts that depend on characters, which may be split between blocks."""

    def __init__(self, columns: list[str], counts: dict[str, int]) -> None:
        self._columns, self._counts = columns, counts
        self._decoder = codecs.getincrementaldecoder("utf-8")("ignore")
        self._in_word = False
        self._column = 0

    def add(self, block: bytes) -> None:
        text = self._decoder.decode(block)
        self._counts["chars"] += len(text)
        if "max-line-length" in self._columns:
            self._measure(text)
        if "words" not in self._columns:
            return
        if not block.isascii():
            block = text.encode()
            for first_byte, pattern, replacement in _WIDE_SPACES_AND_CONTROLS:
                if first_byte in block:
                    block = pattern.sub(replacement, block)
        if shapes := block.translate(_SHAPES).replace(b"\0", b""):
            self._counts["words"] += _word_starts(shapes) + (shapes.startswith(b"x") and not self._in_word)
            self._in_word = shapes.endswith(b"x")

    def _measure(self, text: str) -> None:
        longest, column = self._counts["max-line-length"], 0
        lines = _LINE_BREAK.split(text) if "\r" in text or "\f" in text else text.split("\n")
        if text.isascii() and "".join(lines).isprintable():  # Only the widest of the whole lines matters.
            lines[1:-1] = [max(lines[1:-1], key=len)] if len(lines) > 2 else []
        for number, line in enumerate(lines):
            column = 0 if number else self._column
            *tabbed, last = line.split("\t")
            for part in tabbed:
                column = (column + display_width(part) | 7) + 1
            column += display_width(last)
            longest = max(longest, column)
        self._counts["max-line-length"], self._column = longest, column


async def _count(task: Task, file: File, columns: list[str], counts: dict[str, int]) -> None:
    if columns == ["bytes"] and (stat := file.stat()).is_file and stat.size > (start := file.seek(0, 1)):
        counts["bytes"] = file.seek(stat.size) - start
    counter = None if _PLAIN.issuperset(columns) else _Counter(columns, counts)
    while block := await task.read(file):
        counts["bytes"] += len(block)
        counts["lines"] += block.count(b"\n") if "lines" in columns else 0
        if counter:
            counter.add(block)


def _count_whole(data: bytes, columns: list[str]) -> list[int]:
    if columns == ["lines"]:
        return [data.count(10)]
    counts = {**_NONE, "bytes": len(data), "lines": data.count(10) if "lines" in columns else 0}
    if not _PLAIN.issuperset(columns):
        _Counter(columns, counts).add(data)
    return [counts[column] for column in columns]


async def _count_named(task: Task, name: str, columns: list[str]) -> tuple[list[int], bool, bool]:
    """The counts, whether the file could be opened, and whether anything failed."""
    counts, file, failed = {**_NONE}, None, False
    try:
        with await open_input(task, name) as file:
            await _count(task, file, columns, counts)
    except OSError as failure:
        await task.warn(f"wc: {name}: {failure.strerror}")
        failed = True
    return [counts[column] for column in columns], file is not None, failed


async def _column_width(task: Task, names: list[str]) -> int:
    fs = task.fs
    stats = [
        task.file(0).stat() if name == "-" else fs.stat_now(name) or await fs.try_stat(name) for name in names
    ]
    found = [stat for stat in stats if stat and stat is not ABSENT]
    sizes = [stat.size for stat in found if stat.is_file]
    return max(len(str(sum(sizes))), _STREAM_WIDTH if len(sizes) < len(found) else 1)


def _columns(args: Arguments) -> list[str]:
    return [column for column in _COLUMNS if column in args] or ["lines", "words", "bytes"]


def _filter(args: Arguments, _: bool) -> Filter | None:
    columns = _columns(args)
    if len(columns) > 1 or "files0-from" in args:
        return None

    def count(data: bytes, name: str) -> Result:
        figure = _count_whole(data, columns)[0]
        return encode(f"{figure} {name}\n" if name else f"{figure}\n"), 0

    return count


@Command(
    "wc",
    "Print the number of lines, words and bytes in each file.",
    options=[
        Option("-c, --bytes", "count bytes"),
        Option("-m, --chars", "count characters"),
        Option("-l, --lines", "count newlines"),
        Option("-L, --max-line-length", "print the width of the widest line"),
        Option("-w, --words", "count words"),
        Option("--files0-from=F", "read file names, each ended by NUL, from F"),
    ],
    filter=_filter,
)
async def wc(task: Task, args: Arguments) -> int:
    columns = _columns(args)
    listed = "files0-from" in args
    names = await listed_files(task, args) if listed else args.operands or ["-"]
    streamed = args.get("files0-from") == "-" and not task.file(0).stat().is_file
    width = 1 if streamed or len(columns) == len(names) == 1 else await _column_width(task, names)
    totals, status, at = [0] * len(columns), 0, 0
    row = " ".join([f"%{width}d"] * len(columns)) + (" %s\n" if args.operands or listed else "%.0s\n")
    while at < len(names):
        counted = [_count_whole(data, columns) for data in read_small_files(task, names, at)]
        if not counted:
            counts, readable, failed = await _count_named(task, names[at], columns)
            counted, status = [counts] * readable, status | failed
        await task.write(encode("".join([row % (*counts, names[n]) for n, counts in enumerate(counted, at)])))
        figures = zip(columns, zip(totals, *counted, strict=True), strict=True)
        totals = [max(each) if column == "max-line-length" else sum(each) for column, each in figures]
        at += len(counted) or 1
    if len(names) > 1:
        await task.write(encode(row % (*totals, "total")))
    return status
