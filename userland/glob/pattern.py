"""Matches text against shell patterns, by the cheapest means that each pattern allows."""

import re
from collections.abc import Callable
from functools import cached_property, lru_cache
from itertools import takewhile
from typing import Any

from userland.glob.elements import AnyOf, Element, Elements, Group, Star, parse

_MAX_CHOICE_POINTS = 11
_FOLDING = re.DOTALL | re.IGNORECASE
_REPEATS = {"?": "?", "*": "*", "+": "+", "@": ""}


def fnmatch(
    text: str, pattern: str, *, ignore_case: bool = False, pathname: bool = False, period: bool = False
) -> bool:
    """Tells whether all of `text` matches. In a loop, keep `compile_pattern(...).matches` instead."""
    return bool(compile_pattern(pattern, False, ignore_case, pathname, period).matches(text))


@lru_cache(maxsize=1024)
def compile_pattern(
    pattern: str,
    extglob: bool = False,
    ignore_case: bool = False,
    pathname: bool = False,
    period: bool = False,
    globstar: bool = False,
) -> "Pattern":
    """Compiles a pattern, in which a backslash quotes the next character.

    With `pathname` no wildcard matches a slash, except, with `globstar`, a `**` that is a whole component
    (as in .gitignore). With `period` no wildcard matches a dot that starts the text.
    """
    return Pattern(parse(pattern, extglob), ignore_case, pathname, period, globstar)


class Pattern:
    """A compiled pattern. `matches(text)` is truthy if the whole text matches."""

    def __init__(
        self,
        elements: Elements,
        ignore_case: bool = False,
        pathname: bool = False,
        period: bool = False,
        globstar: bool = False,
    ) -> None:
        self._elements = elements
        self._flags = _FOLDING if ignore_case else re.DOTALL
        self._pathname = pathname
        self._globstar = globstar
        self._period = period
        self._shape = None if ignore_case or pathname else _fixed_shape(elements)
        self._has_groups = not self._shape and Group in map(type, elements)
        self.literal = self._shape[1] if self._shape and not (self._shape[0] or self._shape[2]) else None

    @cached_property
    def matches(self) -> Callable[[str], object]:
        whole = self._whole_matcher()
        if not self._period or self._elements[:1] == (".",):
            return whole
        if not self._has_groups and self._shape and self._shape[0] and not self._shape[2]:
            ending = self._shape[1]
            return lambda text: text[:1] != "." and text.endswith(ending)
        if not self._has_groups:
            return lambda text: text[:1] != "." and whole(text)
        return lambda text: self._walk_matches(text) if text[:1] == "." else whole(text)

    def prefix(self, text: str, longest: bool) -> int:
        """Returns the length of the shortest or longest start of `text` that matches, or -1."""
        if self._shape and not self._shape[2]:
            leading_star, fixed, _ = self._shape
            if not leading_star:
                return len(fixed) if text.startswith(fixed) else -1
            found = text.rfind(fixed) if longest else text.find(fixed)
            return found + len(fixed) if found >= 0 else -1
        if self._has_groups:
            ends = self._ends(self._elements, text, {0})
            return max(ends, default=-1) if longest else min(ends, default=-1)
        match = (self._greedy if longest else self._lazy).match(text)
        return match.end() if match else -1

    def suffix(self, text: str, longest: bool) -> int:
        """Returns the length of the shortest or longest end of `text` that matches, or -1."""
        return self._reversed.prefix(text[::-1], longest)

    def trimmer(self, at_end: bool, longest: bool) -> Callable[[str], str]:
        """Returns a function that removes the shortest or longest match from one end of a text."""
        if self._shape and self._shape[1] and self._shape[0] != self._shape[2] == at_end:
            fixed = self._shape[1]
            if at_end and longest:
                return lambda text: text.partition(fixed)[0]
            if at_end:
                return lambda text: text[:end] if (end := text.rfind(fixed)) >= 0 else text
            return (
                (lambda text: text.rpartition(fixed)[2]) if longest else lambda text: text.split(fixed, 1)[-1]
            )
        if (literal := self.literal) is not None:
            return lambda text: text.removesuffix(literal) if at_end else text.removeprefix(literal)
        if at_end:
            return lambda text: text[: len(text) - max(self.suffix(text, longest), 0)]
        return lambda text: text[max(self.prefix(text, longest), 0) :]

    def search(self, text: str, position: int) -> tuple[int, int] | None:
        """Returns the span of the leftmost, longest match at or after `position`."""
        if not self._has_groups:
            # What follows a star fails from every later start too, so only the first is tried.
            head = self._head.search(text, position)
            match = head and self._greedy.match(text, head.start())
            return match.span() if match else None
        for start in range(position, len(text) + 1):
            if ends := self._ends(self._elements, text, {start}):
                return start, max(ends)
        return None

    def replace_all(self, text: str, replacement: str) -> str | None:
        """Replaces every match in one pass, or returns None if the pattern can match in several lengths."""
        if self.literal:
            return text.replace(self.literal, replacement)
        if self._fixed_length:
            return replacement.join(self._greedy.split(text))
        return None

    @cached_property
    def _fixed_length(self) -> bool:
        return bool(self._elements) and all(isinstance(element, str | AnyOf) for element in self._elements)

    @cached_property
    def _reversed(self) -> "Pattern":
        return Pattern(_reverse(self._elements), bool(self._flags & re.IGNORECASE))

    @cached_property
    def _head(self) -> re.Pattern[str]:
        before_star = takewhile(lambda element: not isinstance(element, Star), self._elements)
        return re.compile(self._regex(tuple(before_star), ""), self._flags)

    @cached_property
    def _greedy(self) -> re.Pattern[str]:
        return re.compile(self._regex(self._elements, ""), self._flags)

    @cached_property
    def _lazy(self) -> re.Pattern[str]:
        return re.compile(self._regex(self._elements, "?"), self._flags)

    def _whole_matcher(self) -> Callable[[str], object]:
        if self._shape:
            leading_star, fixed, trailing_star = self._shape
            if leading_star and trailing_star:
                return lambda text: fixed in text
            if leading_star:
                return lambda text: text.endswith(fixed)
            return (lambda text: text.startswith(fixed)) if trailing_star else fixed.__eq__
        if _suits_regex(self._elements):
            return self._greedy.fullmatch
        return self._walk_matches

    def _walk_matches(self, text: str) -> bool:
        return len(text) in self._ends(self._elements, text, {0})

    def _regex(self, elements: Elements, laziness: str) -> str:
        """Every star but the last commits to its first match, which rules out exponential backtracking."""
        runs, stars = [""], []
        skip_slash = False
        for index, element in enumerate(elements):
            if skip_slash:
                skip_slash = False
            elif not isinstance(element, Star):
                runs[-1] += self._single_regex(element)
            else:
                before, after = elements[index - 1 : index], elements[index + 1 : index + 2]
                deep = self._globstar and element.double and {before, after} <= {(), ("/",)}
                skip_slash = deep and bool(after)
                stars.append(
                    "(?:[^/]*/)*" if skip_slash else "[^/]*" if self._pathname and not deep else ".*"
                )
                runs.append("")
        regex = runs[0]
        for index, (star, run) in enumerate(zip(stars, runs[1:], strict=True)):
            if index + 1 < len(stars) and stars[index + 1] == star and len(star) < 6 and not self._has_groups:
                regex += f"(?>{star}?{run})"
            else:
                regex += star + laziness + run
        return regex

    def _single_regex(self, element: Element) -> str:
        if isinstance(element, Group):
            choices = "|".join(self._regex(choice, "") for choice in element.alternatives)
            return f"(?:{choices}){_REPEATS[element.kind]}"
        if isinstance(element, AnyOf):
            return f"(?!/){element.regex}" if self._pathname else element.regex
        return re.escape(str(element))

    def _ends(self, elements: Elements, text: str, starts: set[int]) -> set[int]:
        """Returns every position at which `elements` can end, having begun at one of `starts`."""
        for element in elements:
            if not starts:
                break
            wild = isinstance(element, AnyOf | Star) or (isinstance(element, Group) and element.kind == "!")
            if wild and self._period and text[:1] == ".":
                starts = starts - {0}
            if isinstance(element, Group):
                starts = self._group_ends(element, text, starts)
            elif isinstance(element, Star):
                firsts = starts if self._pathname else sorted(starts)[:1]
                starts = {end for start in firsts for end in self._reach(text, start)}
            else:
                match = _compile(self._single_regex(element), self._flags).match
                starts = {start + 1 for start in starts if match(text, start)}
        return starts

    def _reach(self, text: str, start: int) -> range:
        slash = text.find("/", start) if self._pathname else -1
        return range(start, (len(text) if slash < 0 else slash) + 1)

    def _group_ends(self, group: Group, text: str, starts: set[int]) -> set[int]:
        def once(positions: set[int]) -> set[int]:
            return set().union(*[self._ends(choice, text, positions) for choice in group.alternatives])

        if group.kind == "!":
            return set().union(*[set(self._reach(text, start)) - once({start}) for start in starts])
        ends = once(starts)
        fresh = ends if group.kind in "*+" else set()
        while fresh:
            fresh = once(fresh) - ends
            ends |= fresh
        return ends | starts if group.kind in "?*" else ends


_compile = lru_cache(maxsize=256)(re.compile)


def _fixed_shape(elements: Elements) -> tuple[bool, str, bool] | None:
    """Recognises fixed text with an optional star at each end, which string methods can match."""
    leading = bool(elements) and type(elements[0]) is Star
    trailing = len(elements) > 1 and type(elements[-1]) is Star
    middle: Any = elements[leading : len(elements) - trailing]
    return (leading, "".join(middle), trailing) if {*map(type, middle)} <= {str} else None


def _suits_regex(elements: Elements) -> bool:
    """A regular expression cannot negate, and backtracks without end on ambiguous repetition."""
    groups = [element for element in elements if isinstance(element, Group)]
    if groups and _choice_points(elements) > _MAX_CHOICE_POINTS:
        return False
    for group in groups:
        if group.kind == "!" or not all(map(_suits_regex, group.alternatives)):
            return False
        if group.kind in "*+":
            first, *others = group.alternatives
            if others or not all(isinstance(element, str | AnyOf) for element in first):
                return False
    return True


def _choice_points(elements: Elements) -> int:
    """Weighs the places where a regular expression may backtrack; an unbounded one counts four."""
    total = 0
    for element in elements:
        if isinstance(element, Group):
            total += (4 if element.kind in "*+" else 1) + sum(map(_choice_points, element.alternatives))
        elif isinstance(element, Star):
            total += 4
    return total


def _reverse(elements: Elements) -> Elements:
    return tuple(
        Group(element.kind, tuple(map(_reverse, element.alternatives)))
        if isinstance(element, Group)
        else element
        for element in reversed(elements)
    )
