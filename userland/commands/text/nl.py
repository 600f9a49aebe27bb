"""nl: number lines."""

import re
from collections.abc import Callable

from kernel.task import Task
from kernel.text import decode, encode
from userland.command import Command
from userland.commands.text.lines import filter_lines, join_lines, number_lines, split_lines, terminated
from userland.commands.text.operands import MAX_WIDTH, count
from userland.options import Arguments, CommandError, Option, UsageError
from userland.printf.quoting import locale_quote

_FORMATS = {"ln": b"%%-%dd", "rn": b"%%%dd", "rz": b"%%0%dd"}
Style = Callable[[bytes], bool]


def _signed(text: str, what: str) -> int:
    if not re.fullmatch(r"\s*[-+]?[0-9]{1,19}", text):
        raise CommandError(f"invalid {what}: {locale_quote(text)}")
    return int(text)


def _matching(pattern: str) -> Style:
    from userland import regex

    try:
        compiled = regex.compile(pattern, regex.Syntax.BASIC)
    except regex.RegexError as failure:
        raise CommandError(str(failure)) from None
    return lambda line: compiled.test(decode(line))


class _Numberer:
    def __init__(self, args: Arguments) -> None:
        self._first = self._next = _signed(args.get("starting-line-number", "1"), "starting line number")
        self._step = _signed(args.get("line-increment", "1"), "line number increment")
        self._restarts = "no-renumber" not in args
        self._blanks_per_number = count(args.get("join-blank-lines", "1"), "line number of blank lines", 1)
        self._blanks = 0
        width = count(args.get("number-width", "6"), "line number field width", 1, MAX_WIDTH)
        separator = encode(args.get("number-separator", "\t"))
        if (name := args.get("number-format", "rn")) not in _FORMATS:
            raise UsageError(f"invalid line numbering format: {locale_quote(name)}")
        self._template = _FORMATS[name] % width + separator.replace(b"%", b"%%") + b"%b"
        self._margin = b" " * (width + len(separator))
        mark = encode(args.get("section-delimiter", "\\:"))
        mark += b":" * (len(mark) == 1)
        self._mark = mark
        header, self._style, footer = (self._style_of(args, part) for part in ("header", "body", "footer"))
        self._sections = {mark * 3: header, mark * 2: self._style, mark: footer} if mark else {}

    def _style_of(self, args: Arguments, part: str) -> Style:
        text = args.get(f"{part}-numbering", "t" if part == "body" else "n")
        if text.startswith("p"):
            return _matching(text[1:])
        styles: dict[str, Style] = {"a": self._any_line, "t": bool, "n": lambda _: False}
        if text[:1] not in styles:
            raise UsageError(f"invalid {part} numbering style: {locale_quote(text)}")
        return styles[text[0]]

    def _any_line(self, line: bytes) -> bool:
        self._blanks = 0 if line else (self._blanks + 1) % self._blanks_per_number
        return not self._blanks

    def number(self, block: bytes) -> bytes:
        sections, template, style, number = self._sections, self._template, self._style, self._next
        every = style == self._any_line and self._blanks_per_number == 1
        if (every or style is bool) and self._mark not in block and b"\n" not in template:
            margin = None if every else self._margin
            block, self._next = number_lines(terminated(block), template[:-2], number, self._step, margin)
            return block
        output = []
        for line in split_lines(block):
            if line in sections:
                style = sections[line]
                number = self._first if self._restarts else number
                output.append(b"")
            elif style(line):
                output.append(template % (number, line))
                number += self._step
            else:
                output.append(self._margin + line)
        self._style, self._next = style, number
        return join_lines(output)


@Command(
    "nl",
    "Print files with their lines numbered.",
    options=[
        Option("-b, --body-numbering=STYLE", "which lines of the body to number (t)"),
        Option("-d, --section-delimiter=CC", "CC three times, twice or once starts a header, body or footer"),
        Option("-f, --footer-numbering=STYLE", "which lines of the footer to number (n)"),
        Option("-h, --header-numbering=STYLE", "which lines of the header to number (n)"),
        Option("-i, --line-increment=NUMBER", "count in steps of NUMBER"),
        Option("-l, --join-blank-lines=NUMBER", "count NUMBER empty lines as one"),
        Option("-n, --number-format=FORMAT", "ln (left), rn (right) or rz (right, with zeros)"),
        Option("-p, --no-renumber", "do not start again at each section"),
        Option("-s, --number-separator=STRING", "put STRING after the number"),
        Option("-v, --starting-line-number=NUMBER", "start each section at NUMBER"),
        Option("-w, --number-width=NUMBER", "give numbers NUMBER columns"),
    ],
    notes="STYLE is a (all lines), t (those not empty), n (none) or pREGEX (those that match).",
)
async def nl(task: Task, args: Arguments) -> int:
    return await filter_lines(task, "nl", args.operands, _Numberer(args).number)
