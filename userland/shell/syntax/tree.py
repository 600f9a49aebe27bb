"""The syntax tree of commands.

Words stay as their source text, as they do in Bash. That lets one cache, keyed by text, serve every
occurrence of a word; `words.py` takes a word apart when it is first expanded.
"""

from dataclasses import dataclass


@dataclass(slots=True)
class Redirect:
    """`source` is a descriptor number, the name in `{name}>`, or None for the operator's default."""

    source: int | str | None
    operator: str
    target: str
    document: str = ""


@dataclass(slots=True)
class Assignment:
    """`name[subscript]+=value`. `items` holds the words of a value written `(...)`."""

    name: str
    subscript: str | None
    append: bool
    value: str
    items: list[str] | None


@dataclass(slots=True)
class Simple:
    line: int
    assignments: list[str]
    words: list[str]
    redirects: list[Redirect]


@dataclass(slots=True)
class Pipeline:
    """`timing` is "time", "time -p" or empty."""

    line: int
    commands: "list[Node]"
    negated: bool = False
    timing: str = ""


@dataclass(slots=True)
class AndOr:
    """Pipelines, each with the `&&` or `||` before it; the first has an empty operator."""

    line: int
    links: "list[tuple[str, Node]]"


@dataclass(slots=True)
class Sequence:
    line: int
    commands: "list[Node]"


@dataclass(slots=True)
class Background:
    line: int
    command: "Node"


@dataclass(slots=True)
class Group:
    line: int
    body: "Node"


@dataclass(slots=True)
class Subshell:
    line: int
    body: "Node"


@dataclass(slots=True)
class If:
    line: int
    clauses: "list[tuple[Node, Node]]"
    otherwise: "Node | None"


@dataclass(slots=True)
class While:
    line: int
    until: bool
    condition: "Node"
    body: "Node"


@dataclass(slots=True)
class For:
    """`keyword` is "for" or "select"."""

    line: int
    keyword: str
    name: str
    words: list[str]
    body: "Node"


@dataclass(slots=True)
class ArithmeticFor:
    line: int
    start: str
    condition: str
    step: str
    body: "Node"


@dataclass(slots=True)
class CaseClause:
    patterns: list[str]
    body: "Node | None"
    terminator: str


@dataclass(slots=True)
class Case:
    line: int
    word: str
    clauses: list[CaseClause]


@dataclass(slots=True)
class FunctionDefinition:
    line: int
    name: str
    body: "Node"


@dataclass(slots=True)
class Arithmetic:
    line: int
    expression: str


@dataclass(slots=True)
class Check:
    """A unary or binary test inside `[[ ]]`."""

    operator: str
    words: list[str]


@dataclass(slots=True)
class Logic:
    """`operator` is `&&` or `||` over several operands, or `!` or `(` over one."""

    operator: str
    operands: "list[Check | Logic]"


@dataclass(slots=True)
class Conditional:
    line: int
    expression: Check | Logic


@dataclass(slots=True)
class Coprocess:
    line: int
    name: str
    command: "Node"


@dataclass(slots=True)
class Redirected:
    line: int
    command: "Node"
    redirects: list[Redirect]


Node = (
    Simple
    | Pipeline
    | AndOr
    | Sequence
    | Background
    | Group
    | Subshell
    | If
    | While
    | For
    | ArithmeticFor
    | Case
    | FunctionDefinition
    | Arithmetic
    | Conditional
    | Coprocess
    | Redirected
)
