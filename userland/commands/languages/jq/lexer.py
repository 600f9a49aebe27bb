"""Splits a filter into tokens. A string becomes a run of tokens, so that interpolations can nest."""

import re
from typing import NamedTuple

from userland.commands.languages.jq.scanner import parse_string
from userland.commands.languages.jq.syntax import CompileError, Place

_NAME = r"(?:[A-Za-z_]\w*::)*[A-Za-z_]\w*"
_TOKEN = re.compile(
    rf"""(?:\s++|\#(?:\\\\|\\\r?\n|[^\n])*+)*+
    (?:(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)
      |(?P<field>\.[A-Za-z_]\w*)
      |(?P<name>{_NAME})
      |(?P<variable>\${_NAME})
      |(?P<format>@\w+)
      |(?P<mark>\?//|//=?|\.\.|[-+*/%|=<>!]=|.)
      |(?P<end>\Z))""",
    re.VERBOSE | re.ASCII,
)
_TEXT = re.compile(r'(?:[^"\\]++|\\[^(])*+')
_CONTROL = re.compile(r"[\x00-\x1f]")


class Token(NamedTuple):
    kind: str
    """A group of `_TOKEN`, or "text" for the literal part of a string."""
    text: str
    start: int


def tokenize(source: str, name: str) -> list[Token]:
    tokens: list[Token] = []
    interpolating: list[bool] = []
    position = 0
    while match := _TOKEN.match(source, position):
        kind = str(match.lastgroup)
        text, position = match[kind], match.end()
        tokens.append(Token(kind, text, match.start(kind)))
        if kind == "end":
            break
        if text == "(":
            interpolating.append(False)
        elif text == '"' or (text == ")" and interpolating and interpolating.pop()):
            position = _string_part(Place(source, position, 1, name), tokens)
            if tokens[-1].text == "\\(":
                interpolating.append(True)
    return tokens


def _string_part(place: Place, tokens: list[Token]) -> int:
    """Add literal text and the mark that ends it. Return the position after that."""
    source, start = place.source, place.start
    end = _TEXT.match(source, start).end()  # type: ignore[union-attr]
    try:
        text = parse_string('"' + _CONTROL.sub(lambda c: f"\\u{ord(c[0]):04x}", source[start:end]) + '"')
    except ValueError as error:
        raise CompileError(str(error), place) from None
    closer = next((mark for mark in ('"', "\\(") if source.startswith(mark, end)), None)
    if closer is None:
        raise CompileError("syntax error, unexpected end of file", place._replace(start=len(source) - 1))
    tokens += Token("text", text, start), Token("mark", closer, end)
    return end + len(closer)
