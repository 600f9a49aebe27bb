"""Compiles the shape of an arithmetic expression to Python, through `ast` nodes.

A shape is the expression's operators with a placeholder for each operand, so `i + 1` and `n + 20` share
one. No text of the script reaches the Python compiler: operands are arguments of the compiled factory.
Side effects become statements in order, and the pure arithmetic between them stays shallow.
"""

import ast
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from userland.shell.limits import MAX_SYNTAX_DEPTH

VARIABLE, ELEMENT, NUMBER, HOLE = "variable", "element", "number", "hole"
OPERANDS = (VARIABLE, ELEMENT, NUMBER, HOLE)

_LEVELS = ("||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %", "**")
_PRECEDENCE = {operator: level for level, names in enumerate(_LEVELS) for operator in names.split()}
_ASSIGNMENTS = frozenset(
    operator + "=" for operator in ("", "+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^")
)
_MODULAR = {"+": ast.Add, "-": ast.Sub, "*": ast.Mult, "&": ast.BitAnd, "|": ast.BitOr, "^": ast.BitXor}
_COMPARISONS = {"==": ast.Eq, "!=": ast.NotEq, "<": ast.Lt, ">": ast.Gt, "<=": ast.LtE, ">=": ast.GtE}
_DIVISIONS = {"/": (ast.FloorDiv, "divide"), "%": (ast.Mod, "remainder")}
_SMALL = (1 << 30) - 1
_MAX_PURE_DEPTH = 6
_MAX_INLINED_TOKENS = 200
_FACTORY = """
def factory(text, operands):
    [] = operands
    def run(sh):
        values = sh.values
    return run
"""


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


def _name(identifier: str) -> ast.expr:
    return ast.Name(identifier, ast.Load())


def _call(function: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(_name(function), list(arguments), [])


def _set(identifier: str, value: ast.expr) -> ast.stmt:
    return ast.Assign([ast.Name(identifier, ast.Store())], value)


def _compare(left: ast.expr, operator: ast.cmpop, right: ast.expr) -> ast.expr:
    return ast.Compare(left, [operator], [right])


def _boolean(test: ast.expr) -> _Term:
    return _Term(ast.IfExp(test, ast.Constant(1), ast.Constant(0)), 0, test)


def compile_shape(shape: tuple[str, ...], runtime: dict[str, Any]) -> Callable[..., Callable[..., int]]:
    """Returns `factory(text, operands)`, which returns `run(sh, *holes)`."""
    emitter = _Emitter(shape)
    statements = emitter.function_body()
    module: Any = ast.parse(_FACTORY)
    unpacking, run, _ = module.body[0].body
    unpacking.targets[0].elts = [ast.Name(identifier, ast.Store()) for identifier in emitter.operands]
    run.args.args += map(ast.arg, emitter.holes)
    run.body += statements
    namespace: dict[str, Callable[..., Callable[..., int]]] = {}
    exec(compile(ast.fix_missing_locations(module), "<arithmetic>", "exec"), runtime, namespace)
    return namespace["factory"]


class _Emitter:
    """A precedence-climbing parser that emits statements as it goes."""

    def __init__(self, shape: tuple[str, ...]) -> None:
        self.operands: list[str] = []
        self.holes: list[str] = []
        self._tokens = (*shape, "", "")
        self._index = 0
        self._block: list[ast.stmt] = []
        self._temporaries = 0
        self._depth = 0
        self._inline = len(shape) <= _MAX_INLINED_TOKENS

    def function_body(self) -> list[ast.stmt]:
        result = self._comma()
        token = self._tokens[self._index]
        if token in _ASSIGNMENTS:
            raise ShapeError("attempted assignment to non-variable", self._index)
        if token:
            known = token in OPERANDS or token in "():,~!"
            problem = "syntax error in expression" if known else "syntax error: invalid arithmetic operator"
            raise ShapeError(problem, self._index)
        value = self._exact(result)
        return [*self._block, ast.Return(value)]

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

    def _temporary(self, value: ast.expr | None = None) -> str:
        self._temporaries += 1
        identifier = f"t{self._temporaries}"
        if value:
            self._block.append(_set(identifier, value))
        return identifier

    def _exact(self, term: _Term) -> ast.expr:
        """Returns a name or constant that holds the term, wrapped to 64 bits."""
        if isinstance(term.node, ast.Name | ast.Constant):
            return term.node
        if term.depth and not self._inline:
            return _name(self._temporary(_call("wrap", term.node)))
        result = self._temporary(term.node)
        if term.depth:
            small = ast.Compare(
                ast.Constant(-_SMALL), [ast.Lt(), ast.Lt()], [_name(result), ast.Constant(_SMALL)]
            )
            self._block.append(ast.If(small, [ast.Pass()], [_set(result, _call("wrap", _name(result)))]))
        return _name(result)

    def _truth(self, term: _Term) -> ast.expr:
        return term.test or self._exact(term)

    def _branch(self, result: str, parse: Callable[[], _Term]) -> list[ast.stmt]:
        outer, self._block = self._block, []
        value = self._exact(self._nested(parse))
        block, self._block = self._block, outer
        return [*block, _set(result, value)]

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
        test, result = self._truth(condition), self._temporary()
        chosen = self._branch(result, self._comma)
        if not self._take(":"):
            raise ShapeError("`:' expected for conditional expression", self._index)
        otherwise = self._branch(result, self._ternary)
        self._block.append(ast.If(test, chosen, otherwise))
        return _Term(_name(result))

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
        test, result = self._truth(left), self._temporary()
        right = self._branch(result, lambda: _boolean(self._truth(self._binary(level))))
        decided = [_set(result, ast.Constant(int(operator == "||")))]
        self._block.append(ast.If(test, right, decided) if operator == "&&" else ast.If(test, decided, right))
        return _Term(_name(result))

    def _combine(self, operator: str, left: _Term, right: _Term) -> _Term:
        if operator in _MODULAR:
            node = ast.BinOp(left.node, _MODULAR[operator](), right.node)
            term = _Term(node, max(left.depth, right.depth) + 1)
            return term if term.depth < _MAX_PURE_DEPTH else _Term(self._exact(term))
        first, second = self._exact(left), self._exact(right)
        if operator in _COMPARISONS:
            return _boolean(_compare(first, _COMPARISONS[operator](), second))
        if operator in ("<<", ">>"):
            count = ast.BinOp(second, ast.BitAnd(), ast.Constant(63))
            return _Term(ast.BinOp(first, ast.LShift() if operator == "<<" else ast.RShift(), count), 1)
        if operator == "**":
            return _Term(_name(self._temporary(_call("power", first, second, _name("text")))))
        python_operator, fallback = _DIVISIONS[operator]
        positive = ast.Compare(first, [ast.GtE(), ast.Lt()], [ast.Constant(0), second])
        quick = ast.BinOp(first, python_operator(), second)
        return _Term(
            _name(self._temporary(ast.IfExp(positive, quick, _call(fallback, first, second, _name("text")))))
        )

    def _unary(self) -> _Term:
        token = self._tokens[self._index]
        if token in (VARIABLE, ELEMENT):
            place = self._place()
            old = self._read(place)
            if self._take("++") or self._take("--"):
                self._write(
                    place, self._combine(self._tokens[self._index - 1][0], old, _Term(ast.Constant(1)))
                )
            return old
        if token in (NUMBER, HOLE):
            return _Term(self._operand(self.holes if token == HOLE else self.operands))
        self._index += 1
        if token == "(":
            term = self._nested(self._comma)
            if not self._take(")"):
                raise ShapeError("missing `)'", self._index)
            return term
        if token in ("++", "--") and self._tokens[self._index] in (VARIABLE, ELEMENT):
            place = self._place()
            return self._write(place, self._combine(token[0], self._read(place), _Term(ast.Constant(1))))
        if token not in ("-", "+", "!", "~"):
            raise ShapeError("syntax error: operand expected", self._index - 1)
        term = self._nested(self._unary)
        if token == "!":
            return _boolean(ast.UnaryOp(ast.Not(), self._truth(term)))
        return self._combine(
            "^" if token == "~" else token, _Term(ast.Constant(-1 if token == "~" else 0)), term
        )

    def _operand(self, names: list[str]) -> ast.expr:
        names.append(f"operand{self._index}")
        self._index += 1
        return _name(names[-1])

    def _place(self) -> _Place:
        is_element = self._tokens[self._index] == ELEMENT
        operand = self._operand(self.operands)
        if not is_element:
            return _Place(operand, None)
        key = ast.Call(ast.Attribute(operand, "key", ast.Load()), [_name("sh")], [])
        return _Place(ast.Attribute(operand, "name", ast.Load()), _name(self._temporary(key)))

    def _read(self, place: _Place) -> _Term:
        if place.key:
            return _Term(_name(self._temporary(_call("read_element", _name("sh"), place.name, place.key))))
        general = _call("read", _name("sh"), place.name)
        if not self._inline:
            return _Term(_name(self._temporary(general)))
        result = self._temporary(
            ast.Call(ast.Attribute(_name("values"), "get", ast.Load()), [place.name], [])
        )
        is_text = _compare(_call("type", _name(result)), ast.IsNot(), _name("int"))
        self._block.append(ast.If(is_text, [_set(result, general)], []))
        return _Term(_name(result))

    def _write(self, place: _Place, term: _Term) -> _Term:
        value, shell = self._exact(term), _name("sh")
        if place.key:
            self._block.append(ast.Expr(_call("write_element", shell, place.name, place.key, value)))
        else:
            guarded = _compare(place.name, ast.In(), ast.Attribute(shell, "guarded", ast.Load()))
            direct = ast.Assign([ast.Subscript(_name("values"), place.name, ast.Store())], value)
            self._block.append(
                ast.If(guarded, [ast.Expr(_call("write", shell, place.name, value))], [direct])
            )
        return _Term(value)
