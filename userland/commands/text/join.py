"""join: pair the lines of two sorted files by a common field."""

import re

from kernel.task import Task
from kernel.text import decode, encode
from userland.command import Command
from userland.commands.text.lines import LineQueue
from userland.commands.text.operands import index, operands
from userland.commands.text.pairing import OPTIONS, Pairing
from userland.options import Arguments, CommandError, Option
from userland.printf.quoting import locale_quote
from userland.streams import Reader, open_input

Fields = list[bytes]

_BLANKS = re.compile(rb"[ \t\n]+")
_TAB, _NEWLINE = b"\t\n"
_MOST_PENDING = 1 << 14


def _tab(args: Arguments) -> bytes:
    tabs = {b"\0" if tab == "\\0" else encode(tab) or b"\n" for tab in args.all("t")}
    if len(tabs) > 1:
        raise CommandError("incompatible tabs")
    tab = b"".join(tabs)
    if len(tab) > 1:
        raise CommandError(f"multi-character tab {locale_quote(decode(tab))}")
    return tab


def _output_field(text: str) -> tuple[int, int]:
    """The side and the field, both from 0. The join field has side -1."""
    if text == "0":
        return -1, 0
    if text[:1] not in ("0", "1", "2"):
        raise CommandError(f"invalid file number in field spec: {locale_quote(text)}")
    if text[:2] not in ("1.", "2."):
        raise CommandError(f"invalid field specifier: {locale_quote(text)}")
    return int(text[0]) - 1, index(text[2:], "field number", 1) - 1


class _Side:
    """One input, and the line that it has reached."""

    def __init__(self, args: Arguments, number: int, pairing: Pairing, queue: LineQueue) -> None:
        self._number, self._name = number, args.operands[number - 1]
        self._pairing, self._queue = pairing, queue
        self._tab, self._folds = _tab(args), "ignore-case" in args
        self._line_number = 0
        columns = {index(text, "field number", 1) for text in args.all(str(number)) + args.all("j")}
        if len(columns) > 1:
            raise CommandError("incompatible join fields " + ", ".join(str(column - 1) for column in columns))
        self.column = min(columns, default=1) - 1
        self.shows_unpaired = str(number) in args.all("a") + args.all("v")
        self.fields: Fields = []
        self.key = b""
        self.ended = False

    def step(self) -> bool:
        """Move to the next line, unless that takes `advance`, which can wait and warn."""
        lines = self._queue.lines
        if not lines:
            return False
        fields, key = self._split(lines[0])
        if key < self.key:
            return False
        lines.popleft()
        self.fields, self.key = fields, key
        self._line_number += 1
        return True

    async def advance(self) -> None:
        if not (self._queue.lines or await self._pairing.fill(self._queue)):
            self.fields, self.ended = [], True
        elif not self.step():
            place = f"{self._name}:{self._line_number + 1}"
            await self._pairing.disorder(
                self._number, f"{place}: is not sorted: {decode(self._queue.lines[0])}"
            )
            self.key = b""
            self.step()

    def _split(self, line: bytes) -> tuple[Fields, bytes]:
        fields = line.split(self._tab or b" ") if line else []
        if not self._tab and (b"" in fields or _TAB in line or _NEWLINE in line):
            line = line.lstrip(b" \t\n")
            fields = _BLANKS.split(line) if line else []
        key = fields[self.column] if self.column < len(fields) else b""
        return fields, key.upper() if self._folds else key


class _Layout:
    def __init__(self, args: Arguments, left: _Side, right: _Side) -> None:
        self._joint, self._empty = _tab(args) or b" ", encode(args.get("e", ""))
        self._left, self._right = left.column, right.column
        lists = [text for text in args.all("o") if text != "auto"]
        self._wanted = [_output_field(item) for text in lists for item in re.split(r"[, \t]", text)]
        if "o" in args and not lists:
            self._wanted = [(-1, 0)]
            for number, side in enumerate((left, right)):
                self._wanted += [(number, at) for at in range(len(side.fields)) if at != side.column]
        self._plain = not (self._wanted or self._empty or left.column or right.column)

    def line(self, left: Fields | None, right: Fields | None) -> bytes:
        if self._plain and left and right:
            return self._joint.join(left + right[1:])
        a, b = self._left, self._right
        key = (right or [])[b : b + 1] if left is None else left[a : a + 1]
        left, right = left or [], right or []
        if self._wanted:
            sources = left, right, key
            fields = [b"".join(sources[side][at : at + 1]) for side, at in self._wanted]
        else:
            fields = (key or [b""]) + left[:a] + left[a + 1 :] + right[:b] + right[b + 1 :]
        return self._joint.join([field or self._empty for field in fields] if self._empty else fields)


async def _merge(pairing: Pairing, layout: _Layout, left: _Side, right: _Side, shows_pairs: bool) -> None:
    output = pairing.output
    while not (left.ended and right.ended):
        if left.ended or right.ended or left.key != right.key:
            side = left if right.ended or (not left.ended and left.key < right.key) else right
            if side.shows_unpaired:
                output.append(
                    layout.line(side.fields, None) if side is left else layout.line(None, side.fields)
                )
            in_tail = left.ended or right.ended
            if not side.step():
                await side.advance()
            pairing.seen_unpaired |= not in_tail
            continue
        key = left.key
        groups: tuple[list[Fields], list[Fields]] = [], []
        for side, group in ((left, groups[0]), (right, groups[1])):
            while side.key == key and not side.ended:
                group.append(side.fields)
                if not side.step():
                    await side.advance()
        for fields in groups[0] if shows_pairs else ():
            output += [layout.line(fields, other) for other in groups[1]]
            if len(output) > _MOST_PENDING:
                await pairing.flush()


@Command(
    "join",
    "Print a line for each pair of lines with the same join field. The files must be sorted by it.",
    usage="[OPTION]... FILE1 FILE2",
    options=[
        Option("-a FILENUM", "also print the unpaired lines of file 1 or 2"),
        Option("-e EMPTY", "show EMPTY for missing fields"),
        Option("-i, --ignore-case", "treat lower case as upper case"),
        Option("-j FIELD", "the same as -1 FIELD -2 FIELD"),
        Option("-o FORMAT", "print these fields, each FILENUM.FIELD or 0; or auto"),
        Option("-t CHAR", "fields end at CHAR, not at blanks"),
        Option("-v FILENUM", "as -a, but without the paired lines"),
        Option("-1 FIELD", "join on this field of FILE1"),
        Option("-2 FIELD", "join on this field of FILE2"),
        Option("--header", "pair the first lines whatever they hold"),
        *OPTIONS,
    ],
    differences=["The obsolete `-j1 FIELD` and `-o` with several words are not accepted."],
)
async def join(task: Task, args: Arguments) -> int:
    names, pairing = operands(args, 2, 2), Pairing(task, "join", args)
    if names == ["-", "-"]:
        raise CommandError("both files cannot be standard input")
    for number in args.all("a") + args.all("v"):
        if number not in ("1", "2"):
            raise CommandError(f"invalid field number: {locale_quote(number)}")
    with await open_input(task, names[0]) as first, await open_input(task, names[1]) as second:
        left = _Side(args, 1, pairing, LineQueue(Reader(task, first), pairing.end))
        right = _Side(args, 2, pairing, LineQueue(Reader(task, second), pairing.end))
        await left.advance()
        await right.advance()
        layout = _Layout(args, left, right)
        if "header" in args and not (left.ended and right.ended):
            pairing.output.append(layout.line(None if left.ended else left.fields, right.fields))
            for side in (left, right):
                side.key = b""
                await side.advance()
        await _merge(pairing, layout, left, right, "v" not in args)
    return await pairing.finish()
