"""Matching with an automaton's help, for expressions on which `re` alone stops short or takes for ever."""

import re
import sys
from collections.abc import Callable, Iterator
from typing import AnyStr, Generic

from userland.regex.automaton import Automaton


class Guided(Generic[AnyStr]):
    """Has the methods of `re.Pattern`. The automaton says where a match lies, and `re` finds its groups."""

    def __init__(
        self,
        first: re.Pattern[AnyStr],
        before_last: re.Pattern[AnyStr] | None,
        automaton: Automaton | None,
        explosive: bool,
    ) -> None:
        """`before_last` is given if the longest match is wanted.

        It ends one character short of `endpos`, so that anchors at the end of a match see what follows.
        """
        self._first: re.Pattern[AnyStr] = first
        self._before_last: re.Pattern[AnyStr] | None = before_last
        self._automaton = automaton
        self._guard = automaton if explosive else None
        self.groups = first.groups

    def _extend(self, found: re.Match[AnyStr] | None) -> re.Match[AnyStr] | None:
        if found is None or self._before_last is None:
            return found
        subject, start, stop = found.string, found.start(), found.endpos
        farthest = self._automaton.longest(subject, start, stop) if self._automaton else stop
        for end in range(farthest, found.end(), -1):
            if end == stop:
                longer = self._first.fullmatch(subject, start, stop)
            else:
                longer = self._before_last.match(subject, start, end + 1)
            if longer:
                return longer
        return found

    def search(self, string: AnyStr, pos: int = 0, endpos: int = sys.maxsize) -> re.Match[AnyStr] | None:
        if self._guard and (pos := self._guard.leftmost(string, pos, min(endpos, len(string)))) < 0:
            return None
        return self._extend(self._first.search(string, pos, endpos))

    def match(self, string: AnyStr, pos: int = 0, endpos: int = sys.maxsize) -> re.Match[AnyStr] | None:
        if self._guard and self._guard.longest(string, pos, min(endpos, len(string))) < 0:
            return None
        return self._extend(self._first.match(string, pos, endpos))

    def fullmatch(self, string: AnyStr) -> re.Match[AnyStr] | None:
        if self._guard and self._guard.longest(string, 0, len(string)) < len(string):
            return None
        return self._first.fullmatch(string)

    def finditer(self, string: AnyStr, pos: int = 0, endpos: int = sys.maxsize) -> Iterator[re.Match[AnyStr]]:
        while pos <= min(endpos, len(string)) and (found := self.search(string, pos, endpos)):
            yield found
            pos = max(found.end(), found.start() + 1)

    def subn(
        self, repl: AnyStr | Callable[[re.Match[AnyStr]], AnyStr], string: AnyStr, count: int = 0
    ) -> tuple[AnyStr, int]:
        pieces: list[AnyStr] = []
        position = 0
        for found in self.finditer(string):
            pieces += string[position : found.start()], repl(found) if callable(repl) else found.expand(repl)
            position = found.end()
            if len(pieces) == 2 * count:
                break
        return string[:0].join(pieces) + string[position:], len(pieces) // 2

    def sub(
        self, repl: AnyStr | Callable[[re.Match[AnyStr]], AnyStr], string: AnyStr, count: int = 0
    ) -> AnyStr:
        return self.subn(repl, string, count)[0]
