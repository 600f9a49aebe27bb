"""Parses lists, pipelines and compound commands, one complete command at a time."""

import re
from collections.abc import Mapping
from typing import Any

from userland.shell.errors import ShellSyntaxError
from userland.shell.syntax import tree
from userland.shell.syntax.conditional import parse_conditional
from userland.shell.syntax.simple import SimpleParser
from userland.shell.syntax.tree import Node

_CLOSERS = frozenset({"then", "else", "elif", "fi", "do", "done", "esac", "}", "]]", "in"})
_OPENERS = frozenset({"if", "while", "until", "for", "select", "case", "{", "[["})
KEYWORDS = _CLOSERS | _OPENERS | {"function", "coproc", "time", "!"}
_CASE_TERMINATORS = (";;&", ";;", ";&")

_KEYWORD = rf"({'|'.join(map(re.escape, sorted(KEYWORDS)))})(?=(?:\\\n)*(?:[ \t\n|&;()<>]|\Z))"
_START = rf"(?={_KEYWORD}|([();]|\Z)|)"
_match_start = re.compile(rf"[ \t]*+(?:\\\n[ \t]*+)*+(?:#[^\n]*+)?+{_START}").match
_match_start_below = re.compile(rf"[ \t\n]*+(?:(?:#[^\n]*+|\\\n)[ \t\n]*+)*+{_START}").match
_WORD = "a word"
_LIST_ENDS = _CLOSERS | {")", ";", ""}
_match_parentheses = re.compile(r"\([ \t]*\)").match


def command_length(text: str, aliases: Mapping[str, str], every: bool = False) -> int | None:
    """Returns where the first command, or `every` command, ends. None means that more input is needed."""
    parser = Parser(text)
    parser.aliases = aliases
    try:
        while parser.next_command() and every:
            pass
    except ShellSyntaxError as error:
        return None if error.incomplete else len(text)
    length = len(text) - (len(parser.text) - parser.position)
    line = text[:length].removesuffix("\n")
    continued = length == len(text) and (len(line) - len(line.rstrip("\\"))) % 2 == 1
    return None if parser.unterminated_document or continued else max(length, text.find("\n") + 1)


def is_incomplete(text: str, aliases: Mapping[str, str] | None = None) -> bool:
    """Tells whether `text` stops in the middle of a command, so that a prompt should ask for more."""
    return command_length(text, aliases or {}, every=True) is None


class Parser(SimpleParser):
    """Set `aliases` and `extglob` between commands: a command can change how the next one is read."""

    def next_command(self) -> Node | None:
        """Parses up to the end of a line that completes a command. Returns None at the end of the text."""
        if not (start := self._start_of_command()):
            return None
        commands = []
        while True:
            commands.append(self._and_or(start))
            separated = not self.text.startswith("\n", self.position) and self._separator(commands)
            while separated and self.aliases and self.expand_alias():
                pass
            if self.peek() in "\n":
                self.end_line()
                return _sequence(commands)
            if not separated:
                raise self.unexpected()
            start = self._start()

    def commands_end(self, position: int) -> int:
        outer = self.position, self._pending_documents, self.aliases
        self.position, self._pending_documents, self.aliases = position, [], {}
        self._substitution_depth += 1
        self._optional_list()
        if not self.peek():
            raise self.unclosed(")", position)
        self._expect_operator(")")
        self._substitution_depth -= 1
        end = self.position
        outer[1].extend(self._pending_documents)
        self.position, self._pending_documents, self.aliases = outer
        return end

    def _start(self) -> str:
        """Skips blanks, and says what a command there starts with: a keyword, one of `();`, nothing, or `_WORD`."""
        found: Any = _match_start(self.text, self.position)
        self.position = found.end()
        return found[found.lastindex] if found.lastindex else _WORD

    def _start_of_command(self) -> str:
        """As `_start`, on this line or a later one."""
        if self.aliases or self._pending_documents:
            self.skip_newlines()
            while self.aliases and self.expand_alias():
                self.skip_newlines()
        found: Any = _match_start_below(self.text, self.position)
        self.position = found.end()
        return found[found.lastindex] if found.lastindex else _WORD

    def _take_keyword(self, keyword: str) -> bool:
        found = self._start() == keyword
        if found:
            self.position += len(keyword)
        return found

    def _expect(self, keyword: str) -> None:
        if not self._take_keyword(keyword):
            raise self.unexpected()

    def _expect_operator(self, operator: str) -> None:
        if not self.take(operator):
            raise self.unexpected()

    def _separator(self, commands: list[Node]) -> bool:
        char = self.peek()
        if char == "&":
            commands[-1] = tree.Background(commands[-1].line, commands[-1])
        elif char != ";" or self.text.startswith(_CASE_TERMINATORS, self.position):
            return False
        self.position += 1
        return True

    def _optional_list(self) -> Node | None:
        self.descend()
        commands = []
        while (start := self._start_of_command()) not in _LIST_ENDS:
            commands.append(self._and_or(start))
            if not (
                self.text.startswith("\n", self.position) or self._separator(commands) or self.peek() == "\n"
            ):
                break
        self.ascend()
        return _sequence(commands) if commands else None

    def _list(self, closer: str = "") -> Node:
        body = self._optional_list()
        if body is None:
            raise self.unexpected()
        if closer:
            self._expect(closer)
        return body

    def _and_or(self, start: str) -> Node:
        first = self._pipeline(start)
        if not self.text.startswith(("&&", "||"), self.position):
            return first
        links = [("", first)]
        while (operator := self.text[self.position : self.position + 2]) in ("&&", "||"):
            self.position += 2
            links.append((operator, self._pipeline(self._start_of_command())))
        return tree.AndOr(first.line, links)

    def _pipeline(self, start: str) -> Node:
        if start in ("!", "time"):
            return self._prefixed_pipeline(start)
        first = self._command(start)
        if not self.text.startswith("|", self.position) or self.text.startswith("||", self.position):
            return first
        return tree.Pipeline(first.line, self._piped_from(first))

    def _prefixed_pipeline(self, start: str) -> Node:
        negated, timing, prefixed = False, "", False
        while start in ("!", "time") and not (self.extglob and self.text.startswith("!(", self.position)):
            self.position += len(start)
            prefixed = True
            if start == "!":
                negated = not negated
            else:
                timing = "time -p" if self.next_token() == "-p" and self.take("-p") else "time"
                if self.next_token() == "--":
                    self.position += 2
            if self.peek() in "\n;":
                return tree.Pipeline(self.line(), [tree.Simple(self.line(), [], [], [])], negated, timing)
            start = self._start()
        commands = self._piped_from(self._command(start))
        return (
            tree.Pipeline(commands[0].line, commands, negated, timing)
            if prefixed or commands[1:]
            else commands[0]
        )

    def _piped_from(self, first: Node) -> list[Node]:
        commands = [first]
        while self.text.startswith("|", self.position) and not self.text.startswith("||", self.position):
            self.position += 1
            if self.text.startswith("&", self.position):
                self.position += 1
                commands[-1] = _with_errors_piped(commands[-1])
            commands.append(self._command(self._start_of_command()))
        return commands

    def _command(self, keyword: str) -> Node:
        """Leaves the position at the operator that follows."""
        if keyword in _OPENERS or keyword == "(":
            return self._compound_command(keyword)
        if keyword == "function":
            self.position += len(keyword)
            name = self.required_word()
            self.peek()
            if parentheses := _match_parentheses(self.text, self.position):
                self.position = parentheses.end()
            return self._function(name)
        if keyword == "coproc":
            return self._coprocess()
        if keyword in _CLOSERS:
            raise self.unexpected()
        command = self.simple_command()
        if not (command.words or command.assignments or command.redirects):
            raise self.unexpected()
        if not self.text.startswith("(", self.position):
            return command
        if len(command.words) != 1 or command.assignments or command.redirects:
            raise self.unexpected()
        self.position += 1
        if not self.take(")"):
            raise self.unexpected(at_end="newline")
        return self._function(command.words[0])

    def _function(self, name: str) -> Node:
        line = self.line()
        return tree.FunctionDefinition(line, name, self._compound_command(self._start_of_command()))

    def _coprocess(self) -> Node:
        line, name = self.line(), "COPROC"
        self.position += len("coproc")
        token = self.next_token()
        if token != "(" and token not in _OPENERS:
            start = self.position
            self.position += len(token)
            if self._start() in {"(", *_OPENERS}:
                name = token
            else:
                self.position = start
        self.descend()
        command = self._command(self._start())
        self.ascend()
        return tree.Coprocess(line, name, command)

    def _compound_command(self, keyword: str) -> Node:
        line = self.line()
        if keyword in _OPENERS:
            self.position += len(keyword)
        elif keyword != "(":
            raise self.unexpected()
        command: Node
        if keyword == "{":
            command = tree.Group(line, self._list("}"))
        elif keyword == "[[":
            command = tree.Conditional(line, parse_conditional(self))
        elif keyword == "if":
            command = self._if(line)
        elif keyword in ("while", "until"):
            command = tree.While(line, keyword == "until", self._list("do"), self._list("done"))
        elif keyword in ("for", "select"):
            command = self._for(line, keyword)
        elif keyword == "case":
            command = self._case(line)
        elif (expression := self._arithmetic()) is not None:
            command = tree.Arithmetic(line, expression)
        else:
            self.position += 1
            command = tree.Subshell(line, self._list())
            self._expect_operator(")")
        redirects: list[tree.Redirect] = []
        while self.peek() not in "\n;" and self.redirect(redirects):
            pass
        return tree.Redirected(line, command, redirects) if redirects else command

    def _arithmetic(self) -> str | None:
        start = self.position + 2
        end = self.arithmetic_end(start) if self.text.startswith("((", self.position) else None
        if end is None:
            return None
        self.position = end
        return self.text[start : end - 2]

    def _if(self, line: int) -> Node:
        clauses = [(self._list("then"), self._list())]
        while (keyword := self._start()) == "elif":
            self.position += len(keyword)
            clauses.append((self._list("then"), self._list()))
        otherwise = self._list() if keyword == "else" and self._take_keyword(keyword) else None
        self._expect("fi")
        return tree.If(line, clauses, otherwise)

    def _for(self, line: int, keyword: str) -> Node:
        self.peek()
        if keyword == "for" and (header := self._arithmetic()) is not None:
            sections = Parser(header).split_at(";")
            if len(sections) != 3:
                raise self.error("syntax error: arithmetic expression required")
            self.take(";")
            start, condition, step = (section.lstrip() for section in sections)
            return tree.ArithmeticFor(line, start, condition, step, self._loop_body())
        name, words = self.required_word(), ['"$@"']
        if not self.take(";") and self.skip_newlines() and self._take_keyword("in"):
            words = []
            while self.peek() not in "\n;":
                words.append(self.required_word())
            self.take(";")
        return tree.For(line, keyword, name, words, self._loop_body())

    def _loop_body(self) -> Node:
        self._start_of_command()
        if self._take_keyword("{"):
            return self._list("}")
        self._expect("do")
        return self._list("done")

    def _case(self, line: int) -> Node:
        word = self.required_word()
        self.skip_newlines()
        self._expect("in")
        clauses = []
        while self.skip_newlines() and self._start() != "esac":
            self.take("(")
            patterns = [self.required_word()]
            while self.take("|"):
                patterns.append(self.required_word())
            self._expect_operator(")")
            body = self._optional_list()
            terminator = self.next_token() if self.text.startswith(_CASE_TERMINATORS, self.position) else ""
            self.position += len(terminator)
            clauses.append(tree.CaseClause(patterns, body, terminator or ";;"))
            if not terminator:
                break
        self._expect("esac")
        return tree.Case(line, word, clauses)


def _sequence(commands: list[Node]) -> Node:
    return commands[0] if len(commands) == 1 else tree.Sequence(commands[0].line, commands)


def _with_errors_piped(command: Node) -> Node:
    redirect = tree.Redirect(2, ">&", "1")
    if isinstance(command, tree.Simple | tree.Redirected):
        command.redirects.append(redirect)
        return command
    return tree.Redirected(command.line, command, [redirect])
