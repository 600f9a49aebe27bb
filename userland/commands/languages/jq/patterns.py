"""Rewrites destructuring as plain bindings, so that the compiler only ever binds one name at a time."""

from dataclasses import dataclass, field

from userland.commands.languages.jq.syntax import (
    Array,
    Bind,
    Comma,
    Constant,
    Fold,
    Index,
    Node,
    Pipe,
    Try,
    Variable,
)


@dataclass(slots=True)
class Pattern:
    name: str | None = None
    parts: list[tuple[Node, "Pattern"]] = field(default_factory=list)
    """Each key, with the pattern for what is found there."""

    def names(self) -> list[str]:
        return ([self.name] if self.name else []) + [name for _, part in self.parts for name in part.names()]


def _destructure(source: Node, pattern: Pattern, body: Node, depth: int = 0) -> Node:
    # The space makes a name that no program can spell.
    whole = Variable(f"$ part {depth}" if pattern.parts else str(pattern.name))
    for key, part in reversed(pattern.parts):
        own_key = key if isinstance(key, Constant) else Pipe([whole, key])
        body = _destructure(Index(whole, own_key), part, body, depth + 1)
    if pattern.parts and pattern.name:
        body = Bind(whole, pattern.name, body)
    return Bind(source, whole.name, body)


def _all_names(patterns: list[Pattern]) -> list[str]:
    return list(dict.fromkeys(name for pattern in patterns for name in pattern.names()))


def bind(source: Node, patterns: list[Pattern], body: Node) -> Node:
    """`source as first ?// second | body`."""
    if len(patterns) == 1:
        return _destructure(source, patterns[0], body)
    subject = Variable("$ subject")
    attempts = _destructure(subject, patterns[-1], body)
    for pattern in reversed(patterns[:-1]):
        attempts = Try(_destructure(subject, pattern, body), attempts, retry=True)
    for name in _all_names(patterns):
        attempts = Bind(Constant(None), name, attempts)
    return Bind(source, subject.name, attempts)


def fold(source: Node, patterns: list[Pattern], start: Node, update: Node, extract: Node | None) -> Node:
    """`reduce` or `foreach`. With a pattern, the loop runs over arrays of the values that it names."""
    if len(patterns) == 1 and not patterns[0].parts:
        return Fold(source, str(patterns[0].name), start, update, extract)
    names = _all_names(patterns)
    packed = bind(source, patterns, Array(Comma([Variable(name) for name in names])))
    pack = Variable("$ pack")

    def unpacked(body: Node) -> Node:
        for position, name in enumerate(names):
            body = Bind(Index(pack, Constant(position)), name, body)
        return body

    return Fold(packed, pack.name, start, unpacked(update), extract and unpacked(extract))
