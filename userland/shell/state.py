"""One shell or subshell: everything that its commands can see and change."""

from __future__ import annotations

import asyncio
import re
from collections import Counter
from collections.abc import Awaitable, Coroutine, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from time import monotonic, time
from typing import Any, TypeVar

from kernel.files import File
from kernel.task import Task
from kernel.text import encode
from userland.shell.arithmetic.expression import evaluate
from userland.shell.builtins import INLINED, SPECIAL
from userland.shell.errors import FatalError, ShellError
from userland.shell.execution import script, substitutions, tracing, traps
from userland.shell.execution.functions import Call, Function
from userland.shell.execution.jobs import JobTable
from userland.shell.execution.known import KnownPrograms, View
from userland.shell.execution.steps import Outcome
from userland.shell.expansion.arithmetic import immediate_key_code
from userland.shell.limits import MAX_EXPANSION_DEPTH
from userland.shell.options import DEFAULT_OPTIONS, LETTERS, SET_OPTIONS
from userland.shell.predicates import check_files
from userland.shell.syntax import tree
from userland.shell.syntax.printer import function_text
from userland.shell.variables.startup import define_variables
from userland.shell.variables.store import SEALED, Variables
from userland.shell.variables.values import ASSOCIATIVE, Key

T = TypeVar("T")
TURNS_BETWEEN_CLOCK_CHECKS = 64
_SLOW_TURNS = 0.05
"""Seconds past the time slice which show that commands are slow, so the clock is read after each."""
_BLOCKING_SECONDS = 1.0
_expands_to_itself = re.compile(r"[\w.,:/+=-]+").fullmatch
_NO_COMMAND = tree.Simple(0, [], [], [])


@dataclass(slots=True)
class Family:
    """What a shell shares with all its subshells."""

    process_id: int
    started: float = field(default_factory=time)
    programs: KnownPrograms = field(default_factory=KnownPrograms)
    hits: Counter[str] = field(default_factory=Counter)
    """How often each remembered command has run, by path."""


@dataclass
class Settings:
    """State that seldom changes. It is replaced, never changed, so a subshell need not copy it."""

    directory: str
    """The working directory by the route that `cd` took, links and all."""
    directory_stack: tuple[str, ...] = ()
    hashed: Mapping[str, str] = field(default_factory=dict)
    """Where commands were found, for the PATH in `hashed_path`."""
    hashed_path: str | None = None
    disabled_builtins: frozenset[str] = frozenset()
    limits: Mapping[str, int | None] = field(default_factory=dict)
    inherited_traps: Mapping[int, str] | None = None
    """The parent's traps, which `trap` lists in a subshell until it sets one."""
    seconds_origin: float = field(default_factory=time)
    session: Any = None
    """History and completion, for the interactive builtins."""

    def changed(self, **changes: Any) -> Settings:
        """As `dataclasses.replace`, which would take as long as the rest of `cd`."""
        twin = object.__new__(Settings)
        twin.__dict__ = self.__dict__ | changes
        return twin


class Shell(Variables):
    """`options`, `aliases`, `traps` and `positional` are replaced, never changed in place.

    `functions` is shared as arrays are, and `functions_version` is a new object after each change to it.
    `watched` is set when commands must leave their fast paths: for tracing, traps, a signal, or a function
    that takes the place of a builtin which those paths do without.
    `tested` counts the enclosing conditions, in which a failure does not end the shell.
    """

    __slots__ = (
        "aliases",
        "call",
        "current",
        "depth",
        "expansion_depth",
        "family",
        "final",
        "functions",
        "functions_owner",
        "functions_version",
        "has_globs",
        "input_redirected",
        "job_table",
        "last_argument",
        "last_background",
        "loop_depth",
        "loops_to_leave",
        "name",
        "options",
        "outer_depth",
        "parent",
        "pending_signals",
        "positional",
        "random_state",
        "running_traps",
        "settings",
        "staged_argument",
        "staged_values",
        "status",
        "status_before_trap",
        "statuses",
        "subshell_level",
        "substituted",
        "substitution_status",
        "task",
        "tested",
        "trace_level",
        "trampolined",
        "trapped_command",
        "traps",
        "turns_left",
        "unjudged",
        "view",
        "watched",
    )  # fmt: skip

    def __init__(self, task: Task, name: str = "bash") -> None:
        self._start_in(task)
        self.parent: Shell | None = None
        self.family: Family = Family(task.pid)
        self.settings = Settings(task.cwd)
        self.values, self.flags, self.scopes, self.function_scope = {}, {}, [], -1
        self.guarded, self.exported = self.flags, None
        self.name: str = name
        self.positional: list[str] = []
        self.options = DEFAULT_OPTIONS
        self.functions: dict[str, Function] = {}
        self.functions_version = self.functions_owner = object()
        self.aliases: Mapping[str, str] = {}
        self.traps: Mapping[int, str] = {}
        self.call: Call | None = None
        self.current: tree.Node = _NO_COMMAND
        self.status: int = 0
        self.last_background: int = 0
        self.tested = self.subshell_level = self.outer_depth = 0
        self.statuses: int | list[int] = []
        self.last_argument = self.staged_argument = name
        self.trace_level = 1
        self.watched = False
        self.view: View | None = None
        """Set anew for each run of instant forms."""
        define_variables(self)

    def _start_in(self, task: Task) -> None:
        """Sets what a subshell does not inherit."""
        self.task = task
        self.owner = object()
        self.turns_left = TURNS_BETWEEN_CLOCK_CHECKS
        self.depth = self.loop_depth = self.loops_to_leave = self.expansion_depth = (
            self.substitution_status
        ) = 0
        self.has_globs = self.trampolined = self.input_redirected = False
        self.final: tree.Node | None = None
        """The command after which this subshell ends, and which can therefore take over its task."""
        self.unjudged: tree.Node | None = None
        """A command whose failure does not set off the ERR trap here."""
        self.trapped_command: tree.Node | None = None
        self.status_before_trap = 0
        self.job_table: JobTable | None = None
        self.random_state: tuple[int, int] | None = None
        self.staged_values: Any = None
        self.pending_signals: tuple[int, ...] = ()
        self.running_traps: tuple[int, ...] = ()
        self.substituted: tuple[int, ...] = ()
        """The descriptors of process substitutions that are open."""

    def subshell(self, task: Task) -> Shell:
        """Returns a copy that runs in `task`. Arrays are shared until one side changes them."""
        child = Shell.__new__(Shell)
        child._start_in(task)
        child.values, child.flags = self.values.copy(), self.flags.copy()
        child.guarded = child.flags if self.guarded is self.flags else self.guarded
        child.scopes = [type(scope)(scope) for scope in self.scopes] if self.scopes else []
        child.function_scope, child.exported = self.function_scope, self.exported
        child.family, child.settings, child.name = self.family, self.settings, self.name
        child.positional, child.options = self.positional, self.options
        child.functions, child.aliases, child.traps = self.functions, self.aliases, self.traps
        child.functions_version, child.functions_owner = self.functions_version, None
        child.call, child.current, child.tested = self.call, self.current, self.tested
        child.status, child.statuses, child.watched = self.status, self.statuses, self.watched
        child.last_argument, child.last_background = self.last_argument, self.last_background
        child.trace_level, child.subshell_level = self.trace_level, self.subshell_level + 1
        child.outer_depth = self.outer_depth + self.depth + 1
        child.parent, child.job_table = self, self.job_table
        if self.traps:
            traps.reset_for_subshell(child)
        return child

    async def adopt_directory(self) -> None:
        """Takes an inherited PWD as the route to the working directory, if it does lead there."""
        inherited = self.task.env.get("PWD", "")
        if (
            inherited.startswith("/")
            and inherited != self.task.cwd
            and await check_files(self.task, "-ef", inherited, ".")
        ):
            self.settings = self.settings.changed(directory=inherited)
            self.assign("PWD", inherited)

    def share_arrays(self) -> None:
        """Makes this shell and those above it copy an array before changing it, as a subshell does.

        They need not while they only wait for their subshells, which keeps `array+=($(...))` cheap.
        """
        shell: Shell | None = self
        while shell:
            shell.owner, shell = object(), shell.parent

    async def run(
        self, script_text: str, cwd: str | None = None, env: Mapping[str, str] | None = None
    ) -> int:
        """Runs a script, then its EXIT trap. `cwd` and `env` hold for this call; all other state lasts."""
        return await script.run_call(self, script_text, cwd, env or {})

    @property
    def source(self) -> str:
        """The file that the running code came from, if any."""
        return self.call[1] if self.call else ""

    @property
    def jobs(self) -> JobTable:
        """This shell's own jobs. `job_table` may still be the parent's, which `jobs` lists in a pipeline."""
        if self.job_table is None or self.job_table.task is not self.task:
            self.job_table = JobTable(self.task)
        return self.job_table

    def set_option(self, name: str, enabled: bool) -> None:
        self.options = self.options | {name} if enabled else self.options - {name}
        if enabled and name in ("vi", "emacs"):
            self.options -= {"emacs" if name == "vi" else "vi"}
        elif name == "posix" and (enabled or "interactive" not in self.options):
            self.set_option("expand_aliases", enabled)
        elif name == "allexport":
            self.export_all(enabled)
        self.exported = None
        self.update_watched()

    def restore_options(self, names: str) -> None:
        for name in SET_OPTIONS:
            if (name in self.options) != (name in names.split(":")):
                self.set_option(name, name not in self.options)

    def update_watched(self) -> None:
        self.watched = bool(
            self.pending_signals
            or traps.DEBUG in self.traps
            or self.settings.disabled_builtins
            or not self.options.isdisjoint(("xtrace", "noexec", "keyword"))
            or not self.functions.keys().isdisjoint(INLINED)
            or ("posix" in self.options and not self.functions.keys().isdisjoint(SPECIAL))
        )

    def option_letters(self) -> str:
        return "".join(letter for letter, name in LETTERS.items() if name in self.options)

    def environment(self) -> dict[str, str]:
        """Returns what a command started now would get. Do not change it."""
        if self.exported is None:
            self.exported = self.exported_variables()
            for name, function in self.functions.items():
                if function.exported:
                    text = function_text(name, function.definition.body)
                    self.exported[f"BASH_FUNC_{name}%%"] = "() " + text.partition("\n")[2]
        return self.exported

    def time_zone(self) -> str | None:
        return self.environment().get("TZ")

    def evaluate(self, expression: str) -> int:
        return evaluate(self, expression)

    def key(self, name: str, subscript: str) -> Key:
        if self.flags.get(name) == ASSOCIATIVE and _expands_to_itself(subscript):
            return subscript
        code = immediate_key_code(name, subscript)
        if subscript.isdigit() or type(self.values.get(subscript)) is int:
            return code(self)
        with self.expanding(name):
            return code(self)

    @contextmanager
    def expanding(self, name: str) -> Iterator[None]:
        """Surrounds the expansion of text from a variable, which may lead back to that variable."""
        if self.expansion_depth >= MAX_EXPANSION_DEPTH:
            raise ShellError(f"{name}: expression recursion level exceeded")
        self.expansion_depth += 2  # A level of this takes more stack than one of arithmetic.
        try:
            yield
        finally:
            self.expansion_depth -= 2

    def unbound(self, name: str) -> str:
        """Returns what an unset parameter expands to, unless that is an error."""
        if "nounset" in self.options:
            raise FatalError(f"{name}: unbound variable")
        return ""

    def substitute(self, commands: str) -> Awaitable[str]:
        return substitutions.substitution_code(commands)(self)

    def check_unsealed(self) -> None:
        if self.guarded is SEALED:
            raise ShellError("a command cannot run here")

    def substitute_process(self, commands: str, direction: str) -> str:
        self.check_unsealed()
        return substitutions.substitute_process(self, commands, direction)

    def bad_subscript(self, name: str) -> None:
        if "errexit" in self.options:
            raise FatalError(f"{name}: bad array subscript")
        self.warn(f"{name}: bad array subscript")

    def expand_prompt(self, text: str) -> Awaitable[str]:
        self.check_unsealed()
        return tracing.expand_prompt(self, text)

    def block(self, work: Coroutine[Any, Any, T]) -> T:
        """Finishes work from a place that cannot await, such as a subscript held in a variable."""
        if self.guarded is SEALED:
            work.close()
        self.check_unsealed()
        self.task.kernel.slice_end = monotonic() + _BLOCKING_SECONDS
        try:
            work.send(None)
        except StopIteration as done:
            result: T = done.value
            return result
        finally:
            self.task.kernel.end_slice()
        work.close()
        raise ShellError("a command substitution in an indirect subscript cannot wait for input or time")

    async def take_turn(self) -> None:
        """Called when `turns_left` runs out, so that a busy loop can be interrupted."""
        self.turns_left = TURNS_BETWEEN_CLOCK_CHECKS
        if self.task.due():
            if monotonic() > self.task.kernel.slice_end + _SLOW_TURNS:
                self.turns_left = 0
            await self.task.pause()

    def write(self, text: str) -> Outcome:
        """Writes to standard output, and gives the status for a builtin to return."""
        data = text.encode("utf-8", "surrogateescape")
        try:
            if self.task.fds[1].try_write(data):
                return 0
        except (OSError, KeyError):
            pass
        return self._write_waiting(data)

    async def _write_waiting(self, data: bytes) -> int:
        try:
            await self.task.write(data)
        except OSError as failure:
            raise ShellError(f"write error: {failure.strerror}") from None
        return 0

    def warn(self, message: str, line: int | None = None, origin: str = "") -> None:
        line = self.current.line if line is None else line
        place = f" line {line}:" if line and ("interactive" not in self.options or self.source) else ""
        self.write_error(f"{self.source or self.name}:{origin and f' {origin}:'}{place} {message}\n")

    def report(self, failure: ShellError) -> None:
        """Prints a failure once: a command does so before it undoes its redirections."""
        if not failure.reported:
            failure.reported = True
            self.warn(str(failure))

    def write_error(self, text: str) -> None:
        self.write_now(2, text)

    def write_now(self, descriptor: int, text: str) -> None:
        """Writes a message without waiting: if the file is full, the text follows when there is room."""
        file = self.task.fds.get(descriptor)
        try:
            if file and not file.try_write(encode(text)):
                asyncio.ensure_future(_write_later(file.retain(), encode(text)))  # noqa: RUF006
        except OSError:
            pass


async def _write_later(file: File, data: bytes) -> None:
    with file:
        try:
            await file.write(data)
        except OSError:
            pass
