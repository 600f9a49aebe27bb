"""Quick steps for the commonest simple commands. Each falls back on the general one when in doubt."""

from __future__ import annotations

from typing import TYPE_CHECKING

from userland.shell import builtins
from userland.shell.errors import ShellError
from userland.shell.execution import functions, simple, traps
from userland.shell.execution.steps import Outcome, Step
from userland.shell.expansion.code import waits
from userland.shell.expansion.word import list_code
from userland.shell.syntax import tree

if TYPE_CHECKING:
    from userland.shell.state import Shell


def simple_step(node: tree.Simple, tested: bool) -> Step:
    command = simple.SimpleCommand(node, tested)
    if node.redirects:
        return command.run
    if not node.words:
        return _assignment(command) or command.run
    if node.assignments:
        return command.run
    return _named_command(command) or command.run


def _assignment(command: simple.SimpleCommand) -> Step | None:
    node, codes = command.node, [assignment.perform for assignment in command.assignments]
    if any(map(waits, codes)):
        return None

    def assign_each(sh: Shell) -> Outcome:
        if sh.watched:
            return command.run(sh)
        sh.current = node
        for code in codes:
            code(sh)
        sh.status = sh.statuses = 0
        sh.last_argument = ""
        return 0

    if len(codes) != 1:
        return assign_each
    only = command.assignments[0]
    if only.node.subscript is not None or only.node.items is not None or only.node.append:
        return assign_each
    name, value = only.node.name, only.value.number or only.value.code

    def assign(sh: Shell) -> Outcome:
        if sh.watched or name in sh.guarded:
            return assign_each(sh)
        sh.current = node
        sh.values[name] = value(sh)
        sh.status = sh.statuses = 0
        sh.last_argument = ""
        return 0

    return assign


def _named_command(command: simple.SimpleCommand) -> Step | None:
    node, tested = command.node, command.tested
    name, arguments = command.pieces[0].constant, list_code(command.pieces[1:])
    if not name or waits(arguments):
        return None
    builtin = builtins.find(name)

    def run(sh: Shell) -> Outcome:
        if sh.watched:
            return command.run(sh)
        sh.current = node
        words = arguments(sh)
        if name in sh.functions and not sh.has_globs:
            return functions.call_function(sh, sh.functions[name], words, tested)
        if builtin is None or sh.has_globs:
            return command.run(sh, [name, *words])
        try:
            outcome = builtin(sh, words)
        except ShellError as failure:
            outcome = simple.builtin_failed(sh, name, failure)
        sh.last_argument = words[-1] if words else name
        if not outcome:
            sh.status = sh.statuses = 0
            return 0
        if isinstance(outcome, int):
            return traps.conclude(sh, outcome, tested)
        return simple.finish_builtin(sh, name, outcome, tested)

    return run
