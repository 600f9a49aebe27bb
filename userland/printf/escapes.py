"""Backslash escapes, in the slightly different dialects of echo -e, printf and $'...'."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache

_LETTERS = {
    "a": "\a",
    "b": "\b",
    "e": "\x1b",
    "E": "\x1b",
    "f": "\f",
    "n": "\n",
    "r": "\r",
    "t": "\t",
    "v": "\v",
}

_HEX = "[0-9A-Fa-f]"
_BASH_CODES = f"x{_HEX}{{1,2}}|u{_HEX}{{1,4}}|U{_HEX}{{1,8}}"
_GNU_CODES = f"x{_HEX}{{1,2}}|u{_HEX}{{4}}|U{_HEX}{{8}}"

# A dialect is the pattern of what may follow the backslash; a bare `c` ends the output.
BASH_ECHO = rf"[abceEfnrtv\\]|0[0-7]{{0,3}}|{_BASH_CODES}"
BASH_ARGUMENT = rf"[abceEfnrtv\\]|0?[0-7]{{1,3}}|{_BASH_CODES}"
BASH_FORMAT = rf"""[abeEfnrtv\\'"?]|[0-7]{{1,3}}|{_BASH_CODES}"""
GNU_ECHO = rf"[abcefnrtv\\]|0?[0-7]{{1,3}}|x{_HEX}{{1,2}}"
GNU_ARGUMENT = rf'[abcefnrtv\\"]|0?[0-7]{{1,3}}|{_GNU_CODES}'
GNU_FORMAT = rf'[abcefnrtv\\"]|[0-7]{{1,3}}|{_GNU_CODES}'
_ANSI_C = rf"x\{{{_HEX}*\}}?|c\\\\|c(?s:.)|{BASH_FORMAT}"


@dataclass(slots=True)
class Unescaped:
    text: str
    stopped: bool = False
    """A `\\c` was met: nothing more is to be printed, not even a newline."""
    incomplete: str = ""
    """The letters of the `\\x`, `\\u` and `\\U` escapes that had no digits, for printf to complain of."""


@cache
def _escape_pattern(dialect: str) -> re.Pattern[str]:
    return re.compile(rf"\\(?:({dialect})|([xuU]))")


def unescape(text: str, dialect: str) -> Unescaped:
    """Expand the escapes of a dialect, and leave other backslashes as they are."""
    if "\\" not in (usual := text.replace("\\n", "\n").replace("\\t", "\t")):
        return Unescaped(usual)
    pieces = _escape_pattern(dialect).split(text)
    expanded, incomplete, stopped = [pieces[0]], "", False
    for escape, bare, literal in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        if escape == "c":
            stopped = True
            break
        if bare:
            incomplete += bare
        expanded += "\\" + bare if bare else _value(escape), literal
    return Unescaped(join_bytes("".join(expanded)), stopped, incomplete)


def echo_escapes(text: str) -> tuple[str, bool]:
    """Bash's `echo -e`: the text, and whether `\\c` cut it short."""
    result = unescape(text, BASH_ECHO)
    return result.text, result.stopped


def ansi_c(text: str) -> str:
    """The value of `$'text'`, which ends at a NUL as every shell string does."""
    return unescape(text, _ANSI_C).text.partition("\0")[0]


def join_bytes(text: str) -> str:
    """Turn escaped bytes that have come to form a UTF-8 sequence into its character."""
    if text.isascii():
        return text
    return text.encode("utf-8", "surrogateescape").decode("utf-8", "surrogateescape")


def byte_character(value: int) -> str:
    """The low byte of a number, as it is held in a string."""
    value &= 0xFF
    return chr(value if value < 0x80 else 0xDC00 + value)


@lru_cache(maxsize=256)
def _value(escape: str) -> str:
    kind = escape[0]
    if kind in "01234567":
        return byte_character(int(escape, 8))
    if kind == "x":
        return byte_character(int(escape[1:].strip("{}") or "0", 16))
    if kind in "uU":
        return _code_point(int(escape[1:], 16))
    if kind == "c":
        first, *rest = escape[1].encode("utf-8", "surrogateescape")
        return chr(0x7F if escape[1] == "?" else first & 0x1F) + "".join(map(byte_character, rest))
    return _LETTERS.get(kind, kind)


def _code_point(code: int) -> str:
    if code < 0xD800 or 0xE000 <= code <= 0x10FFFF:
        return chr(code)
    if code >= 1 << 31:
        return ""
    # Bash encodes what Unicode forbids by the original, 31-bit rules of UTF-8.
    trailing = (code.bit_length() - 2) // 5
    octets = [0xFF80 >> trailing | code >> 6 * trailing]
    octets += (0x80 | code >> 6 * place & 0x3F for place in reversed(range(trailing)))
    return "".join(map(byte_character, octets))
