"""What is known about a value before the program runs, and the conversions that this makes needless."""

import ast
from dataclasses import dataclass
from enum import IntEnum

from userland.commands.languages import python as py


class Kind(IntEnum):
    NONE = 0
    """Nothing is ever stored there: the value is UNSET."""
    BOOL = 1
    INT = 2
    """A Python int. Only expressions have this kind and BOOL: variables hold floats."""
    WHOLE = 3
    """A float without a fraction, or UNSET."""
    NUMBER = 4
    STRING = 5
    """Surely a string, and not input."""
    INPUT = 6
    """Surely input or UNSET_TEXT, and so held as a plain `str`, without the cost of making a `StrNum`."""
    TEXT = 7
    """Some kind of `str`, whose class tells which."""
    ANY = 8

    @property
    def is_numeric(self) -> bool:
        return self <= Kind.NUMBER

    @property
    def is_textual(self) -> bool:
        return Kind.STRING <= self <= Kind.TEXT

    @property
    def stored(self) -> "Kind":
        """The kind of a variable that is given such values, and is unset before that."""
        return Kind.TEXT if self is Kind.STRING else Kind.WHOLE if self in (Kind.BOOL, Kind.INT) else self

    def join(self, other: "Kind") -> "Kind":
        if self is other:
            return self
        if not self or not other:
            return max(self, other).stored
        if self.is_numeric and other.is_numeric:
            return max(self, other)
        return Kind.TEXT if self.is_textual and other.is_textual else Kind.ANY

    def unset(self) -> ast.expr:
        return py.name("UNSET_TEXT" if self.is_textual else "UNSET")


@dataclass(slots=True)
class Typed:
    """A compiled expression."""

    node: ast.expr
    kind: Kind
    as_text: ast.expr | None = None
    """A quicker way to its string value."""
    as_number: ast.expr | None = None

    def text(self, conversion: str = "text") -> ast.expr:
        if self.as_text or self.kind.is_textual:
            return self.as_text or self.node
        if self.kind is Kind.BOOL:
            return py.choose(self.node, py.constant("1"), py.constant("0"))
        if self.kind is Kind.WHOLE:
            return _whole_text(conversion, self.node)
        if self.kind is Kind.INT:
            return (
                py.constant(str(self.node.value)) if py.is_constant(self.node) else py.call("str", self.node)
            )
        return py.call(conversion, self.node)

    def number(self) -> "Typed":
        if self.kind.is_numeric:
            return self
        if self.kind is Kind.ANY:
            return Typed(self.as_number or py.call("to_number", self.node), Kind.NUMBER)
        return Typed(_from_text("parse_number", self.node), Kind.NUMBER)

    def comparable_number(self) -> ast.expr:
        """The number that this is in a comparison, or None if it is a string there."""
        if self.kind is Kind.INPUT:
            return _from_text("looks_numeric", self.node)
        return self.to(Kind.NUMBER) if self.kind.is_numeric else py.call("as_number", self.node)

    def truth(self) -> ast.expr:
        """Something that is true or false in Python when this is in awk."""
        return self.node if self.kind <= Kind.STRING else py.call("truth", self.to(Kind.ANY))

    def to(self, kind: Kind) -> ast.expr:
        """The same value in the form that a kind holds which covers this one."""
        node = self.node
        if self.kind is Kind.NONE and kind.is_textual:
            return py.last(node, kind.unset())
        if self.kind in (Kind.BOOL, Kind.INT) and kind > Kind.INT:
            if py.is_constant(node):
                return py.constant(float(node.value))
            return py.binary(node, "+", py.constant(0.0))
        if self.kind is Kind.BOOL and kind is Kind.INT:
            return py.binary(node, "+", py.constant(0))
        return py.call("strnum", node) if self.kind is Kind.INPUT and kind is not Kind.INPUT else node


def _twice(node: ast.expr) -> tuple[ast.expr, ast.expr]:
    """One temporary serves all conversions, as nothing else runs between its assignment and its last use."""
    return (node, node) if isinstance(node, ast.Name) else (py.remember("it", node), py.name("it"))


def _from_text(conversion: str, node: ast.expr) -> ast.expr:
    first, again = _twice(node)
    return py.any_of(py.call("known_" + conversion, first), py.call(conversion, again))


def _whole_text(conversion: str, node: ast.expr) -> ast.expr:
    first, again = _twice(node)
    ordinary = py.all_of(py.binary(first, ">", py.constant(0.0)), py.binary(again, "<", py.constant(1e18)))
    return py.choose(ordinary, py.call("str", py.call("int", again)), py.call(conversion, again))
