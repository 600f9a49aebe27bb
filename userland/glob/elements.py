"""Reads a shell pattern into elements: characters, sets, stars and extglob groups."""

import re
from dataclasses import dataclass
from functools import lru_cache

MAX_GROUP_DEPTH = 50

_SPECIAL = re.compile(r"[\\*?\[\]()|!@+^:-]")
_ESCAPED = re.compile(r"\\(.)", re.DOTALL)
_MAYBE_WILD = re.compile(r"[*?\[(]")
_BRACKET_ITEM = re.compile(r"\[:(\w*):\]|\[([.=])(.)\2\]|\\(.)|(.)", re.DOTALL)
_CLASSES = {
    "alnum": r"[^\W_]",
    "alpha": r"[^\W\d_]",
    "ascii": r"[\x00-\x7f]",
    "blank": r"[ \t]",
    "cntrl": r"[\x00-\x1f\x7f-\x9f]",
    "digit": r"[0-9]",
    "graph": r"[^\s\x00-\x1f\x7f-\x9f]",
    "print": r"[^\x00-\x1f\x7f-\x9f]",
    "punct": r"(?:_|[^\w\s\x00-\x1f\x7f-\x9f])",
    "space": r"[^\S\x1c-\x1f\x85\xa0]",
    "word": r"\w",
    "xdigit": r"[0-9A-Fa-f]",
}
_LAST_CASED = 0x2200


@dataclass(frozen=True, slots=True)
class AnyOf:
    """One character that matches a regular expression: `?` or a bracket expression."""

    regex: str


@dataclass(frozen=True, slots=True)
class Star:
    """Any run of characters. One written `**` has `double` set."""

    double: bool = False


@dataclass(frozen=True, slots=True)
class Group:
    """An extglob group; `kind` is one of `? * + @ !`."""

    kind: str
    alternatives: "tuple[Elements, ...]"


Element = str | AnyOf | Star | Group
Elements = tuple[Element, ...]


def escape(text: str) -> str:
    """Returns a pattern that matches exactly `text`."""
    return _SPECIAL.sub(r"\\\g<0>", text) if _SPECIAL.search(text) else text


def unescape(pattern: str) -> str:
    """Returns the text that a pattern without wildcards matches."""
    return _ESCAPED.sub(r"\1", pattern) if "\\" in pattern else pattern


def has_wildcards(pattern: str, extglob: bool = False) -> bool:
    """Tells whether a pattern can match anything but one fixed text."""
    if not _MAYBE_WILD.search(pattern):
        return False
    return any(not isinstance(element, str) for element in parse(pattern, extglob))


_STAR = (Star(),)
_match_plain = re.compile(r"(\*?)([^*?[\\(]+)(\*?)").fullmatch


@lru_cache(maxsize=512)
def parse(pattern: str, extglob: bool, depth: int = 0) -> Elements:
    """Splits a pattern into elements. A bracket or group that never closes is literal text."""
    if plain := _match_plain(pattern):
        return (*_STAR[: len(plain[1])], *plain[2], *_STAR[: len(plain[3])])
    elements: list[Element] = []
    position = 0
    last_bracket, last_parenthesis = pattern.rfind("]"), pattern.rfind(")")
    while position < len(pattern):
        char = pattern[position]
        position += 1
        found: tuple[Element, int] | None = None
        if extglob and char in "?*+@!" and position < last_parenthesis and pattern[position] == "(":
            found = _group(pattern, position, depth) if depth < MAX_GROUP_DEPTH else None
        elif char == "[" and position < last_bracket:
            found = _bracket(pattern, position)
        if found:
            elements.append(found[0])
            position = found[1]
        elif char == "*":
            if elements and isinstance(elements[-1], Star):
                elements[-1] = Star(double=True)
            else:
                elements.append(Star())
        elif char == "?":
            elements.append(AnyOf("."))
        elif char == "\\" and position < len(pattern):
            elements.append(pattern[position])
            position += 1
        else:
            elements.append(char)
    return tuple(elements)


def _group(pattern: str, opening: int, depth: int) -> tuple[Group, int] | None:
    alternatives = []
    start = position = opening + 1
    nesting = 0
    while position < len(pattern):
        char = pattern[position]
        position += 1
        if char == "\\":
            position += 1
        elif char == "[" and (bracket := _bracket(pattern, position)):
            position = bracket[1]
        elif char == "(":
            nesting += 1
        elif char == ")" and nesting:
            nesting -= 1
        elif char in "|)" and not nesting:
            alternatives.append(pattern[start : position - 1])
            start = position
            if char == ")":
                parsed = tuple(parse(text, True, depth + 1) for text in alternatives)
                return Group(pattern[opening - 1], parsed), position
    return None


def _bracket(pattern: str, position: int) -> tuple[AnyOf, int] | None:
    negated = pattern.startswith(("!", "^"), position)
    first = position = position + negated
    members, choices = "", []
    while item := _BRACKET_ITEM.match(pattern, position):
        if item[5] == "]" and position > first:
            if members:
                choices.append(f"[{members}]")
            regex = "|".join(choices) or "(?!)"
            return AnyOf(f"(?:(?!{regex}).)" if negated else f"(?:{regex})"), item.end()
        position = item.end()
        if item[1] is not None:
            choices.append(_named_class(item[1]))
            continue
        low = high = item[3] or item[4] or item[5]
        end = _BRACKET_ITEM.match(pattern, position + 1) if pattern.startswith("-", position) else None
        if end and end[5] != "]" and end[1] is None:
            high, position = end[3] or end[4] or end[5], end.end()
        if low <= high:
            members += f"\\U{ord(low):08x}-\\U{ord(high):08x}"
    return None


@lru_cache(maxsize=16)
def _named_class(name: str) -> str:
    if name in ("upper", "lower"):
        has_case = str.isupper if name == "upper" else str.islower
        return f"(?-i:[{''.join(filter(has_case, map(chr, range(_LAST_CASED))))}])"
    return _CLASSES.get(name, "(?!)")
