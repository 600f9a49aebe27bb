"""Quick steps for the commonest simple commands. Each falls back on the general one when in doubt."""

from __future__ import annotations

from typing import TYPE_CHECKING

from userland.shell import builtins
from userland.shell.execution import (
    assigning,
    comparisons,
    instants,
    reading,
    redirects,
    simple,
)
from userland.shell.execution.printing import WRITE_FAILURES, echo_text
from userland.shell.execution.steps import Outcome, Step
from userland.shell.expansion.code import Code, waits
from userland.shell.expansion.word import list_code
from userland.shell.syntax import tree

if TYPE_CHECKING:
    from userland.shell.state import Shell


def simple_step(node: tree.Simple, tested: bool) -> Step:
    command = simple.SimpleCommand(node, tested)
    if not node.words:
        return command.run if node.redirects else assigning.assignment_step(command)
    name, arguments = command.pieces[0].constant, list_code(command.pieces[1:])
    if not name or (waits(arguments) and node.assignments):
        return command.run
    if waits(arguments) and node.redirects:
        return instants.instant_step(node, name, tested, command.run)
    builtin, call = builtins.find(name), simple.call
    if waits(arguments):
        return _after_substitutions(command, name, arguments)
    if node.assignments:
        return _read_with_separators(command, arguments) or command.run
    if node.redirects:
        if name in ("exec", "command"):
            return command.run
        redirected = _redirected(command, name, builtin, arguments)
        if name == "read":
            return reading.line_step(command, redirected)
        return instants.instant_step(node, name, tested, redirected)
    if name == "echo":
        return _echo(command, arguments)

    def run(sh: Shell) -> Outcome:
        if sh.watched:
            return command.run(sh)
        sh.current = node
        return call(sh, name, builtin, arguments(sh), tested)

    if name == "local":
        return assigning.locals_step(node, run)
    if name == "read":
        return reading.line_step(command, run)
    if name in ("[", "test"):
        return comparisons.integer_step(command, name, run)
    return run if builtin else instants.instant_step(node, name, tested, run)


def _echo(command: simple.SimpleCommand, arguments: Code) -> Step:
    node, builtin = command.node, builtins.find("echo")

    def run(sh: Shell) -> Outcome:
        if sh.watched:
            return command.run(sh)
        sh.current = node
        words = arguments(sh)
        try:
            if not sh.has_globs and sh.task.fds[1].try_write(echo_text(sh, words).encode()):
                sh.last_argument = words[-1] if words else "echo"
                sh.status = sh.statuses = 0
                return 0
        except WRITE_FAILURES:
            pass
        return simple.call(sh, "echo", builtin, words, command.tested)

    return run


def _after_substitutions(command: simple.SimpleCommand, name: str, arguments: Code) -> Step:
    node, tested, builtin = command.node, command.tested, builtins.find(name)

    async def run(sh: Shell) -> int:
        if sh.watched or sh.traps:
            return await command.run(sh)
        sh.current = node
        sh.tested += tested
        try:
            words = await arguments(sh)
        finally:
            sh.tested -= tested
        outcome = simple.call(sh, name, builtin, words, tested)
        return outcome if isinstance(outcome, int) else await outcome

    return run


def _redirected(
    command: simple.SimpleCommand, name: str, builtin: builtins.Builtin | None, arguments: Code
) -> Step:
    node, special = command.node, name in builtins.SPECIAL

    async def run(sh: Shell) -> int:
        # A trap that a failure sets off must not be redirected.
        if sh.watched or sh.traps or (special and "posix" in sh.options):
            return await command.run(sh)
        sh.current = node
        words = arguments(sh)
        if sh.has_globs:
            return await command.finish(sh, [name, *words])
        undo: redirects.Undo = []
        status = None
        try:
            if await command.redirect(sh, name, undo):
                outcome = simple.call(sh, name, builtin, words, command.tested)
                status = outcome if isinstance(outcome, int) else await outcome
        finally:
            redirects.restore(sh, undo)
        if status is None or sh.task.kernel.write_backs.unsettled:
            return await redirects.conclude(sh, status, command.tested)
        return status

    return run


def _read_with_separators(command: simple.SimpleCommand, arguments: Code) -> Step | None:
    """`IFS=... read` heads many a loop, and needs no temporary variable."""
    node, ifs = command.node, reading.own_separators(command)
    if node.words[0] != "read" or ifs is None or any(piece.constant is None for piece in command.pieces):
        return None
    from userland.shell.builtins.read import read

    def builtin(sh: Shell, words: list[str]) -> Outcome:
        return read(sh, words, ifs)

    def run(sh: Shell) -> Outcome:
        if sh.watched:
            return command.run(sh)
        sh.current = node
        return simple.call(sh, "read", builtin, arguments(sh), command.tested)

    return reading.line_step(
        command, _redirected(command, "read", builtin, arguments) if node.redirects else run
    )
