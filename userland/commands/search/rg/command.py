"""rg: search directories for a pattern, leaving out what ignore files list."""

from collections.abc import Callable
from dataclasses import replace
from stat import S_IFIFO
from typing import Any

from kernel.files import File, Stat
from kernel.task import Task
from kernel.text import encode
from userland.command import Command
from userland.commands.search.grep.options import given_patterns
from userland.commands.search.grep.printer import Printer
from userland.commands.search.grep.scanner import Scanner
from userland.commands.search.grep.walk import open_found, search_tree
from userland.commands.search.rg import options
from userland.commands.search.rg.printer import RipgrepPrinter
from userland.commands.search.rg.records import JsonPrinter
from userland.commands.search.rg.selection import Selection
from userland.commands.search.rg.types import file_types
from userland.options import Arguments, CommandError, UsageError
from userland.regex.lines import LineFinder
from userland.streams import Reader

_SUMMARIES = ("files-with-matches", "files-without-match", "count", "count-matches")
_ORDERS: dict[str, Callable[[tuple[str, Stat]], Any]] = {
    "none": lambda entry: 0,
    "path": lambda entry: entry[0].split("/"),
    "modified": lambda entry: entry[1].mtime,
    "accessed": lambda entry: entry[1].atime,
    "created": lambda entry: entry[1].ctime,
}


class _Search:
    def __init__(self, task: Task, args: Arguments, finder: LineFinder, paths: list[str]) -> None:
        self._task = task
        self._args = args
        self._paths = paths
        self._extent = options.extent(args)
        self._quiet = "quiet" in args
        self._summary = "files" if "files" in args else args.last_of(*_SUMMARIES)
        if self._summary == "count" and "only-matching" in args:
            self._summary = "count-matches"
        layout, extras = options.layout(task, args, paths == ["-"])
        self._naming = args.last_of("with-filename", "no-filename")
        layout.names = (
            self._naming == "with-filename" if self._naming else len(paths) > 1 or "vimgrep" in args
        )
        invert = "invert-match" in args
        self._printer: Printer
        if "json" in args and not self._summary:
            self._printer = JsonPrinter(finder, layout, invert)
        else:
            extras = replace(extras, heading=extras.heading and not self._summary)
            self._printer = RipgrepPrinter(finder, layout, invert, extras, "multiline" in args)
        self._check_nul = "text" not in args and finder.terminator == b"\n"
        self._report_binary = "binary" in args or len(args.all("unrestricted")) > 2
        self._order = args.last_of("sort", "sortr")
        if self._order and args.get(self._order) not in _ORDERS:
            raise CommandError(
                f"error parsing flag --{self._order}: choice '{args.get(self._order)}' is unrecognized"
            )
        self._output = task.file(1).stat()
        self._listed: list[tuple[str, Stat]] = []
        self._found = self._failed = self._searched = False

    async def run(self) -> int:
        selection = await Selection.read(self._task, self._args, options.number(self._args, "max-depth"))
        for path in self._paths:
            try:
                await self._operand(path, selection)
            except OSError as failure:
                await self._complain(path, failure)
            if self._quiet and self._found:
                return 0
        if isinstance(self._printer, JsonPrinter) and not self._quiet:
            self._printer.summary()
            await self._task.write(self._printer.take())
        if not (self._searched or self._args.operands or self._summary == "files"):
            raise CommandError("No files were searched, which means that a filter left them all out.")
        return 2 if self._failed else 0 if self._found else 1

    async def _operand(self, path: str, selection: Selection) -> None:
        if path == "-":
            await self._file(self._task.file(0), "<stdin>", named=True)
            return
        stat = await self._task.fs.stat(path if self._args.operands else ".")
        if not stat.is_dir:
            await self._visit(path, stat, named=True)
            return
        self._printer.layout.names = self._naming != "no-filename"
        visit = self._note if self._order else self._visit
        rules = await selection.above(path)
        await search_tree(self._task, path, "follow" in self._args, rules, visit, self._complain)
        if self._order:
            listed, self._listed = self._listed, []
            listed.sort(key=_ORDERS[self._args.get(self._order, "")], reverse=self._order == "sortr")
            for entry in listed:
                if await self._visit(*entry):
                    break

    async def _note(self, path: str, stat: Stat) -> bool:
        self._listed.append((path, stat))
        return False

    async def _complain(self, name: str, failure: OSError | None) -> None:
        if isinstance(failure, BrokenPipeError):
            raise failure
        self._failed = True
        if "no-messages" not in self._args:
            await self._task.warn(f"rg: {name}: {failure.strerror if failure else 'File system loop found'}")

    async def _visit(self, path: str, stat: Stat, named: bool = False) -> bool:
        if self._summary == "files":
            self._printer.begin(path, None)
            await self._summarise(1)
        elif named or not stat.same_file(self._output):
            try:
                with await open_found(self._task, path, stat) as file:
                    await self._file(file, path, named)
            except OSError as failure:
                await self._complain(path, failure)
        return self._quiet and self._found

    async def _file(self, file: File, name: str, named: bool) -> None:
        self._searched = True
        printer, terminator = self._printer, self._printer.finder.terminator
        printer.begin(name, file.stat().size)
        scanner = Scanner(printer, self._extent)
        reader = Reader(self._task, file).lines(terminator)
        read = reader.read_all if "multiline" in self._args else reader.read
        nul, matches = -1, 0
        while not scanner.finished and (block := await read()):
            if not scanner.offset:
                block = block.removeprefix(b"\xef\xbb\xbf")
            if not block.endswith(terminator):
                block += terminator
            if self._check_nul and nul < 0 and 0 in block:
                nul = scanner.offset + block.index(0)
                if not (named or self._report_binary):
                    if not scanner.count or self._summary:
                        return
                    self._mention("WARNING: stopped searching binary file after match", nul)
                    break
            if self._summary == "count-matches" and not printer.invert:
                spans = printer.finder.spans(block)[: self._extent.most - scanner.count]
                matches += sum(1 for start, end in spans for _ in printer.matches(block[start : end - 1]))
            if not (self._quiet or self._summary or nul >= 0):
                scanner.feed(block)
                if printer.pieces:
                    await self._task.write(printer.take())
            elif scanner.tally(block) and (self._quiet or self._summary not in ("count", "count-matches")):
                if not (self._quiet or self._summary):
                    self._mention("binary file matches", nul)
                break
        await self._summarise(matches or scanner.count)

    def _mention(self, message: str, nul: int) -> None:
        printer = self._printer
        if not isinstance(printer, JsonPrinter):
            name = printer.paint("fn", printer.name) + b": " if printer.layout.names else b""
            printer.pieces += name, encode(f'{message} (found "\\0" byte around offset {nul})\n')

    async def _summarise(self, count: int) -> None:
        printer = self._printer
        wanted = bool(count) != (self._summary == "files-without-match")
        self._found |= wanted
        if self._quiet:
            return
        if self._summary in ("count", "count-matches"):
            if count or "include-zero" in self._args:
                printer.count(count)
        elif self._summary and wanted:
            printer.file_name()
        printer.end()
        if printer.pieces:
            await self._task.write(printer.take())


@Command(
    "rg",
    "Search directories for a pattern, skipping hidden, binary and ignored files.",
    usage="[OPTION]... PATTERN [PATH]...\n[OPTION]... -e PATTERN... [PATH]...\n[OPTION]... --files [PATH]...",
    options=options.OPTIONS,
    differences=(
        "Files are searched in order of name.",
        "There is no --stats, --encoding, --pre or --search-zip, and no configuration file.",
        "Only the common file types are built in, and character classes cannot be nested or intersected.",
    ),
    failure=2,
)
async def rg(task: Task, args: Arguments) -> int:
    if "type-list" in args:
        types = sorted(file_types(args).items())
        await task.write(encode("".join(f"{name}: {', '.join(sorted(globs))}\n" for name, globs in types)))
        return 0
    patterns = [] if "files" in args else await given_patterns(task, args)
    if patterns is None:
        raise UsageError("at least one pattern is required")
    stdin = (
        task.fds[0].stat() if 0 in task.fds and "files" not in args and "-" not in args.all("file") else None
    )
    paths = args.operands or ["-" if stdin and (stdin.is_file or stdin.kind == S_IFIFO) else ""]
    return await _Search(task, args, options.finder(args, tuple(patterns)), paths).run()
