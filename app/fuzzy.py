"""Ranks names by how well they match a few typed letters."""

import heapq
from collections.abc import Sequence


def best_matches(query: str, names: Sequence[str], limit: int) -> list[int]:
    """The indexes of the `names` that hold the letters of `query` in order, best first."""
    letters = query.casefold().replace(" ", "")
    if not letters:
        return list(range(min(limit, len(names))))
    phrase = query.casefold().strip()
    scored = []
    for index, original in enumerate(names):
        name = original.casefold()
        spread = _spread(letters, name)
        if spread is not None:
            scored.append((_closeness(phrase, letters, name), spread, len(name), index))
    return [entry[-1] for entry in heapq.nsmallest(limit, scored)]


def _spread(letters: str, name: str) -> int | None:
    """How far apart the letters lie, taking the last place for each, or None if they are not all there."""
    position = len(name)
    last = name.rfind(letters[-1])
    for letter in reversed(letters):
        position = name.rfind(letter, 0, position)
        if position < 0:
            return None
    return last - position


def _closeness(phrase: str, letters: str, name: str) -> int:
    base = name.rpartition("/")[2]
    tests = (
        base.startswith(phrase),
        phrase in base,
        phrase in name,
        _spread(letters, base) is not None,
        True,
    )
    return tests.index(True)
