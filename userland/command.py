"""A command's declaration, from which its parsing, its `--help` and its row in the manual all come."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Coroutine, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any

from kernel.task import Task
from kernel.text import encode
from userland.instant import (
    Actor,
    FilterFinder,
    FilterMaker,
    Instant,
    Printer,
    filter_finder,
    filtering,
    printing,
)
from userland.options import Arguments, CommandError, Option, Parser, UsageError

Main = Callable[[Task, Arguments], Awaitable[int]]

_STANDARD = (Option("--help", "show this help"), Option("--version", "show the version"))


@dataclass
class Command:
    """Decorates `async def main(task, args) -> int`. The result is a kernel program."""

    name: str
    summary: str
    _: KW_ONLY
    usage: str = "[OPTION]... [FILE]..."
    """What follows the name; several forms go on separate lines."""
    options: Sequence[Option] = ()
    notes: str = ""
    """Shown after the options in `--help`."""
    differences: Sequence[str] = ()
    """Known differences from the original, a sentence each."""
    failure: int = 1
    """The status after a usage error, a `CommandError` or an `OSError`."""
    permute: bool = True
    digits: str | None = None
    raw: bool = False
    """Every word is an operand, unless the only one is `--help` or `--version`."""
    prepare: Callable[[list[str]], list[str]] | None = None
    """Rewrites old syntax (`tar xf`, `tail +2`) into options before they are parsed."""
    in_shell: bool = False
    """The command changes its own task, so a shell runs it there, as it does `cd`."""
    filter: FilterMaker | None = None
    printer: Printer | None = None
    """Either gives the command an instant form; see `userland.instant`."""
    actor: Actor | None = None

    def __call__(self, main: Main) -> CommandProgram:
        finder = self.filter and filter_finder(self.parse, self.filter)
        printer = self.printer and printing(self.parse, self.printer)
        return CommandProgram(self, main, filtering(finder, printer) if finder else printer, finder)

    def parse(self, words: list[str]) -> Arguments | None:
        """Gives `None` if the words ask for help or for the version."""
        if self.raw:
            return None if words == ["--help"] or words == ["--version"] else Arguments([], words)
        args = self.parser.parse(self.prepare(words) if self.prepare else words)
        return None if args.given and ("help" in args or "version" in args) else args

    @cached_property
    def parser(self) -> Parser:
        return Parser([*_STANDARD, *self.options], self.permute, self.digits)

    def help(self) -> str:
        forms = f"\n  or:  {self.name} ".join(self.usage.split("\n"))
        lines = [f"Usage: {self.name} {forms}".rstrip(), self.summary, ""]
        declared = {option.key for option in self.options}
        for option in [*self.options, *(option for option in _STANDARD if option.key not in declared)]:
            left = f"  {'    ' if option.spelling.startswith('--') else ''}{option.spelling}"
            lines.append(f"{left:30}{option.help}" if len(left) < 29 else f"{left}\n{'':30}{option.help}")
        return "\n".join([*lines, *(["", self.notes.strip("\n")] if self.notes else []), ""])


@dataclass(frozen=True, slots=True)
class CommandProgram:
    command: Command
    main: Main
    instant: Instant | None = None
    filter_for: FilterFinder | None = None

    def acts(self, task: Task, words: list[str]) -> bool:
        """Tells whether the command's actor has done all that these arguments ask."""
        command = self.command
        try:
            return bool(command.actor and (args := command.parse(words)) and command.actor(task, args))
        except CommandError:
            return False

    def run_at_once(self, task: Task, words: list[str]) -> int | None:
        """The status, if the command could do without a task of its own. It has then read no input."""
        if self.command.actor:
            return 0 if self.acts(task, words) else None
        try:
            result = self.instant(task, task.env, words, None) if self.instant else None
            return result[1] if result and (not result[0] or task.file(1).try_write(result[0])) else None
        except OSError:
            return None

    def __call__(self, task: Task) -> Coroutine[Any, Any, int]:
        return self.run(task, task.argv[1:])

    async def run(self, task: Task, words: list[str]) -> int:
        command = self.command
        try:
            if args := command.parse(words):
                return await self.main(task, args)
            args = command.parser.parse(command.prepare(words) if command.prepare else words)
            await task.write(encode(command.help() if "help" in args else f"{command.name} (Pinion)\n"))
            return 0
        except CommandError as failure:
            advice = f"\nTry '{command.name} --help' for more information."
            await task.warn(f"{command.name}: {failure}{advice if isinstance(failure, UsageError) else ''}")
            return command.failure if failure.status is None else failure.status
        except MemoryError as failure:
            failure.__traceback__ = None  # Its frames hold the memory.
            await task.warn(f"{command.name}: {str(failure) or 'memory exhausted'}")
            return command.failure
        except OverflowError:  # In a browser, no length or index reaches 2**31.
            await task.warn(f"{command.name}: a string or a number is too large")
            return command.failure
        except OSError as failure:
            about = "" if failure.filename is None else f"{failure.filename}: "
            await task.warn(f"{command.name}: {about}{failure.strerror or failure}")
            return command.failure
