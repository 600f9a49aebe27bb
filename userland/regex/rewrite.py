"""Rewrites expression trees into equivalent ones that `re` searches faster."""

from dataclasses import replace
from itertools import groupby, takewhile

from userland.regex.analysis import flatten, literal, refers_back, width
from userland.regex.syntax import (
    Anchor,
    Backreference,
    Char,
    Choice,
    Edge,
    Group,
    Node,
    Repeat,
    Sequence,
    Set,
    Special,
    choice,
    descendants,
)

_FEW_WORDS = 8
_TRIE_DEPTH = 12


def order_words(tree: Node) -> bool:
    """Rearranges a choice between plain strings so that the first to match is the longest.

    Returns whether the tree was such a choice. Many strings become a trie.
    """
    parts = [part for part in flatten(tree) if not isinstance(part, Anchor)]
    if len(parts) != 1 or not isinstance(only := parts[0], Choice):
        return False
    inside = descendants(only)[1:]
    if not all(isinstance(node, Sequence | Char) for node in inside):
        return False
    fold = any(isinstance(node, Char) and node.fold for node in inside)
    words = {literal(branch) or "" for branch in only.branches}
    if fold:
        words = {"".join(char.lower() if len(char.lower()) == 1 else char for char in word) for word in words}
    only.branches = _trie(sorted(words), fold, 0)
    return True


def _trie(words: list[str], fold: bool, depth: int) -> list[Node]:
    if len(words) <= _FEW_WORDS or depth == _TRIE_DEPTH:
        return [
            Sequence([Char(char, fold) for char in word]) for word in sorted(words, key=len, reverse=True)
        ]
    branches: list[Node] = [
        Sequence([Char(first, fold), choice(_trie([word[1:] for word in group], fold, depth + 1))])
        for first, group in groupby(filter(None, words), key=lambda word: word[0])
    ]
    return branches if words[0] else [*branches, Sequence([])]


def forbid_empty_turns(tree: Node) -> None:
    """Makes loops like `(a|b*)+` consume on every turn. `re` ends with an empty one that blanks groups."""
    if not refers_back(tree):
        for loop in descendants(tree):
            if (
                isinstance(loop, Repeat)
                and loop.most is None
                and not width(loop.body)[0]
                and (body := _consuming(loop.body))
            ):
                loop.body, loop.least = body, 0


def _consuming(node: Node) -> Node | None:
    """The node without its empty match, if that is simple to write."""
    if width(node)[0]:
        return node
    match node:
        case Group(inner, index) if body := _consuming(inner):
            return Group(body, index)
        case Sequence([only]):
            return _consuming(only)
        case Repeat(inner, _, most) if most != 0 and (body := _consuming(inner)):
            return Repeat(body, 1, most)
        case Choice(branches):
            kept = list(filter(None, map(_consuming, branches)))
            return Choice(kept) if len(kept) == len(branches) else None
    return None


def expose_start(node: Node) -> Node:
    """Puts a single character first, since `re` can skip ahead to one: `x+` is `xx*`, `\\<x` is `x(?<=\\<x)`."""
    match node:
        case Sequence([Anchor(edge) as anchor, *others]) if others and edge is not Edge.TEXT_START:
            rest = _spliced(expose_start(Sequence(others)))
            run = list(takewhile(lambda part: isinstance(part, Char) and part.char.isascii(), rest))
            run = run or [part for part in rest[:1] if isinstance(part, Set)]
            if run:
                return Sequence([*run, Special(Sequence([anchor, *run]), "<="), *rest[len(run) :]])
            if rest and edge is not Edge.LINE_START and (words := _anchored_words(anchor, rest[0])):
                return Sequence([words, *rest[1:]])
        case Sequence([first, *rest]):
            return Sequence([expose_start(first), *rest])
        case Group(body, index):
            return Group(expose_start(body), index)
        case Repeat(Char() | Set() as body, least, most, manner) if least:
            return Sequence([body, Repeat(body, least - 1, most and most - 1, manner)])
    return node


def _anchored_words(anchor: Anchor, node: Node) -> Node | None:
    """`\\<(a|b)` as `(\\<a|\\<b)`, with the start of each exposed."""
    match node:
        case Group(body, index) if inner := _anchored_words(anchor, body):
            return Group(inner, index)
        case Sequence([only]):
            return _anchored_words(anchor, only)
        case Choice(branches) if len(branches) <= _FEW_WORDS and all(map(literal, branches)):
            return Choice([expose_start(Sequence([anchor, branch])) for branch in branches])
    return None


def ungrouped(node: Node) -> Node:
    """For when only the whole match is wanted. A leading `(ab){3}` is also written as `ab(ab){2}`."""
    parts = [_without_groups(part) for part in flatten(node)]
    match parts:
        case [Repeat(Sequence() as body, least, most, ""), *rest] if least and width(body)[0]:
            return Sequence([*flatten(body), Repeat(body, least - 1, most and most - 1), *rest])
    return Sequence(parts)


def _without_groups(node: Node) -> Node:
    match node:
        case Group(body, _):
            return _without_groups(body)
        case Sequence(items):
            return Sequence([*map(_without_groups, items)])
        case Choice(branches):
            return Choice([*map(_without_groups, branches)])
        case Repeat() | Special():
            return replace(node, body=_without_groups(node.body))
    return node


def _spliced(node: Node) -> list[Node]:
    return [part for item in node.items for part in _spliced(item)] if isinstance(node, Sequence) else [node]


def for_testing(tree: Node) -> Node:
    """Drops what cannot decide whether there is a match, such as the stars in `.*x+y*`."""
    for node in descendants(tree):
        if isinstance(node, Backreference | Special) or (isinstance(node, Repeat) and node.manner == "+"):
            return tree
    parts = flatten(tree)
    for _ in ("end", "start"):
        while parts and isinstance(last := parts[-1], Repeat) and not last.least:
            parts.pop()
        if parts and isinstance(last := parts[-1], Repeat):
            parts[-1] = last.body if last.least == 1 else Repeat(last.body, last.least, last.least)
        parts.reverse()
    return Sequence(parts)
