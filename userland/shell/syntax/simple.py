"""Parses simple commands: assignments, words, aliases, redirections and here-documents."""

import re
from collections.abc import Mapping

from userland.shell.syntax.scanner import NAME, Scanner, find_words, join_continued_lines, match_flat_words
from userland.shell.syntax.tree import Assignment, Redirect, Simple

DECLARATION_BUILTINS = frozenset({"declare", "typeset", "local", "export", "readonly", "alias"})
_TAKE_ARRAY_WORDS = DECLARATION_BUILTINS | {"eval", "let"}

_match_redirect = re.compile(
    rf"([0-9]{{1,9}}|\{{{NAME}(?:\[[^]]+\])?\}})?(<<<|<<-|<<|<>|<&|>>|>&|>\||<(?!\()|>(?!\())|(&>>?)"
).match
_match_assignment_start = re.compile(rf"({NAME})(\[|\+?=)").match
_match_assignment_operator = re.compile(r"\+?=").match
_may_hide_blanks = re.compile(r"""['"\\{(]|[^ -~]""").search
_QUOTING = re.compile(r"""\\(.)|\$?'([^']*)'|\$?"((?:[^"\\]|\\.)*)\"""", re.DOTALL)


def is_quoted(delimiter: str) -> bool:
    return "'" in delimiter or '"' in delimiter or "\\" in delimiter


def unquote(delimiter: str) -> str:
    return _QUOTING.sub(lambda m: m[1] or m[2] or re.sub(r'\\([$`"\\])', r"\1", m[3] or ""), delimiter)


def _take_assignments(command: Simple, words: list[str]) -> bool:
    """Moves those that the words start with. Gives up at a subscript, which may have blanks in it."""
    count = 0
    while count < len(words) and (start := _match_assignment_start(words[count])):
        if start[2] == "[":
            return False
        count += 1
    command.assignments = words[:count]
    del words[:count]
    return True


class SimpleParser(Scanner):
    """The part of the parser that reads everything below compound commands."""

    def __init__(self, text: str, line: int = 1, extglob: bool = True) -> None:
        super().__init__(text, line, extglob)
        self.aliases: Mapping[str, str] = {}
        self.unterminated_document = ""
        self._pending_documents: list[Redirect] = []
        self._substitution_depth = 0
        # Positions count from the end of the text, so that splicing in an alias does not move them.
        self._active_aliases: dict[str, int] = {}
        self._alias_continues_at = -1

    def expand_alias(self) -> bool:
        """Replaces the next word with its alias, if it has one that is not already being expanded."""
        name = self.next_token()
        value = self.aliases.get(name)
        remaining = len(self.text) - self.position
        if value is None or remaining > self._active_aliases.get(name, remaining):
            return False
        self._line = self.line() - value.count("\n")
        rest = self.text[self.position + len(name) :]
        self.text = self.text[: self.position] + value + rest
        for other, end in self._active_aliases.items():
            if end < remaining:
                self._active_aliases[other] = min(end, len(rest))
        self._active_aliases[name] = len(rest)
        if value.endswith((" ", "\t")):
            self._alias_continues_at = len(rest)
        return True

    def simple_command(self) -> Simple:
        """Takes the words that need no second look all at once, and the rest, if any, one by one."""
        command = Simple(self.line(), [], [], [])
        found = None if self.aliases else match_flat_words(self.text, self.position)
        if found and "\\\n" not in (text := found[1]):
            words = find_words(text) if _may_hide_blanks(text) else text.split()
            if ("=" not in words[0] and "[" not in words[0][1:]) or _take_assignments(command, words):
                command.words, self.position = words, found.end()
                if found[2] is not None:
                    return command
        words = command.words
        while (char := self.peek()) not in "\n;|)(":
            if char in "<>&{0123456789" and self.redirect(command.redirects):
                continue
            if char == "&":
                break
            if self.aliases and self._expanded_alias_in(command):
                continue
            if not words and (assignment := self._assignment_word()):
                command.assignments.append(assignment)
                continue
            word = self.word()
            if not word:
                raise self.unexpected()
            if word[-1] == "=" and words and words[0] in _TAKE_ARRAY_WORDS:
                word += self._array_text()
            words.append(word)
        return command

    def _expanded_alias_in(self, command: Simple) -> bool:
        continues = len(self.text) - self.position <= self._alias_continues_at
        if continues:
            self._alias_continues_at = -1
        if not (continues or not command.words) or not self.expand_alias():
            return False
        while self.expand_alias():
            pass
        return True

    def _assignment_head(self) -> tuple[str, str | None, bool] | None:
        """Consumes `name=`, `name+=` or `name[subscript]=`."""
        start = _match_assignment_start(self.text, self.position)
        if not start:
            return None
        if start[2] != "[":
            self.position = start.end()
            return start[1], None, start[2] != "="
        end = self.bracketed_end(start.end(), "]")
        operator = _match_assignment_operator(self.text, end)
        if not operator:
            return None
        self.position = operator.end()
        return start[1], self.text[start.end() : end - 1], operator[0] != "="

    def _assignment_word(self) -> str:
        start = self.position
        if not self._assignment_head():
            return ""
        return self.text[start : self.position] + self._array_text() + self.word()

    def assignment(self) -> Assignment | None:
        """Reads the rest of the text, which is one word, as an assignment."""
        head = self._assignment_head()
        if not head:
            return None
        value = self.text[self.position :]
        items = self.array_items() if value[:1] == "(" else None
        return Assignment(*head, value, items if self.position == len(self.text) else None)

    def _array_text(self) -> str:
        if not self.text.startswith("(", self.position):
            return ""
        return f"({' '.join(self.array_items())})"

    def array_items(self) -> list[str]:
        opening = self.position
        self.position += 1
        items = []
        while (char := self.skip_newlines()) != ")":
            if not char:
                raise self.unclosed(")", opening)
            start = self.position
            if char == "[":
                self.position = self.bracketed_end(start + 1, "]")
            item = self.text[start : self.position] + self.word()
            if not item or self.text.startswith("(", self.position):
                error = self.unexpected()
                error.status = 1
                raise error
            items.append(item)
        self.position += 1
        return items

    def redirect(self, redirects: list[Redirect]) -> bool:
        match = _match_redirect(self.text, self.position)
        if not match:
            return False
        self.position = match.end()
        written, operator = match[1], match[2] or match[3]
        source = None if written is None else int(written) if written.isdigit() else written[1:-1]
        if operator in ("<&", ">&") and self.peek() == "-":
            self.position += 1
            redirect = Redirect(source, operator, "-")
        else:
            redirect = Redirect(source, operator, self.required_word())
        if operator in ("<<", "<<-"):
            self._pending_documents.append(redirect)
        redirects.append(redirect)
        return True

    def skip_newlines(self) -> str:
        while (char := self.peek()) == "\n":
            self.end_line()
        return char

    def end_line(self) -> None:
        """Consumes a newline, and the here-documents that were waiting for it."""
        self.position = min(self.position + 1, len(self.text))
        while self._pending_documents:
            self._read_document(self._pending_documents.pop(0))

    def _read_document(self, redirect: Redirect) -> None:
        delimiter, text = unquote(redirect.target), self.text
        expands = not is_quoted(redirect.target)
        lines = []
        while self.position < len(text):
            start = self.position
            end = _line_end(text, start, expands)
            self.position = min(end + 1, len(text))
            line = text[start:end].lstrip("\t") if redirect.operator == "<<-" else text[start:end]
            indent = end - start - len(line)
            if expands and "\n" in line:
                line = join_continued_lines(line)
            if line == delimiter:
                break
            if self._substitution_depth and line.startswith(delimiter + ")"):
                self.position = start + indent + len(delimiter)
                break
            lines.append(line + "\n")
        else:
            self.unterminated_document = delimiter or "''"
        redirect.document = "".join(lines)


def _line_end(text: str, start: int, continues: bool) -> int:
    while (end := text.find("\n", start)) >= 0:
        if (
            not continues
            or text[end - 1] != "\\"
            or (end - start - len(text[start:end].rstrip("\\"))) % 2 == 0
        ):
            return end
        start = end + 1
    return len(text)
