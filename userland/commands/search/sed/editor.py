"""Runs a compiled sed script over its input: the cycle, and the commands that need files or a shell."""

from bisect import bisect_left
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property

from kernel.driver import read_to_end
from kernel.files import WRITE, Capture, File, check_gathered
from kernel.runtimes import launch
from kernel.task import Task
from kernel.text import encode
from userland.commands.search.sed import compiler
from userland.commands.search.sed.compiler import DELETE, PERFORM, RESTART
from userland.commands.search.sed.filters import Filter
from userland.commands.search.sed.script import Statement
from userland.commands.search.sed.source import Source
from userland.commands.search.sed.state import Output, State
from userland.commands.search.sed.triggers import Trigger
from userland.options import CommandError
from userland.streams import open_input

_STEPS_BETWEEN_PAUSES = 256


@dataclass
class Program:
    statements: list[Statement]
    filter: Filter | None
    triggers: list[Trigger] | None
    quiet: bool
    bytewise: bool
    counts_lines: bool
    needs_last: bool
    """The script has a `$` address, so input is read a block ahead."""
    numbered_ranges: list[tuple[int, int]]
    """The index and first line of each range that starts at a line number."""

    @cached_property
    def instructions(self) -> list[compiler.Instruction]:
        """A script that has a filter may never need them."""
        return compiler.compile_statements(self.statements)


class Editor:
    def __init__(
        self, task: Task, program: Program, state: State, unbuffered: bool, stack: ExitStack
    ) -> None:
        self._task = task
        self._program = program
        self._state = state
        self._unbuffered = unbuffered
        self._stack = stack
        self._terminator = encode(state.terminator)
        self._written: list[tuple[Output, File]] = []
        self._read: dict[str, File | None] = {}
        self._source = Source(task, [], self._terminator)
        self._target: File | None = None
        self._stops: list[int] | None = None  # The lines that cannot be skipped, ending with their count.
        self.quit_status: int | None = None

    async def open_files(self, in_place: bool) -> None:
        """Creates the files that `w` names, as sed does before it reads anything."""
        state = self._state
        for name in dict.fromkeys(each.text for each in self._program.statements if each.letter in "wWs"):
            if name == "/dev/stdout" and not in_place:
                state.files[name] = state.output
            elif name:
                try:
                    standard = {"/dev/stdout": 1, "/dev/stderr": 2}.get(name)
                    file = (
                        self._task.file(standard).retain()
                        if standard
                        else await self._task.fs.open(name, WRITE)
                    )
                except OSError as failure:
                    raise CommandError(f"couldn't open file {name}: {failure.strerror}", 4) from None
                state.files[name] = Output(state.terminator)
                self._written.append((state.files[name], self._stack.enter_context(file)))

    async def run(self, names: list[str], target: File | None = None) -> int:
        """Edits the files as one stream, to `target` or standard output."""
        state = self._state
        state.number, state.last_number, state.hold = 0, -1, ""
        state.spent.clear()
        state.ranges = {index: 0 for index, number in self._program.numbered_ranges if not number}
        state.spent.update(state.ranges)
        for name, file in self._read.items():
            if file and name != "/dev/stdin":
                file.seek(0)
        if target:
            state.output = Output(state.terminator)
        self._source, self._target = Source(self._task, names, self._terminator), target
        state.lines, state.index = [], 0
        try:
            while self.quit_status is None and await self._refill(between_cycles=True):
                await self._cycles()
            if rest := state.lines[state.index :]:
                unused = encode(state.terminator.join(rest)) + self._terminator * state.lines_terminated
                self._source.unread(unused, self._unbuffered)
            await self._flush()
        except CommandError:
            await self._flush()
            raise
        finally:
            self._source.close()
        return self._source.status

    async def _flush(self) -> None:
        for output, file in self._written:
            await self._task.write(output.take(), file)
        if data := self._state.output.take():
            await self._task.write(data, self._target)

    async def _refill(self, between_cycles: bool) -> bool:
        """Reads until there are lines for the script to run on."""
        state, program = self._state, self._program
        while True:
            await self._flush()
            block, name = await self._source.read()
            if not block:
                return False
            state.name = name
            state.lines_terminated = block.endswith(self._terminator)
            if program.filter and state.lines_terminated:
                if edited := program.filter(state, block):
                    state.output.raw(edited)
                state.number += block.count(10) if program.counts_lines else 0
                continue
            count = block.count(self._terminator) + (not state.lines_terminated)
            self._stops = None
            if program.triggers is not None and state.lines_terminated and count > 1:
                stops = {
                    index for trigger in program.triggers for index in trigger(block, state.number + 1, count)
                }
                self._stops = sorted(stops | {count - program.needs_last, count})
            if program.needs_last and await self._source.exhausted():
                state.last_number = state.number + count
            elif between_cycles and self._stops and not stops and not self._busy():
                state.number += count
                if not program.quiet:
                    state.output.raw(block)
                continue
            state.lines, state.index = state.decode(block).split(state.terminator)[:count], 0
            return True

    def _busy(self) -> bool:
        """Whether a range is active, or is due because `n` or a jump passed over its first line."""
        state = self._state
        return bool(state.ranges) or any(
            number <= state.number and index not in state.spent
            for index, number in self._program.numbered_ranges
        )

    async def _cycles(self) -> None:
        """Runs the script until the lines in hand are used up."""
        state, instructions, quiet = self._state, self._program.instructions, self._program.quiet
        end, printed, fuel = len(instructions), state.output.lines, _STEPS_BETWEEN_PAUSES
        while state.index < len(state.lines):
            if self._stops and not state.ranges and not self._skip():
                return
            state.space, state.terminated, state.replaced = (
                state.lines[state.index],
                state.lines_terminated,
                False,
            )
            state.index += 1
            state.number += 1
            counter, prints = 0, not quiet
            while counter < end:
                test, action, otherwise = instructions[counter]
                if test is not None and not test(state):
                    counter = otherwise
                elif (request := action(state)) is None:
                    counter += 1
                elif request == DELETE:
                    prints = False
                    break
                elif request < 0:
                    counter, prints = await self._serve(request, counter)
                else:
                    counter = request
                    if not (fuel := fuel - 1):
                        fuel = await self._breathe()
            if prints and state.terminated:
                printed.append(state.space)
            elif prints:
                state.output.line(state.space, False)
            if state.appended:
                await self._write_appended()
            if self.quit_status is not None:
                return
            if not (fuel := fuel - 1):
                fuel = await self._breathe()

    def _skip(self) -> bool:
        """Passes over the lines on which the script does nothing, and says whether any others remain."""
        assert self._stops is not None
        state = self._state
        stop = self._stops[bisect_left(self._stops, state.index)]
        if stop > state.index and not (self._program.numbered_ranges and self._busy()):
            if not state.quiet:
                state.output.lines += state.lines[state.index : stop]
            state.number += stop - state.index
            state.index = stop
        return state.index < len(state.lines)

    async def _breathe(self) -> int:
        check_gathered(len(self._state.space))
        if self._task.due():
            await self._flush()
            await self._task.pause()
        return _STEPS_BETWEEN_PAUSES

    async def _serve(self, request: int, counter: int) -> tuple[int, bool]:
        """Returns the next statement, and whether the pattern space is printed when the cycle ends."""
        state, prints = self._state, not self._program.quiet
        end = len(self._program.instructions)
        if request == RESTART:
            await self._write_appended()
            await self._breathe()
            return 0, prints
        statement = self._program.statements[counter]
        if request == PERFORM:
            await self._perform(statement)
            return (counter + 1, prints) if self.quit_status is None else (end, False)
        if state.index == len(state.lines):
            await self._flush()
            if await self._source.exhausted():
                return end, prints
        if statement.letter == "n":
            if prints:
                state.output.line(state.space, state.terminated)
            state.space = ""
        await self._write_appended()
        if state.index == len(state.lines):
            await self._refill(between_cycles=False)
        compiler.read_line(state, state.terminator * (statement.letter == "N"))
        return counter + 1, prints

    async def _perform(self, statement: Statement) -> None:
        state = self._state
        if statement.letter in "qQ":
            self.quit_status = statement.number or 0
            if statement.letter == "Q":
                state.appended.clear()
                return
            if not self._program.quiet:
                state.output.line(state.space, state.terminated)
            state.output.raw(b"")
        elif statement.letter == "r":
            state.output.raw(await self._contents(statement.text))
        elif statement.letter == "R":
            if (file := await self._reading(statement.text)) and (
                line := await file.read_until(self._terminator)
            ):
                state.appended.append(line)
        elif statement.letter == "e" and statement.text:
            state.output.raw(await self._shell(statement.text))
        else:
            state.space = state.decode(await self._shell(state.space)).removesuffix(state.terminator)
            compiler.report_substitution(statement, state)

    async def _write_appended(self) -> None:
        state = self._state
        for item in state.appended:
            state.output.raw(item if isinstance(item, bytes) else await self._contents(item.text))
        state.appended.clear()

    async def _contents(self, name: str) -> bytes:
        await self._flush()
        try:
            if name == "/dev/stdin":
                return await read_to_end(self._task, self._task.file(0))
            return await self._task.fs.read_file(name)
        except OSError:
            return b""  # POSIX has a file that cannot be read count as empty.

    async def _reading(self, name: str) -> File | None:
        if name not in self._read:
            try:
                self._read[name] = self._stack.enter_context(
                    await open_input(self._task, "-" if name == "/dev/stdin" else name)
                )
            except OSError:
                self._read[name] = None
        return self._read[name]

    async def _shell(self, command: str) -> bytes:
        await self._flush()
        with Capture() as capture:
            child = await launch(self._task, ["/bin/sh", "-c", command], fds={**self._task.fds, 1: capture})
        await child.wait()
        return await capture.finished()
