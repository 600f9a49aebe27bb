"""Compiles reading and writing of variables, elements and fields."""

import ast
from collections.abc import Callable
from dataclasses import dataclass, field

from userland.commands.languages import python as py
from userland.commands.languages.awk import syntax as s
from userland.commands.languages.awk.analysis import NUMERIC_SPECIALS, SPLITTING, TEXT_SPECIALS, Symbol
from userland.commands.languages.awk.columns import LAST
from userland.commands.languages.awk.context import Context, fatal
from userland.commands.languages.awk.kinds import Kind, Typed
from userland.commands.languages.awk.syntax import Node

FIELDS, LINE = "fields", "line"


@dataclass(slots=True)
class Place:
    read: Typed
    accept: Callable[[Typed], Typed]
    """Brings a value into the form in which it is stored."""
    store: Callable[[ast.expr], ast.expr]
    """Stores an accepted value, and gives it."""
    target: ast.expr | None = None
    """The place as the left side of a Python assignment, if it can be one."""
    setup: list[ast.expr] = field(default_factory=list)
    """Works out the subscripts. It comes before `read` and `store`."""

    def assignment(self, value: Typed) -> Typed:
        accepted = self.accept(value)
        return Typed(self.store(accepted.node), accepted.kind)

    def statement(self, value: Typed) -> ast.stmt:
        node = self.accept(value).node
        return py.assign(self.target, node) if self.target else py.do(self.store(node))


def place(context: Context, node: Node, reused: bool = False) -> Place:
    """With `reused`, the place can be both read and written, with its subscripts worked out only once."""
    setup: list[ast.expr] = []

    def keep(part: ast.expr) -> ast.expr:
        if not reused:
            return part
        first, again = context.reusable(part)
        if first is not again:
            setup.append(first)
        return again

    if isinstance(node, s.Variable):
        return _variable(context, context.symbol(node.name))
    if isinstance(node, s.Field):
        found = _line(context) if node.constant == 0 else _field(context, node, keep)
    else:
        assert isinstance(node, s.Element)
        symbol, container, key = subscript(context, node)
        container, key = keep(container), keep(key)
        found = Place(
            Typed(py.item(container, key), symbol.kind),
            lambda value: context.stored_in(symbol, value),
            lambda value: py.call("store", value, container, key),
            py.item(container, key),
        )
    found.setup = setup
    return found


def _as_string(value: Typed) -> Typed:
    return value if value.kind is Kind.STRING else Typed(py.call("str", value.text()), Kind.STRING)


def _as_number(value: Typed) -> Typed:
    return Typed(py.call("builtin_int", value.number().node), Kind.WHOLE)


def _as_any(value: Typed) -> Typed:
    return Typed(value.to(Kind.ANY), Kind.ANY)


def _variable(context: Context, symbol: Symbol) -> Place:
    name, identifier = symbol.name, symbol.identifier
    if symbol.is_array:
        failure = fatal(f"attempt to use array `{name}' in a scalar context")
        return Place(Typed(failure, Kind.ANY), _as_any, lambda value: failure)
    if name == "NF":
        count = Typed(py.call("len", py.name(FIELDS)), Kind.INT)
        return Place(count, _as_number, lambda value: py.call("set_field_count", value))
    read = Typed(py.name(identifier), symbol.kind)
    if name in SPLITTING or name == "OFS":
        accept = _as_any if name == "IGNORECASE" else _as_string
        return Place(read, accept, lambda value: py.call("set_special", value, py.constant(name)))
    return Place(
        read,
        _as_string if name in TEXT_SPECIALS else lambda value: context.stored_in(symbol, value),
        lambda value: py.remember(identifier, value),
        read.node,
    )


def _line(context: Context) -> Place:
    analysis, line = context.analysis, py.name(LINE)
    read = Typed(line, Kind.INPUT)
    if analysis.changes_record:
        text = py.any_of(line, py.call("rebuild")) if analysis.changes_fields else line
        read = Typed(py.call("field_value", py.constant(0)), Kind.ANY, text)
    return Place(read, _as_any, lambda value: py.call("set_line", value))


def column(number: int) -> ast.expr:
    return py.name(f"column{number}")


def _field(context: Context, node: s.Field, keep: Callable[[ast.expr], ast.expr]) -> Place:
    fields, number = py.name(FIELDS), keep(context.number(node.index))
    if context.in_columns:
        text: ast.expr = column(node.constant or LAST)
    elif isinstance(node.index, s.Variable) and node.index.name in context.current_fields:
        text = context.current_fields[node.index.name]
    elif (position := node.constant) is not None:
        exists = py.binary(py.call("len", fields), ">=", py.constant(position))
        text = py.choose(exists, py.item(fields, position - 1), py.constant(""))
    elif node.is_last:
        text = py.choose(fields, py.item(fields, -1), py.call("rebuild"))
    else:
        first, again = context.reusable(number)
        exists = ast.Compare(py.constant(1.0), [ast.LtE(), ast.LtE()], [first, py.call("len", fields)])
        found = py.item(fields, py.binary(py.call("int", again), "-", py.constant(1)))
        text = py.choose(exists, found, py.call("field", again))
    read = Typed(text, Kind.INPUT)
    if context.analysis.may_be_assigned(node):
        formats_differ = context.mentions("OFMT") or context.mentions("CONVFMT")
        as_input = read.number().node
        read = Typed(py.call("field_value", number), Kind.ANY, None if formats_differ else text)
        if node.constant:
            changed = ast.Compare(py.constant(node.constant), [ast.In()], [py.name("assigned")])
            read.as_number = py.choose(changed, read.number().node, as_input)
    return Place(read, _as_any, lambda value: py.call("set_field", value, number))


def array(context: Context, node: Node) -> tuple[Symbol, ast.expr]:
    """An expression that must give an array, with the symbol that describes the contents."""
    if isinstance(node, s.Element):
        context.descend()
        symbol, container, key = subscript(context, node)
        context.depth -= 1
        context.loosen(symbol)
        return symbol, py.call("subarray", container, key)
    if not isinstance(node, s.Variable):
        return Symbol("", kind=Kind.ANY, text_keys=True), fatal("attempt to use a scalar value as array")
    symbol = context.symbol(node.name)
    if symbol.is_array and symbol.name not in (*TEXT_SPECIALS, *NUMERIC_SPECIALS):
        return symbol, py.name(symbol.identifier)
    context.loosen(symbol)
    return symbol, py.remember(symbol.identifier, py.call("as_array", py.name(symbol.identifier)))


def subscript(context: Context, node: s.Element) -> tuple[Symbol, ast.expr, ast.expr]:
    """The array's symbol, the array and the key."""
    symbol, container = array(context, node.array)
    first, *others = [context.compile(part) for part in node.subscripts]
    if others or first.kind > Kind.WHOLE:
        context.use_text_keys(symbol)
    if not others:
        return symbol, container, first.text() if symbol.text_keys else first.node
    parts = [first.text()]
    for other in others:
        parts += py.name("v_SUBSEP"), other.text()
    return symbol, container, py.joined(parts)
