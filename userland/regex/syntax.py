"""The dialects of regular expression, and the one tree that all of them parse into."""

from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from typing import Final, Literal

MAX_DEPTH: Final = 100
MAX_REPEAT: Final = 32767
LONG_LINE: Final = 16384
"""From this length on, a subject needs the `CAUTIOUS` form of an expression."""
TOO_BIG: Final = "Regular expression too big"


class RegexError(ValueError):
    """A malformed expression. The message is the one that the original tool prints."""


class Syntax(IntEnum):
    BASIC = auto()
    EXTENDED = auto()
    FIXED = auto()
    AWK = auto()
    EMACS = auto()
    PERL = auto()
    RUST = auto()
    ONIGURUMA = auto()


# Flags are plain integers because they are part of a cache key on hot paths.
IGNORE_CASE: Final = 1
MULTILINE: Final = 2  # ^ and $ also match at newlines; in POSIX dialects . and [^a] then skip newlines.
LINES: Final = 4  # The subject is a block of lines, each to be matched as if it stood alone.
WHOLE: Final = 8  # A match runs from ^ to $.
WORDS: Final = 16  # A match has no word character on either side.
DOTALL: Final = 32  # Perl dialects only.
VERBOSE: Final = 64  # Perl dialects only.
GREP: Final = 128  # grep's tolerance of stray operators.
SED: Final = 256  # sed's character escapes, such as \n and \x41.
BYTES: Final = 512  # The C locale: each byte is a character, as `decode_bytewise` gives them.
CAUTIOUS: Final = 1024  # Slower, but the watchdog can stop it however long the subject is.


class Edge(Enum):
    TEXT_START = auto()
    TEXT_END = auto()
    FINAL_NEWLINE = auto()
    LINE_START = auto()
    LINE_END = auto()
    WORD = auto()
    NOT_WORD = auto()
    WORD_START = auto()
    WORD_END = auto()
    NO_WORD_BEFORE = auto()
    NO_WORD_AFTER = auto()


@dataclass(slots=True)
class Char:
    char: str
    fold: bool = False


@dataclass(slots=True)
class Set:
    """One character out of some ranges and named classes. A class named `^name` is a complement."""

    ranges: tuple[tuple[int, int], ...] = ()
    classes: tuple[str, ...] = ()
    negated: bool = False
    fold: bool = False


@dataclass(slots=True)
class Anchor:
    edge: Edge
    ascii_words: bool = False


@dataclass(slots=True)
class Backreference:
    index: int
    fold: bool = False


@dataclass(slots=True)
class Group:
    body: "Node"
    index: int


@dataclass(slots=True)
class Special:
    """A look-around or an atomic group, by the operator that follows `(?`."""

    body: "Node"
    operator: Literal["=", "!", "<=", "<!", ">"]


@dataclass(slots=True)
class Repeat:
    body: "Node"
    least: int
    most: int | None
    manner: Literal["", "?", "+"] = ""  # Greedy, lazy or possessive.


@dataclass(slots=True)
class Sequence:
    items: "list[Node]"


@dataclass(slots=True)
class Choice:
    branches: "list[Node]"


Node = Char | Set | Anchor | Backreference | Group | Special | Repeat | Sequence | Choice
_WITH_BODY = (Group, Special, Repeat)


def descendants(node: Node) -> list[Node]:
    """The node and everything below it."""
    found = [node]
    for each in found:
        if type(each) is Char:
            continue
        if type(each) is Sequence:
            found += each.items
        elif type(each) is Choice:
            found += each.branches
        elif isinstance(each, _WITH_BODY):
            found.append(each.body)
    return found


def choice(branches: list[Node]) -> Node:
    return branches[0] if len(branches) == 1 else Choice(branches)


def any_char(newline: bool) -> Set:
    return Set(() if newline else ((10, 10),), negated=True)


class Reader:
    """A position in the text of an expression, with the bookkeeping that every dialect needs."""

    def __init__(self, text: str, syntax: Syntax, flags: int, groups_before: int) -> None:
        self.text = text
        self.syntax = syntax
        self.flags = flags
        self.position = 0
        self.depth = 0
        self.groups = groups_before
        self.numbered: list[int] = []  # For each group that the user can count, its index in the result.
        self.names: dict[str, int] = {}
        self.keeps: list[int] = []
        self.warnings: list[str] = []

    @property
    def fold(self) -> bool:
        return bool(self.flags & IGNORE_CASE)

    def at_end(self) -> bool:
        return self.position >= len(self.text)

    def sees(self, prefix: str | tuple[str, ...]) -> bool:
        return self.text.startswith(prefix, self.position)

    def take(self, prefix: str) -> bool:
        if self.text.startswith(prefix, self.position):
            self.position += len(prefix)
            return True
        return False

    def next(self, error: str) -> str:
        if self.at_end():
            raise RegexError(error)
        self.position += 1
        return self.text[self.position - 1]

    def until(self, closer: str, error: str) -> str:
        end = self.text.find(closer, self.position)
        if end < 0:
            raise RegexError(error)
        inside, self.position = self.text[self.position : end], end + len(closer)
        return inside

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise RegexError(f"{TOO_BIG}: nested more than {MAX_DEPTH} deep")

    def open_group(self) -> int:
        self.groups += 1
        self.numbered.append(self.groups)
        return self.groups

    def repeat_count(self, digits: str) -> int:
        if len(digits) > 9 or int(digits) > MAX_REPEAT:
            raise RegexError(TOO_BIG)
        return int(digits)
