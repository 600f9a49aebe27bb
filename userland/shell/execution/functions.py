"""Shell functions: defining, importing and calling them."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Optional

from userland.shell.arithmetic.numbers import decimal
from userland.shell.builtins import BUILTINS, SPECIAL
from userland.shell.errors import AbortError, ShellError, ShellSyntaxError
from userland.shell.execution import compiler, helpers, steps, traps
from userland.shell.execution.steps import CALLS_PER_STACK, Outcome, Step, on_fresh_stack
from userland.shell.syntax import tree
from userland.shell.syntax.parser import Parser

if TYPE_CHECKING:
    from userland.shell.state import Shell

# A frame of the call stack: its name, its file, the command that called it, and the frame below.
# It is a tuple because one is made for every call.
Call = tuple[str, str, tree.Node, Optional["Call"]]

_has_quoting = re.compile(r"""[$`'"\\]""").search


class Body:
    """A function's compiled body, shared by every run of its definition."""

    def __init__(self, node: tree.Node) -> None:
        self._node = node
        self._calls = 0
        self._ordinary: Step | None = None
        self.step: Step = self._warm_up

    @cached_property
    def helper(self) -> helpers.Helper | None:
        return helpers.helper_for(self._node)

    def _warm_up(self, sh: Shell) -> Outcome:
        self._calls += 1
        if self._calls >= steps.HOT:
            from userland.shell.hot.units import compile_body

            self.step = compile_body(sh.functions, self._node)
            return self.step(sh)
        if self._calls == 1:
            return compiler.compile_command(self._node, once=True)(sh)
        self._ordinary = self._ordinary or compiler.compile_command(self._node)
        return self._ordinary(sh)


@dataclass(slots=True, eq=False)
class Function:
    definition: tree.FunctionDefinition
    source: str
    body: Body
    exported: bool = False
    readonly: bool = False
    traced: bool = False


def set_function(sh: Shell, name: str, function: Function | None) -> None:
    if sh.functions_owner is not sh.owner:
        sh.functions, sh.functions_owner = sh.functions.copy(), sh.owner
    old = sh.functions.pop(name, None)
    if function:
        sh.functions[name] = function
    if (old and old.exported) or (function and function.exported):
        sh.exported = None
    sh.functions_version = object()
    if name in BUILTINS:
        sh.update_watched()


def definition_step(node: tree.FunctionDefinition, tested: bool) -> Step:
    body = Body(node.body)

    def define(sh: Shell) -> Outcome:
        old = sh.functions.get(node.name)
        if "posix" in sh.options and node.name in SPECIAL:
            sh.warn(f"`{node.name}': is a special builtin", node.line)
            return traps.leave(sh, 2)
        if _has_quoting(node.name):
            sh.warn(f"`{node.name}': not a valid identifier", node.line)
        elif old and old.readonly:
            sh.warn(f"{node.name}: readonly function", node.line)
        else:
            exported = bool(old and old.exported) or "allexport" in sh.options
            set_function(sh, node.name, Function(node, sh.source or "environment", body, exported=exported))
            sh.status = 0
            return 0
        return traps.conclude(sh, 1, tested)

    return define


def import_function(sh: Shell, name: str, text: str) -> None:
    """Defines a function from the environment. Anything but exactly one definition is ignored."""
    parser = Parser(f"{name} {text}")
    try:
        node = parser.next_command()
        if isinstance(node, tree.FunctionDefinition) and node.name == name and not parser.next_command():
            set_function(sh, name, Function(node, "environment", Body(node.body), exported=True))
    except ShellSyntaxError:
        pass


async def call_function(
    sh: Shell, function: Function, arguments: list[str], tested: bool, conclude: bool = True
) -> int:
    """Calls a function. With `conclude`, a failure has its consequences here."""
    body, name = function.body.step, function.definition.name
    sh.turns_left -= 1
    if sh.turns_left < 0:
        await sh.take_turn()
    if "FUNCNEST" in sh.values:
        _check_nesting(sh, function)
    caller, positional, scope = sh.current, sh.positional, sh.function_scope
    loops, below, scopes = sh.loop_depth, sh.call, sh.scopes
    hidden = traps.suspend_for_function(sh, function.traced) if sh.traps else None
    sh.call = (name, function.source, caller, below)
    sh.positional, sh.function_scope, sh.loop_depth = arguments, len(scopes), 0
    scopes.append({})
    if tested:
        sh.tested += 1
    sh.depth = depth = sh.depth + 1
    try:
        if sh.watched and traps.DEBUG in sh.traps:
            sh.current = function.definition.body
            await traps.before_command(sh)
        outcome = body(sh) if depth % CALLS_PER_STACK else on_fresh_stack(sh, body, name)
        if outcome and not isinstance(outcome, int):
            await outcome
        last = sh.current
        if sh.traps and traps.RETURN in sh.traps:
            await traps.run_trap(sh, traps.RETURN)
    except ShellError as failure:
        sh.report(failure)
        raise
    finally:
        if scopes[-1]:
            sh.leave_scope()
        else:
            del scopes[-1]
        sh.current, sh.positional, sh.function_scope = caller, positional, scope
        sh.loop_depth, sh.call, sh.depth = loops, below, depth - 1
        if tested:
            sh.tested -= 1
        if hidden:
            traps.resume_after_function(sh, hidden)
    sh.last_argument = arguments[-1] if arguments else name
    status = sh.statuses = sh.status
    if status and conclude and not (tested or sh.tested):
        return await traps.after_failure(sh, status, last)
    return status


def _check_nesting(sh: Shell, function: Function) -> None:
    limit = decimal(sh.get("FUNCNEST") or "") or 0
    if 0 < limit <= sh.function_scope + 1:
        raise AbortError(f"{function.definition.name}: maximum function nesting level exceeded ({limit})")
