"""Shortcuts that spare a sed script from running line by line.

A script of independent substitutions and deletions becomes filters over whole blocks. For others, a search
of each block finds the few lines on which the script can do anything.
"""

import re
from collections.abc import Callable
from functools import cache, partial

from kernel.text import decode, encode
from userland import regex
from userland.commands.search.sed.script import (
    Address,
    CaseChange,
    Expression,
    Replacement,
    Statement,
    Substitution,
)
from userland.commands.search.sed.substitute import expander, template
from userland.regex.analysis import flatten, width
from userland.regex.lines import LineFinder, line_finder
from userland.regex.syntax import Anchor, Backreference, Edge, Group, Node, Repeat, Sequence, descendants

Filter = Callable[[bytes], bytes]
"""From whole lines to whole lines."""
Trigger = Callable[[bytes, int, int], list[int] | range]
"""Given a block, its first line's number and its count of lines: the indexes of the lines that matter."""

_START, _END = Anchor(Edge.LINE_START), Anchor(Edge.LINE_END)


def _finder(expression: Expression) -> LineFinder:
    return line_finder((expression.text,), expression.syntax, expression.flags)


def block_filters(statements: list[Statement], quiet: bool) -> list[Filter] | None:
    filters: list[Filter] = []
    for statement in statements:
        final = statement is statements[-1]
        address = statement.first.expression if statement.first else None
        command = statement.substitution
        if statement.second or bool(statement.first or statement.negated) != bool(address and address.text):
            return None
        printing = quiet and final
        if address and statement.letter == ("p" if printing else "d"):
            filters.append(partial(_finder(address).select, invert=statement.negated == printing))
        elif address or statement.text:
            return None
        elif (
            statement.letter == "y"
            and not printing
            and "\n" not in (*statement.table.values(), *map(chr, statement.table))
        ):
            filters.append(partial(_transliterate, statement.table))
        elif command and command.prints == printing and (stage := _substitution(command, final)):
            filters += [_finder(command.expression).select, stage] if printing else [stage]
        else:
            return None
    return filters if statements or not quiet else None


def _transliterate(table: dict[int, str], block: bytes) -> bytes:
    return encode(decode(block).translate(table))


def _substitution(command: Substitution, final: bool) -> Filter | None:
    parts = command.replacement
    splits_lines = any(isinstance(part, str) and "\n" in part for part in parts)
    if (
        not command.expression.text
        or command.evaluates
        or command.occurrence > 1
        or (splits_lines and not final)
    ):
        return None
    finder = _finder(command.expression)
    own = finder.regex
    if not own.direct or any(isinstance(node, Backreference) for node in descendants(own.tree)):
        return None
    if all(isinstance(part, str) for part in parts):
        new = encode("".join(map(str, parts)))
        if own.literal and command.every and own.bytewise:
            old = encode(own.literal)
            return lambda block: block.replace(old, new)
        if own.tree == Sequence([_END]):
            return lambda block: block.replace(b"\n", new + b"\n")
    tree = own.tree if parts else _without_empty_match(own.tree)
    if isinstance(tree, Sequence) and tree.items[:1] == [_START]:
        return _after_newlines(own, Sequence(tree.items[1:]), parts)
    if command.every or (flatten(tree)[-1:] == [_END] and width(tree)[0]):
        return None if width(tree)[0] == 0 else _replacer(own, tree, "", parts)
    # Taking the rest of the line into the match keeps the search from finding a second one there.
    tree, parts = _captured(tree, parts)
    rest = sum(isinstance(node, Group) for node in descendants(tree)) + 1
    return _replacer(
        own, tree, "(.*\n)", (*parts, rest) if template(parts) is not None else (*parts, CaseChange(""), rest)
    )


def _captured(tree: Node, parts: Replacement) -> tuple[Node, Replacement]:
    """Makes `&` a group of its own, for a pattern that is going to match more than the user's."""
    if 0 not in parts:
        return tree, parts
    return Group(tree, 1), tuple(part + 1 if isinstance(part, int) else part for part in parts)


def _without_empty_match(tree: Node) -> Node:
    """Deleting ` *$` is deleting ` +$`, which is much quicker to find."""
    match tree:
        case Sequence([Repeat(body, 0, None), Anchor(Edge.LINE_END)]):
            return Sequence([Repeat(body, 1, None), _END])
        case Sequence([Anchor(Edge.LINE_START), Repeat(body, 0, None)]):
            return Sequence([_START, Repeat(body, 1, None)])
    return tree


def _replacer(own: regex.Regex, tree: Node, suffix: str, parts: Replacement, prefix: str = "") -> Filter:
    spelt = template(parts)
    replacement = expander(parts) if spelt is None else spelt
    pattern: Callable[[bool], re.Pattern[str]] = cache(lambda narrow: own.build(tree, suffix, narrow, prefix))

    def substitute(block: bytes) -> bytes:
        text = decode(block)
        return encode(pattern(text.isascii()).sub(replacement, text))

    return substitute


def _after_newlines(own: regex.Regex, tree: Node, parts: Replacement) -> Filter:
    """`re` finds a newline far sooner than it finds `^`, so each line is given its terminator in front."""
    tree, parts = _captured(tree, parts)
    substitute = _replacer(own, tree, "", ("\n", *parts), prefix="\n")
    return lambda block: substitute(b"\n" + block[:-1])[1:] + b"\n"


def line_triggers(statements: list[Statement]) -> list[Trigger] | None:
    """Outside active ranges, the script changes nothing on a line that none of these picks."""
    # An empty expression depends on which one ran last, so skipping a line must not change that.
    reuses = any(not each.text for statement in statements for each in _expressions(statement))
    if reuses and len(_top_level(statements)) > 1:
        return None
    triggers: list[Trigger] = []
    for statement in _top_level(statements):
        first = statement.first
        expression = (
            first.expression if first else statement.substitution and statement.substitution.expression
        )
        if statement.negated or not (first or expression) or (expression and not expression.text):
            return None
        if expression:
            triggers.append(partial(_matching, _finder(expression)))
        elif first and first.kind != "last":
            triggers.append(partial(_numbered, first))
    return triggers


def _expressions(statement: Statement) -> list[Expression]:
    own = [statement.substitution.expression] if statement.substitution else []
    return own + [address.expression for address in statement.addresses if address.expression]


def _top_level(statements: list[Statement]) -> list[Statement]:
    result, index = [], 0
    while index < len(statements):
        result.append(statements[index])
        index = (result[-1].number or 0) if result[-1].letter == "{" else index + 1
    return result


def _matching(finder: LineFinder, block: bytes, number: int, count: int) -> list[int]:
    return finder.indexes(block)


def _numbered(address: Address, block: bytes, number: int, count: int) -> list[int] | range:
    index = (address.number if address.step else max(address.number, 1)) - number
    if address.step:
        return range(index if index >= 0 else index % address.step, count, address.step)
    return [index] if 0 <= index < count else []
