"""What the operators of `${...}` do to one string."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache
from operator import itemgetter, methodcaller
from typing import TYPE_CHECKING

from userland.glob import Pattern, compile_pattern
from userland.locale import recase
from userland.printf.escapes import ansi_c, join_bytes
from userland.printf.quoting import reusable_quote
from userland.shell.errors import ShellError
from userland.shell.limits import MAX_STRING_LENGTH, string_too_long

if TYPE_CHECKING:
    from userland.shell.state import Shell

_is_special = re.compile(r"[\\&*?\[(]").search
_is_count = re.compile(r"0|[1-9][0-9]{0,7}").fullmatch
_has_letters = re.compile(r"[^\W\d_]").search
_CASES = {"^": str.upper, ",": str.lower, "~": str.swapcase}
_REPLACEMENT_ESCAPE = re.compile(r"\\([\\&])|&")


def counts_bytes(sh: Shell) -> bool:
    return (sh.get("LC_ALL") or sh.get("LC_CTYPE") or sh.get("LANG")) in ("C", "POSIX")


def as_bytes(text: str) -> str:
    """Spells text with one character for each byte."""
    return text.encode("utf-8", "surrogateescape").decode("ascii", "surrogateescape")


def length(sh: Shell, text: str | None) -> int:
    if text is None:
        return 0
    return len(text) if text.isascii() or not counts_bytes(sh) else len(as_bytes(text))


def substring(sh: Shell, text: str, offset: int, count: int | None = None) -> str:
    if text.isascii():
        if offset >= 0 and (count is None or count >= 0):
            return text[offset:] if count is None else text[offset : offset + count]
    elif counts_bytes(sh):
        return join_bytes(_slice(as_bytes(text), offset, count))
    return _slice(text, offset, count)


def _slice(text: str, offset: int, count: int | None) -> str:
    if offset < 0:
        offset += len(text)
    if not 0 <= offset <= len(text):
        return ""
    if count is None:
        return text[offset:]
    if count >= 0:
        return text[offset : offset + count]
    if len(text) + count < offset:
        raise ShellError(f"{count}: substring expression < 0")
    return text[offset:count]


def fixed_substring(offset: str, count: str | None = None) -> Callable[[str], str] | None:
    if not (_is_count(offset) and (count is None or _is_count(count))):
        return None
    return itemgetter(slice(int(offset), None if count is None else int(offset) + int(count)))


def fixed_change(operator: str, pattern: str) -> Callable[[str], str] | None:
    """For trimming any text, and for changing the case of ASCII."""
    if operator[0] in "#%":
        return _trimmer(pattern, False, operator[0] == "%", len(operator) == 2)
    change = _CASES[operator[0]]
    return None if pattern else change if len(operator) == 2 else lambda text: change(text[:1]) + text[1:]


def fixed_replacement(operator: str, pattern: str, replacement: str) -> Callable[[str], str] | None:
    """For ASCII text, and a pattern with no letters, on which `nocasematch` has no effect. The text cannot grow."""
    if operator not in ("/", "//") or _has_letters(pattern) or _is_special(replacement):
        return None
    literal = compile_pattern(pattern).literal
    if not literal or len(replacement) > len(literal) or not replacement.isascii():
        return None
    return methodcaller("replace", literal, replacement, 1 if operator == "/" else -1)


def trimmer(operator: str) -> Callable[[Shell, str, str], str]:
    """Returns the function for `#`, `##`, `%` or `%%`."""
    at_end, longest = operator[0] == "%", len(operator) == 2
    return lambda sh, text, pattern: _trimmer(pattern, "extglob" in sh.options, at_end, longest)(text)


@lru_cache(maxsize=256)
def _trimmer(pattern: str, extglob: bool, at_end: bool, longest: bool) -> Callable[[str], str]:
    return compile_pattern(pattern, extglob).trimmer(at_end, longest)


def quote_replacement(text: str) -> str:
    return text.replace("\\", "\\\\").replace("&", "\\&")


def replacer(operator: str) -> Callable[[Shell, str, str, str], str]:
    """Returns the function for `/`, `//`, `/#` or `/%`. An unquoted `&` in the replacement is the match."""
    count = {"/": 1, "//": -1}.get(operator, 0)

    def replace(sh: Shell, text: str, pattern_text: str, replacement: str = "") -> str:
        options = sh.options
        small = len(text) * len(replacement) <= MAX_STRING_LENGTH
        usual = count and small and pattern_text and pattern_text.isascii() and "nocasematch" not in options
        if usual and not _is_special(pattern_text + replacement):
            return join_bytes(text.replace(pattern_text, replacement, count))
        if not text.isascii() and counts_bytes(sh):
            text, pattern_text = as_bytes(text), as_bytes(pattern_text)
        pattern = compile_pattern(pattern_text, "extglob" in options, "nocasematch" in options)
        plain = "&" not in replacement and "\\" not in replacement
        if not small:
            literal = operator == "//" and pattern.literal
            places = text.count(literal) if literal else len(_spans(operator, pattern, text))
            if places * len(replacement) > MAX_STRING_LENGTH:
                raise string_too_long()
        elif plain and operator == "//" and (result := pattern.replace_all(text, replacement)) is not None:
            return join_bytes(result)
        pieces, position = list[str](), 0
        for start, end in _spans(operator, pattern, text):
            matched = text[start:end] if "patsub_replacement" in options else "&"
            pieces += text[position:start], replacement if plain else _with_match(replacement, matched)
            position = end
        return join_bytes("".join(pieces) + text[position:])

    return replace


def _with_match(replacement: str, matched: str) -> str:
    return _REPLACEMENT_ESCAPE.sub(lambda escape: escape[1] or matched, replacement)


def _spans(operator: str, pattern: Pattern, text: str) -> list[tuple[int, int]]:
    if operator == "/#":
        size = pattern.prefix(text, True)
        return [(0, size)] if size >= 0 else []
    if operator == "/%":
        size = pattern.suffix(text, True)
        return [(len(text) - size, len(text))] if size >= 0 else []
    spans, position = [], 0
    while pattern.literal != "" and (span := pattern.search(text, position)):
        spans.append(span)
        position = max(span[1], span[0] + 1)
        if operator == "/" or position >= len(text):
            break
    return spans


def case_changer(operator: str) -> Callable[[Shell, str, str], str]:
    """Returns the function for `^`, `,` or `~`, single or doubled."""
    change = _CASES[operator[0]]

    def change_case(sh: Shell, text: str, pattern: str = "") -> str:
        head, tail = (text, "") if len(operator) == 2 else (text[:1], text[1:])
        if not pattern:
            return recase(head, change) + tail
        matches = compile_pattern(pattern, "extglob" in sh.options).matches
        return "".join([recase(char, change) if matches(char) else char for char in head]) + tail

    return change_case


def transformer(letter: str) -> Callable[..., str]:
    """Returns the function for `@Q`, `@E`, `@U`, `@u` or `@L`."""
    if letter in "UuL":
        return case_changer({"U": "^^", "u": "^", "L": ",,"}[letter])
    convert = ansi_c if letter == "E" else reusable_quote
    return lambda sh, text: convert(text)
