"""xargs: build command lines from standard input, and run them."""

import asyncio
import errno
import re

from kernel import runtimes
from kernel.files import File, SourceFile
from kernel.task import Task
from kernel.text import decode, encode
from userland.command import Command, CommandProgram
from userland.commands.files.xargs_input import Splitter
from userland.options import Arguments, CommandError, Option, UsageError
from userland.printf.escapes import GNU_FORMAT, unescape
from userland.printf.quoting import gnu_quote, locale_quote
from userland.streams import Reader, open_input

MAX_COMMAND = 128 * 1024
"""The bytes in one command line, unless more are asked for. Scripts count on GNU's figure."""
_MAX_PROCESSES = 256
_FAILED, _ABORTED, _KILLED, _CANNOT_RUN, _NOT_FOUND = 123, 124, 125, 126, 127


class _Jobs:
    """Runs command lines, a limited number at once, and keeps the status that they add up to."""

    def __init__(self, task: Task, args: Arguments, stdin: File | None) -> None:
        self._task = task
        self._args = args
        self._fds = {**task.fds, 0: stdin} if stdin else task.fds
        self._limit = min(_number(args, "max-procs", "P", 0, 1) or _MAX_PROCESSES, _MAX_PROCESSES)
        self._running: dict[int, Task] = {}
        self._executable: runtimes.Executable | None = None
        self._name = ""
        self._announces = "verbose" in args or "interactive" in args
        self._slot_variable = args.get("process-slot-var")
        self.started = False
        self.status = 0

    async def start(self, argv: list[str]) -> None:
        task, self.started = self._task, True
        if self._running:
            await self.wait(self._limit - 1)
        if self._announces and not await self._announce(argv):
            return
        if task.due():
            await task.pause()
        if not self._executable or argv[0] != self._name:
            try:
                self._executable, self._name = await runtimes.find(task, argv[0]), argv[0]
            except OSError as failure:
                status = _NOT_FOUND if failure.errno == errno.ENOENT else _CANNOT_RUN
                raise CommandError(f"{argv[0]}: {failure.strerror}", status) from None
        if self._run_instantly(self._executable, argv):
            return
        slot, env = 0, None
        while slot in self._running:
            slot += 1
        if self._slot_variable:
            env = {**task.env, self._slot_variable: str(slot)}
        child = task.spawn(self._executable.program, self._executable.arguments(argv), env, self._fds)
        if child.status != 0:
            self._running[slot] = child
            await self.wait(self._limit - 1)

    def _run_instantly(self, executable: runtimes.Executable, argv: list[str]) -> bool:
        task, program = self._task, executable.program
        if executable.prefix or self._slot_variable or not isinstance(program, CommandProgram):
            return False
        status = program.run_at_once(task, argv[1:])
        self.status = _FAILED if status else self.status
        return status is not None

    async def _announce(self, argv: list[str]) -> bool:
        task, line = self._task, " ".join(map(gnu_quote, argv))
        if "interactive" not in self._args:
            await task.warn(line)
            return True
        with await task.fs.open("/dev/tty") as terminal:
            await task.write(encode(line + "?..."), task.file(2))
            return (await terminal.read_until(b"\n"))[:1] in (b"y", b"Y")

    async def wait(self, most: int) -> None:
        """Until no more than `most` are running."""
        while True:
            for slot, child in list(self._running.items()):
                if child.status is not None:
                    del self._running[slot]
                    self._judge(child)
            if len(self._running) <= most:
                return
            changes = [child.changed() for child in self._running.values()]
            await asyncio.wait(changes, return_when=asyncio.FIRST_COMPLETED)
            for change in changes:
                change.cancel()

    async def abandon(self) -> None:
        for child in self._running.values():
            await child.wait()

    def _judge(self, child: Task) -> None:
        if child.killed_by:
            raise CommandError(f"{self._name}: terminated by signal {child.killed_by}", _KILLED)
        if child.status == 255:
            raise CommandError(f"{self._name}: exited with status 255; aborting", _ABORTED)
        if child.status:
            self.status = _FAILED


class _Builder:
    """Gathers items into command lines."""

    def __init__(self, args: Arguments, jobs: _Jobs) -> None:
        self._jobs = jobs
        self._command = args.operands or ["echo"]
        given = [
            (key, value) for key, value in args.given if key in ("replace", "I", "max-lines", "L", "max-args")
        ]
        mode = ""
        for key, value in given:
            if not (key == "max-args" and value == "1" and mode in ("replace", "I")):
                mode = key
        self.placeholder = args.get(mode, "{}") if mode in ("replace", "I") else None
        self.max_lines = _number(args, mode, "L", 1, 1) if mode in ("max-lines", "L") else 0
        self._max_items = _number(args, mode, "n", 1, 0) if mode == "max-args" else 0
        self._strict = bool(self.max_lines or (self._max_items and "exit" in args))
        self._limit = _number(args, "max-chars", "s", 1, MAX_COMMAND)
        self._space = self._limit - sum(len(encode(word)) + 1 for word in self._command)
        if self._space < 0:
            raise CommandError("cannot fit single argument within argument list size limit")
        self._items: list[bytes] = []
        self._room, self._lines = self._space, 0

    async def add(self, items: list[bytes | None]) -> None:
        if self._max_items and not self._items:
            items = items[await self._add_in_groups(items) :]
        for item in items:
            if item is None:
                self._lines += 1
                if self._lines == self.max_lines:
                    await self.flush()
            elif self.placeholder is not None:
                await self._replace(decode(item), self.placeholder)
            else:
                if len(item) >= self._room:
                    await self._make_room(len(item))
                self._items.append(item)
                self._room -= len(item) + 1
                if len(self._items) == self._max_items:
                    await self.flush()

    async def _add_in_groups(self, items: list[bytes | None]) -> int:
        """For `-n`, when no group can be too long. Gives the number of items that it has used."""
        size, whole = self._max_items, [item for item in items if item is not None]
        words, command, start = decode(b"\0".join(whole)).split("\0"), self._command, self._jobs.start
        if len(words) != len(whole) or (max(map(len, whole)) + 1) * size > self._space:
            return 0
        used = len(words) - len(words) % size
        for at in range(0, used, size):
            await start(command + words[at : at + size])
        return used

    async def _make_room(self, size: int) -> None:
        if self._strict and self._items:
            raise CommandError("argument list too long")
        await self.flush()
        if size >= self._room:
            raise CommandError("argument line too long")

    async def _replace(self, item: str, placeholder: str) -> None:
        argv = self._command[:1] + [word.replace(placeholder, item) for word in self._command[1:]]
        if sum(map(len, argv)) + len(argv) > self._limit:
            raise CommandError("argument list too long")
        await self._jobs.start(argv)

    async def flush(self, even_if_empty: bool = False) -> None:
        items, self._items, self._room, self._lines = self._items, [], self._space, 0
        if items or even_if_empty:
            await self._jobs.start(self._command + (decode(b"\0".join(items)).split("\0") if items else []))


@Command(
    "xargs",
    "Run COMMAND (by default, echo) with further arguments that are read from standard input.",
    usage="[OPTION]... [COMMAND [ARGUMENT]...]",
    options=[
        Option("-0, --null", "items end with NUL; quotes and backslashes are not special"),
        Option("-a, --arg-file=FILE", "read items from FILE"),
        Option(
            "-d, --delimiter=CHARACTER", "items end with CHARACTER; quotes and backslashes are not special"
        ),
        Option("-E END", "stop reading at the item END"),
        Option("-e[END], --eof[=END]", "the same as -E"),
        Option("-I R", "run once for each line, which replaces R in the arguments"),
        Option("-i[R], --replace[=R]", "the same as -I; R is {} unless given"),
        Option("-L LINES", "use at most LINES lines for each command"),
        Option("-l[LINES], --max-lines[=LINES]", "the same as -L; LINES is 1 unless given"),
        Option("-n, --max-args=COUNT", "use at most COUNT items for each command"),
        Option("-o, --open-tty", "give each command the terminal as its standard input"),
        Option("-P, --max-procs=COUNT", "run up to COUNT commands at once; 0 means many"),
        Option("-p, --interactive", "ask before each command"),
        Option("--process-slot-var=NAME", "set NAME to a different number in each running command"),
        Option("-r, --no-run-if-empty", "run nothing if there are no items"),
        Option("-s, --max-chars=COUNT", "limit each command line to COUNT bytes"),
        Option("-t, --verbose", "print each command before running it"),
        Option("-x, --exit", "stop if the items of -n do not fit"),
    ],
    permute=False,
    differences=[f"At most {_MAX_PROCESSES} commands run at once, and they take turns on one processor."],
)
async def xargs(task: Task, args: Arguments) -> int:
    source = args.get("arg-file", "-")
    try:
        file = await open_input(task, source)
    except OSError as failure:
        raise CommandError(f"Cannot open input file {locale_quote(source)}: {failure.strerror}") from None
    with file, await task.fs.open("/dev/tty") if "open-tty" in args else SourceFile() as stdin:
        jobs = _Jobs(task, args, stdin if source == "-" or "open-tty" in args else None)
        try:
            await _feed(Reader(task, file), args, jobs)
            await jobs.wait(0)
        except CommandError:
            await jobs.abandon()
            raise
    return jobs.status


async def _feed(reader: Reader, args: Arguments, jobs: _Jobs) -> None:
    builder, delimiter = _Builder(args, jobs), _delimiter(args)
    splitter = Splitter(delimiter, builder.placeholder is not None, bool(builder.max_lines))
    end = encode(args.get(args.last_of("E", "eof") or "E", "")) if delimiter is None else b""
    reader.lines(delimiter or b"\n")
    more = True
    while more and not splitter.unmatched:
        block = await reader.read()
        items, more = splitter.split(block), bool(block)
        if end and end in items:
            items, more, splitter.unmatched = items[: items.index(end)], False, ""
        await builder.add(items)
    optional = jobs.started or "no-run-if-empty" in args or builder.placeholder is not None
    if not (splitter.unmatched and builder.max_lines):
        await builder.flush(even_if_empty=not (optional or splitter.unmatched))
    if splitter.unmatched:
        advice = "by default quotes are special to xargs unless you use the -0 option"
        raise CommandError(f"unmatched {splitter.unmatched} quote; {advice}")


def _delimiter(args: Arguments) -> bytes | None:
    chosen = args.last_of("null", "delimiter")
    if chosen != "delimiter":
        return b"\0" if chosen else None
    text = args.get("delimiter", "")
    delimiter = encode(unescape(text, GNU_FORMAT).text)
    if len(delimiter) != 1:
        rule = "the delimiter must be either a single character or an escape sequence starting with \\."
        raise CommandError(f"Invalid input delimiter specification {text}: {rule}")
    return delimiter


def _number(args: Arguments, key: str, letter: str, least: int, default: int) -> int:
    text = args.get(key)
    if text is None:
        return default
    if not re.fullmatch(r"\s*[-+]?[0-9]{1,18}", text):
        raise UsageError(f'invalid number "{text}" for -{letter} option')
    if int(text) < least:
        raise UsageError(f"value {text} for -{letter} option should be >= {least}")
    return int(text)
