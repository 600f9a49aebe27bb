"""Runs shell source: reads one command, runs it, and only then reads the next."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from kernel.signals import SIGKILL, Killed
from kernel.text import decode, encode
from userland.shell.arithmetic.numbers import ExpressionError
from userland.shell.errors import AbortError, FatalError, ShellError, ShellExit, ShellSyntaxError
from userland.shell.execution import compiler, traps
from userland.shell.execution.steps import CALLS_PER_STACK, Step, on_fresh_stack
from userland.shell.syntax import tree
from userland.shell.syntax.parser import Parser, command_length
from userland.shell.variables.values import EXPORT

if TYPE_CHECKING:
    from userland.shell.state import Shell

_LONGEST_CACHED = 8192
CRLF_ADVICE = "the script has CRLF line endings; run dos2unix on it"


@dataclass(slots=True)
class Compiled:
    """A complete command, and where the text goes on after it."""

    node: tree.Node
    step: Step
    end: int
    next_line: int


@lru_cache(maxsize=1024)
def compile_text(text: str, line: int, extglob: bool) -> tuple[Compiled, ...] | None:
    """Compiles a whole text that has no aliases. Returns None if reading it has anything to report."""
    parser = Parser(text, line, extglob)
    commands = []
    try:
        while node := parser.next_command():
            commands.append(Compiled(node, compiler.compile_command(node), parser.position, parser.line()))
    except ShellError:
        return None
    return None if parser.unterminated_document else tuple(commands)


def precompiled(sh: Shell, text: str, line: int) -> tuple[Compiled, ...] | None:
    if len(text) > _LONGEST_CACHED or (sh.aliases and "expand_aliases" in sh.options):
        return None
    return compile_text(text, line, "extglob" in sh.options)


def _steps(sh: Shell, text: str, line: int) -> Iterator[Step]:
    options, aliases = sh.options, sh.aliases
    position = 0
    for command in (
        precompiled(sh, text, line) if options.isdisjoint(("verbose", "history")) else None
    ) or ():
        yield command.step
        position, line = command.end, command.next_line
        if position == len(text):
            return
        if sh.options is not options or sh.aliases is not aliases:
            break
    parser = Parser(text[position:], line)
    while True:
        start = parser.position
        parser.extglob = "extglob" in sh.options
        parser.aliases = sh.aliases if "expand_aliases" in sh.options else {}
        node = parser.next_command()
        if "history" in sh.options and node and sh.depth == 1 and "interactive" not in sh.options:
            from userland.shell.interactive.session import remember

            remember(sh, parser.text[start : parser.position])
        if "verbose" in sh.options and parser.position > start:
            sh.write_error(parser.text[start : parser.position].removesuffix("\n") + "\n")
        if parser.unterminated_document:
            wanted, parser.unterminated_document = parser.unterminated_document, ""
            sh.warn(f"warning: here-document delimited by end-of-file (wanted `{wanted}')", parser.line())
        if not node:
            return
        yield compiler.compile_command(node, once=True)


async def run_text(sh: Shell, text: str, line: int = 1, origin: str = "", from_input: bool = False) -> int:
    """Runs source text in this shell, reporting its errors. `origin` names it in a syntax error."""
    outcome: int | None = None
    steps = _steps(sh, text, line)
    sh.depth += 1
    try:
        while step := _next_step(sh, steps, origin):
            if sh.turns_left < 0:
                await sh.take_turn()
            sh.turns_left -= 1
            if "noexec" in sh.options and "interactive" not in sh.options:
                continue
            try:
                result = (
                    step(sh) if sh.depth % CALLS_PER_STACK else on_fresh_stack(sh, step, origin or "source")
                )
                outcome = result if isinstance(result, int) else await result
            except (ShellError, RecursionError, MemoryError) as failure:
                outcome = await _recover(sh, failure)
            if outcome < 0 or "onecmd" in sh.options:
                break
    except ShellSyntaxError as failure:
        outcome = sh.status = failure.status
        if from_input or ("posix" in sh.options and origin == "eval"):
            await traps.leave(sh, outcome)
    finally:
        sh.depth -= 1
    if outcome is None:
        outcome = sh.status = sh.status if from_input else 0
    return outcome


async def run_input(sh: Shell) -> int:
    """Runs commands from standard input, reading no further than each needs: the rest is theirs to read."""
    line = 1
    while text := await _read_command(sh):
        await run_text(sh, text.replace("\0", ""), line, from_input=True)
        line += text.count("\n")
    return sh.status


async def _read_command(sh: Shell) -> str:
    file, text = sh.task.fds.get(0), ""
    while file and (data := await file.read_until(b"\n")):
        # Doubling the text between tries keeps a long command from being parsed once for every line.
        size = len(text)
        text += decode(data)
        while len(text) < size * 2 and (more := file.try_read_until(b"\n")):
            text += decode(more)
        length = command_length(text, sh.aliases if "expand_aliases" in sh.options else {})
        if length is not None:
            file.unread(encode(text[length:]))
            return text[:length]
    return text


def _next_step(sh: Shell, steps: Iterator[Step], origin: str) -> Step | None:
    try:
        return next(steps, None)
    except ShellSyntaxError as failure:
        sh.warn(str(failure), failure.line, origin)
        if failure.source_line.strip():
            start = max(failure.column - 100, 0)
            shown = failure.source_line[start : start + 200].rstrip("\r")
            margin = "".join(char if char == "\t" else " " for char in shown[: failure.column - start])
            sh.write_error(f"  {shown}\n  {margin}^\n")
        if failure.has_carriage_returns:
            sh.warn(CRLF_ADVICE, failure.line)
        raise


def report(sh: Shell, failure: ShellError | RecursionError | MemoryError) -> int:
    """Prints a failure that has abandoned a command, and returns the status for it."""
    if isinstance(failure, ShellError):
        sh.report(failure)
        return failure.status
    sh.warn(
        str(failure) or "out of memory"
        if isinstance(failure, MemoryError)
        else "commands or expansions are nested too deeply"
    )
    return 1


async def _recover(sh: Shell, failure: ShellError | RecursionError | MemoryError) -> int:
    """Most errors abandon only the current top-level command; the script goes on from the next."""
    if isinstance(failure, AbortError) and not isinstance(failure, FatalError) and sh.depth > 1:
        raise failure
    status = sh.status = sh.statuses = report(sh, failure)
    strict = "posix" in sh.options or ("errexit" in sh.options and not isinstance(failure, ExpressionError))
    fatal = strict or isinstance(failure, FatalError)
    if sh.subshell_level or (fatal and "interactive" not in sh.options):
        unbound_in_string = isinstance(failure, FatalError) and "command_string" in sh.options
        await traps.leave(
            sh, 127 if unbound_in_string and not sh.subshell_level and "errexit" not in sh.options else status
        )
    return status


async def run_to_exit(sh: Shell, step: Step) -> int:
    """Runs the whole life of a shell or subshell, and returns its exit status."""
    try:
        outcome = step(sh)
        if not isinstance(outcome, int):
            await outcome
        if sh.pending_signals:
            await traps.run_pending(sh)
        status = sh.status
    except ShellExit as leaving:
        status = leaving.status
    except (ShellError, RecursionError, MemoryError) as failure:
        status = report(sh, failure)
    except Killed as killed:
        if killed.signal != SIGKILL:
            await traps.run_exit_trap(sh, sh.status)
        sh.status = 128 + killed.signal
        raise
    if sh.traps:
        return await traps.run_exit_trap(sh, status)
    sh.status = status
    return status


async def run_call(sh: Shell, text: str, cwd: str | None, env: Mapping[str, str]) -> int:
    """Runs a script for a caller of `Shell.run`."""
    task, directory, physical = sh.task, sh.settings.directory, sh.task.cwd
    if "noexec" in sh.options:
        sh.set_option("noexec", False)
    scope_count = len(sh.scopes)
    try:
        if cwd is not None:
            await task.fs.chdir(cwd)
            sh.settings = sh.settings.changed(directory=task.cwd)
            env = {"PWD": task.cwd, **env, "OLDPWD": directory}
        if env:
            sh.scopes.append({})
        for name, value in env.items():
            sh.hide(sh.scopes[-1], name)
            sh.values[name] = value
            sh.set_flags(name, EXPORT)
        sh.environment()  # Kept from here on, and so not worked out again by each subshell.
        return await run_to_exit(sh, lambda sh: run_text(sh, text))
    except (OSError, ShellError) as failure:
        sh.warn(
            f"{failure.filename}: {failure.strerror}" if isinstance(failure, OSError) else str(failure), 0
        )
        return 1
    finally:
        if len(sh.scopes) > scope_count:
            sh.leave_scope()
        if cwd is not None:
            task.cwd, sh.settings = physical, sh.settings.changed(directory=directory)
