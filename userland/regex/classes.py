"""Character classes as in the C.UTF-8 locale, and their spelling for `re`."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache

from userland.regex.syntax import RegexError, Set

Ranges = list[tuple[int, int]]

NEVER = "(?!)"
_LAST = 0x10FFFF
_INVALID_BYTES = (0xDC80, 0xDCFF)  # Where surrogateescape puts them. Only a literal matches one.

# Each class as the first and last character of each of its ranges.
ASCII_CLASSES = {
    "alpha": "AZaz",
    "digit": "09",
    "alnum": "09AZaz",
    "upper": "AZ",
    "lower": "az",
    "space": "\t\r  ",
    "blank": "\t\t  ",
    "punct": "!/:@[`{~",
    "print": " ~",
    "graph": "!~",
    "cntrl": "\0\x1f\x7f\x7f",
    "xdigit": "09AFaf",
    "word": "09AZ__az",
    "ascii": "\0\x7f",
}
POSIX_CLASSES = frozenset(ASCII_CLASSES) - {"word", "ascii"}
_BLANKS = "\u1680\u1680\u2000\u2006\u2008\u200a\u205f\u205f\u3000\u3000"
_BEYOND_ASCII = {
    "digit": "",
    "xdigit": "",
    "ascii": "",
    "blank": _BLANKS,
    "space": _BLANKS + "\u2028\u2029",
    "cntrl": "\x80\x9f\u2028\u2029",
}
# These hold most of Unicode, and tables of them would be slow to compile.
_SPELT_OUT = {
    "word": r"\w",
    "alnum": r"[^\W_]",
    "alpha": r"[^\W0-9_]",
    "print": r"[^\x00-\x1f\x7f-\x9f\u2028\u2029\udc80-\udcff]",
    "graph": r"[^\s\x00-\x1f\x7f-\x9f\udc80-\udcff]|\xa0",
    "punct": r"[^\w\s\x00-\x1f\x7f-\x9f\udc80-\udcff]|[_\xa0]",
    "Nd": r"\d",
}
_CATEGORIES = "L[ultmo]?|M[nce]?|N[dlo]?|P[cdseifo]?|S[mcko]?|Z[slp]?|C[cf]"
_ALIASES = {"letter": "L", "alphabetic": "alpha", "uppercase": "upper", "lowercase": "lower", "number": "N"}
# A script is recognised by the first word of its characters' names.
_SCRIPTS = {
    name: name.upper()
    for name in ("latin", "greek", "cyrillic", "arabic", "hebrew", "hiragana", "katakana", "hangul", "thai")
} | {"han": "CJK", "devanagari": "DEVANAGARI"}


def property_class(name: str) -> str:
    """The class that `\\p{name}` stands for."""
    if re.fullmatch(_CATEGORIES, name):
        return name
    lowered = _ALIASES.get(name.lower(), name.lower())
    if lowered in ASCII_CLASSES or lowered in _SCRIPTS or lowered in _ALIASES.values():
        return lowered
    raise RegexError("unknown property after \\P or \\p")


def _pairs(ends: str) -> Ranges:
    return [(ord(low), ord(high)) for low, high in zip(ends[::2], ends[1::2], strict=True)]


def _predicate(name: str) -> Callable[[str], bool]:
    import unicodedata

    if name in _SCRIPTS:
        return lambda char: unicodedata.name(char, "").startswith(_SCRIPTS[name])
    if name in ("upper", "lower"):
        return str.isupper if name == "upper" else str.islower
    return lambda char: unicodedata.category(char).startswith(name)


@lru_cache(maxsize=64)
def _table(name: str, ascii_only: bool) -> tuple[tuple[int, int], ...]:
    if name in ASCII_CLASSES and (ascii_only or name in _BEYOND_ASCII):
        return tuple(_pairs(ASCII_CLASSES[name] + ("" if ascii_only else _BEYOND_ASCII[name])))
    members = bytes(map(_predicate(name), map(chr, range(0x80 if ascii_only else 0x20000))))
    return tuple((run.start(), run.end() - 1) for run in re.finditer(b"\1+", members))


def _merged(ranges: Iterable[tuple[int, int]]) -> Ranges:
    result: Ranges = []
    for low, high in sorted(ranges):
        if result and low <= result[-1][1] + 1:
            result[-1] = (result[-1][0], max(high, result[-1][1]))
        else:
            result.append((low, high))
    return result


def _complement(ranges: Iterable[tuple[int, int]], last: int) -> Ranges:
    result, start = [], 0
    for low, high in _merged(ranges):
        if start < low and start <= last:
            result.append((start, min(low - 1, last)))
        start = high + 1
    return [*result, (start, last)] if start <= last else result


def case_variants(char: str) -> set[str]:
    others = {char.lower(), char.upper(), char.upper().lower()} | set("σςΣ" if char in "σςΣ" else "")
    return {char} | {other for other in others if len(other) == 1}


def _folded(ranges: Iterable[tuple[int, int]]) -> Ranges:
    last_cased = 0x2DFF
    return [
        (ord(variant), ord(variant))
        for low, high in ranges
        for code in range(low, max(low, min(high, last_cased)) + 1)
        for variant in case_variants(chr(code))
    ]


def _spell_code(code: int) -> str:
    if code < 128:
        return chr(code) if chr(code).isalnum() else f"\\x{code:02x}"
    return chr(code)


def _spell(ranges: Iterable[tuple[int, int]]) -> str:
    return "".join(_spell_code(low) + (f"-{_spell_code(high)}" if high > low else "") for low, high in ranges)


def _members(node: Set, ascii_only: bool) -> tuple[Ranges, list[str]]:
    """What the set lists, as ranges and as expressions for the classes that have no table."""
    ranges = list(node.ranges) + (_folded(node.ranges) if node.fold else [])
    expressions = []
    for full_name in node.classes:
        negated = full_name.startswith("^")
        narrow, _, name = full_name.lstrip("^").rpartition(":")
        if node.fold and name in ("upper", "lower"):
            name = "alpha"
        if name in _SPELT_OUT and not (ascii_only or narrow):
            expression = _SPELT_OUT[name]
            expressions.append(f"(?!{expression})[^\\udc80-\\udcff]" if negated else expression)
        else:
            table = _table(name, ascii_only or bool(narrow))
            ranges += _complement([*table, _INVALID_BYTES], _LAST) if negated else table
    return _merged(ranges), expressions


def spell_byte_set(node: Set, newline: bool, high_bytes: bool) -> str:
    """One `re` atom for the set, right for ASCII subjects and, with `high_bytes`, for the C locale."""
    ranges, _ = _members(node, ascii_only=True)
    if any(name.startswith("^") for name in node.classes):
        ranges.append(_INVALID_BYTES)
    last, foreign = (_INVALID_BYTES[1], [(128, _INVALID_BYTES[0] - 1)]) if high_bytes else (127, [])
    banned = [] if newline else [(10, 10)]
    inside = _complement((ranges if node.negated else _complement(ranges, last)) + banned + foreign, last)
    outside = _complement(inside + foreign, last)
    if not outside:
        return "(?s:.)"
    if node.negated and len(outside) == 1:
        return "." if outside == [(10, 10)] else f"[^{_spell(outside)}]"
    return f"[{_spell(inside)}]" if inside else NEVER


def spell_set(node: Set, newline: bool) -> str:
    """One `re` atom for the set, right for any text."""
    ranges, expressions = _members(node, ascii_only=False)
    banned = [] if newline else [(10, 10)]
    if node.negated:
        listed = _spell(_merged([*ranges, *banned, _INVALID_BYTES]))
        if expressions in ([], [r"\w"], [r"\d"]):
            return f"[^{''.join(expressions)}{listed}]"
        return f"(?:(?!{'|'.join(expressions)})[^{listed}])"
    listed = _spell(_complement(_complement(ranges, _LAST) + banned, _LAST))
    if expressions in ([], [r"\w"], [r"\d"]):
        return f"[{''.join(expressions)}{listed}]" if listed or expressions else NEVER
    guard = "" if newline or not any(name.startswith("^") for name in node.classes) else r"(?!\n)"
    # The look-ahead keeps the branches disjoint, or a failing repeat would try every mix of them.
    union = "|".join(expressions + [f"[{listed}]"] * bool(listed))
    if len(expressions) == 1 and not listed:
        return f"(?:{guard}(?:{union}))" if guard else f"(?:{union})"
    return f"(?:{guard}(?={union})(?s:.))"


def within_ascii(node: Set) -> bool:
    """Whether the set holds nothing but ASCII."""
    return (
        not node.negated
        and all(high < 128 for _, high in node.ranges)
        and all(name.startswith("ascii:") or _BEYOND_ASCII.get(name) == "" for name in node.classes)
    )
