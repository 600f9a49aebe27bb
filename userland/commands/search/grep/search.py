"""Takes a search through its files: reading them, gathering output and reporting failures."""

from collections.abc import Callable

from kernel.files import BLOCK, File, Stat
from kernel.task import Task
from userland.commands.search.grep.printer import Printer
from userland.commands.search.grep.scanner import Extent, Scanner
from userland.streams import Reader

_FILES_BETWEEN_WRITES = 32


class Search:
    """Subclasses say what a block, and the end of a file, come to."""

    command = ""
    whole_files = False
    """Each file is one block."""
    screen: Callable[[bytes], object] | None = None
    """A file that fails this test has no selected line."""
    reports_misses = True

    def __init__(self, task: Task, printer: Printer, extent: Extent, quiet: bool, silent: bool) -> None:
        self.task = task
        self.printer = printer
        self.extent = extent
        self.quiet = quiet
        self.found = self.failed = False
        self.warning = ""
        """To be shown after the output so far."""
        self._silent = silent
        self._fs = task.fs
        self._visits = 0

    @property
    def status(self) -> int:
        return 0 if self.found and self.quiet else 2 if self.failed else int(not self.found)

    def begin(self, name: str, stat: Stat) -> Scanner:
        self.printer.begin(name, stat)
        return Scanner(self.printer, self.extent)

    def take(self, scanner: Scanner, block: bytes) -> bool:
        """Deals with a block of whole lines, and says whether the rest of the file can be left."""
        raise NotImplementedError

    def end(self, scanner: Scanner) -> None:
        raise NotImplementedError

    async def visit(self, path: str, stat: Stat) -> bool:
        """Searches a file, whose `stat` may be blank, and says whether the whole search is over."""
        try:
            data = self._fs.read_now(path)
            if data is None and 0 < stat.size <= BLOCK and stat.is_file:
                data = await self._fs.read_file(path)
            if data is not None:
                hopeless = self.screen and not self.screen(data)
                if not hopeless or self.reports_misses:
                    scanner, terminator = self.begin(path, stat), self.printer.finder.terminator
                    if data and self.extent.most and not hopeless:
                        self.take(scanner, data if data[-1] == terminator[0] else data + terminator)
                    self.end(scanner)
            else:
                with await self._fs.open(path) as file:
                    await self.stream(file, path)
        except OSError as failure:
            await self.complain(path, failure)
        self._visits += 1
        if self.warning or not self._visits % _FILES_BETWEEN_WRITES:
            await self.flush()
        return self.quiet and self.found

    async def stream(self, file: File, name: str) -> None:
        stat, terminator = file.stat(), self.printer.finder.terminator
        scanner = self.begin(name, stat)
        reader = Reader(self.task, file).lines(terminator)
        read = reader.read_all if self.whole_files else reader.read
        while not scanner.finished and (block := await read()):
            if self.take(scanner, block if block[-1] == terminator[0] else block + terminator):
                break
            if scanner.unused and scanner.finished and stat.is_file:
                reader.unread(scanner.unused)
            await self.flush()
        self.end(scanner)
        await self.flush()

    async def flush(self) -> None:
        if self.printer.pieces:
            await self.task.write(self.printer.take())
        if self.warning:
            warning, self.warning = self.warning, ""
            await self.task.warn(f"{self.command}: {warning}")

    async def complain(self, name: str, failure: OSError | None) -> None:
        """With no error, the complaint is of a loop of links."""
        if isinstance(failure, BrokenPipeError):
            raise failure
        self.failed |= failure is not None
        if not self._silent:
            self.warning = f"{name}: {failure.strerror if failure else 'warning: recursive directory loop'}"
            await self.flush()
