"""Writes the code for compound commands in line."""

import ast
import re
from collections.abc import Callable, Container

from userland.glob import compile_pattern
from userland.shell.arithmetic.emit import COMPARISONS, IF_ELSE
from userland.shell.errors import ShellError
from userland.shell.execution import compiler, conditions
from userland.shell.expansion.word import fields_piece, pattern_piece, string_piece
from userland.shell.hot.simple import INTEGER_TESTS, MAX_WORDS, STRING_TESTS, SimpleWriter
from userland.shell.syntax import tree
from userland.shell.syntax.printer import condition_text
from userland.shell.templates import constant, expression, name, statements

_MAX_DEPTH = 12
_MAX_COMMANDS = 150

_is_plain_sum = re.compile(r"(?!.*\b_\b)[A-Za-z_][\w +*/%<>=!&|^(),?:-]*", re.ASCII).fullmatch
_CHECKED = """
try:
    WORK
    status = 0 if TEST else 1
except ShellError as failure:
    status = test_failed(sh, NAME, failure)
"""


class CommandWriter(SimpleWriter):
    def __init__(self, functions: Container[str]) -> None:
        super().__init__(functions)
        self.namespace |= {"ShellError": ShellError, "test_failed": conditions.test_failed}
        self._depth = 0
        self._commands = 0

    def command(self, node: tree.Node, tested: bool) -> None:
        self._commands += 1
        self._depth += 1
        if self._depth > _MAX_DEPTH or self._commands > _MAX_COMMANDS or not self._inline(node, tested):
            self.block += self.general(node, tested)
        self._depth -= 1

    def block_of(self, node: tree.Node | None, tested: bool) -> list[ast.stmt]:
        with self.nested() as block:
            if node:
                self.command(node, tested)
            else:
                self.emit("status = sh.status = 0")
        return block

    def _inline(self, node: tree.Node, tested: bool) -> bool:
        match node:
            case tree.Simple(words=["let", *words], assignments=[], redirects=[]) if sums := _fixed_sums(
                words
            ):
                return self._test(node, tested, "let", lambda: self._let(sums))
            case tree.Simple():
                return self.simple(node, tested)
            case tree.Group():
                self.command(node.body, tested)
            case tree.Sequence() if len(node.commands) < _MAX_COMMANDS:
                for command in node.commands:
                    self.command(command, tested)
            case tree.AndOr() if len(node.links) < _MAX_COMMANDS:
                self.command(node.links[0][1], True)
                for index, (operator, command) in enumerate(node.links[1:], 2):
                    block = self.block_of(command, tested or index < len(node.links))
                    self.emit(
                        "if status:\n BLOCK" if operator == "||" else "if not status:\n BLOCK", BLOCK=block
                    )
            case tree.If():
                (condition, body), *others = node.clauses
                self.command(condition, True)
                rest = tree.If(node.line, others, node.otherwise) if others else node.otherwise
                chosen, otherwise = self.block_of(body, tested), self.block_of(rest, tested)
                self.emit(IF_ELSE, TEST=name("status"), CHOSEN=otherwise, OTHERWISE=chosen)
            case tree.Pipeline(commands=[only], negated=True, timing=""):
                self.command(only, True)
                self.emit("status = sh.status = 0 if status else 1")
            case tree.Arithmetic() if not compiler.runs_commands(node.expression):
                return self._test(node, tested, "((", lambda: self.arithmetic(node.expression, True))
            case tree.Conditional() if not compiler.runs_commands(condition_text(node.expression)):
                return self._test(node, tested, "[[", lambda: self._condition(node.expression))
            case tree.Case():
                return self._case(node, tested)
            case _:
                return False
        return True

    def _test(self, node: tree.Node, tested: bool, label: str, write_test: Callable[[], ast.expr]) -> bool:
        with self.nested() as usual:
            with self.nested() as work:
                test = write_test()
            self.emit(_CHECKED, WORK=work, TEST=test, NAME=label)
            self.conclude(tested)
        compares = isinstance(node, tree.Conditional) and "=" in condition_text(node.expression)
        unusual = expression("'nocasematch' in sh.options") if compares else None
        return self.guarded(node, tested, usual, unusual)

    def _let(self, sums: list[str]) -> ast.expr:
        self.emit("sh.last_argument = LAST", LAST=sums[-1])
        return [self.temporary(self.arithmetic(text)) for text in sums][-1]

    def _condition(self, node: tree.Check | tree.Logic) -> ast.expr:
        if isinstance(node, tree.Check):
            return self._check(node)
        if node.operator == "!":
            return expression("not TEST", TEST=self._condition(node.operands[0]))
        result = self.temporary(self._condition(node.operands[0]))
        for operand in node.operands[1:]:
            with self.nested() as block:
                self.emit("TARGET = VALUE", TARGET=result, VALUE=self._condition(operand))
            self.emit(
                "if not SO_FAR:\n BLOCK" if node.operator == "||" else "if SO_FAR:\n BLOCK",
                SO_FAR=result,
                BLOCK=block,
            )
        return result

    def _check(self, node: tree.Check) -> ast.expr:
        pieces = [string_piece(word) for word in node.words]
        if node.operator in ("-n", "-z"):
            return expression("A != ''" if node.operator == "-n" else "A == ''", A=self.value(pieces[0]))
        if node.operator in INTEGER_TESTS:
            left, right = (self.temporary(self.number(piece)) for piece in pieces)
            for value in (left, right):
                self.emit("if type(VALUE) is not int:\n VALUE = sh.evaluate(VALUE)", VALUE=value)
            return expression(COMPARISONS[INTEGER_TESTS[node.operator]], A=left, B=right)
        if node.operator in STRING_TESTS and (pattern := pattern_piece(node.words[1]).constant) is not None:
            test = self._matches(self.text(pieces[0]), pattern)
            return expression("not TEST", TEST=test) if node.operator == "!=" else test
        return self.call(conditions.check_code(node))

    def _matches(self, text: ast.expr, written: str) -> ast.expr:
        pattern = compile_pattern(written, True)
        if pattern.literal is not None:
            return expression("A == B", A=text, B=pattern.literal)
        return (
            constant(1)
            if written == "*"
            else expression("MATCHES(TEXT)", MATCHES=self.shared(pattern.matches), TEXT=text)
        )

    def _case(self, node: tree.Case, tested: bool) -> bool:
        patterns = [[pattern_piece(word).constant for word in clause.patterns] for clause in node.clauses]
        plain = all(
            None not in row and clause.terminator == ";;"
            for row, clause in zip(patterns, node.clauses, strict=True)
        )
        if not plain or len(patterns) > MAX_WORDS or compiler.runs_commands(node.word):
            return False
        with self.nested() as usual:
            subject = self.temporary(self.text(string_piece(node.word)))
            chain = self.block_of(None, tested)
            self._depth += len(patterns) // 4
            for row, clause in reversed(list(zip(patterns, node.clauses, strict=True))):
                test = expression(
                    "TESTS or False", TESTS=[self._matches(subject, text or "") for text in row]
                )
                chain = statements(
                    IF_ELSE, TEST=test, CHOSEN=self.block_of(clause.body, tested), OTHERWISE=chain
                )
            self._depth -= len(patterns) // 4
            self.block += chain
        return self.guarded(node, tested, usual, expression("'nocasematch' in sh.options"))


def _fixed_sums(words: list[str]) -> list[str]:
    """The arguments of `let`, if no expansion changes them."""
    sums = [fields_piece(word).constant or "" for word in words]
    return sums if len(sums) <= MAX_WORDS and all(map(_is_plain_sum, sums)) else []
