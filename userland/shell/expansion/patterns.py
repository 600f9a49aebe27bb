"""Compiles the patterns of `case` and `[[ == ]]`."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from userland.glob import compile_pattern
from userland.shell.expansion.code import Code, applied
from userland.shell.expansion.word import pattern_piece

if TYPE_CHECKING:
    from userland.shell.state import Shell


def matcher(sh: Shell, pattern: str) -> Callable[[str], object]:
    return compile_pattern(pattern, True, "nocasematch" in sh.options).matches


def matcher_code(word: str) -> Code:
    """Returns code that gives a function, which tells whether a string matches the word."""
    piece = pattern_piece(word)
    if piece.constant is None:
        return applied(matcher, piece.code)
    pattern, exact = piece.constant, compile_pattern(piece.constant, True, False)
    return lambda sh: matcher(sh, pattern) if "nocasematch" in sh.options else exact.matches
