"""Turns a sed script that treats each line by itself into filters over whole blocks."""

import sys
from collections.abc import Callable
from functools import partial
from itertools import chain, pairwise

from kernel.text import encode
from userland.commands.search.sed.bulk import bulk_substitution, finder_for, on_matching_lines, splits_lines
from userland.commands.search.sed.script import Address, Statement, outermost
from userland.commands.search.sed.state import State
from userland.commands.search.sed.triggers import numbered_indexes
from userland.commands.text.lines import take_lines
from userland.regex.lines import LineFinder

Filter = Callable[[State, bytes], bytes]
"""From whole lines to whole lines. The state's line number is that of the line before the block."""
Selector = Callable[[State, bytes], list[int]]
"""The offsets at which an address starts and stops selecting lines, in turn."""


def block_filter(statements: list[Statement], quiet: bool) -> Filter | None:
    if quiet and len(statements) > 1 and all(searches := [*map(_printing_search, statements)]):
        return partial(_each_finding, [*filter(None, searches)])
    return _chain(statements, 0, len(statements), printing=quiet, numbered=True)


def _printing_search(statement: Statement) -> LineFinder | None:
    """For `/expression/p`."""
    expression = statement.first and statement.first.expression
    plain = statement.letter == "p" and not (statement.second or statement.negated)
    return finder_for(expression) if plain and expression and expression.text else None


def _each_finding(finders: list[LineFinder], state: State, block: bytes) -> bytes:
    spans = sorted(chain.from_iterable([finder.spans(block) for finder in finders]))
    return b"".join([block[start:end] for start, end in spans])


def _chain(
    statements: list[Statement], start: int, end: int, printing: bool, numbered: bool
) -> Filter | None:
    """With `printing`, the result is what the last statement prints. `numbered` says that no line has gone."""
    indexes = outermost(statements, start, end)
    stages = []
    for index in indexes:
        stage = _addressed(statements, index, printing and index == indexes[-1], numbered)
        if stage is None:
            return None
        stages.append(stage)
        numbered &= statements[index].letter in "sy"

    def in_turn(state: State, block: bytes) -> bytes:
        for stage in stages:
            block = block and stage(state, block)
        return block

    return in_turn if stages or not printing else None


def _action(statements: list[Statement], index: int, printing: bool) -> Filter | None:
    statement = statements[index]
    if statement.letter == ("p" if printing else "d"):
        return lambda state, block: block if printing else b""
    if statement.letter == "{":
        inner = statements[index + 1 : statement.number]
        nested = any(each.letter == "{" for each in inner)
        return None if nested else _chain(statements, index + 1, index + 1 + len(inner), printing, False)
    if statement.letter == "y" and not printing:
        return _transliteration(statement.table)
    # In a script of filters, nothing fills the hold space.
    text = b"\n" if statement.letter == "G" else encode(statement.text)
    if statement.letter in "iaG" and text and index == len(statements) - 1 and not printing:
        if statement.letter != "i":
            return lambda state, block: block.replace(b"\n", b"\n" + text)
        return lambda state, block: text + block[:-1].replace(b"\n", b"\n" + text) + b"\n"
    command = statement.substitution
    if not command or statement.text or command.prints != printing:
        return None
    substitute = bulk_substitution(command, may_split=index == len(statements) - 1)
    if substitute and printing:
        select = finder_for(command.expression).select
        return lambda state, block: (lines := select(block)) and substitute(lines)
    return (lambda state, block: substitute(block)) if substitute else None


def _transliteration(table: dict[int, str]) -> Filter | None:
    old, new = "".join(map(chr, table)), "".join(table.values())
    if "\n" in old + new:
        return None
    if len(encode(old + new)) == len(old + new):
        mapping = bytes.maketrans(encode(old), encode(new))
        return lambda state, block: block.translate(mapping)
    return lambda state, block: encode(state.decode(block).translate(table))


def _addressed(statements: list[Statement], index: int, printing: bool, numbered: bool) -> Filter | None:
    statement = statements[index]
    first, negated = statement.first, statement.negated
    action = _action(statements, index, printing)
    if action is None or any(each.expression and not each.expression.text for each in statement.addresses):
        return None
    if first is None:
        return None if negated else action
    if first.expression and not statement.second:
        select = finder_for(first.expression).select
        if printing:
            return lambda state, block: (lines := select(block, negated)) and action(state, lines)
        if statement.letter == "d":
            return lambda state, block: select(block, not negated)
        finder, command = finder_for(first.expression), statement.substitution
        if statement.letter in "iaG":
            return partial(_within, partial(_matching, finder), action, negated, False)
        if negated or statement.letter == "{" or (command and splits_lines(command)):
            return None
        return lambda state, block: on_matching_lines(finder, partial(action, state), block)
    if first.kind == "step" and numbered and not statement.second and statement.letter in "pd":
        return partial(_by_step, first, printing != negated)
    selector = _selector(statement, index, numbered)
    return partial(_within, selector, action, negated, printing) if selector else None


def _within(
    selector: Selector, action: Filter, negated: bool, printing: bool, state: State, block: bytes
) -> bytes:
    edges = [0, *selector(state, block), len(block)]
    pieces = [block[start:end] for start, end in pairwise(edges)]
    selected = pieces[not negated :: 2]
    if printing:
        return (lines := b"".join(selected)) and action(state, lines)
    pieces[not negated :: 2] = [piece and action(state, piece) for piece in selected]
    return b"".join(pieces)


def _selector(statement: Statement, index: int, numbered: bool) -> Selector | None:
    first, second = statement.first, statement.second or statement.first
    assert first and second
    if first.expression and second.expression:
        return partial(_between, finder_for(first.expression), finder_for(second.expression), index)
    if numbered and first.kind == "line" and second.kind in ("line", "last"):
        return partial(
            _by_number,
            first.number,
            max(first.number, second.number) if second.kind == "line" else sys.maxsize,
        )
    return None


def _matching(finder: LineFinder, state: State, block: bytes) -> list[int]:
    return [*chain.from_iterable(finder.spans(block))]


def _by_number(first: int, last: int, state: State, block: bytes) -> list[int]:
    return [take_lines(block, max(0, line - state.number))[0] for line in (first - 1, last)]


def _by_step(address: Address, keeps: bool, state: State, block: bytes) -> bytes:
    lines = block.split(b"\n")[:-1]
    chosen = numbered_indexes(address, block, state.number + 1, len(lines))
    if keeps:
        return b"\n".join([*map(lines.__getitem__, chosen), b""])
    if chosen:
        del lines[chosen[0] :: address.step]
    return b"\n".join([*lines, b""])


def _between(opener: LineFinder, closer: LineFinder, index: int, state: State, block: bytes) -> list[int]:
    next_opening, next_closing = opener.seeker(block), closer.seeker(block)
    edges: list[int] = []
    opening = (0, 0) if index in state.ranges else next_opening(0)
    while opening:
        closing = next_closing(opening[1])
        if closing is None:
            state.ranges[index] = 0
            return [*edges, opening[0], len(block)]
        edges += opening[0], closing[1]
        opening = next_opening(closing[1])
    state.ranges.pop(index, None)
    return edges
