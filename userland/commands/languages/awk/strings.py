"""The string functions, and the ways to cut a string into fields."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import islice

from kernel.files import check_gathered
from userland import regex
from userland.commands.languages.awk.values import Fatal, to_int
from userland.locale import recase
from userland.regex import Regex

Separator = Regex | str
"""A string is one character, or "" for every character, or " " for runs of blanks."""

_WORD = re.compile(r"[^ \t\n]+")
_SUB_ESCAPE = re.compile(r"(\\\\\\&|\\\\\\\\|\\\\(?=&)|\\&|&)")
_SUB_MEANING = {"\\\\\\&": "\\&", "\\\\\\\\": "\\\\", "\\\\": "\\", "\\&": "&"}


def compile_regex(pattern: str, flags: int) -> Regex:
    try:
        return regex.compile(str(pattern), regex.Syntax.AWK, flags)
    except regex.RegexError as error:
        raise Fatal(f"invalid regexp: {error}: /{pattern}/") from None


def separator_for(text: str, flags: int) -> Separator:
    return compile_regex(text, flags) if len(text) > 1 else text


def _filled(expression: Regex, text: str) -> list[re.Match[str]]:
    return [match for match in expression.for_text(text).finditer(text) if match[0]]


def between(text: str, matches: Iterable[re.Match[str]]) -> list[str]:
    pieces, start = [], 0
    for match in matches:
        pieces.append(text[start : match.start()])
        start = match.end()
    pieces.append(text[start:])
    return pieces


def split(text: str, separator: Separator) -> list[str]:
    if type(separator) is str and separator > " ":
        return text.split(separator) if text else []
    if separator == " ":
        # Python also splits at form feeds, no-break spaces and more, none of which is printable.
        return text.split() if text.isprintable() else _WORD.findall(text)
    if not text or not separator:
        return list(text)
    if isinstance(separator, str):
        return text.split(separator)
    matcher = separator.for_text(text)
    if isinstance(matcher, re.Pattern) and not separator.groups and not separator.nullable:
        return matcher.split(text)
    return between(text, _filled(separator, text))


def separators(text: str, separator: Separator) -> dict[int, str]:
    """What `split` drops, by the number of the field before it."""
    if separator == " ":
        return {number: gap for number, gap in enumerate(_WORD.split(text)) if gap}
    if isinstance(separator, str):
        return dict.fromkeys(range(1, len(split(text, separator))), separator)
    return {number: match[0] for number, match in enumerate(_filled(separator, text), 1)}


def find_fields(text: str, pattern: Regex) -> list[re.Match[str]]:
    """For FPAT and `patsplit`, whose pattern describes the fields themselves."""
    return list(pattern.matches(text)) if text else []


def split_csv(text: str) -> list[str]:
    if '"' not in text:
        return split(text, ",")
    fields = re.findall(r'(?:"((?:[^"]|""|"(?!,|\Z))*+)"?|([^,]*))(?:,|\Z)', text + ",")[:-1]
    return [quoted.replace('""', '"') or plain for quoted, plain in fields]


def substr(text: str, start: float, length: float = 1e18) -> str:
    if 1 <= start < 1e18 and 0 <= length <= 1e18:
        first = int(start) - 1
        return text[first : first + int(length)]
    first = max(to_int(start), 1) - 1
    return text[first : first + max(to_int(length), 0)]


def upper(text: str) -> str:
    return text.upper() if text.isascii() else recase(text, str.upper)


def lower(text: str) -> str:
    return text.lower() if text.isascii() else recase(text, str.lower)


@lru_cache(maxsize=256)
def _around_match(replacement: str) -> list[str]:
    """The literal stretches of a replacement, between which the matched text goes."""
    parts = [""]
    for position, piece in enumerate(_SUB_ESCAPE.split(replacement)):
        if position % 2 and piece == "&":
            parts.append("")
        else:
            parts[-1] += _SUB_MEANING[piece] if position % 2 else piece
    return parts


def substitute(expression: Regex, replacement: str, text: str, everywhere: bool) -> tuple[str, int]:
    """`sub` and `gsub`: the new text, and how many matches were replaced."""
    plain = "&" not in replacement and "\\" not in replacement
    if plain and not (expression.literal or expression.nullable):
        return expression.for_text(text).subn(replacement, text, not everywhere)
    parts = [replacement] if plain else _around_match(replacement)
    if literal := expression.literal:
        count = text.count(literal) if everywhere else int(literal in text)
        new = literal.join(parts)
        check_gathered(count * len(new))
        return text.replace(literal, new, count), count
    if expression.nullable and everywhere:
        matches = list(expression.matches(text))
        return _rewrite(text, matches, lambda match: match[0].join(parts)), len(matches)
    matcher = expression.for_text(text)
    if len(parts) == 1 and "\\" not in parts[0]:
        return matcher.subn(parts[0], text, not everywhere)
    return matcher.subn(lambda match: match[0].join(parts), text, not everywhere)


def _rewrite(text: str, matches: list[re.Match[str]], replace: Callable[[re.Match[str]], str]) -> str:
    gaps = between(text, matches)
    return "".join([gap + replace(match) for gap, match in zip(gaps, matches, strict=False)]) + gaps[-1]


@lru_cache(maxsize=256)
def _with_groups(replacement: str, groups: int) -> list[str | int]:
    parts: list[str | int] = []
    for piece in re.findall(r"(?s)\\.?|&|[^\\&]+", replacement):
        if piece == "&" or (piece[0] == "\\" and piece[1:] in list("0123456789")):
            group = int(piece[1:] or 0)
            parts.append(group if group <= groups else "")
        else:
            parts.append(piece.removeprefix("\\") or piece)
    return parts


def gensub(expression: Regex, replacement: str, which: int | None, text: str) -> str:
    """`which` counts from 1; None replaces every match."""
    parts, matches = _with_groups(replacement, expression.groups), expression.matches(text)
    chosen = list(matches if which is None else islice(matches, min(which - 1, len(text) + 1), None))
    return _rewrite(
        text,
        chosen if which is None else chosen[:1],
        lambda match: "".join([part if isinstance(part, str) else match[part] or "" for part in parts]),
    )
