"""Short ways to build Python `ast` nodes. A script's text only ever becomes a constant or part of a name."""

import ast
from collections.abc import Sequence
from types import CodeType
from typing import Any, TypeGuard

_LOAD, _STORE = ast.Load(), ast.Store()
_BINARY: dict[str, ast.operator] = {
    "+": ast.Add(),
    "-": ast.Sub(),
    "*": ast.Mult(),
    "/": ast.Div(),
    "%": ast.Mod(),
}
_COMPARE: dict[str, ast.cmpop] = {
    "<": ast.Lt(),
    "<=": ast.LtE(),
    "==": ast.Eq(),
    "!=": ast.NotEq(),
    ">": ast.Gt(),
    ">=": ast.GtE(),
    "is": ast.Is(),
    "is not": ast.IsNot(),
    "in": ast.In(),
}


def name(identifier: str) -> ast.Name:
    return ast.Name(identifier, _LOAD)


def constant(value: Any) -> ast.expr:
    return ast.Constant(value)


def is_constant(node: ast.expr) -> TypeGuard[Any]:
    return isinstance(node, ast.Constant)


def call(function: str | ast.expr, *arguments: ast.expr) -> ast.expr:
    return ast.Call(name(function) if isinstance(function, str) else function, list(arguments), [])


def method(owner: ast.expr, attribute: str, *arguments: ast.expr) -> ast.expr:
    return call(ast.Attribute(owner, attribute, _LOAD), *arguments)


def item(container: ast.expr, key: ast.expr | int) -> ast.expr:
    return ast.Subscript(container, constant(key) if isinstance(key, int) else key, _LOAD)


def binary(left: ast.expr, operator: str, right: ast.expr) -> ast.expr:
    if operator in _COMPARE:
        return ast.Compare(left, [_COMPARE[operator]], [right])
    return ast.BinOp(left, _BINARY[operator], right)


def negation(operand: ast.expr) -> ast.expr:
    return ast.UnaryOp(ast.Not(), operand)


def all_of(*operands: ast.expr) -> ast.expr:
    return ast.BoolOp(ast.And(), list(operands))


def any_of(*operands: ast.expr) -> ast.expr:
    return ast.BoolOp(ast.Or(), list(operands))


def choose(condition: ast.expr, then: ast.expr, otherwise: ast.expr) -> ast.expr:
    return ast.IfExp(condition, then, otherwise)


def remember(identifier: str, value: ast.expr) -> ast.expr:
    return ast.NamedExpr(ast.Name(identifier, _STORE), value)


def group(*items: ast.expr) -> ast.expr:
    return ast.Tuple(list(items), _LOAD)


def last(*steps: ast.expr) -> ast.expr:
    """Evaluate each in turn, and give the last."""
    return steps[0] if len(steps) == 1 else item(group(*steps), len(steps) - 1)


def joined(texts: Sequence[ast.expr]) -> ast.expr:
    return ast.JoinedStr(
        [text if is_constant(text) else ast.FormattedValue(text, -1, None) for text in texts]
    )


def target(place: ast.expr) -> ast.expr:
    """A name, an item or a group of names, as the left side of an assignment."""
    if isinstance(place, ast.Subscript):
        return ast.Subscript(place.value, place.slice, _STORE)
    if isinstance(place, ast.Tuple):
        return ast.Tuple([target(part) for part in place.elts], _STORE)
    assert isinstance(place, ast.Name)
    return ast.Name(place.id, _STORE)


def assign(place: str | ast.expr, value: ast.expr) -> ast.stmt:
    return ast.Assign([target(name(place) if isinstance(place, str) else place)], value)


def do(expression: ast.expr) -> ast.stmt:
    return ast.Expr(expression)


def when(condition: ast.expr, then: list[ast.stmt], otherwise: Sequence[ast.stmt] = ()) -> ast.stmt:
    return ast.If(condition, then or [ast.Pass()], list(otherwise))


def for_each(place: ast.expr, items: ast.expr, body: list[ast.stmt]) -> ast.stmt:
    return ast.For(target(place), items, body or [ast.Pass()], [])


def pause_if(due: ast.expr) -> ast.stmt:
    return when(due, [do(ast.Yield(None))])


def function(identifier: str, parameters: Sequence[str], body: list[ast.stmt]) -> ast.stmt:
    arguments = ast.arguments([], [ast.arg(parameter) for parameter in parameters], None, [], [], None, [])
    fields: dict[str, Any] = {"name": identifier, "args": arguments, "body": body, "decorator_list": []}
    return ast.FunctionDef(**fields)


def compiled(statements: list[ast.stmt], filename: str) -> CodeType:
    """The caller bounds the depth of the tree: `compile` recurses in C."""
    module = ast.Module(statements, [])
    pending: list[tuple[Any, int]] = [(statement, 1) for statement in statements]
    while pending:
        node, line = pending.pop()
        fields = node.__dict__
        line = fields.get("lineno", line)
        for child in fields.values():
            if type(child) is list:
                pending += [(part, line) for part in child if isinstance(part, _LOCATED)]
            elif isinstance(child, _LOCATED):
                pending.append((child, line))
        node.lineno = node.end_lineno = line
        node.col_offset = node.end_col_offset = 0
    return compile(module, filename, "exec")


_LOCATED = (ast.expr, ast.stmt, ast.arguments, ast.arg, ast.excepthandler)
