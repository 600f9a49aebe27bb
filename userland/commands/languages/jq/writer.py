"""Turns values into JSON text, and into the short quotations that error messages hold."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from json.encoder import encode_basestring, encode_basestring_ascii

from userland.commands.languages.jq.values import (
    CONTAINERS,
    MAX_DEPTH,
    JqError,
    Number,
    Value,
    deeper_than,
    type_name,
)

C_DEPTH = 200
"""The deepest value handed to the json module, whose recursion could overflow the browser's stack."""

COLORS = ("0;90", "0;39", "0;39", "0;39", "0;32", "1;39", "1;39", "1;34")
"""For null, false, true, numbers, strings, arrays, objects and keys, in the order of JQ_COLORS."""


@dataclass(frozen=True, slots=True)
class Style:
    indent: str | None = None
    """None puts everything on one line."""
    sort: bool = False
    ascii: bool = False
    colors: tuple[str, ...] | None = None


COMPACT = Style()
_MARK = "\udbff"
"""Brackets the digits of a `Number` on their way through the json module. No jq string has a surrogate."""


@lru_cache(maxsize=16)
def _encoder(style: Style) -> Callable[[Value], str]:
    return json.JSONEncoder(
        ensure_ascii=False,
        check_circular=False,
        sort_keys=style.sort,
        indent=style.indent,
        separators=(",", ":" if style.indent is None else ": "),
        default=lambda number: _MARK + number.text + _MARK,
    ).encode


def dump_all(values: list[Value], style: Style) -> list[str]:
    """The text of each value."""
    if style.colors or style.ascii or deeper_than(values, C_DEPTH):
        return ["".join(_pieces(value, style)) for value in values]
    if style.indent is None and len(values) > 8:
        # One call for the whole batch: setting the encoder up costs more than a small record does.
        spaced = [_MARK * 2] * (2 * len(values) - 1)
        spaced[::2] = values
        text = _encoder(style)(spaced)[1:-1].replace(f',"{_MARK}{_MARK}",', "\n")
        return _finish(text).split("\n")
    encode = _encoder(style)
    return [str(value) if type(value) is int else _finish(encode(value)) for value in values]


def _finish(text: str) -> str:
    if _MARK in text:
        text = text.replace('"' + _MARK, "").replace(_MARK + '"', "")
    return text.replace("\x7f", "\\u007f")


def dump(value: Value) -> str:
    return dump_all([value], COMPACT)[0] if type(value) in CONTAINERS else _scalar(value, False)


def to_string(value: Value) -> str:
    kind = type(value)
    return value if kind is str else str(value) if kind is int else dump(value)


def _scalar(value: Value, ascii_only: bool) -> str:
    kind = type(value)
    if kind is str:
        return (encode_basestring_ascii if ascii_only else encode_basestring)(value).replace(
            "\x7f", "\\u007f"
        )
    if kind is Number:
        return str(value.text)
    return "null" if value is None else "true" if value is True else "false" if value is False else str(value)


def _color_index(value: Value) -> int:
    if value is None or type(value) is bool:
        return 0 if value is None else 1 + value
    return {"string": 4, "array": 5, "object": 6}.get(type_name(value), 3)


def _pieces(value: Value, style: Style) -> Iterator[str]:
    """The general writer: it has colours, and no recursion."""
    colors, indent = style.colors, style.indent

    def paint(text: str, index: int) -> str:
        return f"\x1b[{colors[index]}m{text}\x1b[0m" if colors else text

    def line_break() -> str:
        return "" if indent is None else "\n" + indent * len(stack)

    stack: list[tuple[Iterator[tuple[int, Value]], bool]] = []
    while True:
        kind = type(value)
        if len(stack) > MAX_DEPTH:
            yield "<skipped: too deep>"
        elif kind not in CONTAINERS:
            yield paint(_scalar(value, style.ascii), _color_index(value))
        elif not value:
            yield paint("[]" if kind is list else "{}", _color_index(value))
        else:
            yield paint("[" if kind is list else "{", _color_index(value))
            members = value if kind is list else sorted(value.items()) if style.sort else value.items()
            stack.append((enumerate(members), kind is dict))
        while stack and (member := next(stack[-1][0], None)) is None:
            in_object = stack.pop()[1]
            yield line_break() + paint("}" if in_object else "]", 5 + in_object)
        if not stack or member is None:
            return
        (position, value), in_object = member, stack[-1][1]
        yield (paint(",", 5 + in_object) if position else "") + line_break()
        if in_object:
            name, value = value
            yield paint(_scalar(name, style.ascii), 7) + paint(":", 6) + ("" if indent is None else " ")


def quote(value: Value) -> str:
    """The start of a value's text, at most 29 bytes of it."""
    text = ""
    for piece in _pieces(value, COMPACT):
        text += piece
        if len(text) > 29:
            break
    encoded = text[:30].encode("utf-8", "replace")
    if len(encoded) <= 29:
        return text
    closer = {'"': '"', "[": "]", "{": "}"}.get(text[0], "")
    return encoded[: 26 - len(closer)].decode("utf-8", "ignore") + "..." + closer


def describe(value: Value) -> str:
    return f"{type_name(value)} ({quote(value)})"


def type_error(value: Value, complaint: str) -> JqError:
    return JqError(f"{describe(value)} {complaint}")


def pair_error(left: Value, right: Value, complaint: str) -> JqError:
    return JqError(f"{describe(left)} and {describe(right)} {complaint}")
