"""Compiled expansions, and the ways of combining them.

An expansion compiles to a function of the shell. It is a plain function, unless it holds a command
substitution, which may have to wait: then it is a coroutine function. The functions here build either
kind from one description, so that no operator is written twice.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from inspect import CO_COROUTINE
from typing import TYPE_CHECKING, Any

from userland.shell.expansion.fields import EXPANDED

if TYPE_CHECKING:
    from userland.shell.state import Shell

Code = Callable[["Shell"], Any]


@dataclass(slots=True)
class Piece:
    """Compiled text. A `scalar` piece always gives a `str`; others may give a list or Segments.

    The other fields say what more is known, for those who can use it: its fixed value; the variable, the
    positional parameter or the arithmetic that is all of it; code for its value as an `int`; the pieces that it
    joins, or its texts and the names of variables in turn; the one scalar piece that it splits into fields;
    a variable, with the function that gives the piece's value when the variable holds ASCII text; or the array
    and the subscript of an element.
    """

    code: Code
    scalar: bool = True
    kind: int = EXPANDED
    constant: str | None = None
    variable: str | None = None
    position: int = 0
    expression: str | None = None
    number: Code | None = None
    parts: list[Piece] | None = None
    template: list[str] | None = None
    unsplit: Piece | None = None
    change: tuple[str, Callable[[str], str]] | None = None
    element: tuple[str, str] | None = None


def constant(value: object) -> Code:
    return lambda sh: value


def waits(code: Code) -> bool:
    return code.__code__.co_flags & CO_COROUTINE != 0


async def value_of(code: Code, sh: Shell) -> Any:
    return await code(sh) if code.__code__.co_flags & CO_COROUTINE else code(sh)


def value_now(code: Code, sh: Shell) -> Any:
    """Runs code that was found at run time, from a place that cannot await."""
    return sh.block(code(sh)) if waits(code) else code(sh)


def staged(build: Callable[..., Code], *operands: Code) -> Code:
    """Returns `build(*operands)`. Operands that wait are evaluated first, and `build` gets their values."""
    for operand in operands:
        if operand.__code__.co_flags & CO_COROUTINE:
            break
    else:
        return build(*operands)
    finish = build(*map(_staged_value, range(len(operands))))
    steps = [(operand, waits(operand)) for operand in operands]

    async def run(sh: Shell) -> Any:
        values = []
        for operand, waiting in steps:
            values.append(await operand(sh) if waiting else operand(sh))
        outer, sh.staged_values = sh.staged_values, values
        try:
            return finish(sh)
        finally:
            sh.staged_values = outer

    return run


def _staged_value(index: int) -> Code:
    return lambda sh: sh.staged_values[index]


def applied(function: Callable[..., Any], *operands: Code) -> Code:
    """Returns code for `function(sh, *values)`."""

    def build(*codes: Code) -> Code:
        first = codes[0]
        if len(codes) == 1:
            return lambda sh: function(sh, first(sh))
        second = codes[1]
        if len(codes) == 2:
            return lambda sh: function(sh, first(sh), second(sh))
        third = codes[2]
        if len(codes) == 3:
            return lambda sh: function(sh, first(sh), second(sh), third(sh))
        return lambda sh: function(sh, *[code(sh) for code in codes])

    return staged(build, *operands)


def choice(first: Code, otherwise: Code) -> Code:
    """Returns code for the value of `first` or, only if that is None, of `otherwise`."""
    if waits(first) or waits(otherwise):

        async def run(sh: Shell) -> Any:
            value = await value_of(first, sh)
            return await value_of(otherwise, sh) if value is None else value

        return run
    return lambda sh: otherwise(sh) if (value := first(sh)) is None else value


def choice_by(condition: Callable[[Shell], object], chosen: Code, otherwise: Code) -> Code:
    """Returns code that runs one of two others."""
    if waits(chosen) or waits(otherwise):

        async def run(sh: Shell) -> Any:
            return await value_of(chosen if condition(sh) else otherwise, sh)

        return run
    return lambda sh: chosen(sh) if condition(sh) else otherwise(sh)
