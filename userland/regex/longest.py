"""POSIX's leftmost-longest rule, for the expressions on which `re`'s first match can be too short."""

import re
import sys
from collections.abc import Callable, Iterator
from typing import AnyStr, Generic

from userland.regex.automaton import Automaton


class Longest(Generic[AnyStr]):
    """Has the methods of `re.Pattern`. `re` finds where a match starts, the automaton where it ends."""

    def __init__(
        self, first: re.Pattern[AnyStr], before_last: re.Pattern[AnyStr], automaton: Automaton | None
    ) -> None:
        self._first: re.Pattern[AnyStr] = first
        # Ends one character short of `endpos`, so that anchors at the end of the match see what follows.
        self._before_last: re.Pattern[AnyStr] = before_last
        self._automaton = automaton
        self.fullmatch: Callable[..., re.Match[AnyStr] | None] = first.fullmatch
        self.groups = first.groups

    def _extend(self, found: re.Match[AnyStr] | None) -> re.Match[AnyStr] | None:
        if found is None:
            return None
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
        return self._extend(self._first.search(string, pos, endpos))

    def match(self, string: AnyStr, pos: int = 0, endpos: int = sys.maxsize) -> re.Match[AnyStr] | None:
        return self._extend(self._first.match(string, pos, endpos))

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
