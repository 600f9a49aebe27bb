"""Parses awk's statements, rules and functions."""

from userland.commands.languages.awk import syntax as s
from userland.commands.languages.awk.expression_parser import ExpressionParser
from userland.commands.languages.awk.syntax import Node, Program, ProgramError

_BLOCKS = ("BEGIN", "END", "BEGINFILE", "ENDFILE")
_STATEMENT_ENDS = (";", "\n", "}", "end")
_REDIRECTIONS = (">", ">>", "|", "|&")


class Parser(ExpressionParser):
    def parse_into(self, program: Program) -> None:
        self.accept("\n")
        while self.token.kind != "end":
            if self.token.kind in ("function", "func"):
                self.function(program)
            elif self.token.kind in _BLOCKS:
                name = self.advance().kind
                if self.token.kind != "{":
                    raise self.error(f"{name} blocks must have an action part")
                program.blocks.setdefault(name, []).extend(self.block())
            else:
                program.rules.append(self.rule())
            self.skip_terminators()

    def skip_terminators(self) -> None:
        while self.token.kind in (";", "\n"):
            self.advance()

    def function(self, program: Program) -> None:
        line = self.advance().line
        if self.token.kind == "builtin":
            raise self.error(f"`{self.token.text}' is a built-in function, it cannot be redefined")
        name = self.expect("call" if self.token.kind == "call" else "name")
        self.expect("(")
        parameters: list[str] = []
        while not self.accept(")"):
            if parameters:
                self.expect(",")
            parameters.append(self.expect("name"))
            self.accept("\n")
        if name in program.functions:
            raise ProgramError(f"error: function name `{name}' previously defined", line)
        if len({name, *parameters}) <= len(parameters):
            raise ProgramError(f"error: function `{name}': a parameter's name is used twice", line)
        self.accept("\n")
        program.functions[name] = function = s.Function(name, parameters, self.block())
        function.line = line

    def rule(self) -> s.Rule:
        line = self.token.line
        patterns = [] if self.token.kind == "{" else self.expressions()
        if len(patterns) > 2 or self.token.kind not in ("{", ";", "\n", "end"):
            raise self.error()
        rule = s.Rule(
            patterns, self.block() if self.token.kind == "{" else [s.Print(False, [s.whole_line()])]
        )
        rule.line = line
        return rule

    def block(self) -> list[Node]:
        self.expect("{")
        statements = self.statements()
        self.expect("}")
        return statements

    def statements(self) -> list[Node]:
        statements: list[Node] = []
        self.skip_terminators()
        while self.token.kind not in ("}", "case", "default"):
            statements += self.statement()
            self.skip_terminators()
        return statements

    def statement(self) -> list[Node]:
        """One statement with its terminator. A block gives its statements, and a lone `;` gives none."""
        self.accept("\n")
        self.descend()
        statements = [] if self.accept(";") else self.block() if self.token.kind == "{" else [self.single()]
        self.nesting -= 1
        self.accept("\n")
        return statements

    def single(self) -> Node:
        line, node = self.token.line, self.compound()
        if node is None:
            node = self.simple()
            if self.token.kind not in _STATEMENT_ENDS:
                raise self.error()
            self.accept(";")
        node.line = line
        return node

    def condition(self) -> Node:
        self.expect("(")
        return s.Group(self.enclosed(")"))

    def compound(self) -> Node | None:
        if self.accept("if"):
            return self.conditional()
        if self.accept("while"):
            return s.Loop([], self.condition(), [], self.statement())
        if self.accept("do"):
            body = self.statement()
            self.skip_terminators()
            self.expect("while")
            loop = s.Loop([], self.condition(), [], body, tests_first=False)
            self.accept(";")
            return loop
        if self.accept("for"):
            return self.for_loop()
        return self.switch() if self.accept("switch") else None

    def conditional(self) -> Node:
        branches = [(self.condition(), self.statement())]
        while self.accept("else"):
            if not self.accept("if"):
                return s.If(branches, self.statement())
            branches.append((self.condition(), self.statement()))
        return s.If(branches, [])

    def for_loop(self) -> Node:
        self.expect("(")
        start = [] if self.token.kind == ";" else [self.simple()]
        match start:
            case [s.Evaluate(s.Membership(s.Element(array, [s.Variable() as variable])))] if self.accept(")"):
                return s.ForIn(variable, array, self.statement())
        self.expect(";")
        self.accept("\n")
        condition = None if self.token.kind == ";" else self.expression()
        self.expect(";")
        self.accept("\n")
        step = [] if self.token.kind == ")" else [self.simple()]
        self.expect(")")
        return s.Loop(start, condition, step, self.statement())

    def switch(self) -> Node:
        switch = s.Switch(self.condition(), [])
        self.accept("\n")
        self.expect("{")
        while not self.accept("}"):
            label = None
            if not self.accept("default"):
                self.expect("case")
                label = self.unary()
                if not isinstance(label, s.Number | s.String | s.Regex):
                    raise self.error()
            self.expect(":")
            switch.cases.append((label, self.statements()))
        return switch

    def simple(self) -> Node:
        kind = self.token.kind
        if kind in ("print", "printf"):
            return self.print(self.advance().kind == "printf")
        if self.accept("delete"):
            in_parentheses = self.accept("(")
            target = self.array()
            if in_parentheses:
                self.expect(")")
            return s.Delete(target)
        if kind in ("break", "continue", "next", "nextfile"):
            return s.Jump(self.advance().kind)
        if kind in ("exit", "return"):
            return s.Jump(
                self.advance().kind, None if self.token.kind in _STATEMENT_ENDS else self.expression()
            )
        return s.Evaluate(self.expression())

    def print(self, formatted: bool) -> Node:
        self.in_print = True
        bare = self.token.kind in (*_STATEMENT_ENDS, *_REDIRECTIONS, ")")
        if bare and formatted:
            raise ProgramError("fatal: printf: no arguments", self.token.line, status=2)
        arguments: list[Node] = [s.whole_line()] if bare else self.expressions()
        if len(arguments) == 1 and isinstance(arguments[0], s.Group):
            arguments = arguments[0].items
        node = s.Print(formatted, arguments)
        if self.token.kind in _REDIRECTIONS:
            node.mode, node.destination = self.advance().kind, self.expression()
        self.in_print = False
        return node
