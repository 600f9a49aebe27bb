"""Compiles the commonest words, which are only text and variables, without taking them apart into pieces."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from userland.shell.expansion.code import Code, Piece
from userland.shell.expansion.fields import EXPANDED, QUOTED
from userland.shell.limits import MAX_STRING_LENGTH, string_too_long
from userland.shell.syntax.scanner import NAME

if TYPE_CHECKING:
    from userland.shell.state import Shell

_VARIABLE = rf"\$(?:{NAME}|\{{{NAME}\}})"
is_plainly_quoted = re.compile(rf"""'[^']*+'|"[^"\\`$]*+(?:{_VARIABLE}[^"\\`$]*+)*+\"""").fullmatch
is_plainly_unquoted = re.compile(rf"""[^'"\\`$~(]*+(?:{_VARIABLE}[^'"\\`$~(]*+)*+""").fullmatch
_around_variables = re.compile(rf"\$(?=\{{?({NAME}))(?:\{{\1\}}|\1)").split


def plain_piece(text: str, kind: int = EXPANDED) -> Piece:
    """For text that one of the tests above has passed, without its quotes."""
    parts = _around_variables(text)
    if len(parts) == 3 and not (parts[0] or parts[2]):
        return Piece(variable_code(parts[1]), True, kind, None, parts[1])
    piece = Piece(_joined(parts), True, QUOTED)
    piece.template = parts
    return piece


def _joined(template: list[str]) -> Code:
    places = range(1, len(template), 2)

    def run(sh: Shell) -> str:
        values, parts, size = sh.values, template.copy(), 0
        for at in places:
            if type(value := values.get(parts[at])) is not str:
                value = variable_code(parts[at])(sh)
            parts[at] = value
            size += len(value)
        if size > MAX_STRING_LENGTH:
            raise string_too_long()
        return "".join(parts)

    return run


@lru_cache(maxsize=1024)
def variable_code(name: str) -> Code:
    def read(sh: Shell) -> str:
        value = sh.values.get(name)
        if type(value) is str:
            return value
        if type(value) is int:
            return str(value)
        text = sh.get(name)
        return sh.unbound(name) if text is None else text

    return read
