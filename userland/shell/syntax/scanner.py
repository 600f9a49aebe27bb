"""Finds where words, quotes and substitutions end in shell source."""

import re
from abc import ABC, abstractmethod

from userland.shell.errors import ShellSyntaxError
from userland.shell.limits import MAX_SYNTAX_DEPTH

NAME = r"[A-Za-z_][A-Za-z0-9_]*"

# Expansions with nothing nested in them but plain quotations, which one regular expression can step over.
IN_FLAT_BRACES = r"""[^{}'"\\`$<>]*+(?:"[^"\\`$]*+"[^{}'"\\`$<>]*+)*+"""
IN_FLAT_ARITHMETIC = r"""[^()'"\\`]*+"""
_FLAT_EXPANSION = rf"\$(?:(?![({{\[$])|\{{{IN_FLAT_BRACES}\}}|\(\({IN_FLAT_ARITHMETIC}\)\)|\$)"
IN_FLAT_QUOTES = rf"""[^"\\$`]*+(?:(?:{_FLAT_EXPANSION}|\\.)[^"\\$`]*+)*+"""
_PLAIN = r"""[^ \t\n|&;()<>'"\\$`]*+"""
_FLAT_WORD = rf"""{_PLAIN}(?:(?:"{IN_FLAT_QUOTES}"|'[^']*+'|(?!\$'){_FLAT_EXPANSION}|\\.){_PLAIN})*+"""
_match_flat_word = re.compile(_FLAT_WORD, re.DOTALL).match
_match_double_quoted = re.compile(IN_FLAT_QUOTES, re.DOTALL).match
_match_ansi_quoted = re.compile(r"[^'\\]*(?:\\.[^'\\]*)*'", re.DOTALL).match
_match_backquoted = re.compile(r"[^`\\]*(?:\\.[^`\\]*)*`", re.DOTALL).match
_search_structure = re.compile(r"""[\\'"$`(){}\[\]]""").search
_match_blanks = re.compile(r"[ \t]*(?:\\\n[ \t]*)*(?:#[^\n]*)?").match
_match_token = re.compile(r";;&|;;|;&|&&|\|\||\|&|<<<|<<-|<<|>>|[<>]&|&>>?|[|&;()<>]|[^ \t\n|&;()<>]+").match
_WHOLE_WORD = rf"(?=[^ \t\n|&;()<>#]){_FLAT_WORD}(?![^ \t\n|&;)])"
# Words with nothing nested in them, and then a character that ends a command, or nothing at the end of the text.
match_flat_words = re.compile(rf"((?:{_WHOLE_WORD}[ \t]*+)++)(?:(?=([\n;|)]|&&|\Z))|)", re.DOTALL).match
find_words = re.compile(rf"(?=[^ \t]){_FLAT_WORD}", re.DOTALL).findall
_ESCAPE_PAIR = re.compile(r"\\\n|(\\.)")
_OPENERS = {")": "(", "]": "[", "}": ""}

is_name = re.compile(NAME).fullmatch


def join_continued_lines(text: str) -> str:
    return _ESCAPE_PAIR.sub(r"\1", text)


class Scanner(ABC):
    """A position in source text. Each `*_end` method returns the position just past a construct."""

    def __init__(self, text: str, line: int = 1, extglob: bool = True) -> None:
        self.text = text
        self.position = 0
        self.extglob = extglob
        self._depth = 0
        self._counted = 0
        self._line = line

    @abstractmethod
    def commands_end(self, position: int) -> int:
        """Steps over the commands of a substitution and its closing parenthesis."""

    def line(self) -> int:
        if self.position > self._counted:
            self._line += self.text.count("\n", self._counted, self.position)
            self._counted = self.position
        return self._line

    def peek(self) -> str:
        """Skips blanks and a comment, and returns the next character, or "" at the end."""
        char = self.text[self.position : self.position + 1]
        if char not in " \t#\\":
            return char
        if char == " ":
            self.position += 1
            char = self.text[self.position : self.position + 1]
            if char not in " \t#\\":
                return char
        if blanks := _match_blanks(self.text, self.position):
            self.position = blanks.end()
            return self.text[self.position : self.position + 1]
        return char

    def take(self, operator: str) -> bool:
        self.peek()
        found = self.text.startswith(operator, self.position)
        if found:
            self.position += len(operator)
        return found

    def next_token(self) -> str:
        """Returns the operator, or the text up to a delimiter, that comes next, without consuming it."""
        char = self.peek()
        token = _match_token(self.text, self.position)
        return token[0] if token else char

    def word(self) -> str:
        """Consumes a word; returns "" if there is none."""
        start = self.position
        self.position = self.word_end(start)
        word = self.text[start : self.position]
        if "\\\n" in word and "'" not in word and "$(" not in word:
            return join_continued_lines(word)
        return word

    def required_word(self) -> str:
        self.peek()
        word = self.word()
        if not word:
            raise self.unexpected(at_end="newline")
        return word

    def word_end(self, position: int) -> int:
        text, start = self.text, position
        while flat := _match_flat_word(text, position):
            position = flat.end()
            char = text[position : position + 1]
            if char in " \t\n|&;)":
                break
            if char == "(":
                if not (self.extglob and position > start and text[position - 1] in "?*+@!"):
                    break
                position = self.bracketed_end(position + 1, ")")
            elif char in "<>":
                if not text.startswith("(", position + 1):
                    break
                position = self.commands_end(position + 2)
            else:
                position = self.construct_end(position)
        return position

    def construct_end(self, position: int, quoted: bool = False) -> int:
        """Steps over the escape, quotation or expansion that starts at `position`."""
        text = self.text
        char = text[position]
        if char == "$":
            return self._expansion_end(position + 1, quoted)
        if char == '"':
            return self._double_quoted_end(position + 1)
        if char == "\\":
            return min(position + 2, len(text))
        if char == "'":
            end = text.find("'", position + 1) + 1
        else:
            match = _match_backquoted(text, position + 1)
            end = match.end() if match else 0
        if not end:
            raise self.unclosed(char, position)
        return end

    def bracketed_end(self, position: int, closer: str) -> int:
        start, nesting = position, 0
        self.descend()
        while found := _search_structure(self.text, position):
            char, position = found[0], found.end()
            if char == closer:
                if not nesting:
                    self.ascend()
                    return position
                nesting -= 1
            elif char == _OPENERS[closer]:
                nesting += 1
            elif char in "\\'\"$`":
                position = self.construct_end(position - 1)
        raise self.unclosed(closer, start)

    def arithmetic_end(self, position: int) -> int | None:
        """Given the position after `((`, steps over `))`. None means that it was two parentheses after all."""
        end = self.bracketed_end(position, ")")
        return end + 1 if self.text.startswith(")", end) else None

    def split_at(self, separator: str, limit: int = -1) -> list[str]:
        """Splits the text at a character, except inside quotes, expansions, or the `?:` of arithmetic."""
        text, pieces = self.text, list[str]()
        start = position = questions = 0
        while position < len(text) and len(pieces) != limit:
            char = text[position]
            position = self.construct_end(position) if char in "\\'\"$`" else position + 1
            if char == "?" and separator == ":":
                questions += 1
            elif char == separator and questions:
                questions -= 1
            elif char == separator:
                pieces.append(text[start : position - 1])
                start = position
        return [*pieces, text[start:]]

    def _double_quoted_end(self, position: int) -> int:
        start = position
        while flat := _match_double_quoted(self.text, position):
            position = flat.end()
            char = self.text[position : position + 1]
            if char == '"':
                return position + 1
            if char in ("", "\\"):
                break
            position = self.construct_end(position, quoted=True)
        raise self.unclosed('"', start)

    def _expansion_end(self, position: int, quoted: bool) -> int:
        char = self.text[position : position + 1]
        if char == "{":
            return self.bracketed_end(position + 1, "}")
        if char == "[":
            return self.bracketed_end(position + 1, "]")
        if char == "(":
            if self.text.startswith("(", position + 1):
                return self.bracketed_end(position + 1, ")")
            return self.commands_end(position + 1)
        if char == "'" and not quoted:
            if match := _match_ansi_quoted(self.text, position + 1):
                return match.end()
            raise self.unclosed("'", position)
        return position + (char == "$")

    def descend(self) -> None:
        self._depth += 1
        if self._depth > MAX_SYNTAX_DEPTH:
            raise self.error(f"syntax error: nested more than {MAX_SYNTAX_DEPTH} levels deep")

    def ascend(self) -> None:
        self._depth -= 1

    def error(self, message: str, incomplete: bool = False) -> ShellSyntaxError:
        return ShellSyntaxError(message, self.line(), self.text, self.position, incomplete)

    def unclosed(self, closer: str, start: int) -> ShellSyntaxError:
        self.position = start
        return self.error(f"unexpected EOF while looking for matching `{closer}'", incomplete=True)

    def unexpected(self, at_end: str = "") -> ShellSyntaxError:
        token = self.next_token() or at_end
        if not token:
            return self.error("syntax error: unexpected end of file", incomplete=True)
        name = "newline" if token == "\n" else token
        return self.error(f"syntax error near unexpected token `{name}'")
