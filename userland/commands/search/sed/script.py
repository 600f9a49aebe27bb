"""A sed script, parsed."""

from dataclasses import dataclass, field
from typing import Literal

from userland.regex import Syntax


@dataclass(frozen=True, slots=True)
class Expression:
    """A regular expression. An empty one stands for the last that was used."""

    text: str
    syntax: Syntax
    flags: int


@dataclass(frozen=True, slots=True)
class Address:
    kind: Literal["line", "step", "last", "match", "plus", "multiple"]
    number: int = 0
    step: int = 0
    expression: Expression | None = None


@dataclass(frozen=True, slots=True)
class CaseChange:
    letter: str
    """One of `U L u l E`, or empty to end every change."""


Replacement = tuple[str | int | CaseChange, ...]
"""Text, group numbers and changes of case."""


@dataclass(slots=True)
class Substitution:
    expression: Expression
    replacement: Replacement
    every: bool = False
    occurrence: int = 0
    prints: bool = False
    evaluates: bool = False


@dataclass(slots=True)
class Statement:
    letter: str
    first: Address | None = None
    second: Address | None = None
    negated: bool = False
    text: str = ""
    """Text to add, a label, a file's name or a shell command."""
    number: int | None = None
    """An exit status or a line length; for `{` and jumps, the index of the statement to go to."""
    substitution: Substitution | None = None
    table: dict[int, str] = field(default_factory=dict)

    @property
    def addresses(self) -> list[Address]:
        return [address for address in (self.first, self.second) if address]

    @property
    def expressions(self) -> list[Expression]:
        own = [self.substitution.expression] if self.substitution else []
        return own + [address.expression for address in self.addresses if address.expression]


def outermost(statements: list[Statement], start: int, end: int) -> list[int]:
    """The indexes of the statements in a stretch that are not inside its braces."""
    indexes = []
    while start < end:
        indexes.append(start)
        start = (statements[start].number or end) if statements[start].letter == "{" else start + 1
    return indexes


class ScriptError(Exception):
    def __init__(self, message: str, position: int, column: bool = True) -> None:
        super().__init__(message)
        self.position = position
        self.column = column
