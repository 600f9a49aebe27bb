"""Turns the text of an arithmetic expression, already expanded, into a function of the shell."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from userland.shell.arithmetic.emit import ELEMENT, HOLE, NUMBER, VARIABLE, Emitter, ShapeError
from userland.shell.arithmetic.numbers import ExpressionError, divide, literal, power, remainder, wrap
from userland.shell.errors import ShellError
from userland.shell.limits import MAX_ARITHMETIC_TOKENS, MAX_EXPANSION_DEPTH
from userland.shell.syntax.parser import Parser
from userland.shell.syntax.scanner import NAME
from userland.shell.templates import Writer, define, statements, with_parameters
from userland.shell.templates import name as name_node
from userland.shell.variables.values import INTEGER, AssociativeArray, IndexedArray, Key

if TYPE_CHECKING:
    from userland.shell.state import Shell

HOLE_MARK = "\0"

_match_token = re.compile(
    rf"[ \t\n]*(?:({NAME})(\[)?|([0-9][0-9A-Za-z_@#]*)|(\+\+|--|\*\*|<<=?|>>=?|&&|\|\||[-+*/%&|^<>=!]=|[^ \t\n]))"
).match
_is_plain_negative = re.compile(r"-[1-9][0-9]{0,17}").fullmatch
_starts_with_name = re.compile(r"[ \t\n]*[A-Za-z_]").match


@dataclass(slots=True)
class _Element:
    name: str
    key: Callable[[Shell], Key]


def evaluate(sh: Shell, text: str) -> int:
    """Evaluates text that came from a variable or an argument, and so may name further expressions."""
    if text.isdigit() and text.isascii():
        return literal(text, text)
    if sh.expansion_depth >= MAX_EXPANSION_DEPTH:
        raise ExpressionError(text, "expression recursion level exceeded", text)
    sh.expansion_depth += 1
    try:
        return compile_expression(text.replace(HOLE_MARK, ""))(sh)
    finally:
        sh.expansion_depth -= 1


@lru_cache(maxsize=2048)
def compile_expression(text: str) -> Callable[..., int]:
    """Returns `run(sh, *holes)`, which takes a number for each HOLE_MARK. Errors wait until it is run."""
    try:
        shape, operands, starts = tokenize(text)
        return _factory(shape)(text, *operands) if shape else lambda sh: 0
    except ShapeError as error:
        token = text[starts[min(error.token_index, len(starts) - 1)] :].lstrip()
        failure: ShellError = ExpressionError(text, error.problem, token)
    except ShellError as error:
        failure = error

    def fail(sh: Shell, *holes: int) -> int:
        failure.reported = False
        raise failure.with_traceback(None)

    return fail


def is_valid(text: str, holes: int) -> bool:
    """Tells whether text is an expression with this many holes as operands, and so none in a subscript."""
    try:
        shape = tokenize(text)[0]
        _factory(shape)
    except (ShapeError, ShellError):
        return False
    return shape.count(HOLE) == holes


def tokenize(text: str) -> tuple[tuple[str, ...], list[object], list[int]]:
    shape: list[str] = []
    operands: list[object] = []
    starts: list[int] = []
    position = 0
    while token := _match_token(text, position):
        starts.append(position)
        position = token.end()
        name, bracket, number, operator = token.groups()
        if bracket:
            position, element = _element(text, name, position)
            shape.append(ELEMENT)
            operands.append(element)
        elif name or number:
            shape.append(VARIABLE if name else NUMBER)
            operands.append(name or literal(number, text))
        elif operator in ("++", "--") and not (
            shape[-1:] in ([VARIABLE], [ELEMENT]) or _starts_with_name(text, position)
        ):
            shape.append(operator[0])
            position -= 1
        else:
            shape.append(HOLE if operator == HOLE_MARK else operator)
        if len(shape) > MAX_ARITHMETIC_TOKENS:
            raise ExpressionError(text, f"expression has more than {MAX_ARITHMETIC_TOKENS} tokens")
    return tuple(shape), operands, starts


def _element(text: str, name: str, start: int) -> tuple[int, _Element]:
    from userland.shell.expansion.arithmetic import immediate_key_code  # Subscripts hold words in turn.

    try:
        end = Parser(text).bracketed_end(start, "]")
    except ShellError:
        raise ExpressionError(text, "bad array subscript", text[start - len(name) - 1 :]) from None
    return end, _Element(name, immediate_key_code(name, text[start : end - 1]))


def plain_number(text: str) -> int | str:
    """Returns the integer that `text` is the usual spelling of, or else the text."""
    if text.isdigit():
        return int(text) if text.isascii() and len(text) < 19 and (text[0] != "0" or text == "0") else text
    return int(text) if _is_plain_negative(text) else text


def _read(sh: Shell, name: str) -> int:
    text = sh.values.get(name)
    if type(text) is str and text.isdigit() and text.isascii() and len(text) < 19 and text[0] != "0":
        number = sh.values[name] = int(text)
        return number
    text = sh.get(name)
    if text is None and not sh.lookup(name):
        sh.unbound(name)
    return evaluate(sh, text) if text and text != "0" else 0


def _read_element(sh: Shell, name: str, key: Key) -> int:
    array = sh.values.get(name)
    text = array.items.get(key) if type(array) is IndexedArray or type(array) is AssociativeArray else None
    if text is None:
        text = sh.element(name, key)
        if text is None and not sh.is_declared(name):
            sh.unbound(name)
    if not text or text == "0":
        return 0
    return (
        int(text)
        if text.isdigit() and text.isascii() and len(text) < 19 and text[0] != "0"
        else evaluate(sh, text)
    )


def _write(sh: Shell, name: str, number: int) -> None:
    """Assigns to a variable that has attributes."""
    if sh.flags.get(name) == INTEGER and sh.guarded is sh.flags and type(sh.values.get(name)) is int:
        sh.values[name] = number
    else:
        sh.assign(name, str(number))


RUNTIME = {
    "read": _read,
    "read_element": _read_element,
    "write": _write,
    **{function.__name__: function for function in (wrap, divide, remainder, power, plain_number)},
}


def in_order(shape: tuple[str, ...], operands: list[ast.expr], holes: list[ast.expr]) -> Iterator[ast.expr]:
    """Merges the expressions for a shape's fixed operands and for its holes."""
    fixed, filled = iter(operands), iter(holes)
    return (
        next(filled if token == HOLE else fixed)
        for token in shape
        if token in (VARIABLE, ELEMENT, NUMBER, HOLE)
    )


@lru_cache(maxsize=512)
def _factory(shape: tuple[str, ...]) -> Callable[..., Callable[..., int]]:
    """Returns `factory(text, *operands)`, which returns `run(sh, *holes)`."""
    fixed = [f"operand{index}" for index, token in enumerate(shape) if token in (VARIABLE, ELEMENT, NUMBER)]
    holes = [f"hole{index}" for index in range(shape.count(HOLE))]
    writer = Writer()
    operands = in_order(shape, list(map(name_node, fixed)), list(map(name_node, holes)))
    result = Emitter(writer, shape, operands, name_node("text")).result()
    run = statements(
        "def run(sh):\n values = sh.values\n BODY\n return RESULT", BODY=writer.block, RESULT=result
    )
    factory = statements("def factory(text):\n RUN\n return run", RUN=with_parameters(run, holes))
    made: Callable[..., Callable[..., int]] = define(
        with_parameters(factory, fixed), writer.namespace | RUNTIME
    )
    return made
