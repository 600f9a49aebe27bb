"""npm's ranges of versions."""

import operator
import re
from collections.abc import Callable, Iterable, Iterator

Version = tuple[tuple[int, ...], tuple[tuple[int, int, str], ...]]
"""The three numbers, then what orders a pre-release."""
_Limit = tuple[Callable[[Version, Version], bool], Version]

_RELEASE = ((2, 0, ""),)
_PARTIAL = re.compile(
    r"(<=|>=|<|>|=|\^|~>?)?v?((?:\d{1,16}|[xX*])(?:\.(?:\d{1,16}|[xX*])){0,2})(?:-([\w.-]+))?(?:\+[\w.-]+)?"
)


def _parse(text: str) -> tuple[str, tuple[int, ...], Version]:
    """The operator, the numbers before any wildcard, and the lowest version that has them."""
    if not (match := _PARTIAL.fullmatch(text)):
        raise ValueError(f"{text!r} is not a version or a range")
    given = tuple(map(int, re.findall(r"\d+", re.split("[xX*]", match[2])[0])))
    words = match[3].split(".") if match[3] else []
    order = tuple((0, int(word), "") if word.isdecimal() else (1, 0, word) for word in words)
    return match[1] or "=", given, ((*given, 0, 0, 0)[:3], order or _RELEASE)


def _after(numbers: tuple[int, ...]) -> Version:
    """What precedes the first version that no longer starts with `numbers`."""
    return (*numbers[:-1], numbers[-1] + 1, 0, 0)[:3], ()


def _limits(comparator: str) -> Iterator[_Limit]:
    sign, given, lowest = _parse(comparator)
    exact = len(given) == 3
    if not given:
        yield (operator.lt if sign in ("<", ">") else operator.ge), ((0, 0, 0), ())
    elif sign == "<":
        yield operator.lt, lowest
    elif sign == "<=":
        yield (operator.le, lowest) if exact else (operator.lt, _after(given))
    elif sign == ">":
        yield (operator.gt, lowest) if exact else (operator.ge, _after(given))
    else:
        yield (operator.eq if exact and sign == "=" else operator.ge), lowest
        if sign == "^":
            significant = next((index for index, number in enumerate(given) if number), 2)
            yield operator.lt, _after(given[: significant + 1])
        elif sign[0] == "~" or (sign == "=" and not exact):
            yield operator.lt, _after(given[:2])


def newest(versions: Iterable[str], wanted: str) -> str | None:
    """The highest of `versions` in the range. Raises `ValueError` if `wanted` is not one."""
    tidy = re.sub(r"(?<=[<>=^~])\s+", "", re.sub(r"([^\s|]+)\s+-\s+", r">=\1 <=", wanted))
    choices = [[limit for word in part.split() for limit in _limits(word)] for part in tidy.split("||")]

    def fits(version: Version, limits: list[_Limit]) -> bool:
        # A pre-release counts only if the range names one of the same release.
        named = any(bound[0] == version[0] and bound[1] not in (_RELEASE, ()) for _, bound in limits)
        return (named or version[1] == _RELEASE) and all(test(version, bound) for test, bound in limits)

    parsed = {_parse(text)[2]: text for text in versions if _PARTIAL.fullmatch(text)}
    fitting = [version for version in parsed if any(fits(version, limits) for limits in choices)]
    return parsed[max(fitting)] if fitting else None
