"""The syntax tree of an awk program."""

from collections.abc import Iterator
from dataclasses import dataclass, field


class ProgramError(Exception):
    """The program is wrong, and none of it runs."""

    def __init__(self, message: str, line: int = 0, status: int = 1) -> None:
        super().__init__(message)
        self.line = line
        self.status = status


class Node:
    line = 0
    """Set on statements and rules. It counts on through all the sources of a program."""


@dataclass(eq=False, repr=False)
class Number(Node):
    value: float


@dataclass(eq=False, repr=False)
class String(Node):
    value: str


@dataclass(eq=False, repr=False)
class Regex(Node):
    pattern: str
    typed: bool = False
    """Written `@/…/`: a value, and not a match against `$0`."""


@dataclass(eq=False, repr=False)
class Variable(Node):
    name: str


@dataclass(eq=False, repr=False)
class Element(Node):
    array: "Variable | Element"
    subscripts: list[Node]


@dataclass(eq=False, repr=False)
class Field(Node):
    index: Node

    @property
    def is_last(self) -> bool:
        return isinstance(self.index, Variable) and self.index.name == "NF"

    @property
    def constant(self) -> int | None:
        index = self.index
        return int(index.value) if isinstance(index, Number) and 0 <= index.value < 1e9 else None


@dataclass(eq=False, repr=False)
class Group(Node):
    """Expressions in parentheses. Only `print` and `in` accept more than one."""

    items: list[Node]


@dataclass(eq=False, repr=False)
class Assign(Node):
    operator: str
    """Empty for plain `=`. `++x` is `x += 1`."""
    target: Node
    value: Node


@dataclass(eq=False, repr=False)
class Postfix(Node):
    operator: str
    target: Node


@dataclass(eq=False, repr=False)
class Unary(Node):
    operator: str
    operand: Node


@dataclass(eq=False, repr=False)
class Binary(Node):
    """Arithmetic, comparison, `~` and `!~`."""

    operator: str
    left: Node
    right: Node


@dataclass(eq=False, repr=False)
class Chain(Node):
    """`&&`, `||`, or concatenation when the operator is empty."""

    operator: str
    operands: list[Node]


@dataclass(eq=False, repr=False)
class Conditional(Node):
    condition: Node
    then: Node
    otherwise: Node


@dataclass(eq=False, repr=False)
class Membership(Node):
    element: Element


@dataclass(eq=False, repr=False)
class Call(Node):
    name: str
    arguments: list[Node]


@dataclass(eq=False, repr=False)
class IndirectCall(Node):
    variable: Variable
    arguments: list[Node]


@dataclass(eq=False, repr=False)
class Builtin(Node):
    name: str
    arguments: list[Node]


@dataclass(eq=False, repr=False)
class Getline(Node):
    target: Node | None
    mode: str = ""
    """`<`, `|` or `|&`; empty for the main input."""
    source: Node | None = None


@dataclass(eq=False, repr=False)
class Evaluate(Node):
    expression: Node


@dataclass(eq=False, repr=False)
class Print(Node):
    formatted: bool
    arguments: list[Node]
    mode: str = ""
    destination: Node | None = None


@dataclass(eq=False, repr=False)
class If(Node):
    branches: list[tuple[Node, list[Node]]]
    otherwise: list[Node]


@dataclass(eq=False, repr=False)
class Loop(Node):
    """`while`, `for` and `do`."""

    start: list[Node]
    condition: Node | None
    step: list[Node]
    body: list[Node]
    tests_first: bool = True


@dataclass(eq=False, repr=False)
class ForIn(Node):
    variable: Variable
    array: Variable | Element
    body: list[Node]


@dataclass(eq=False, repr=False)
class Switch(Node):
    subject: Node
    cases: list[tuple[Node | None, list[Node]]]


@dataclass(eq=False, repr=False)
class Delete(Node):
    target: Variable | Element


@dataclass(eq=False, repr=False)
class Jump(Node):
    """`break`, `continue`, `next`, `nextfile`, `return` or `exit`."""

    keyword: str
    value: Node | None = None


@dataclass(eq=False, repr=False)
class Rule(Node):
    patterns: list[Node]
    """None, one, or the two ends of a range."""
    action: list[Node]


@dataclass(eq=False, repr=False)
class Function(Node):
    name: str
    parameters: list[str]
    body: list[Node]


@dataclass(slots=True)
class Program:
    rules: list[Rule] = field(default_factory=list)
    blocks: dict[str, list[Node]] = field(default_factory=dict)
    """The statements of BEGIN, END, BEGINFILE and ENDFILE."""
    functions: dict[str, Function] = field(default_factory=dict)


def whole_line() -> Field:
    return Field(Number(0.0))


def walk(*roots: object) -> Iterator[Node]:
    """Every node in and under `roots`, each before its children."""
    pending = list(roots)
    while pending:
        item = pending.pop()
        if isinstance(item, Node):
            yield item
            pending += vars(item).values()
        elif isinstance(item, list | tuple):
            pending += item
