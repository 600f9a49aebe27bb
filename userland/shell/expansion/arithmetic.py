"""Compiles arithmetic as it is written in a script, with expansions inside it, and array subscripts."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING

from userland.shell.arithmetic.expression import HOLE_MARK, compile_expression, evaluate, is_valid
from userland.shell.errors import ShellError
from userland.shell.expansion import word
from userland.shell.expansion.code import Code, Piece, applied, choice_by, staged, value_now, waits
from userland.shell.syntax.parser import Parser
from userland.shell.syntax.scanner import NAME
from userland.shell.syntax.words import Context
from userland.shell.variables.values import ASSOCIATIVE, INDEXED, Key

if TYPE_CHECKING:
    from userland.shell.state import Shell

_has_expansion = re.compile(r'[$`"\\]').search
_search_hole = re.compile(rf'{NAME}\[|\$(?:{NAME}|[-0-9@*#?$!])|[$`"\\]').search
_touches_hole = re.compile(rf"[\w#@{HOLE_MARK}]{HOLE_MARK}|{HOLE_MARK}[\w#@\[]").search
_is_plain_number = re.compile(r"-?[1-9][0-9]{0,17}|0").fullmatch


@lru_cache(maxsize=2048)
def arithmetic_code(text: str) -> Code:
    """Returns code that gives an `int`.

    Bash pastes expansions into the text and then parses it. Where each expansion stands for an operand and
    gives a plain number, which is nearly always, the expression is compiled once with holes for them.
    """
    if not _has_expansion(text):
        return compile_expression(text)
    try:
        literals, holes = _split_holes(text)
    except ShellError:
        literals, holes = ["", ""], [word.string_piece(text, Context.ARITHMETIC)]
    if not holes:
        return compile_expression(text)
    template = HOLE_MARK.join(literals)
    with_numbers = None if _touches_hole(template) or not is_valid(template) else compile_expression(template)

    def build(*codes: Code) -> Code:
        def run(sh: Shell) -> int:
            texts = [code(sh) for code in codes]
            if with_numbers and all(map(_is_plain_number, texts)):
                return with_numbers(sh, *map(int, texts))
            pasted = "".join([literal + text for literal, text in zip(literals, texts, strict=False)])
            return evaluate(sh, pasted + literals[-1])

        return run

    general = staged(build, *[hole.code for hole in holes])
    names = [hole.variable for hole in holes if hole.variable]
    return (
        _from_counters(names, with_numbers, general) if with_numbers and len(names) == len(holes) else general
    )


def _from_counters(names: list[str], with_numbers: Callable[..., int], general: Code) -> Code:
    first = names[0]

    def one(sh: Shell) -> object:
        number = sh.values.get(first)
        return with_numbers(sh, number) if type(number) is int else general(sh)

    def several(sh: Shell) -> object:
        numbers = list(map(sh.values.get, names))
        for number in numbers:
            if type(number) is not int:
                return general(sh)
        return with_numbers(sh, *numbers)

    return one if len(names) == 1 else several


def _split_holes(text: str) -> tuple[list[str], list[Piece]]:
    """Subscripts are left whole, to be expanded once when they are used: a key may hold any character."""
    scanner = Parser(text)
    literals: list[str] = []
    holes: list[Piece] = []
    start = position = 0
    while found := _search_hole(text, position):
        position = found.end()
        if found[0].endswith("["):
            end = scanner.bracketed_end(position, "]")
            if not waits(word.string_piece(text[position : end - 1], Context.ARITHMETIC).code):
                position = end
            continue
        if len(found[0]) == 1:
            position = scanner.construct_end(found.start(), quoted=True)
        literals.append(text[start : found.start()])
        holes.append(word.string_piece(text[found.start() : position], Context.ARITHMETIC))
        start = position
    return [*literals, text[start:]], holes


@lru_cache(maxsize=1024)
def key_code(name: str, subscript: str) -> Code:
    """Returns code for a subscript: text if `name` is an associative array when it runs, else a number."""

    def is_associative(sh: Shell) -> object:
        flags = sh.flags.get(name)
        return flags != INDEXED and (flags == ASSOCIATIVE or sh.attributes(name) & ASSOCIATIVE)

    key = word.string_piece(subscript).code
    if waits(key):
        return choice_by(
            is_associative, key, applied(evaluate, word.string_piece(subscript, Context.ARITHMETIC).code)
        )
    index: Code | None = None

    def run(sh: Shell) -> object:
        nonlocal index
        if sh.flags.get(name) != INDEXED and is_associative(sh):
            return key(sh)
        if index is None:
            index = _immediate(arithmetic_code(subscript))
        return index(sh)

    return run


def immediate_key_code(name: str, subscript: str) -> Callable[[Shell], Key]:
    return _immediate(key_code(name, subscript))


def _immediate(code: Code) -> Code:
    return (lambda sh: value_now(code, sh)) if waits(code) else code
