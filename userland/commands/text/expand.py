"""expand and unexpand: turn tabs into spaces, and back."""

import re
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field

from kernel.task import Task
from userland.command import Command
from userland.commands.text.operands import MAX_WIDTH
from userland.options import Arguments, CommandError, Option
from userland.printf.quoting import locale_quote
from userland.streams import Inputs

_TABS = Option("-t, --tabs=LIST", "a tab stop every N columns, or at each column listed")
_NOTES = "LIST may end in /N (then at each multiple of N) or +N (then every N columns)."
_INDENT = re.compile(rb"^[ \t]+", re.MULTILINE)
_PIECES = re.compile(rb"[ \t]+|\x08|[^ \t\x08]+")


@dataclass(slots=True)
class _Stops:
    listed: list[int] = field(default_factory=list)
    interval: int = 0
    """The distance between the stops that follow the listed ones, counted from `origin`."""
    origin: int = 0

    @classmethod
    def of(cls, args: Arguments) -> "_Stops":
        stops = cls()
        for item in re.findall(r"[^, \t]+", ",".join(args.all("tabs") + args.all("old-tabs"))):
            if not re.fullmatch(r"[/+]?[0-9]+", item):
                raise CommandError(f"tab size contains invalid character(s): {locale_quote(item)}")
            if len(item) > 20 or (column := int(item.lstrip("/"))) > MAX_WIDTH:
                raise CommandError(f"tab stop is too large {locale_quote(item)}")
            if stops.interval:
                raise CommandError("'/' and '+' specifiers are only allowed with the last value")
            previous = max(stops.listed, default=0)
            if item[0] in "/+":
                stops.interval, stops.origin = column, previous if item[0] == "+" else 0
            elif column <= previous:
                raise CommandError("tab sizes must be ascending" if column else "tab size cannot be 0")
            else:
                stops.listed.append(column)
        if not stops.interval and len(stops.listed) < 2:
            return cls([], max(stops.listed, default=8))
        return stops

    def after(self, column: int) -> int:
        """The next stop, or 0 past the last."""
        if (at := bisect_right(self.listed, column)) < len(self.listed):
            return self.listed[at]
        return self.interval and column + self.interval - (column - self.origin) % self.interval

    def expand(self, line: bytes) -> bytes:
        *tabbed, last = line.split(b"\t")
        pieces: list[bytes] = []
        column = 0
        for text in tabbed:
            first, *backspaced = text.split(b"\b")
            column += len(first)
            for part in backspaced:
                column = max(column - 1, 0) + len(part)
            stop = self.after(column) or column + 1
            pieces += text, b" " * (stop - column)
            column = stop
        return b"".join(pieces) + last

    def unexpand(self, line: bytes) -> bytes:
        pieces: list[bytes] = []
        column = 0
        for piece in _PIECES.findall(line):
            if piece[0] in b" \t":
                piece, column = self._to_tabs(piece, column, at_start=not pieces)
            else:
                column = max(column - 1, 0) if piece == b"\b" else column + len(piece)
            pieces.append(piece)
        return b"".join(pieces)

    def _to_tabs(self, blanks: bytes, column: int, at_start: bool) -> tuple[bytes, int]:
        """A run of blanks as tabs and spaces, and the column after it. A lone space stays as it is."""
        if blanks == b" " and not at_start:
            return blanks, column + 1
        tabs = spaces = 0
        for at, blank in enumerate(blanks):
            if not (stop := self.after(column)):
                done = blanks[:at] if at == 1 and not at_start else b"\t" * tabs + b" " * spaces
                return done + blanks[at:], column
            column = stop if blank == 9 else column + 1
            tabs, spaces = (tabs + 1, 0) if column == stop else (tabs, spaces + 1)
        return b"\t" * tabs + b" " * spaces, column


async def _convert(task: Task, command: str, names: list[str], change: Callable[[bytes], bytes]) -> int:
    """The files form one stream: a last line with no newline runs on into the next file."""
    unfinished = b""
    with Inputs(task, command, names) as inputs:
        async for reader in inputs:
            async for block in reader.lines():
                if block.endswith(b"\n"):
                    await task.write(change(unfinished + block))
                    unfinished = b""
                else:
                    unfinished += block
    await task.write(change(unfinished))
    return inputs.status


def _on_lines(change: Callable[[bytes], bytes], indent_only: bool) -> Callable[[bytes], bytes]:
    if indent_only:
        return lambda block: _INDENT.sub(lambda match: change(match[0]), block)
    return lambda block: b"\n".join(
        [
            change(line) if b"\t" in line or b"  " in line or line[:1] == b" " else line
            for line in block.split(b"\n")
        ]
    )


def _old_list(words: list[str]) -> list[str]:
    return (
        [f"-t{words[0][1:]}", *words[1:]] if words and re.fullmatch(r"-[0-9]+,[0-9,]+", words[0]) else words
    )


@Command(
    "expand",
    "Turn tabs into spaces.",
    options=[Option("-i, --initial", "convert only the tabs that indent a line"), _TABS],
    notes=_NOTES,
    digits="old-tabs",
    prepare=_old_list,
)
async def expand(task: Task, args: Arguments) -> int:
    stops = _Stops.of(args)
    general = _on_lines(stops.expand, "initial" in args)

    def expand_block(block: bytes) -> bytes:
        if stops.listed or "initial" in args or b"\b" in block or b"\r" in block:
            return general(block)
        return block.expandtabs(stops.interval)

    return await _convert(task, "expand", args.operands, expand_block)


@Command(
    "unexpand",
    "Turn the blanks that indent lines into tabs.",
    options=[
        Option("-a, --all", "convert all runs of blanks; -t implies this"),
        Option("--first-only", "convert only the indent, whatever else is given"),
        _TABS,
    ],
    notes=_NOTES,
    digits="old-tabs",
)
async def unexpand(task: Task, args: Arguments) -> int:
    everywhere = ("all" in args or "tabs" in args) and "first-only" not in args
    return await _convert(
        task, "unexpand", args.operands, _on_lines(_Stops.of(args).unexpand, not everywhere)
    )
