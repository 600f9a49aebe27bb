"""csplit: cut a file at given lines or patterns."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count as counting

from kernel.task import Task
from kernel.text import decode, encode
from userland import regex
from userland.command import Command
from userland.commands.text.destination import is_one_of
from userland.commands.text.operands import count, operands, read_operand
from userland.options import Arguments, CommandError, Option
from userland.printf.conversions import FieldTooWideError, Spec, format_integer, parse_format
from userland.printf.quoting import locale_quote

_PATTERN = re.compile(r"([/%])(.*)\1([-+]?[0-9]{1,18})?", re.DOTALL)
_REPEAT = re.compile(r"\{(\*|[0-9]{1,18})\}")


@dataclass(slots=True)
class _Cut:
    written: str
    number: int
    """The line to cut before, or with a `test` the offset from the line that matches."""
    test: Callable[[str], bool] | None = None
    repeats: int | None = 0
    """`None` is as often as possible."""


def _parse_cuts(words: list[str]) -> list[_Cut]:
    cuts: list[_Cut] = []
    last_line = 1
    for word in words:
        if cuts and (repeat := _REPEAT.fullmatch(word)):
            cuts[-1].repeats = None if repeat[1] == "*" else int(repeat[1])
        elif match := _PATTERN.fullmatch(word):
            try:
                cuts.append(_Cut(word, int(match[3] or 0), regex.compile(match[2], regex.Syntax.BASIC).test))
            except regex.RegexError as failure:
                raise CommandError(f"{locale_quote(word)}: invalid regular expression: {failure}") from None
        elif not re.fullmatch("[0-9]{1,18}", word):
            raise CommandError(f"{locale_quote(word)}: invalid pattern")
        elif not int(word):
            raise CommandError(f"{word}: line number must be greater than zero")
        elif int(word) < last_line:
            raise CommandError(f"line number ‘{word}’ is smaller than preceding line number, {last_line}")
        else:
            cuts.append(_Cut(word, last_line := int(word)))
    return cuts


def _suffix_format(args: Arguments) -> tuple[str | Spec, ...]:
    digits = count(args.get("digits", "2"), "number", most=255)
    try:
        parts = parse_format(args.get("suffix-format", f"%0{digits}d"))
    except FieldTooWideError as failure:
        raise CommandError(str(failure)) from None
    specs = [part for part in parts if isinstance(part, Spec)]
    if len(specs) != 1 or specs[0].conversion not in "diouxX" or specs[0].has_star:
        raise CommandError("the suffix needs exactly one integer conversion, such as %02d")
    return parts


class _Splitter:
    def __init__(self, task: Task, args: Arguments, text: str) -> None:
        self._task, self._args = task, args
        self._suffix = _suffix_format(args)
        self._lines: list[str] = re.findall(r"[^\n]*\n|[^\n]+", text)
        self._start = self._searched = 0
        self.made: list[str] = []

    async def run(self, cuts: list[_Cut]) -> None:
        total, drops = len(self._lines), "suppress-matched" in self._args
        for cut in cuts:
            keep = not cut.written.startswith("%")
            for turn in counting() if cut.repeats is None else range(cut.repeats + 1):
                stop = await self._find(cut) if cut.test else max(cut.number * (turn + 1) - 1, self._start)
                if stop is not None and self._start <= stop < total + (bool(cut.test) or drops):
                    await self._piece(stop, keep)
                    self._start += drops
                    self._searched = max(
                        self._searched,
                        self._start
                        + (bool(cut.test) and cut.number > 0 and "suppress-matched" not in self._args),
                    )
                    continue
                await self._piece(total if stop is None or stop >= self._start else self._start, keep)
                if stop is None and cut.repeats is None:
                    return
                fault = "match not found" if stop is None else "line number out of range"
                raise CommandError(
                    f"{locale_quote(cut.written)}: {fault}" + f" on repetition {turn}" * bool(turn)
                )
        await self._piece(total, True)

    async def _find(self, cut: _Cut) -> int | None:
        assert cut.test
        for at in range(self._searched, len(self._lines)):
            if cut.test(self._lines[at].removesuffix("\n")):
                self._searched = at + 1
                return at + cut.number
            if not at % 1024 and self._task.due():
                await self._task.pause()
        return None

    async def _piece(self, stop: int, keep: bool) -> None:
        task, args = self._task, self._args
        data, self._start = encode("".join(self._lines[self._start : stop])), stop
        if not keep or (not data and "elide-empty-files" in args):
            return
        parts = [
            part if isinstance(part, str) else format_integer(part, len(self.made)) for part in self._suffix
        ]
        name = args.get("prefix", "xx") + "".join(parts)
        if await is_one_of(task, name, args.operands[:1]):
            raise CommandError(f"'{name}' would overwrite input; aborting")
        await task.fs.write_file(name, data)
        self.made.append(name)
        if "quiet" not in args:
            await task.write(b"%d\n" % len(data))


@Command(
    "csplit",
    "Write the parts of FILE between the PATTERNs to xx00, xx01 and so on, and print their sizes.",
    usage="[OPTION]... FILE PATTERN...",
    options=[
        Option("-b, --suffix-format=FORMAT", "use a printf FORMAT, not %02d"),
        Option("-f, --prefix=PREFIX", "use PREFIX, not xx"),
        Option("-k, --keep-files", "keep the output after an error"),
        Option("--suppress-matched", "leave out the lines that match"),
        Option("-n, --digits=DIGITS", "use so many digits, not 2"),
        Option("-s, -q, --quiet, --silent", "do not print sizes"),
        Option("-z, --elide-empty-files", "make no empty files"),
    ],
    notes="A PATTERN is a line number, /REGEX/[OFFSET], %REGEX%[OFFSET] to skip, or {N} or {*} to repeat.",
    differences=["Reads all its input first, and refuses to overwrite it."],
)
async def csplit(task: Task, args: Arguments) -> int:
    source, *words = operands(args, 2, max(len(args.operands), 2))
    cuts = _parse_cuts(words)
    splitter = _Splitter(task, args, decode(await read_operand(task, source)))
    try:
        await splitter.run(cuts)
    except CommandError:
        for name in () if "keep-files" in args else splitter.made:
            await task.fs.unlink(name)
        raise
    return 0
