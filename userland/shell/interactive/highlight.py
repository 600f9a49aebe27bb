"""Colours for the line being typed."""

import re
from collections.abc import Callable, Container
from functools import partial

from prompt_toolkit.document import Document
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.formatted_text.utils import split_lines
from prompt_toolkit.lexers import Lexer

from userland.shell.interactive.words import Role, Word, scan

_LONGEST = 20_000
"""Characters. Scanning more at each key would be felt."""
_STRING, _VARIABLE = "ansiyellow", "ansicyan"
_STYLES = {
    Role.KEYWORD: "ansimagenta",
    Role.OPERATOR: "ansimagenta",
    Role.COMMENT: "ansibrightblack",
    Role.DOCUMENT: _STRING,
}
_EXPANSION = r"\$(?:\w+|\{[^}]*\}?|[-@*#?$!])"
_PIECE = re.compile(rf"""(\\.|\$?'[^']*'?|"(?:[^"\\]|\\.?)*"?|{_EXPANSION})""", re.DOTALL)
_PIECE_IN_QUOTES = re.compile(rf"(\\.|{_EXPANSION})")
_PLAIN_NAME = re.compile(r"[\w.:+\[-]+")


class Highlighter(Lexer):
    def __init__(self) -> None:
        self.commands: Container[str] = ()
        self.enabled = True

    def lex_document(self, document: Document) -> Callable[[int], StyleAndTextTuples]:
        text = document.text
        fragments: StyleAndTextTuples = []
        position = 0
        for word in scan(text) if self.enabled and len(text) <= _LONGEST else ():
            fragments += ("", text[position : word.start]), *self._colour(word, text)
            position = word.end
        fragments.append(("", text[position:]))
        return partial(_line, list(split_lines(fragments)))

    def _colour(self, word: Word, text: str) -> StyleAndTextTuples:
        if word.role in _STYLES:
            return [(_STYLES[word.role], word.text)]
        if word.role is Role.COMMAND and _PLAIN_NAME.fullmatch(word.text):
            if word.text in self.commands:
                return [("ansigreen", word.text)]
            # A name is not wrong while it is still being typed, or defined.
            return [("" if text[word.end : word.end + 1] in ("", "(") else "ansired", word.text)]
        return _pieces(word.text, _PIECE, "")


def _line(lines: list[StyleAndTextTuples], number: int) -> StyleAndTextTuples:
    return lines[number] if number < len(lines) else []


def _pieces(text: str, pattern: re.Pattern[str], style: str) -> StyleAndTextTuples:
    fragments: StyleAndTextTuples = []
    for index, piece in enumerate(pattern.split(text)):
        if not index % 2 or piece[0] == "\\":
            fragments.append((style, piece))
        elif piece[0] == '"':
            fragments += _pieces(piece, _PIECE_IN_QUOTES, _STRING)
        else:
            fragments.append((_STRING if piece.startswith(("'", "$'")) else _VARIABLE, piece))
    return fragments
