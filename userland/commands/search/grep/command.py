"""grep, egrep and fgrep: print the lines that match."""

import errno
from dataclasses import replace
from functools import partial

from kernel.errors import error
from kernel.files import Stat
from kernel.task import Task
from kernel.text import decode
from userland import regex
from userland.command import Command, CommandProgram
from userland.commands.search.grep import options
from userland.commands.search.grep.globs import Globs
from userland.commands.search.grep.printer import Printer
from userland.commands.search.grep.scanner import Scanner
from userland.commands.search.grep.search import Search
from userland.commands.search.grep.walk import search_tree
from userland.commands.text.lines import take_lines
from userland.instant import Filter, Result
from userland.locale import in_c_locale
from userland.options import Arguments, CommandError
from userland.regex.lines import LineFinder, line_finder

_INSTANT_OPTIONS = frozenset(
    {
        "basic-regexp",
        "extended-regexp",
        "fixed-strings",
        "perl-regexp",
        "regexp",
        "ignore-case",
        "word-regexp",
        "max-count",
    }
    | {"line-regexp", "invert-match", "quiet", "count", "only-matching", "no-messages", "no-filename"}
)


def _well_formed(data: bytes) -> bool:
    try:
        return data.isascii() or bool(data.decode())
    except UnicodeDecodeError:
        return False


class _Grep(Search):
    command = "grep"

    def __init__(self, task: Task, args: Arguments, settings: options.Settings, finder: LineFinder) -> None:
        printer = Printer(finder, options.layout(task, args), "invert-match" in args)
        super().__init__(task, printer, settings.extent, "quiet" in args, "no-messages" in args)
        self._args = args
        self._settings = settings
        self._prints = not (self.quiet or settings.summary)
        self._output = task.file(1).stat() if self._prints and self.extent.most > 1 else None
        self._needs_stats = printer.layout.tabs or bool(self._output and self._output.is_file)
        self._check_nul = settings.binary != "text" and finder.terminator == b"\n"
        self._check_encoding = settings.binary != "text" and not finder.flags & regex.BYTES
        self._withheld = False
        self.reports_misses = settings.summary in ("count", "files-without-match")
        if not printer.invert and (settings.directories == "recurse" or len(args.operands) > 1):
            self.screen = finder.screen

    async def run(self) -> int:
        args, settings = self._args, self._settings
        globs = Globs()
        if settings.has_globs:
            await globs.read(self.task, args)
        names = settings.naming == "with-filename" if settings.naming else len(args.operands) > 1
        for name in args.operands or ["" if settings.directories == "recurse" else "-"]:
            self.printer.layout.names = names
            try:
                if name == "-":
                    await self.stream(self.task.file(0), args.get("label", "(standard input)"))
                else:
                    await self._operand(name, globs)
            except OSError as failure:
                await self.complain(name, failure)
            if self.quiet and self.found:
                return 0
        await self.flush()
        return self.status

    async def _operand(self, name: str, globs: Globs) -> None:
        stat = await self.task.fs.stat(name if self._args.operands else ".")
        if name and self._settings.has_globs and not globs.admits_operand(name, stat):
            return
        if not stat.is_dir:
            if stat.is_file or self._args.get("devices") != "skip":
                await self.visit(name, stat)
        elif self._settings.directories == "recurse":
            self.printer.layout.names = self._settings.naming != "no-filename"
            follow = "dereference-recursive" in self._args
            await search_tree(self.task, name, follow, globs, self.visit, self.complain, self._needs_stats)
        elif self._settings.directories == "read":
            await self.complain(name, error(errno.EISDIR))
            self.end(self.begin(name, stat))

    def begin(self, name: str, stat: Stat) -> Scanner:
        if self._output and stat.same_file(self._output) and stat.is_file:
            raise error(errno.EINVAL, "input file is also the output")
        return super().begin(name, stat)

    def take(self, scanner: Scanner, block: bytes) -> bool:
        if self._check_nul and 0 in block:
            if self._settings.binary == "without-match":
                scanner.count = 0
                return True
            scanner.binary_at, block = scanner.offset, block.replace(b"\0", b"\n")
        if not self._prints:
            first_only = self.quiet or self._settings.summary != "count"
            return scanner.tally(block, first_only) > 0 and first_only
        if scanner.binary_at >= 0:
            self._withheld |= (found := scanner.count < scanner.tally(block, first_only=True))
            return found
        start = len(self.printer.pieces)
        scanner.feed(block)
        if self._check_encoding and len(self.printer.pieces) > start and not block.isascii():
            self._withhold_invalid_lines(start)
        return False

    def _withhold_invalid_lines(self, start: int) -> None:
        """Lines that are not UTF-8 count as binary, as in GNU grep."""
        printer = self.printer
        output, terminator = b"".join(printer.pieces[start:]), printer.finder.terminator
        if not _well_formed(output) and _well_formed(printer.name):
            self._withheld |= self._settings.binary == "binary"
            printer.pieces[start:] = [
                terminator.join([row for row in output.split(terminator) if _well_formed(row)])
            ]

    def end(self, scanner: Scanner) -> None:
        self.found |= scanner.count > 0
        summary = self._settings.summary
        if self._withheld:
            self._withheld, self.warning = False, f"{decode(self.printer.name)}: binary file matches"
        if self.quiet or not summary:
            return
        if summary == "count":
            self.printer.count(scanner.count)
        elif bool(scanner.count) == (summary == "files-with-matches"):
            self.printer.file_name()


async def _grep(task: Task, args: Arguments, implied: tuple[tuple[str, None], ...] = ()) -> int:
    settings = options.settings((*implied, *args.given))
    patterns = await options.given_patterns(task, args)
    if patterns is None:
        await task.warn("Usage: grep [OPTION]... PATTERNS [FILE]...\nTry 'grep --help' for more information.")
        return 2
    hopeless = not settings.extent.most or not (patterns or "invert-match" in args)
    if hopeless and settings.summary != "files-without-match":
        return 1
    flags = settings.flags | regex.BYTES * in_c_locale(task.env)
    try:
        finder = line_finder(tuple(patterns), settings.syntax, flags, b"\0" if "null-data" in args else b"\n")
    except regex.RegexError as failure:
        raise CommandError(str(failure)) from None
    for warning in finder.warnings:
        await task.warn(f"grep: warning: {warning}")
    return await _Grep(task, args, settings, finder).run()


def _filter(args: Arguments, bytewise: bool, implied: tuple[tuple[str, None], ...] = ()) -> Filter | None:
    if any(key not in _INSTANT_OPTIONS for key, _ in args.given):
        return None
    patterns = args.all("regexp") or [args.operands.pop(0) for _ in args.operands[:1]]
    settings, invert = options.settings((*implied, *args.given)), "invert-match" in args
    try:
        lines = tuple("\n".join(patterns).split("\n"))
        finder = line_finder(lines, settings.syntax, settings.flags | regex.BYTES * bytewise, b"\n")
    except regex.RegexError:
        return None
    quiet, counts, parts = "quiet" in args, "count" in args, "only-matching" in args
    most = settings.extent.most if "max-count" in args else None
    if not patterns or finder.warnings or (invert and parts) or most == 0 or (most and (parts or counts)):
        return None

    def search(data: bytes, _: str) -> Result | None:
        if not data or 0 in data or not _well_formed(data):
            return None
        block = data if data[-1] == 10 else data + b"\n"
        if quiet and not invert:
            return b"", 0 if finder.occurs(block) else 1
        if parts and not (quiet or counts):
            found = finder.parts(block)
            return None if found is None else (b"\n".join([*filter(None, found), b""]), 0 if found else 1)
        if counts and not (quiet or invert):
            return b"%d\n" % (total := finder.count(block)), 0 if total else 1
        selected = finder.select(block, invert)
        if most:
            selected = selected[: take_lines(selected, most)[0]]
        return b"" if quiet else b"%d\n" % selected.count(10) if counts else selected, 0 if selected else 1

    return search


_GREP = Command(
    "grep",
    "Print the lines that match PATTERNS.",
    usage="[OPTION]... PATTERNS [FILE]...",
    options=options.OPTIONS,
    notes="The status is 0 if a line was selected, 1 if none was, and 2 after an error.",
    differences=(
        "-P has no recursion, conditions, branch resets or verbs such as (*SKIP).",
        "Directories are searched in order of name.",
        "A backslash before an ordinary character draws no warning.",
    ),
    failure=2,
    digits="context",
    filter=_filter,
)


def _variant(name: str, letter: str, key: str) -> CommandProgram:
    implied = ((key, None),)
    instant = partial(_filter, implied=implied)
    command = replace(_GREP, name=name, summary=f"Run grep -{letter}.", differences=(), filter=instant)
    return command(partial(_grep, implied=implied))


grep = _GREP(_grep)
egrep = _variant("egrep", "E", "extended-regexp")
fgrep = _variant("fgrep", "F", "fixed-strings")
