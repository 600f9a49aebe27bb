"""Compiles operators, assignments, `getline` and calls of the program's own functions."""

import ast
from collections.abc import Callable
from typing import Any

from userland.commands.languages import python as py
from userland.commands.languages.awk import builtins
from userland.commands.languages.awk import syntax as s
from userland.commands.languages.awk.analysis import Routine, Symbol, has_effects
from userland.commands.languages.awk.builtins import matches
from userland.commands.languages.awk.context import Context, fatal
from userland.commands.languages.awk.kinds import Kind, Typed
from userland.commands.languages.awk.places import Place, array, place
from userland.commands.languages.awk.syntax import Node
from userland.commands.languages.awk.values import TypedRegex
from userland.commands.languages.driver import HOP
from userland.commands.languages.floats import COMPARISONS

ONE = Typed(py.constant(1), Kind.INT)
DEPTH = "depth"
"""The hidden first parameter of a recursive function."""


def _number(context: Context, node: s.Number) -> Typed:
    if node.value.is_integer() and abs(node.value) < 1 << 30 and repr(node.value) != "-0.0":
        return Typed(py.constant(int(node.value)), Kind.INT)
    return Typed(py.constant(node.value), Kind.WHOLE if node.value.is_integer() else Kind.NUMBER)


def _regex(context: Context, node: s.Regex) -> Typed:
    if node.typed:
        return Typed(context.constant(TypedRegex(node.pattern)), Kind.TEXT)
    return Typed(matches(context, context.text(s.whole_line()), node), Kind.BOOL)


def _group(context: Context, node: s.Group) -> Typed:
    if len(node.items) > 1:
        raise context.error("syntax error: a list in parentheses must be followed by `in'")
    return context.compile(node.items[0])


def condition(context: Context, node: Node) -> ast.expr:
    while isinstance(node, s.Group) and len(node.items) == 1:
        node = node.items[0]
    if isinstance(node, s.Chain) and node.operator:
        context.descend()
        operands = [condition(context, operand) for operand in node.operands]
        context.depth -= 1
        return py.all_of(*operands) if node.operator == "&&" else py.any_of(*operands)
    return context.compile(node).truth()


def _chain(context: Context, node: s.Chain) -> Typed:
    if node.operator:
        return Typed(py.negation(py.negation(condition(context, node))), Kind.BOOL)
    return Typed(py.joined([context.text(operand) for operand in node.operands]), Kind.STRING)


def _unary(context: Context, node: s.Unary) -> Typed:
    if node.operator == "!":
        return Typed(py.negation(condition(context, node.operand)), Kind.BOOL)
    operand = context.compile(node.operand).number()
    sign = ast.USub() if node.operator == "-" else ast.UAdd()
    kind = max(operand.kind or Kind.WHOLE, Kind.INT)
    if kind is Kind.INT and not (py.is_constant(operand.node) and operand.node.value):
        return Typed(ast.UnaryOp(sign, operand.to(Kind.WHOLE)), Kind.WHOLE)  # An int has no negative zero.
    return Typed(ast.UnaryOp(sign, operand.node), kind)


def arithmetic(context: Context, operator: str, left: Typed, right: Typed) -> Typed:
    left, right = left.number(), right.number()
    kind = max(left.kind or Kind.WHOLE, right.kind or Kind.WHOLE, Kind.INT)
    if operator in "+-" and kind is Kind.INT:
        return Typed(py.binary(left.node, operator, right.node), kind)
    kind = Kind.NUMBER if operator in "/^" else max(kind, Kind.WHOLE)
    a, b = left.to(kind), right.to(kind)
    if operator == "^":
        return Typed(py.call("power", a, b), kind)
    if operator != "%":
        return Typed(py.binary(a, operator, b), kind)
    if not (py.is_constant(b) and b.value > 0):
        return Typed(py.call("modulo", a, b), kind)
    first, again = context.reusable(a)
    is_positive = py.binary(first, ">=", py.constant(0.0))
    return Typed(py.choose(is_positive, py.binary(again, "%", b), py.call("modulo", again, b)), kind)


def comparison(context: Context, operator: str, left: Typed, right: Typed) -> ast.expr:
    if left.kind.is_numeric and right.kind.is_numeric:
        kind = left.kind.join(right.kind)
        return py.binary(left.to(kind), operator, right.to(kind))
    if context.mentions("IGNORECASE"):
        return py.call(f"compare {operator}", left.to(Kind.ANY), right.to(Kind.ANY))
    if Kind.STRING in (left.kind, right.kind):
        return py.binary(left.text(), operator, right.text())
    tests, numbers, texts = [], [], []
    for side in (left, right):
        first, again = context.reusable(side.node)
        if side.kind.is_numeric and first is again:
            numbers.append(side.comparable_number())
        else:
            name = context.temporary()
            number = py.remember(name, Typed(first, side.kind).comparable_number())
            tests.append(py.binary(number, "is", py.constant(None)))
            numbers.append(py.name(name))
        texts.append(Typed(again, side.kind).text())
    either_is_text = tests[0] if len(tests) == 1 else ast.BinOp(tests[0], ast.BitOr(), tests[1])
    return py.choose(
        either_is_text, py.binary(texts[0], operator, texts[1]), py.binary(numbers[0], operator, numbers[1])
    )


def _binary(context: Context, node: s.Binary) -> Typed:
    left = context.compile(node.left)
    if node.operator in ("~", "!~"):
        test = matches(context, left.text(), node.right)
        return Typed(test if node.operator == "~" else py.negation(test), Kind.BOOL)
    right = context.compile(node.right)
    if node.operator in COMPARISONS:
        return Typed(comparison(context, node.operator, left, right), Kind.BOOL)
    if node.operator in "/%" and isinstance(node.right, s.Number) and not node.right.value:
        raise context.error("error: division by zero attempted" + (" in `%'" if node.operator == "%" else ""))
    return arithmetic(context, node.operator, left, right)


def _either(test: ast.expr, then: Typed, otherwise: Typed) -> Typed:
    kind = then.kind.join(otherwise.kind)
    return Typed(py.choose(test, then.to(kind), otherwise.to(kind)), kind)


def _conditional(context: Context, node: s.Conditional) -> Typed:
    return _either(
        condition(context, node.condition), context.compile(node.then), context.compile(node.otherwise)
    )


def _membership(context: Context, node: s.Membership) -> Typed:
    element = place(context, node.element).target
    assert isinstance(element, ast.Subscript)
    return Typed(py.binary(element.slice, "in", element.value), Kind.BOOL)


def assignment_parts(context: Context, node: s.Assign) -> tuple[Place, Typed]:
    """The place, whose `setup` must run first, and its new value. The right side goes first, as in gawk."""
    value = context.compile(node.value)
    target = place(context, node.target, reused=bool(node.operator))
    if not node.operator:
        return target, value
    if has_effects(node.value):
        first, again = context.reusable(value.node)
        target.setup.insert(0, first)
        value = Typed(again, value.kind)
    return target, arithmetic(context, node.operator, target.read, value)


def _assign(context: Context, node: s.Assign) -> Typed:
    target, value = assignment_parts(context, node)
    stored = target.assignment(value)
    return Typed(py.last(*target.setup, stored.node), stored.kind)


def _postfix(context: Context, node: s.Postfix) -> Typed:
    target, name = place(context, node.target, reused=True), context.temporary()
    before = arithmetic(context, "+", target.read, Typed(py.constant(0), Kind.INT))
    after = arithmetic(context, node.operator, Typed(py.remember(name, before.node), before.kind), ONE)
    return Typed(py.last(*target.setup, target.assignment(after).node, py.name(name)), before.kind)


def _getline(context: Context, node: s.Getline) -> Typed:
    if node.source:
        reading = py.call("read_record", py.constant(node.mode), context.text(node.source))
    else:
        reading = py.call("read_main")
    name = context.temporary()
    got_record = py.binary(py.call("type", py.remember(name, ast.YieldFrom(reading))), "is", py.name("str"))
    stored = place(context, node.target or s.whole_line()).assignment(Typed(py.name(name), Kind.INPUT))
    return Typed(py.choose(got_record, py.last(stored.node, ONE.node), py.name(name)), Kind.INT)


def initial_value(symbol: Symbol) -> ast.expr:
    return py.call("new_array", symbol.kind.unset()) if symbol.is_array else symbol.kind.unset()


def _argument(context: Context, node: Node, parameter: Symbol) -> ast.expr:
    if parameter.is_array:
        if isinstance(node, s.Variable) and not context.symbol(node.name).as_array:
            return fatal(f"attempt to use scalar parameter `{parameter.name}' as an array")
        return array(context, node)[1]
    return context.stored_in(parameter, builtins.value_or_array(context, node)).node


def invoke(context: Context, routine: Routine, arguments: list[ast.expr]) -> ast.expr:
    """A call, which gives a generator if the function may pause. Missing arguments are its locals."""
    parameters = list(routine.parameters.values())
    arguments = arguments + [initial_value(parameter) for parameter in parameters[len(arguments) :]]
    function = py.name("f_" + routine.definition.name)
    if not routine.recursive:
        return py.call(function, *arguments)
    if not (context.routine and context.routine.recursive):
        return py.call(function, ONE.node, *arguments)
    depth = py.name(DEPTH)
    chosen = py.choose(py.binary(depth, "%", py.constant(HOP)), function, py.call("through_driver", function))
    return py.call(chosen, py.binary(depth, "+", ONE.node), *arguments)


def _call_routine(context: Context, routine: Routine, nodes: list[Node]) -> Typed:
    pairs = zip(nodes, routine.parameters.values(), strict=False)
    arguments = [_argument(context, node, parameter) for node, parameter in pairs]
    if extra := [builtins.value_or_array(context, node).node for node in nodes[len(arguments) :]]:
        call = py.last(*extra, invoke(context, routine, arguments))
    else:
        call = invoke(context, routine, arguments)
    return Typed(ast.YieldFrom(call) if routine.waits else call, routine.result.kind)


def _call(context: Context, node: s.Call) -> Typed:
    if routine := context.analysis.routines.get(node.name):
        return _call_routine(context, routine, node.arguments)
    return Typed(fatal(f"function `{node.name}' not defined"), Kind.ANY)


def _indirect_call(context: Context, node: s.IndirectCall) -> Typed:
    name = context.temporary()
    choices = [py.last(py.remember(name, context.text(node.variable)), py.constant(None))]
    for routine in context.analysis.callees(node):
        is_named = py.binary(py.name(name), "==", py.constant(routine.definition.name))
        choices.append(
            py.all_of(is_named, py.group(_call_routine(context, routine, node.arguments).to(Kind.ANY)))
        )
    unknown = py.joined([py.constant("function `"), py.name(name), py.constant("' not defined")])
    return Typed(py.item(py.any_of(*choices, py.call("fatal", unknown)), 0), Kind.ANY)


RULES: dict[type, Callable[[Context, Any], Typed]] = {
    s.Number: _number,
    s.String: lambda context, node: Typed(py.constant(node.value), Kind.STRING),
    s.Regex: _regex,
    **dict.fromkeys((s.Variable, s.Element, s.Field), lambda context, node: place(context, node).read),
    s.Group: _group,
    s.Assign: _assign,
    s.Postfix: _postfix,
    s.Unary: _unary,
    s.Binary: _binary,
    s.Chain: _chain,
    s.Conditional: _conditional,
    s.Membership: _membership,
    s.Call: _call,
    s.IndirectCall: _indirect_call,
    s.Builtin: builtins.compile_call,
    s.Getline: _getline,
}
