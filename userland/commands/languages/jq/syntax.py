"""The syntax tree of a filter."""

from dataclasses import dataclass, field
from typing import NamedTuple

from userland.commands.languages.jq.values import Value


class Place(NamedTuple):
    """A stretch of a program's text."""

    source: str = ""
    start: int = 0
    length: int = 0
    name: str = "<top-level>"


class CompileError(Exception):
    def __init__(self, message: str, place: Place | None = None) -> None:
        if place and place.source:
            source, start = place.source, place.start
            line_start = source.rfind("\n", 0, start) + 1
            line = source[line_start:].partition("\n")[0]
            number, column = source.count("\n", 0, start) + 1, start - line_start
            carets = "^" * max(1, min(place.length, len(line) - column))
            message += f" at {place.name}, line {number}, column {column + 1}:"
            message += f"\n    {line}\n    {' ' * column}{carets}"
        super().__init__(message)


class Node:
    __slots__ = ()


class Identity(Node):
    __slots__ = ()


IDENTITY = Identity()


@dataclass(slots=True, eq=False, repr=False)
class Constant(Node):
    value: Value


@dataclass(slots=True, eq=False, repr=False)
class Index(Node):
    """A slice is an index whose key is an object with `start` and `end`."""

    target: Node
    key: Node
    optional: bool = False


@dataclass(slots=True, eq=False, repr=False)
class Pipe(Node):
    stages: list[Node]


@dataclass(slots=True, eq=False, repr=False)
class Comma(Node):
    items: list[Node]


@dataclass(slots=True, eq=False, repr=False)
class Binary(Node):
    """Arithmetic, comparison, `and`, `or` and `//`."""

    operator: str
    left: Node
    right: Node


@dataclass(slots=True, eq=False, repr=False)
class Assign(Node):
    operator: str
    target: Node
    source: Node


@dataclass(slots=True, eq=False, repr=False)
class If(Node):
    condition: Node
    then: Node
    otherwise: Node


@dataclass(slots=True, eq=False, repr=False)
class Try(Node):
    body: Node
    handler: Node | None = None
    retry: bool = False
    """The handler gets the original input and not the error, as the alternatives of `?//` do."""


@dataclass(slots=True, eq=False, repr=False)
class Fold(Node):
    """`reduce`, or `foreach` when it has something to extract."""

    source: Node
    name: str
    start: Node
    update: Node
    extract: Node | None


@dataclass(slots=True, eq=False, repr=False)
class Bind(Node):
    source: Node
    name: str
    body: Node


@dataclass(slots=True, eq=False, repr=False)
class Label(Node):
    name: str
    body: Node


@dataclass(slots=True, eq=False, repr=False)
class Variable(Node):
    """`name` begins with `$`, or with `*` for a label."""

    name: str
    place: Place | None = None


@dataclass(slots=True, eq=False, repr=False)
class Call(Node):
    """A name that begins with `%` is always the builtin, whatever the program has defined."""

    name: str
    arguments: list[Node] = field(default_factory=list)
    place: Place | None = None

    @property
    def signature(self) -> str:
        return f"{self.name}/{len(self.arguments)}"


@dataclass(slots=True, eq=False, repr=False)
class Function:
    name: str
    parameters: list[str]
    body: Node = IDENTITY
    calls: set[str] = field(default_factory=set)
    """The signatures that the body mentions."""

    @property
    def recursive(self) -> bool:
        return self.signature in self.calls

    @property
    def signature(self) -> str:
        return f"{self.name}/{len(self.parameters)}"


@dataclass(slots=True, eq=False, repr=False)
class Define(Node):
    functions: list[Function]
    rest: Node


@dataclass(slots=True, eq=False, repr=False)
class Array(Node):
    body: Node


@dataclass(slots=True, eq=False, repr=False)
class Object(Node):
    entries: list[tuple[Node, Node]]


@dataclass(slots=True, eq=False, repr=False)
class Template(Node):
    """A string with interpolations. Each part gives a value to be shown as `tostring` does."""

    parts: list[Node]


@dataclass(slots=True, eq=False, repr=False)
class Import:
    path: str
    alias: str | None
    """None for `include`; begins with `$` for data."""
    metadata: dict[str, Value]


@dataclass(slots=True, eq=False, repr=False)
class Module:
    metadata: dict[str, Value]
    imports: list[Import]
    functions: list[Function]
    main: Node | None
