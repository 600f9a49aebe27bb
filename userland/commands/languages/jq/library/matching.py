"""The builtins on regular expressions."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from userland import regex
from userland.commands.languages.jq.code import MANY
from userland.commands.languages.jq.library.native import Native, NativeLike
from userland.commands.languages.jq.operators import add
from userland.commands.languages.jq.values import JqError, Value, type_name
from userland.commands.languages.jq.writer import type_error

_FLAGS = {"i": regex.IGNORE_CASE, "x": regex.VERBOSE, "p": regex.DOTALL, "m": regex.DOTALL} | dict.fromkeys(
    "gns", 0
)


@dataclass(frozen=True, slots=True)
class _Search:
    expression: regex.Regex
    names: dict[int, str]
    everywhere: bool
    skip_empty: bool

    def matches(self, text: str, everywhere: bool = False) -> Iterable[re.Match[str]]:
        found: Iterable[re.Match[str]] = self.expression.for_text(text).finditer(text)
        if self.skip_empty:
            found = (match for match in found if match[0])
        return found if everywhere or self.everywhere else islice(found, 1)

    def named(self, match: re.Match[str]) -> dict[str, Value]:
        return {name: match[group] for group, name in self.names.items()}


@lru_cache(maxsize=256)
def _compile(pattern: str, flags: str) -> _Search:
    if not set(flags) <= _FLAGS.keys():
        raise JqError(f"{flags} is not a valid modifier string")
    try:
        expression = regex.compile(pattern, regex.Syntax.ONIGURUMA, sum({_FLAGS[flag] for flag in flags}))
    except regex.RegexError as error:
        raise JqError(f"Regex failure: {error}") from None
    return _Search(
        expression, {group: name for name, group in expression.names.items()}, "g" in flags, "n" in flags
    )


def _search(text: Value, pattern: Value, flags: Value) -> _Search:
    if type(text) is not str:
        raise type_error(text, "cannot be matched, as it is not a string")
    if type(pattern) is not str:
        raise type_error(pattern, "is not a string")
    if flags is not None and type(flags) is not str:
        raise type_error(flags, "is not a string")
    return _compile(pattern, flags or "")


def _test(text: Value, pattern: Value, flags: Value) -> bool:
    search = _search(text, pattern, flags)
    return any(search.matches(text)) if search.skip_empty else search.expression.test(text)


def _group(match: re.Match[str], group: int, name: str | None) -> dict[str, Value]:
    start, end = match.span(group)
    if start == end:
        return {"offset": start, "string": match[group], "length": 0, "name": name}
    return {"offset": start, "length": end - start, "string": match[group], "name": name}


def _match(text: Value, pattern: Value, flags: Value) -> list[Value]:
    search = _search(text, pattern, flags)
    groups = range(1, search.expression.groups + 1)
    return [
        {
            "offset": match.start(),
            "length": len(match[0]),
            "string": match[0],
            "captures": [_group(match, group, search.names.get(group)) for group in groups],
        }
        for match in search.matches(text)
    ]


def _capture(text: Value, pattern: Value, flags: Value) -> list[Value]:
    search = _search(text, pattern, flags)
    return [search.named(match) for match in search.matches(text)]


def _scan(text: Value, pattern: Value, flags: Value) -> list[Value]:
    return [list(match.groups()) or match[0] for match in _search(text, pattern, flags).matches(text, True)]


def _gaps(text: str, matches: Iterable[re.Match[str]]) -> list[str]:
    gaps, start = [], 0
    for match in matches:
        gaps.append(text[start : match.start()])
        start = match.end()
    return [*gaps, text[start:]]


def _split(text: Value, pattern: Value, flags: Value) -> list[str]:
    return _gaps(text, _search(text, pattern, flags).matches(text, True))


def _replace(text: Value, pattern: Value, replacement: str, flags: Value) -> str:
    return replacement.join(_gaps(text, _search(text, pattern, flags).matches(text)))


def _pieces(text: Value, pattern: Value, flags: Value) -> list[Value]:
    """The text between the matches, and the named groups of each match."""
    search = _search(text, pattern, flags)
    matches = list(search.matches(text))
    return [_gaps(text, matches), [search.named(match) for match in matches]]


def _splice(pieces: list[Value]) -> list[str]:
    """Result n takes the nth output of the replacement at each match."""
    gaps, replacements = pieces
    results: list[list[str]] = [[] for _ in range(max(map(len, replacements), default=0))]
    for gap, choices in zip(gaps, replacements, strict=False):
        for result, choice in zip(results, choices, strict=False):
            result.append(add(gap, choice))
    return ["".join(result) + gaps[-1] for result in results] or ["".join(gaps)]


def _with_one_argument(function: Callable[[Value, Value, Value], Value]) -> Callable[[Value, Value], Value]:
    def unpack(text: Value, given: Value) -> Value:
        if type(given) is str:
            return function(text, given, None)
        if type(given) is not list or not given:
            raise JqError(f"{type_name(given)} not a string or array")
        return function(text, given[0], given[1] if len(given) > 1 else None)

    return unpack


FUNCTIONS: dict[str, NativeLike] = {
    "test/1": _with_one_argument(_test),
    "test/2": _test,
    "match/1": Native(_with_one_argument(_match), MANY),
    "match/2": Native(_match, MANY),
    "capture/1": Native(_with_one_argument(_capture), MANY),
    "capture/2": Native(_capture, MANY),
    "scan/2": Native(_scan, MANY),
    "split/2": _split,
    "_replace/3": _replace,
    "_pieces/2": _pieces,
    "_splice/0": Native(_splice, MANY),
}
