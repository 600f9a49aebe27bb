"""rg: search directories for a pattern, leaving out what ignore files list."""

from collections.abc import Callable
from dataclasses import replace
from stat import S_IFIFO
from typing import Any

from kernel.files import Stat
from kernel.task import Task
from kernel.text import encode
from userland.command import Command
from userland.commands.search.grep.options import given_patterns
from userland.commands.search.grep.printer import Printer
from userland.commands.search.grep.scanner import Scanner
from userland.commands.search.grep.search import Search
from userland.commands.search.grep.walk import search_tree
from userland.commands.search.rg import options
from userland.commands.search.rg.printer import RipgrepPrinter
from userland.commands.search.rg.records import JsonPrinter
from userland.commands.search.rg.selection import Selection
from userland.commands.search.rg.types import file_types
from userland.options import Arguments, CommandError, UsageError
from userland.regex.lines import LineFinder

_SUMMARIES = ("files-with-matches", "files-without-match", "count", "count-matches")
_ORDERS: dict[str, Callable[[tuple[str, Stat]], Any]] = {
    "none": lambda entry: 0,
    "path": lambda entry: entry[0].split("/"),
    "modified": lambda entry: entry[1].mtime,
    "accessed": lambda entry: entry[1].atime,
    "created": lambda entry: entry[1].ctime,
}


def _printer(task: Task, args: Arguments, finder: LineFinder, paths: list[str], summary: bool) -> Printer:
    layout, extras = options.layout(task, args, paths == ["-"])
    naming = args.last_of("with-filename", "no-filename")
    layout.names = naming == "with-filename" if naming else len(paths) > 1 or "vimgrep" in args
    if "json" in args and not summary:
        return JsonPrinter(finder, layout, "invert-match" in args)
    extras = replace(extras, heading=extras.heading and not summary)
    return RipgrepPrinter(finder, layout, "invert-match" in args, extras, "multiline" in args)


class _Ripgrep(Search):
    command = "rg"

    def __init__(self, task: Task, args: Arguments, finder: LineFinder, paths: list[str]) -> None:
        self._summary = "files" if "files" in args else args.last_of(*_SUMMARIES)
        if self._summary == "count" and "only-matching" in args:
            self._summary = "count-matches"
        printer = _printer(task, args, finder, paths, bool(self._summary))
        super().__init__(task, printer, options.extent(args), "quiet" in args, "no-messages" in args)
        self.whole_files = "multiline" in args
        self._args = args
        self._paths = paths
        self._check_nul = "text" not in args and finder.terminator == b"\n"
        self._skip_binary = False
        self._order = args.last_of("sort", "sortr")
        if self._order and (key := args.get(self._order)) not in _ORDERS:
            raise CommandError(f"error parsing flag --{self._order}: choice '{key}' is unrecognized")
        self._output = task.file(1).stat()
        self._listed: list[tuple[str, Stat]] = []
        self._matches = 0
        self._searched = False

    async def run(self) -> int:
        selection = await Selection.read(self.task, self._args, options.number(self._args, "max-depth"))
        for path in self._paths:
            try:
                await self._operand(path, selection)
            except OSError as failure:
                await self.complain(path, failure)
            if self.quiet and self.found:
                return 0
        if isinstance(self.printer, JsonPrinter) and not self.quiet:
            self.printer.summary()
        await self.flush()
        if not (self._searched or self._args.operands or self._summary == "files"):
            raise CommandError("No files were searched, which means that a filter left them all out.")
        return self.status

    async def _operand(self, path: str, selection: Selection) -> None:
        args, self._skip_binary = self._args, False
        if path == "-":
            await self.stream(self.task.file(0), "<stdin>")
            return
        stat = await self.task.fs.stat(path if args.operands else ".")
        if not stat.is_dir:
            await self._visit(path, stat)
            return
        self._skip_binary = "binary" not in args and len(args.all("unrestricted")) < 3
        self.printer.layout.names = args.last_of("with-filename", "no-filename") != "no-filename"
        visit = self._note if self._order else self._visit
        await search_tree(
            self.task, path, "follow" in args, await selection.above(path), visit, self.complain
        )
        if self._order:
            listed, self._listed = self._listed, []
            listed.sort(key=_ORDERS[args.get(self._order, "")], reverse=self._order == "sortr")
            for entry in listed:
                if await self._visit(*entry):
                    break

    async def _note(self, path: str, stat: Stat) -> bool:
        self._listed.append((path, stat))
        return False

    async def _visit(self, path: str, stat: Stat) -> bool:
        if self._summary != "files":
            return not (stat.is_file and stat.same_file(self._output)) and await self.visit(path, stat)
        self.found = True
        if not self.quiet:
            self.printer.begin(path, stat)
            self.printer.file_name()
        return self.quiet

    def take(self, scanner: Scanner, block: bytes) -> bool:
        printer, summary = self.printer, self._summary
        if not scanner.offset:
            block = block.removeprefix(b"\xef\xbb\xbf")
        if self._check_nul and scanner.binary_at < 0 and 0 in block:
            scanner.binary_at = scanner.offset + block.index(0)
            if self._skip_binary:
                if scanner.count and not summary:
                    self._mention("WARNING: stopped searching binary file after match", scanner)
                return True
        if summary == "count-matches" and not printer.invert:
            spans = printer.finder.spans(block)[: self.extent.most - scanner.count]
            self._matches += sum(1 for start, end in spans for _ in printer.matches(block[start : end - 1]))
        if self.quiet or summary:
            first_only = self.quiet or summary not in ("count", "count-matches")
            return scanner.tally(block, first_only) > 0 and first_only
        if scanner.binary_at < 0:
            scanner.feed(block)
        elif scanner.count < scanner.tally(block, first_only=True):
            self._mention("binary file matches", scanner)
            return True
        return False

    def _mention(self, message: str, scanner: Scanner) -> None:
        printer = self.printer
        if not (self.quiet or isinstance(printer, JsonPrinter)):
            name = printer.paint("fn", printer.name) + b": " if printer.layout.names else b""
            printer.pieces += (
                name,
                encode(f'{message} (found "\\0" byte around offset {scanner.binary_at})\n'),
            )

    def end(self, scanner: Scanner) -> None:
        count, self._matches, self._searched = self._matches or scanner.count, 0, True
        if self._skip_binary and scanner.binary_at >= 0 and (self._summary or not count):
            return
        wanted = bool(count) != (self._summary == "files-without-match")
        self.found |= wanted
        if self.quiet:
            return
        if self._summary in ("count", "count-matches"):
            if count or "include-zero" in self._args:
                self.printer.count(count)
        elif self._summary and wanted:
            self.printer.file_name()
        self.printer.end()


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
    return await _Ripgrep(task, args, options.finder(args, tuple(patterns)), paths).run()
