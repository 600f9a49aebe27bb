"""A forgiving scan of a command line that is still being typed, for highlighting, completion and `!$`."""

import re
from dataclasses import dataclass
from enum import Enum, auto

KEYWORDS = (
    *("if", "then", "else", "elif", "fi", "case", "esac", "for", "select", "while", "until", "do", "done"),
    *("in", "function", "time", "{", "}", "!", "[[", "]]", "coproc"),
)
_TAKES_WORDS = frozenset(("case", "for", "select", "function", "[[", "fi", "esac", "done", "}"))

_TOKEN = re.compile(
    r"""(?P<comment>\#[^\n]*)
      | (?P<arithmetic>\(\((?:[^()]|\([^()]*\))*\)\))
      | (?P<separator>[$<>]\((?!\()|;;&?|;&|&&|\|[|&]?|&(?!>)|[;()`\n])
      | (?P<redirection>[0-9]*(?:<<<|<<-?|<[>&]?|>[>&|]?)|&>>?)
      | (?P<word>(?:[^\s;&|()<>`'"\\$]+
                  | \$\(\((?:[^()]|\([^()]*\))*(?:\)\))? | \$\{[^}]*\}? | \$'(?:[^'\\]|\\.)*'? | \$(?!\()
                  | '[^']*'? | "(?:[^"\\]|\\.?)*"? | \\.? | (?<=[=?*+@!])\([^()]*\)?)+)""",
    re.VERBOSE | re.DOTALL,
)
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*(?:\[[^]]*\])?\+?=")
_QUOTED = re.compile(r"""\\(?P<escaped>.?)|'(?P<single>[^']*)'?|"(?P<double>(?:[^"\\]|\\.?)*)"?""", re.DOTALL)


class Role(Enum):
    COMMAND = auto()
    KEYWORD = auto()
    ASSIGNMENT = auto()
    ARGUMENT = auto()
    TARGET = auto()
    OPERATOR = auto()
    COMMENT = auto()
    DOCUMENT = auto()


@dataclass(frozen=True, slots=True)
class Word:
    role: Role
    text: str
    start: int
    command: int
    """Where the simple command that holds this word starts."""

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def scan(line: str) -> list[Word]:
    """Every word and operator. Unlike the parser it accepts anything, an open quote included."""
    scanner = _Scanner(line)
    while match := _TOKEN.search(line, scanner.position):
        scanner.take(match)
    return scanner.words


def unquote(word: str) -> str:
    """Remove quotes and backslashes, expanding nothing."""

    def contents(match: re.Match[str]) -> str:
        if match["double"] is not None:
            return re.sub(r'\\([$`"\\])', r"\1", match["double"])
        return match["escaped"] or match["single"] or ""

    return _QUOTED.sub(contents, word)


def open_quote(word: str) -> str:
    """The quote character that the word leaves open, if any."""
    for match in _QUOTED.finditer(word):
        if match.lastgroup != "escaped" and match.end(match.lastgroup or 0) == match.end():
            return match[0][0]
    return ""


class _Scanner:
    def __init__(self, line: str) -> None:
        self.line = line
        self.position = 0
        self.words: list[Word] = []
        self.command = 0
        self.wants_command = True
        self.redirection = ""
        self.delimiters: list[str] = []
        self.enclosing: list[tuple[str, int, bool]] = []

    def take(self, match: re.Match[str]) -> None:
        text, kind = match[0], match.lastgroup
        self.position = match.end()
        if text == "\\\n":
            return
        role = self._role(text) if kind == "word" else Role.COMMENT if kind == "comment" else Role.OPERATOR
        self.words.append(Word(role, text, match.start(), self.command))
        self.redirection = text if kind == "redirection" else ""
        if kind == "separator":
            self._separate(text)
        elif role is Role.KEYWORD and self.wants_command:
            self.command = self.position

    def _role(self, text: str) -> Role:
        if self.redirection:
            if self.redirection.lstrip("0123456789") in ("<<", "<<-"):
                self.delimiters.append(unquote(text))
            return Role.TARGET
        if not self.wants_command:
            earlier = [word.text for word in self.words[-2:]]
            closes = text == "]]" or (text == "in" and earlier[:1] in (["for"], ["case"], ["select"]))
            return Role.KEYWORD if closes else Role.ARGUMENT
        if text in KEYWORDS:
            self.wants_command = text not in _TAKES_WORDS
            return Role.KEYWORD
        if _ASSIGNMENT.match(text):
            return Role.ASSIGNMENT
        self.wants_command = False
        return Role.COMMAND

    def _separate(self, text: str) -> None:
        if self.enclosing and text == self.enclosing[-1][0]:
            _, self.command, self.wants_command = self.enclosing.pop()
            return
        if text == "`" or (text.endswith("(") and text != "("):
            self.enclosing.append(("`" if text == "`" else ")", self.command, False))
        while text == "\n" and self.delimiters:
            last_line = re.compile(rf"^\t*{re.escape(self.delimiters.pop(0))}$", re.MULTILINE)
            match = last_line.search(self.line, self.position)
            end = match.end() if match else len(self.line)
            self.words.append(
                Word(Role.DOCUMENT, self.line[self.position : end], self.position, self.command)
            )
            self.position = end
        self.command, self.wants_command = self.position, True
