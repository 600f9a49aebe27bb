"""Parses lists, pipelines and compound commands, one complete command at a time."""

import re
from collections.abc import Mapping

from userland.shell.errors import ShellSyntaxError
from userland.shell.syntax import tree
from userland.shell.syntax.conditional import parse_conditional
from userland.shell.syntax.simple import SimpleParser
from userland.shell.syntax.tree import Node

_CLOSERS = frozenset({"then", "else", "elif", "fi", "do", "done", "esac", "}", "]]", "in"})
_OPENERS = frozenset({"if", "while", "until", "for", "select", "case", "{", "[["})
KEYWORDS = _CLOSERS | _OPENERS | {"function", "coproc", "time", "!"}
_CASE_TERMINATORS = (";;&", ";;", ";&")

_match_keyword = re.compile(
    rf"(?:{'|'.join(map(re.escape, sorted(KEYWORDS)))})(?=(?:\\\n)*(?:[ \t\n|&;()<>]|\Z))"
).match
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
        if not self._start_of_command():
            return None
        commands = []
        while True:
            commands.append(self._and_or())
            separated = self._separator(commands)
            while separated and self.aliases and self.expand_alias():
                pass
            if self.peek() in ("", "\n"):
                self.end_line()
                return _sequence(commands)
            if not separated:
                raise self.unexpected()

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

    def _start_of_command(self) -> str:
        while (char := self.peek()) == "\n":
            self.end_line()
        while self.aliases and self.expand_alias():
            char = self.skip_newlines()
        return char

    def _keyword(self) -> str:
        match = _match_keyword(self.text, self.position)
        return match[0] if match else ""

    def _take_keyword(self, keyword: str) -> bool:
        self.peek()
        found = self._keyword() == keyword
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
        while self._start_of_command() not in ");" and self._keyword() not in _CLOSERS:
            commands.append(self._and_or())
            if not self._separator(commands) and self.peek() != "\n":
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

    def _and_or(self) -> Node:
        first = self._pipeline()
        if not self.text.startswith(("&&", "||"), self.position):
            return first
        links = [("", first)]
        while (operator := self.text[self.position : self.position + 2]) in ("&&", "||"):
            self.position += 2
            self._start_of_command()
            links.append((operator, self._pipeline()))
        return tree.AndOr(first.line, links)

    def _pipeline(self) -> Node:
        negated, timing, prefixed = False, "", False
        while (keyword := self._keyword()) in ("!", "time"):
            if self.extglob and self.text.startswith("!(", self.position):
                break
            self.position += len(keyword)
            prefixed = True
            if keyword == "!":
                negated = not negated
            else:
                timing = "time -p" if self.next_token() == "-p" and self.take("-p") else "time"
                if self.next_token() == "--":
                    self.position += 2
            if self.peek() in "\n;":
                return tree.Pipeline(self.line(), [tree.Simple(self.line(), [], [], [])], negated, timing)
        commands = [self._command(keyword)]
        while self.peek() == "|" and not self.text.startswith("||", self.position):
            self.position += 1
            if self.text.startswith("&", self.position):
                self.position += 1
                commands[-1] = _with_errors_piped(commands[-1])
            self._start_of_command()
            commands.append(self._command(self._keyword()))
        if len(commands) == 1 and not prefixed:
            return commands[0]
        return tree.Pipeline(commands[0].line, commands, negated, timing)

    def _command(self, keyword: str) -> Node:
        if keyword in _OPENERS or self.text.startswith("(", self.position):
            return self._compound_command()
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
        self._start_of_command()
        return tree.FunctionDefinition(line, name, self._compound_command())

    def _coprocess(self) -> Node:
        line, name = self.line(), "COPROC"
        self.position += len("coproc")
        token = self.next_token()
        if token != "(" and token not in _OPENERS:
            start = self.position
            self.position += len(token)
            if self.peek() == "(" or self._keyword() in _OPENERS:
                name = token
            else:
                self.position = start
        self.descend()
        command = self._command(self._keyword())
        self.ascend()
        return tree.Coprocess(line, name, command)

    def _compound_command(self) -> Node:
        line, keyword = self.line(), self._keyword()
        if keyword not in _OPENERS and not self.text.startswith("(", self.position):
            raise self.unexpected()
        self.position += len(keyword)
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
        while self._take_keyword("elif"):
            clauses.append((self._list("then"), self._list()))
        otherwise = self._list() if self._take_keyword("else") else None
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
        while self.skip_newlines() and self._keyword() != "esac":
            self.take("(")
            patterns = [self.required_word()]
            while self.take("|"):
                patterns.append(self.required_word())
            self._expect_operator(")")
            body = self._optional_list()
            terminator = next((text for text in _CASE_TERMINATORS if self.take(text)), "")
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
