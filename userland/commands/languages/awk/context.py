"""The state of one pass of the compiler over a program."""

import ast
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from userland.commands.languages import python as py
from userland.commands.languages.awk.analysis import Analysis, Routine, Symbol
from userland.commands.languages.awk.kinds import Kind, Typed
from userland.commands.languages.awk.syntax import Node, ProgramError

MAX_DEPTH = 180


@dataclass(slots=True)
class Context:
    analysis: Analysis
    rules: dict[type, Callable[["Context", Any], Typed]]
    """How to compile each kind of expression."""
    regex_flags: int
    routine: Routine | None = None
    constants: dict[str, object] = field(default_factory=dict)
    widened: bool = False
    """Something was found to hold more than was thought, so another pass is needed."""
    in_columns: bool = False
    """The fields are local variables of the main loop."""
    current_fields: dict[str, ast.expr] = field(default_factory=dict)
    """What `$i` is, for each `i` that counts a loop over the fields."""
    line: int = 0
    depth: int = 0
    temporaries: int = 0

    def compile(self, node: Node) -> Typed:
        self.descend()
        typed = self.rules[type(node)](self, node)
        self.depth -= 1
        return typed

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise self.error(f"program is nested more than {MAX_DEPTH} deep")

    def text(self, node: Node) -> ast.expr:
        return self.compile(node).text()

    def number(self, node: Node) -> ast.expr:
        return self.compile(node).number().node

    def error(self, message: str, status: int = 1) -> ProgramError:
        return ProgramError(message, self.line, status)

    def symbol(self, name: str) -> Symbol:
        return self.analysis.symbol(name, self.routine)

    def mentions(self, name: str) -> bool:
        return name in self.analysis.globals

    def temporary(self) -> str:
        self.temporaries += 1
        return f"t{self.temporaries}"

    def reusable(self, node: ast.expr) -> tuple[ast.expr, ast.expr]:
        """An expression to evaluate first, and one that gives the same value again."""
        if isinstance(node, ast.Constant | ast.Name):
            return node, node
        name = self.temporary()
        return py.remember(name, node), py.name(name)

    def constant(self, value: object) -> ast.expr:
        name = f"c{len(self.constants)}"
        self.constants[name] = value
        return py.name(name)

    def admit(self, symbol: Symbol, kind: Kind) -> None:
        joined = symbol.kind.join(kind.stored)
        self.widened |= joined is not symbol.kind
        symbol.kind = joined

    def stored_in(self, symbol: Symbol, value: Typed) -> Typed:
        self.admit(symbol, value.kind)
        return Typed(value.to(symbol.kind), symbol.kind)

    def use_text_keys(self, symbol: Symbol) -> None:
        self.widened |= not symbol.text_keys
        symbol.text_keys = True

    def loosen(self, symbol: Symbol) -> None:
        self.admit(symbol, Kind.ANY)
        self.use_text_keys(symbol)


def fatal(message: str) -> ast.expr:
    """gawk finds these faults only when it runs into them, after whatever came before."""
    return py.call("fatal", py.constant(message))
