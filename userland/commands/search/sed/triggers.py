"""Finds the few lines of a block on which a sed script can do anything, so that the rest are skipped."""

from collections.abc import Callable
from functools import partial

from userland.commands.search.sed.bulk import finder_for
from userland.commands.search.sed.script import Address, Statement, outermost
from userland.regex.lines import LineFinder

Trigger = Callable[[bytes, int, int], list[int] | range]
"""Given a block, its first line's number and its count of lines: the indexes of the lines that matter."""


def line_triggers(statements: list[Statement]) -> list[Trigger] | None:
    """Outside active ranges, the script changes nothing on a line that none of these picks."""
    top = [statements[index] for index in outermost(statements, 0, len(statements))]
    # An empty expression depends on which one ran last, so skipping a line must not change that.
    reuses = any(not each.text for statement in statements for each in statement.expressions)
    if reuses and len(top) > 1:
        return None
    triggers: list[Trigger] = []
    for statement in top:
        first = statement.first
        expression = (
            first.expression if first else statement.substitution and statement.substitution.expression
        )
        if statement.negated or not (first or expression) or (expression and not expression.text):
            return None
        if expression:
            triggers.append(partial(_matching, finder_for(expression)))
        elif first and first.kind != "last":
            triggers.append(partial(numbered_indexes, first))
    return triggers


def _matching(finder: LineFinder, block: bytes, number: int, count: int) -> list[int]:
    return finder.indexes(block)


def numbered_indexes(address: Address, block: bytes, number: int, count: int) -> list[int] | range:
    index = (address.number if address.step else max(address.number, 1)) - number
    if address.step:
        return range(index if index >= 0 else index % address.step, count, address.step)
    return [index] if 0 <= index < count else []
