"""grep, egrep and fgrep: print the lines that match."""

import errno
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Self

from kernel.errors import error
from kernel.files import File, Stat
from kernel.task import Task
from kernel.text import decode
from userland import regex
from userland.command import Command, CommandProgram
from userland.commands.search.grep import options
from userland.commands.search.grep.printer import Printer
from userland.commands.search.grep.scanner import Scanner
from userland.commands.search.grep.walk import open_found, search_tree
from userland.commands.search.reading import read_lines
from userland.options import Arguments, CommandError, UsageError
from userland.regex.lines import LineFinder, line_finder
from userland.streams import Reader
from userland.trees.walk import Entry

_SYNTAXES = {
    "basic-regexp": regex.Syntax.BASIC,
    "extended-regexp": regex.Syntax.EXTENDED,
    "fixed-strings": regex.Syntax.FIXED,
    "perl-regexp": regex.Syntax.PERL,
}


class _Globs:
    """--include, --exclude and --exclude-dir. The last glob that matches a file decides."""

    def __init__(self) -> None:
        self._files: list[tuple[bool, Callable[[str], object]]] = []
        self._directories: list[Callable[[str], object]] = []

    async def read(self, task: Task, args: Arguments) -> None:
        for key, value in args.given:
            if value is not None and key in ("include", "exclude", "exclude-dir", "exclude-from"):
                from userland.glob import compile_pattern

                for glob in await read_lines(task, value) if key == "exclude-from" else [value]:
                    if key == "exclude-dir":
                        self._directories.append(compile_pattern(glob.rstrip("/") or glob).matches)
                    else:
                        self._files.append((key == "include", compile_pattern(glob).matches))

    async def inside(self, directory: Entry, entries: list[Entry]) -> Self:
        return self

    def admits(self, path: str, entry: Entry) -> bool:
        return not (self._files or self._directories) or self._admits([entry.name], entry.stat)

    def admits_operand(self, path: str, stat: Stat) -> bool:
        parts = path.split("/")
        return self._admits(["/".join(parts[start:]) for start in range(len(parts))], stat)

    def _admits(self, names: list[str], stat: Stat) -> bool:
        if stat.is_dir:
            return not any(matches(name) for matches in self._directories for name in names)
        for include, matches in reversed(self._files):
            if any(map(matches, names)):
                return include
        return not (self._files and self._files[0][0])


def _well_formed(data: bytes) -> bool:
    try:
        return data.isascii() or bool(data.decode())
    except UnicodeDecodeError:
        return False


class _TextPrinter(Printer):
    """Holds back lines that are not UTF-8, as GNU grep does for the terminal's sake."""

    withheld = False

    def take(self) -> bytes:
        output = super().take()
        if _well_formed(output) or not _well_formed(self.name):
            return output
        terminator = self.finder.terminator
        self.withheld = True
        return terminator.join([line for line in output.split(terminator) if _well_formed(line)])


class _Search:
    def __init__(self, task: Task, args: Arguments, finder: LineFinder) -> None:
        self._task = task
        self._args = args
        self._extent = options.extent(args)
        self._quiet = "quiet" in args
        self._summary = args.last_of("files-with-matches", "files-without-match") or args.last_of("count")
        self._binary = _choose(args, "binary-files", {"text": "text", "I": "without-match"}, "binary")
        if self._binary not in ("binary", "text", "without-match"):
            raise CommandError("unknown binary-files type")
        recursing = {"recursive": "recurse", "dereference-recursive": "recurse"}
        self._directories = _choose(args, "directories", recursing, "read")
        if self._directories not in ("read", "recurse", "skip"):
            raise UsageError(f"invalid argument ‘{self._directories}’ for ‘--directories’", 1)
        if args.get("devices", "read") not in ("read", "skip"):
            raise CommandError("unknown devices method")
        kind = Printer if self._binary == "text" else _TextPrinter
        self._printer = kind(finder, options.layout(task, args), "invert-match" in args)
        self._output = task.file(1).stat() if not (self._quiet or self._summary) else None
        self._found = self._failed = False

    async def run(self) -> int:
        args = self._args
        if self._extent.most == 0 and self._summary != "files-without-match":
            return 1
        globs = _Globs()
        await globs.read(self._task, args)
        naming = args.last_of("with-filename", "no-filename")
        for name in args.operands or ["" if self._directories == "recurse" else "-"]:
            self._printer.layout.names = naming == "with-filename" or (not naming and len(args.operands) > 1)
            try:
                if name == "-":
                    await self._file(self._task.file(0), args.get("label", "(standard input)"))
                else:
                    await self._operand(name, globs, naming)
            except OSError as failure:
                await self._complain(name, failure)
            if self._quiet and self._found:
                return 0
        return 2 if self._failed else 0 if self._found else 1

    async def _operand(self, name: str, globs: _Globs, naming: str | None) -> None:
        stat = await self._task.fs.stat(name if self._args.operands else ".")
        if name and not globs.admits_operand(name, stat):
            return
        if not stat.is_dir:
            if stat.is_file or self._args.get("devices") != "skip":
                await self._visit(name, stat)
        elif self._directories == "recurse":
            self._printer.layout.names = naming != "no-filename"
            follow = "dereference-recursive" in self._args
            await search_tree(self._task, name, follow, globs, self._visit, self._complain)
        elif self._directories == "read":
            await self._complain(name, error(errno.EISDIR))
            self._printer.begin(name, 0)
            await self._summarise(0)

    async def _complain(self, name: str, failure: OSError | None) -> None:
        if isinstance(failure, BrokenPipeError):
            raise failure
        self._failed |= failure is not None
        if "no-messages" not in self._args:
            why = failure.strerror if failure else "warning: recursive directory loop"
            await self._task.warn(f"grep: {name}: {why}")

    async def _visit(self, path: str, stat: Stat) -> bool:
        try:
            with await open_found(self._task, path, stat) as file:
                await self._file(file, path)
        except OSError as failure:
            await self._complain(path, failure)
        return self._quiet and self._found

    async def _file(self, file: File, name: str) -> None:
        printer, stat = self._printer, file.stat()
        if self._output and stat.same_file(self._output) and stat.is_file and self._extent.most > 1:
            raise error(errno.EINVAL, "input file is also the output")
        printer.begin(name, stat.size if stat.is_file else None)
        scanner = Scanner(printer, self._extent)
        terminator = printer.finder.terminator
        reader = Reader(self._task, file).lines(terminator)
        check_nul = self._binary != "text" and terminator == b"\n"
        binary = hidden = False
        while not scanner.finished and (block := await reader.read()):
            added = b"" if block.endswith(terminator) else terminator
            if check_nul and 0 in block:
                if self._binary == "without-match":
                    return await self._summarise(0)
                binary, block = True, block.replace(b"\0", b"\n")
            if not (self._quiet or self._summary or binary):
                scanner.feed(block + added)
                if printer.pieces:
                    await self._task.write(printer.take())
                if scanner.unused and stat.is_file:
                    reader.unread(scanner.unused[: len(scanner.unused) - len(added)] * scanner.finished)
            elif scanner.tally(block + added) and (self._quiet or self._summary != "count"):
                hidden = not (self._quiet or self._summary)
                break
        if isinstance(printer, _TextPrinter) and printer.withheld:
            hidden, printer.withheld = self._binary == "binary", False
        if hidden:
            await self._task.warn(f"grep: {decode(printer.name)}: binary file matches")
        return await self._summarise(scanner.count)

    async def _summarise(self, count: int) -> None:
        self._found |= count > 0
        if self._summary and not self._quiet:
            if self._summary == "count":
                self._printer.count(count)
            elif bool(count) == (self._summary == "files-with-matches"):
                self._printer.file_name()
            await self._task.write(Printer.take(self._printer))


def _choose(args: Arguments, key: str, shorthands: dict[str, str], default: str) -> str:
    return shorthands.get(args.last_of(key, *shorthands) or key) or args.get(key, default)


async def _grep(task: Task, args: Arguments, implied: tuple[str, ...] = ()) -> int:
    chosen = {*implied, *(key for key, _ in args.given if key in _SYNTAXES)}
    if len(chosen) > 1:
        raise CommandError("conflicting matchers specified")
    patterns = await options.given_patterns(task, args)
    if patterns is None:
        await task.warn("Usage: grep [OPTION]... PATTERNS [FILE]...\nTry 'grep --help' for more information.")
        return 2
    if not patterns and not args.last_of("invert-match", "files-without-match"):
        return 1
    flags = regex.GREP | (
        regex.WHOLE if "line-regexp" in args else regex.WORDS if "word-regexp" in args else 0
    )
    if args.last_of("ignore-case", "no-ignore-case") == "ignore-case":
        flags |= regex.IGNORE_CASE
    syntax = _SYNTAXES[chosen.pop() if chosen else "basic-regexp"]
    try:
        finder = line_finder(tuple(patterns), syntax, flags, b"\0" if "null-data" in args else b"\n")
    except regex.RegexError as failure:
        raise CommandError(str(failure)) from None
    for warning in finder.warnings:
        await task.warn(f"grep: warning: {warning}")
    return await _Search(task, args, finder).run()


_GREP = Command(
    "grep",
    "Print the lines that match PATTERNS.",
    usage="[OPTION]... PATTERNS [FILE]...",
    options=options.OPTIONS,
    notes="The status is 0 if a line was selected, 1 if none was, and 2 after an error.",
    differences=(
        "-P has no recursion, conditions or branch resets.",
        "Directories are searched in order of name.",
        "A backslash before an ordinary character draws no warning.",
    ),
    failure=2,
    digits="context",
)


def _variant(name: str, letter: str, key: str) -> CommandProgram:
    command = replace(_GREP, name=name, summary=f"Run grep -{letter}.", differences=())
    return command(partial(_grep, implied=(key,)))


grep = _GREP(_grep)
egrep = _variant("egrep", "E", "extended-regexp")
fgrep = _variant("fgrep", "F", "fixed-strings")
