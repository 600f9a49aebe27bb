"""The bc command: it runs its files and then standard input, each line as soon as it is whole."""

import re

from kernel.task import Task
from kernel.text import decode, encode
from userland.command import Command
from userland.commands.languages.bc.library import math_library
from userland.commands.languages.bc.machine import Function, Machine
from userland.commands.languages.bc.parser import Incomplete, ParseError, Parser, Quit
from userland.commands.languages.driver import Steps, drive
from userland.options import Arguments, Option
from userland.streams import Reader

STANDARD_INPUT = "(standard_in)"
_NUMBER = re.compile(r"\s*(-?[0-9A-Z]*\.?[0-9A-Z]*)[^\n]*\n?")


class _Session:
    def __init__(self, task: Task) -> None:
        self._task = task
        width = task.env.get("BC_LINE_LENGTH", "")
        valid = re.fullmatch("0|[3-9]|[1-9][0-9]{1,8}", width)
        self.machine = Machine(int(width) if valid else 70, self._read_number)
        self._input: Reader | None = None
        self._unread = Parser("", self.machine.functions)
        """Holds what has come from standard input, which the program and `read()` share."""

    async def flush(self) -> None:
        output, warnings = self.machine.output, self.machine.warnings
        await self._task.write(encode("".join(output)))
        output.clear()
        while warnings:
            await self._task.warn(warnings.pop(0))

    def _read_more(self) -> Steps[bool]:
        self._input = self._input or Reader(self._task, self._task.file(0)).lines()
        yield self.flush()
        block = yield self._input.read()
        self._unread.extend(decode(block))
        return bool(block)

    def _read_number(self) -> Steps[str]:
        parser = self._unread
        while not parser.text[parser.position :].strip() and (yield from self._read_more()):
            pass
        match = _NUMBER.match(parser.text, parser.position)
        assert match
        parser.position = match.end()
        return match[1]

    def run(self, names: list[str]) -> Steps[int]:
        try:
            for name in names:
                try:
                    text = decode((yield self._task.fs.read_file(name)))
                except OSError:
                    self.machine.warnings.append(f"File {name} is unavailable.")
                    return 1
                yield from self._run_source(name, Parser(text + "\n", self.machine.functions))
            yield from self._run_source(STANDARD_INPUT, self._unread)
        except Quit:
            pass
        return 0

    def _run_source(self, name: str, parser: Parser) -> Steps[None]:
        machine = self.machine
        while not machine.halted:
            start = parser.position
            try:
                item = parser.line()
            except Incomplete:
                parser.position = start
                if parser is self._unread and (yield from self._read_more()):
                    continue
                if not re.fullmatch(r"\s*(#.*)?", parser.text[parser.position :]):
                    machine.warnings.append(f"{name} {parser.line_number()}: syntax error")
                return
            except ParseError as error:
                machine.warnings.append(f"{name} {parser.line_number()}: {error}")
                parser.skip_line()
            else:
                if isinstance(item, Function):
                    machine.functions[item.name] = item
                else:
                    yield from machine.run(item)
            if machine.warnings:
                yield None
        raise Quit


@Command(
    "bc",
    "Calculate with numbers of any precision.",
    options=(
        Option("-l, --mathlib", "define s, c, a, l, e and j, and set scale to 20"),
        Option("-q, --quiet", "print no banner, as is always the case"),
        Option("-i, --interactive", "answer each line at once, as is always done"),
        Option("-h, --help", "show this help"),
        Option("-v, --version", "show the version"),
    ),
    differences=(
        "The last digit of a function of -l, most often j, can differ by one.",
        "A number may have 1,000,000 digits, or 20,000 in a base other than ten.",
        "There is no -s, -w, `limits` or `warranty`, and the `adr` in an error message is different.",
    ),
)
async def bc(task: Task, args: Arguments) -> int:
    preset = bc.command.parser.parse(task.env.get("BC_ENV_ARGS", "").split())
    session = _Session(task)
    if "mathlib" in args or "mathlib" in preset:
        session.machine.functions |= math_library()
        session.machine.settings["scale"] = 20
    status = await drive(task, session.run(preset.operands + args.operands), session.flush)
    await session.flush()
    return status
