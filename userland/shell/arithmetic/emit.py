"""Compiles the shape of an arithmetic expression to Python statements.

A shape is the expression's operators with a placeholder for each operand, so `i + 1` and `n + 20` share
one. Side effects become statements in order, and the pure arithmetic between them stays shallow.
"""

import ast
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import LiteralString

from userland.shell.limits import MAX_SYNTAX_DEPTH
from userland.shell.templates import Writer, constant, expression

VARIABLE, ELEMENT, NUMBER, HOLE = "variable", "element", "number", "hole"

_LEVELS = ("||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %", "**")
_PRECEDENCE = {operator: level for level, names in enumerate(_LEVELS) for operator in names.split()}
_ASSIGNMENTS = frozenset(
    operator + "=" for operator in ("", "+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^")
)

# These give the right low 64 bits whatever the width of their operands, so wrapping can wait.
_MODULAR: dict[str, LiteralString] = {
    "+": "A + B",
    "-": "A - B",
    "*": "A * B",
    "&": "A & B",
    "|": "A | B",
    "^": "A ^ B",
}
_SHIFTS: dict[str, LiteralString] = {"<<": "A << (B & 63)", ">>": "A >> (B & 63)"}
COMPARISONS: dict[str, LiteralString] = {
    "==": "A == B", "!=": "A != B", "<": "A < B", ">": "A > B", "<=": "A <= B", ">=": "A >= B",
}  # fmt: skip
_FALLIBLE: dict[str, LiteralString] = {
    "/": "A // B if A >= 0 and B > 0 else divide(A, B, TEXT)",
    "%": "A % B if A >= 0 and B > 0 else remainder(A, B, TEXT)",
    "**": "power(A, B, TEXT)",
}
_READ = """
RESULT = values.get(NAME)
if type(RESULT) is not int:
    RESULT = read(sh, NAME)
"""
_WRITE = """
if NAME in sh.guarded:
    write(sh, NAME, VALUE)
else:
    values[NAME] = VALUE
"""
_WRAP = """
if RESULT > 0x3FFFFFFF or RESULT < -0x3FFFFFFF:
    RESULT = wrap(RESULT)
"""
IF_ELSE = """
if TEST:
    CHOSEN
else:
    OTHERWISE
"""
_MAX_PURE_DEPTH = 6
MAX_INLINED_TOKENS = 200


class ShapeError(Exception):
    def __init__(self, problem: str, token_index: int) -> None:
        self.problem = problem
        self.token_index = token_index


@dataclass(slots=True)
class _Term:
    """A pure expression. With `depth` above 0 it may have left 64 bits. `test` is its truth, if cheaper."""

    node: ast.expr
    depth: int = 0
    test: ast.expr | None = None


@dataclass(slots=True)
class _Place:
    """A variable, or an element with its key already evaluated."""

    name: ast.expr
    key: ast.expr | None


def _boolean(test: ast.expr) -> _Term:
    return _Term(expression("1 if TEST else 0", TEST=test), 0, test)


class Emitter:
    """A precedence-climbing parser that writes statements as it goes.

    They use the locals `sh` and `values`. `operands` gives the expression for each placeholder in turn.
    """

    def __init__(
        self, writer: Writer, shape: tuple[str, ...], operands: Iterator[ast.expr], text: ast.expr
    ) -> None:
        self._writer = writer
        self._operands = operands
        self._text = text
        self._tokens = (*shape, "", "")
        self._index = 0
        self._depth = 0
        self._inline = len(shape) <= MAX_INLINED_TOKENS

    def result(self, truth_only: bool = False) -> ast.expr:
        term = self._comma()
        token = self._tokens[self._index]
        if token in _ASSIGNMENTS:
            raise ShapeError("attempted assignment to non-variable", self._index)
        if token:
            known = token in (VARIABLE, ELEMENT, NUMBER, HOLE) or token in "():,~!"
            problem = "syntax error in expression" if known else "syntax error: invalid arithmetic operator"
            raise ShapeError(problem, self._index)
        return self._truth(term) if truth_only else self._exact(term)

    def _take(self, token: str) -> bool:
        found = self._tokens[self._index] == token
        self._index += found
        return found

    def _nested(self, parse: Callable[[], _Term]) -> _Term:
        self._depth += 1
        if self._depth > MAX_SYNTAX_DEPTH:
            raise ShapeError("expression nested too deeply", self._index)
        term = parse()
        self._depth -= 1
        return term

    def _exact(self, term: _Term) -> ast.expr:
        """Returns a name or constant that holds the term, wrapped to 64 bits."""
        if isinstance(term.node, ast.Name | ast.Constant):
            return term.node
        if term.depth and not self._inline:
            return self._writer.temporary(expression("wrap(VALUE)", VALUE=term.node))
        result = self._writer.temporary(term.node)
        if term.depth:
            self._writer.emit(_WRAP, RESULT=result)
        return result

    def _truth(self, term: _Term) -> ast.expr:
        return term.test or self._exact(term)

    def _branch(self, result: ast.expr, parse: Callable[[], _Term]) -> list[ast.stmt]:
        with self._writer.nested() as block:
            value = self._exact(self._nested(parse))
            self._writer.emit("TARGET = VALUE", TARGET=result, VALUE=value)
        return block

    def _comma(self) -> _Term:
        term = self._assignment()
        while self._take(","):
            term = self._assignment()
        return term

    def _assignment(self) -> _Term:
        token, operator = self._tokens[self._index : self._index + 2]
        if token not in (VARIABLE, ELEMENT) or operator not in _ASSIGNMENTS:
            return self._ternary()
        place = self._place()
        self._index += 1
        if operator == "=":
            return self._write(place, self._nested(self._assignment))
        old = self._read(place)
        return self._write(place, self._combine(operator[:-1], old, self._nested(self._assignment)))

    def _ternary(self) -> _Term:
        condition = self._binary(0)
        if not self._take("?"):
            return condition
        test, result = self._truth(condition), self._writer.temporary()
        chosen = self._branch(result, self._comma)
        if not self._take(":"):
            raise ShapeError("`:' expected for conditional expression", self._index)
        otherwise = self._branch(result, self._ternary)
        self._writer.emit(IF_ELSE, TEST=test, CHOSEN=chosen, OTHERWISE=otherwise)
        return _Term(result)

    def _binary(self, lowest: int) -> _Term:
        left = self._unary()
        while (level := _PRECEDENCE.get(operator := self._tokens[self._index], -1)) >= lowest:
            self._index += 1
            if operator in ("&&", "||"):
                left = self._logical(operator, left, level + 1)
            elif operator == "**":
                left = self._combine(operator, left, self._nested(lambda: self._binary(_PRECEDENCE["**"])))
            else:
                left = self._combine(operator, left, self._binary(level + 1))
        return left

    def _logical(self, operator: str, left: _Term, level: int) -> _Term:
        test, result = self._truth(left), self._writer.temporary()
        right = self._branch(result, lambda: _boolean(self._truth(self._binary(level))))
        decided = self._branch(result, lambda: _Term(constant(int(operator == "||"))))
        chosen, otherwise = (right, decided) if operator == "&&" else (decided, right)
        self._writer.emit(IF_ELSE, TEST=test, CHOSEN=chosen, OTHERWISE=otherwise)
        return _Term(result)

    def _combine(self, operator: str, left: _Term, right: _Term) -> _Term:
        if operator in _MODULAR:
            term = _Term(
                expression(_MODULAR[operator], A=left.node, B=right.node), max(left.depth, right.depth) + 1
            )
            return term if term.depth < _MAX_PURE_DEPTH else _Term(self._exact(term))
        first, second = self._exact(left), self._exact(right)
        if operator in COMPARISONS:
            return _boolean(expression(COMPARISONS[operator], A=first, B=second))
        if operator in _SHIFTS:
            return _Term(expression(_SHIFTS[operator], A=first, B=second), 1)
        return _Term(
            self._writer.temporary(expression(_FALLIBLE[operator], A=first, B=second, TEXT=self._text))
        )

    def _stepped(self, place: _Place, operator: str, old: _Term) -> _Term:
        return self._write(place, self._combine(operator[0], old, _Term(constant(1))))

    def _unary(self) -> _Term:
        token = self._tokens[self._index]
        if token in (VARIABLE, ELEMENT):
            place = self._place()
            old = self._read(place)
            if self._take("++") or self._take("--"):
                self._stepped(place, self._tokens[self._index - 1], old)
            return old
        self._index += 1
        if token in (NUMBER, HOLE):
            return _Term(next(self._operands))
        if token == "(":
            term = self._nested(self._comma)
            if not self._take(")"):
                raise ShapeError("missing `)'", self._index)
            return term
        if token in ("++", "--") and self._tokens[self._index] in (VARIABLE, ELEMENT):
            place = self._place()
            return self._stepped(place, token, self._read(place))
        if token not in ("-", "+", "!", "~"):
            raise ShapeError("syntax error: operand expected", self._index - 1)
        term = self._nested(self._unary)
        if token == "!":
            return _boolean(expression("not TEST", TEST=self._truth(term)))
        return self._combine("^" if token == "~" else token, _Term(constant(-1 if token == "~" else 0)), term)

    def _place(self) -> _Place:
        is_element = self._tokens[self._index] == ELEMENT
        self._index += 1
        operand = next(self._operands)
        if not is_element:
            return _Place(operand, None)
        key = self._writer.temporary(expression("ELEMENT.key(sh)", ELEMENT=operand))
        return _Place(expression("ELEMENT.name", ELEMENT=operand), key)

    def _read(self, place: _Place) -> _Term:
        result = self._writer.temporary()
        if place.key:
            self._writer.emit(
                "RESULT = read_element(sh, NAME, KEY)", RESULT=result, NAME=place.name, KEY=place.key
            )
        else:
            self._writer.emit(
                _READ if self._inline else "RESULT = read(sh, NAME)", RESULT=result, NAME=place.name
            )
        return _Term(result)

    def _write(self, place: _Place, term: _Term) -> _Term:
        value = self._exact(term)
        template = "sh.assign_element(NAME, KEY, str(VALUE))" if place.key else _WRITE
        self._writer.emit(template, NAME=place.name, KEY=place.key, VALUE=value)
        return _Term(value)
