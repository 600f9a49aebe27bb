"""Carries out sed's `s` command on all the lines of a block at once."""

import re
from collections.abc import Callable
from functools import cache
from typing import AnyStr

from kernel.text import decode, encode
from userland import regex
from userland.commands.search.sed.script import CaseChange, Expression, Replacement, Substitution
from userland.commands.search.sed.substitute import Expand, expander
from userland.regex.analysis import flatten, refers_back, width
from userland.regex.emit import Emitter
from userland.regex.lines import LineFinder, Span, has_long_line, line_finder
from userland.regex.syntax import (
    Anchor,
    Char,
    Choice,
    Edge,
    Group,
    Node,
    Repeat,
    Sequence,
    Set,
    descendants,
)

Bulk = Callable[[bytes], bytes]

_SHORT = 2048
_START, _END = Anchor(Edge.LINE_START), Anchor(Edge.LINE_END)


def finder_for(expression: Expression) -> LineFinder:
    return line_finder((expression.text,), expression.syntax, expression.flags)


def bulk_substitution(command: Substitution, may_split: bool) -> Bulk | None:
    """`may_split` allows newlines in the replacement, which a later command would take for ends of lines."""
    substitute = _on_every_line(command, may_split)
    if substitute is None or splits_lines(command):
        return substitute
    finder = finder_for(command.expression)
    first = next(iter(flatten(finder.regex.tree)), None)
    if isinstance(first, Char | Anchor):
        return substitute
    # An expression that starts with no literal is tried at every byte, so keep it from the other lines.
    return lambda block: _on_spans(substitute, finder.sparse_spans(block), block) or substitute(block)


def splits_lines(command: Substitution) -> bool:
    return any(isinstance(part, str) and "\n" in part for part in command.replacement)


def on_matching_lines(finder: LineFinder, change: Bulk, block: bytes) -> bytes:
    """`change` must give as many lines as it gets."""
    if (changed := _on_spans(change, finder.sparse_spans(block), block)) is not None:
        return changed
    lines, indexes = block.split(b"\n"), finder.indexes(block)
    if indexes:
        results = change(b"\n".join([*map(lines.__getitem__, indexes), b""])).split(b"\n")
        for index, line in zip(indexes, results, strict=False):
            lines[index] = line
    return b"\n".join(lines)


def _on_spans(change: Bulk, spans: list[Span] | None, block: bytes) -> bytes | None:
    if not spans:
        return None if spans is None else block
    changed = change(b"".join([block[start:end] for start, end in spans])).split(b"\n")
    pieces, position = list[bytes](), 0
    for (start, end), line in zip(spans, changed, strict=False):
        pieces += block[position:start], line
        position = end - 1
    return b"".join([*pieces, block[position:]])


def _on_every_line(command: Substitution, may_split: bool) -> Bulk | None:
    parts = command.replacement
    splits = splits_lines(command)
    if not command.expression.text or command.evaluates or splits > may_split:
        return None
    own = finder_for(command.expression).regex
    if all(isinstance(part, str) for part in parts):
        new = encode("".join(map(str, parts)))
        if own.literal and (own.literal.isascii() or own.bytewise):
            return _literal_replacer(own, command, encode(own.literal), new)
        if own.tree == Sequence([_END]) and command.occurrence <= 1:
            return lambda block: block.replace(b"\n", new + b"\n")
    if command.every and command.occurrence <= 1 and not parts and (ends := _both_ends(own.tree)):
        left, right = (_by_pattern(own, command, end) for end in ends)
        if left and right:
            return lambda block: right(left(block))
    if not own.direct or refers_back(own.tree):
        return None
    return _by_pattern(own, command, own.tree) if command.occurrence <= 1 else None


def _literal_replacer(own: regex.Regex, command: Substitution, old: bytes, new: bytes) -> Bulk:
    """`re` is the quicker on a long text, but a script in a loop may see only one line."""
    by_pattern: Bulk | None = None

    def from_occurrence(line: bytes) -> bytes:
        rest = line.split(old, min(command.occurrence - 1, len(line)))[-1]
        return line[: len(line) - len(rest)] + rest.replace(old, new, -1 if command.every else 1)

    def substitute(block: bytes) -> bytes:
        nonlocal by_pattern
        if command.occurrence > 1:
            return b"\n".join([from_occurrence(line) for line in block.split(b"\n")])
        if command.every and (len(old) == 1 or len(block) < _SHORT):
            return block.replace(old, new)
        if len(block) < _SHORT:
            return b"\n".join([line.replace(old, new, 1) for line in block.split(b"\n")])
        by_pattern = by_pattern or _by_pattern(own, command, own.tree)
        assert by_pattern
        return by_pattern(block)

    return substitute


def _both_ends(tree: Node) -> list[Node]:
    """Deleting `^ +| +$` is deleting one and then the other, and each has a quick way."""

    def is_run(node: Node) -> bool:
        body = node.body if isinstance(node, Repeat) and node.least <= 1 and node.most is None else node
        return isinstance(body, Char | Set)

    match flatten(tree):
        case [Choice([first, second])]:
            match flatten(first), flatten(second):
                case [Anchor(Edge.LINE_START), left], [right, Anchor(Edge.LINE_END)]:
                    ends: list[Node] = [Sequence([_START, left]), Sequence([right, _END])]
                    return ends if is_run(left) and is_run(right) else []
    return []


def _by_pattern(own: regex.Regex, command: Substitution, tree: Node) -> Bulk | None:
    parts = command.replacement
    tree = tree if parts else _without_empty_match(tree)
    if isinstance(tree, Sequence) and tree.items[:1] == [_START]:
        tree, parts = _captured(Sequence(tree.items[1:]), parts)
        return _from_newlines(_replacer(own, tree, ("\n", *parts), prefix="\n"))
    tree, parts = _captured(tree, parts)
    if _is_last_field(tree) and not any(isinstance(part, CaseChange) for part in parts):
        # There is only one place for a match, and `.*` comes to it from the right.
        return _from_newlines(_replacer(own, tree, (1, *_renumbered(parts)), prefix="(\n.*)"))
    if flatten(tree)[-1:] == [_END] and width(tree)[0] and not splits_lines(command):
        return _where_lines_end(own, tree, _replacer(own, tree, parts))
    if command.every or (flatten(tree)[-1:] == [_END] and width(tree)[0]):
        return _replacer(own, tree, parts) if width(tree)[0] else None
    # Taking the rest of the line into the match keeps the search from finding a second one there.
    rest = sum(isinstance(node, Group) for node in descendants(tree)) + 1
    reset = [CaseChange("")] * any(isinstance(part, CaseChange) for part in parts)
    return _replacer(own, tree, (*parts, *reset, rest), suffix="(.*\n)")


def _from_newlines(substitute: Bulk) -> Bulk:
    """`re` finds a newline far sooner than it finds `^`, so each line is given its terminator in front."""
    return lambda block: substitute(b"\n" + block[:-1])[1:] + b"\n"


def _is_last_field(tree: Node) -> bool:
    """As `/[^/]*$` is."""
    match flatten(tree):
        case [Char(char, False), Repeat(Set(ranges, (), True, False), _, None), Anchor(Edge.LINE_END)]:
            return any(low <= ord(char) <= high for low, high in ranges)
    return False


def _where_lines_end(own: regex.Regex, tree: Node, substitute: Bulk) -> Bulk:
    """For an expression like ` +$`, which starts at many places, while few lines end as it does."""
    match flatten(tree)[-2]:
        case Repeat(Char() | Set() as last, least) if least:
            member = Emitter(True, False, own.flags).emit(last)
        case _:
            return substitute
    ends = cache(lambda: re.compile(rb"\n(?<=(?:%b|[\x80-\xff])\n)" % member.encode()))

    def screened(block: bytes) -> bytes:
        if len(block) < _SHORT or len(ends().findall(block, 0, _SHORT)) * 3 > block.count(10, 0, _SHORT):
            return substitute(block)
        spans = [(block.rfind(10, 0, found.start()) + 1, found.end()) for found in ends().finditer(block)]
        return _on_spans(substitute, spans, block) or b""

    return screened if member.isascii() else substitute


def _captured(tree: Node, parts: Replacement) -> tuple[Node, Replacement]:
    """Makes `&` a group of its own."""
    if 0 not in parts:
        return tree, parts
    return Group(tree, 1), _renumbered(parts)


def _renumbered(parts: Replacement) -> Replacement:
    """For a pattern that has gained a group in front."""
    return tuple(part + 1 if isinstance(part, int) else part for part in parts)


def _without_empty_match(tree: Node) -> Node:
    """Deleting ` *$` is deleting ` +$`, which is much quicker to find."""
    match tree:
        case Sequence([Repeat(body, 0, None), Anchor(Edge.LINE_END)]):
            return Sequence([Repeat(body, 1, None), _END])
        case Sequence([Anchor(Edge.LINE_START), Repeat(body, 0, None)]):
            return Sequence([_START, Repeat(body, 1, None)])
    return tree


def _replacer(own: regex.Regex, tree: Node, parts: Replacement, prefix: str = "", suffix: str = "") -> Bulk:
    usual = _replacer_by(own, tree, parts, prefix, suffix)

    def substitute(block: bytes) -> bytes:
        if len(block) >= regex.LONG_LINE and has_long_line(block):
            return _replacer_by(own.cautious, tree, parts, prefix, suffix)(block)
        return usual(block)

    return substitute


def _replacer_by(own: regex.Regex, tree: Node, parts: Replacement, prefix: str, suffix: str) -> Bulk:
    on_text: Callable[[bool], re.Pattern[str]] = cache(lambda narrow: own.build(tree, suffix, narrow, prefix))
    on_bytes: Callable[[], re.Pattern[bytes]] = cache(lambda: own.build(tree, encode(suffix), True, prefix))
    text_parts = [part for part in parts if not isinstance(part, CaseChange)]
    byte_parts = [encode(part) if isinstance(part, str) else part for part in text_parts]
    used = [part for part in parts if isinstance(part, int)]
    expand = expander(parts) if len(text_parts) < len(parts) else None

    def substitute(block: bytes) -> bytes:
        if expand:
            return encode(on_text(block.isascii()).sub(_remembering(expand, used), own.decode(block)))
        if own.bytewise or block.isascii():
            return _replace(on_bytes(), byte_parts, block)
        return encode(_replace(on_text(False), text_parts, decode(block)))

    return substitute


def _remembering(expand: Expand, groups: list[int]) -> Expand:
    """A change of case is slow, and the words or letters of one block repeat."""
    known: dict[object, str] = {}

    def recall(found: re.Match[str]) -> str:
        if (text := known.get(key := found.group(*groups))) is None:
            text = known[key] = expand(found)
        return text

    return recall


def _replace(pattern: re.Pattern[AnyStr], parts: list[AnyStr | int], subject: AnyStr) -> AnyStr:
    """As `pattern.sub`, but with groups copied a column at a time, which is twice as fast."""
    empty: AnyStr = subject[:0]
    texts = [part for part in parts if not isinstance(part, int)]
    if len(texts) == len(parts):
        backslash: AnyStr = "\\" if isinstance(empty, str) else b"\\"
        return pattern.sub(empty.join(texts).replace(backslash, backslash * 2), subject)
    pieces = pattern.split(subject)
    old_step, new_step = pattern.groups + 1, len(parts) + 1
    matches = len(pieces) // old_step
    row: list[AnyStr] = [empty if isinstance(part, int) else part for part in parts]
    row.insert(0, empty)
    result = row * matches
    result.append(empty)
    result[::new_step] = pieces[::old_step]
    for column, part in enumerate(parts, 1):
        if isinstance(part, int):
            result[column::new_step] = pieces[part::old_step]
    try:
        return empty.join(result)
    except TypeError:  # Some group took no part in some match.
        return empty.join([piece for piece in result if piece])
