"""A quick step for `[ a -lt b ]`, which compares numbers without spelling them out."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from userland.shell import builtins
from userland.shell.arithmetic.expression import plain_number
from userland.shell.execution import simple, traps
from userland.shell.execution.steps import Outcome, Step
from userland.shell.expansion.code import Code, Piece, constant
from userland.shell.expansion.fields import split_text
from userland.shell.expansion.lines import DEFAULT_IFS
from userland.shell.predicates import INTEGER_COMPARISONS

if TYPE_CHECKING:
    from userland.shell.execution.simple import SimpleCommand
    from userland.shell.state import Shell


def integer_step(command: SimpleCommand, name: str, general: Step) -> Step:
    """Returns `general` for any other test. The builtin gets the words if one of them is no plain number."""
    node, tested, pieces, closing = command.node, command.tested, command.pieces, ["]"] * (name == "[")
    if len(pieces) < 4 or [piece.constant for piece in pieces[4:]] != closing:
        return general
    operator = pieces[2].constant or ""
    if operator not in INTEGER_COMPARISONS or not all((each.unsplit or each).scalar for each in pieces):
        return general
    compare, left, right = INTEGER_COMPARISONS[operator], _operand(pieces[1]), _operand(pieces[3])

    def run(sh: Shell) -> Outcome:
        if sh.watched:
            return general(sh)
        sh.current = node
        first, second = left(sh), right(sh)
        if type(first) is not int or type(second) is not int:
            words = [*_words(first), operator, *_words(second), *closing]
            return simple.call(sh, name, builtins.find(name), words, tested)
        sh.last_argument = "]" if closing else str(second)
        status = sh.status = sh.statuses = 0 if compare(first, second) else 1
        return traps.conclude(sh, status, False) if status and not tested else status

    return run


def _operand(word: Piece) -> Code:
    """Gives an `int`, or else the word's fields."""
    if word.constant is not None:
        return constant(plain_number(word.constant))
    piece = word.unsplit or word
    code, variable, splits = piece.number or piece.code, piece.variable, not word.scalar

    def run(sh: Shell) -> object:
        value: Any = sh.values.get(variable) if variable else None
        if type(value) is not int and type(value := code(sh)) is not int:
            value = plain_number(value)
        if splits and (type(value) is not int or sh.values.get("IFS") != DEFAULT_IFS):
            return split_text(sh, str(value))
        return value

    return run


def _words(value: int | str | list[str]) -> list[str]:
    return value if isinstance(value, list) else [str(value)]
