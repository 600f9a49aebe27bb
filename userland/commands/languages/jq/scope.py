"""What the compiler knows at one place in a program."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from userland.commands.languages.jq.code import SAME, Code, apply, lookup, pipe
from userland.commands.languages.jq.machine import Run, Runtime
from userland.commands.languages.jq.operators import index
from userland.commands.languages.jq.syntax import IDENTITY, Function, Index, Node
from userland.commands.languages.jq.values import JqError, Value
from userland.commands.languages.jq.writer import quote

if TYPE_CHECKING:
    from userland.commands.languages.jq.compiler import Compiler

Located = tuple[Value, "list[Value] | None"]
"""What flows through a path expression: a value, and its path unless it is no part of the input."""

UNWRAP = Code(lambda located, env: located[0])


@dataclass(slots=True)
class Definition:
    """A function, with the names and the depth of the environment where it was defined."""

    function: Function
    names: Names
    depth: int
    bodies: dict[bool, list[Run]] = field(default_factory=dict)
    """The shared body for plain and for path use, in a cell that recursive calls hold before it is full."""


@dataclass(slots=True)
class Argument:
    """A filter passed to an inlined function. It is compiled wherever it is used."""

    node: Node
    names: Names


Names = dict[str, "int | Code | Definition | Argument"]
"""An int is the level in the environment of a variable or a closure. Code is a constant variable."""


@dataclass(slots=True)
class Scope:
    compiler: Compiler
    names: Names
    depth: int = 0
    located: bool = False
    """Inputs and outputs are `Located`."""

    @property
    def runtime(self) -> Runtime:
        return self.compiler.runtime

    def compile(self, node: Node, tail: bool = False) -> Code:
        """`tail` says that when `node` is done, so is the function that holds it."""
        return self.compiler.compile(node, self, tail)

    def plain(self, node: Node) -> Code:
        """Compile for plain outputs, whatever the input is."""
        return pipe(UNWRAP, self.in_mode(False).compile(node)) if self.located else self.compile(node)

    def in_mode(self, located: bool) -> Scope:
        return Scope(self.compiler, self.names, self.depth, located)

    def seeing(self, names: Names) -> Scope:
        return Scope(self.compiler, names, self.depth, self.located)

    def binding(self, name: str) -> Scope:
        """The scope inside one more entry of the environment."""
        return Scope(self.compiler, {**self.names, name: self.depth}, self.depth + 1, self.located)

    def entry(self, level: int) -> Code:
        return Code(lookup(self.depth - 1 - level))

    def adapted(self, code: Code) -> Code:
        """Fit code that takes and gives plain values into this scope."""
        return apply(self.runtime, _relocate, [SAME, pipe(UNWRAP, code)]) if self.located else code

    def paths(self, node: Node) -> Code:
        """`path(node)`, for a plain input."""
        if isinstance(node, Index) and node.target is IDENTITY and not node.optional:
            key = self.in_mode(False).compile(node.key)
            return apply(self.runtime, _one_step, [SAME, key])
        return pipe(Code(lambda value, env: (value, [])), self.in_mode(True).compile(node), Code(_path_of))


def _relocate(located: Located, result: Value) -> Located:
    return located if result is located[0] else (result, None)


def _one_step(value: Value, key: Value) -> list[Value]:
    if type(value) is not dict or type(key) is not str:
        index(value, key)
    return [key]


def _path_of(located: Located, env: object) -> list[Value]:
    if located[1] is None:
        raise JqError(f"Invalid path expression with result {quote(located[0])}")
    return located[1]
