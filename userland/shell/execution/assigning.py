"""Quick steps for assignments, and for `local`. Each falls back on the general one when in doubt."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from userland.shell.execution import simple, traps
from userland.shell.execution.assignments import compile_assignment
from userland.shell.execution.steps import Outcome, Step
from userland.shell.expansion.code import Piece, constant, waits
from userland.shell.expansion.globbing import expand_globs
from userland.shell.expansion.word import fields_piece, list_code
from userland.shell.limits import MAX_STRING_LENGTH, string_too_long
from userland.shell.syntax import tree
from userland.shell.syntax.scanner import is_name
from userland.shell.variables.values import INDEXED, IndexedArray

if TYPE_CHECKING:
    from userland.shell.state import Shell


def plain_locals(node: tree.Simple) -> dict[str, Piece | None]:
    """For `local a=$1 b`, each name with its value. Empty for any other form."""
    found: dict[str, Piece | None] = {}
    for word in node.words[1:]:
        compiled = compile_assignment(word)
        name = compiled.node.name if compiled else word
        if not is_name(name) or name in found or "{" in word.replace("${", ""):
            return {}
        if compiled and (compiled.head != name + "=" or compiled.node.items is not None):
            return {}
        found[name] = compiled.value if compiled else None
    return found


def locals_step(node: tree.Simple, general: Step) -> Step:
    """For when none of the names has attributes or is local already."""
    pieces = plain_locals(node)
    names = list(pieces)
    codes = [piece.number or piece.code if piece else constant(None) for piece in pieces.values()]
    if not names:
        return general

    def run(sh: Shell) -> Outcome:
        scopes, guarded = sh.scopes, sh.guarded
        if sh.watched or not 0 <= sh.function_scope == len(scopes) - 1:
            return general(sh)
        scope, values = scopes[-1], sh.values
        for name in names:
            if name in guarded or name in scope:
                return general(sh)
        sh.current = node
        results = []
        for code in codes:
            results.append(code(sh))
        for name in reversed(names):
            scope[name] = (values.pop(name, None), None)
            if (value := results.pop()) is not None:
                values[name] = value
        sh.status = sh.statuses = 0
        return 0

    return run


def assignment_step(command: simple.SimpleCommand) -> Step:
    node, codes = command.node, [assignment.perform for assignment in command.assignments]
    if len(codes) == 1 and (step := _array(command)):
        return step
    if any(map(waits, codes)):
        return _substitution(command) if len(codes) == 1 and not command.tested else command.run

    def assign_each(sh: Shell) -> Outcome:
        if sh.watched:
            return command.run(sh)
        sh.current = node
        for code in codes:
            code(sh)
        sh.status = sh.statuses = 0
        sh.last_argument = ""
        return 0

    only = command.assignments[0] if len(codes) == 1 else None
    if not only or only.node.subscript is not None or only.node.items is not None:
        return assign_each
    return (_append if only.node.append else _assign)(node, only.node.name, only.value, assign_each)


def _assign(node: tree.Simple, name: str, piece: Piece, general: Step) -> Step:
    value = piece.number or piece.code

    def assign(sh: Shell) -> Outcome:
        if sh.watched or name in sh.guarded:
            return general(sh)
        sh.current = node
        sh.values[name] = value(sh)
        sh.status = sh.statuses = 0
        sh.last_argument = ""
        return 0

    return assign


def _append(node: tree.Simple, name: str, piece: Piece, general: Step) -> Step:
    text = piece.code

    def append(sh: Shell) -> Outcome:
        values = sh.values
        if sh.watched or name in sh.guarded or type(values.get(name)) is not str:
            return general(sh)
        sh.current = node
        addition = text(sh)
        # With the only reference in a local, Python extends the string in place.
        whole: Any = values.pop(name)
        if type(whole) is not str:
            whole = str(whole)
        if len(whole) + len(addition) > MAX_STRING_LENGTH:
            values[name] = whole
            raise string_too_long()
        whole += addition
        values[name] = whole
        sh.status = sh.statuses = 0
        sh.last_argument = ""
        return 0

    return append


def _array(command: simple.SimpleCommand) -> Step | None:
    """`name=(...)` and `name+=(...)` with no subscript and no substitution, for an array that exists."""
    node, target = command.node, command.assignments[0].node
    if target.items is None or target.subscript is not None or any(item[0] == "[" for item in target.items):
        return None
    name, fields = target.name, list_code(list(map(fields_piece, target.items)))

    def store(sh: Shell, items: list[str]) -> int:
        if target.append:
            sh.assign_array(name, items, True)
        else:
            sh.values[name] = IndexedArray(items, sh.owner)
        sh.status = sh.statuses = 0
        sh.last_argument = ""
        return 0

    async def store_matches(sh: Shell, items: list[str]) -> int:
        return store(sh, await expand_globs(sh, items))

    def run(sh: Shell) -> Outcome:
        usual = (
            type(sh.values.get(name)) is IndexedArray and sh.guarded is sh.flags and sh.flags[name] == INDEXED
        )
        if sh.watched or not usual:
            return command.run(sh)
        sh.current = node
        items = fields(sh)
        return store_matches(sh, items) if sh.has_globs else store(sh, items)

    return None if waits(fields) else run


def _substitution(command: simple.SimpleCommand) -> Step:
    """`name=$(...)`."""
    node, only = command.node, command.assignments[0]
    name, value = only.node.name, only.value.code
    if only.head != name + "=" or only.node.items is not None:
        return command.run

    async def run(sh: Shell) -> int:
        if sh.watched:
            return await command.run(sh)
        sh.current, sh.substitution_status = node, 0
        sh.assign(name, await value(sh))
        sh.last_argument = ""
        if not sh.substitution_status:
            sh.status = sh.statuses = 0
            return 0
        outcome = traps.conclude(sh, sh.substitution_status, False)
        return outcome if isinstance(outcome, int) else await outcome

    return run
