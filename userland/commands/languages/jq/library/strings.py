"""The builtins on strings, the conversions to and from them, and the `@` formats."""

import binascii
import math
import re
from collections.abc import Callable
from string import ascii_lowercase, ascii_uppercase

from userland.commands.languages.jq.library.native import NativeLike
from userland.commands.languages.jq.operators import add, divide, members
from userland.commands.languages.jq.reader import parse_one
from userland.commands.languages.jq.scanner import parse_number
from userland.commands.languages.jq.values import CONTAINERS, NOTHING, NUMERIC, JqError, Number, Value, double
from userland.commands.languages.jq.writer import dump, to_string, type_error

_WHITESPACE = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(
    map(chr, range(0x2000, 0x200B))
)
_LOWER = str.maketrans(ascii_uppercase, ascii_lowercase)
_UPPER = str.maketrans(ascii_lowercase, ascii_uppercase)
_TSV = str.maketrans({"\\": "\\\\", "\t": "\\t", "\r": "\\r", "\n": "\\n", "\0": "\\0"})
_HTML = str.maketrans({"<": "&lt;", ">": "&gt;", "&": "&amp;", "'": "&apos;", '"': "&quot;", "\0": "\\0"})


def _on_string(function: Callable[[str], Value], complaint: str) -> Callable[[Value], Value]:
    def checked(value: Value) -> Value:
        if type(value) is not str:
            raise JqError(complaint)
        return function(value)

    return checked


def _on_strings(function: Callable[[str, str], Value], complaint: str) -> Callable[[Value, Value], Value]:
    def checked(value: Value, argument: Value) -> Value:
        if type(value) is not str or type(argument) is not str:
            raise JqError(complaint)
        return function(value, argument)

    return checked


def _to_number(value: Value) -> Value:
    if type(value) is str:
        if len(value) < 16 and value.isdigit() and value.isascii():
            return int(value)
        if (parsed := parse_number(value)) is not NOTHING:
            return parsed
    elif type(value) in NUMERIC:
        return value
    raise type_error(value, "cannot be parsed as a number")


def _to_boolean(value: Value) -> bool:
    if type(value) is bool:
        return value
    if value not in ("true", "false"):
        raise type_error(value, "cannot be parsed as a boolean")
    return bool(value == "true")


def _from_json(value: Value) -> Value:
    if type(value) is not str:
        raise type_error(value, "only strings can be parsed")
    return parse_one(value)


def _byte_length(value: Value) -> int:
    if type(value) is not str:
        raise type_error(value, "only strings have UTF-8 byte length")
    return len(value.encode())


def _implode(value: Value) -> str:
    if type(value) is not list:
        raise JqError("implode input must be an array")
    characters = []
    for item in value:
        if type(item) not in NUMERIC or math.isnan(code := double(item)):
            raise type_error(item, "can't be imploded, unicode codepoint needs to be numeric")
        characters.append(chr(int(code)) if -1 < code < 0xD800 or 0xE000 <= code < 0x110000 else "\ufffd")
    return "".join(characters)


def _join(value: Value, separator: Value) -> Value:
    texts = [
        item if type(item) is str or type(item) in CONTAINERS else "" if item is None else to_string(item)
        for item in members(value)
    ]
    if type(separator) is str and all(type(text) is str for text in texts):
        return separator.join(texts)
    joined = ""
    for at, text in enumerate(texts):
        joined = add(add(joined, separator if at else ""), text)
    return joined


def _row(name: str, separator: str, escape: Callable[[str], str]) -> Callable[[Value], str]:
    def cell(item: Value) -> str:
        if type(item) in CONTAINERS:
            raise type_error(item, "is not valid in a csv row")
        return "" if item is None or (type(item) is Number and item.text == "null") else to_string(item)

    def row(value: Value) -> str:
        if type(value) is not list:
            raise type_error(value, f"cannot be {name}-formatted, only array")
        return separator.join([escape(item) if type(item) is str else cell(item) for item in value])

    return row


def _shell_word(item: Value) -> str:
    if type(item) in CONTAINERS:
        raise type_error(item, "can not be escaped for shell")
    return "'" + item.replace("'", "'\\''").replace("\0", "\\0") + "'" if type(item) is str else dump(item)


def _encode_uri(value: Value) -> str:
    from urllib.parse import quote

    return quote(to_string(value), safe="")


def _decode_uri(value: Value) -> str:
    from urllib.parse import unquote

    text = to_string(value)
    try:
        if not re.search("%(?![0-9A-Fa-f]{2})", text):
            return unquote(text, errors="strict")
    except UnicodeDecodeError:
        pass
    raise type_error(text, "is not a valid uri encoding")


def _decode_base64(value: Value) -> str:
    text = to_string(value)
    digits = text.partition("=")[0]
    if re.search("[^A-Za-z0-9+/]", digits):
        raise type_error(text, "is not valid base64 data")
    if len(digits) % 4 == 1:
        raise type_error(text, "trailing base64 byte found")
    return binascii.a2b_base64(digits + "==").decode("utf-8", "replace")


_FORMATS: dict[str, Callable[[Value], str]] = {
    "text": to_string,
    "json": dump,
    "csv": _row("csv", ",", lambda text: '"' + text.replace('"', '""').replace("\0", "\\0") + '"'),
    "tsv": _row(
        "tsv", "\t", lambda text: text if text.isprintable() and "\\" not in text else text.translate(_TSV)
    ),
    "html": lambda value: to_string(value).translate(_HTML),
    "sh": lambda value: " ".join(map(_shell_word, value if type(value) is list else [value])),
    "uri": _encode_uri,
    "urid": _decode_uri,
    "base64": lambda value: binascii.b2a_base64(to_string(value).encode(), newline=False).decode(),
    "base64d": _decode_base64,
}


def _format(value: Value, name: Value) -> str:
    if type(name) is not str:
        raise type_error(name, "is not a valid format")
    if name not in _FORMATS:
        raise JqError(f"{name} is not a valid format")
    return _FORMATS[name](value)


_EXPLODE = "explode input must be a string"
_TRIM = "trim input must be a string"
_STARTS = "startswith() requires string inputs"
_ENDS = "endswith() requires string inputs"

FUNCTIONS: dict[str, NativeLike] = {
    "tostring/0": to_string,
    "tojson/0": dump,
    "fromjson/0": _from_json,
    "tonumber/0": _to_number,
    "toboolean/0": _to_boolean,
    "utf8bytelength/0": _byte_length,
    "explode/0": _on_string(lambda text: list(map(ord, text)), _EXPLODE),
    "implode/0": _implode,
    "ascii_downcase/0": _on_string(lambda it: it.lower() if it.isascii() else it.translate(_LOWER), _EXPLODE),
    "ascii_upcase/0": _on_string(lambda it: it.upper() if it.isascii() else it.translate(_UPPER), _EXPLODE),
    "trim/0": _on_string(lambda text: text.strip(_WHITESPACE), _TRIM),
    "ltrim/0": _on_string(lambda text: text.lstrip(_WHITESPACE), _TRIM),
    "rtrim/0": _on_string(lambda text: text.rstrip(_WHITESPACE), _TRIM),
    "startswith/1": _on_strings(str.startswith, _STARTS),
    "endswith/1": _on_strings(str.endswith, _ENDS),
    "ltrimstr/1": _on_strings(str.removeprefix, _STARTS),
    "rtrimstr/1": _on_strings(str.removesuffix, _ENDS),
    "split/1": _on_strings(divide, "split input and separator must be strings"),
    "join/1": _join,
    "format/1": _format,
}
