"""Compiles regular expressions and calls of the built-in functions."""

import ast
from collections.abc import Callable

from userland.commands.languages import python as py
from userland.commands.languages.awk import syntax as s
from userland.commands.languages.awk.analysis import WAITING_BUILTINS
from userland.commands.languages.awk.context import Context
from userland.commands.languages.awk.formatting import parse_layout
from userland.commands.languages.awk.kinds import Kind, Typed
from userland.commands.languages.awk.places import array, place
from userland.commands.languages.awk.strings import compile_regex
from userland.commands.languages.awk.syntax import Node
from userland.commands.languages.awk.values import Fatal
from userland.printf.conversions import FieldTooWideError
from userland.regex import LONG_LINE, Regex

_SIGNATURES = {
    **dict.fromkeys(("sin", "cos", "exp", "log", "sqrt", "atan2", "rand"), ("n", Kind.NUMBER)),
    **dict.fromkeys(("int", "srand", "and", "or", "xor", "compl", "lshift", "rshift"), ("n", Kind.WHOLE)),
    **dict.fromkeys(("index", "system", "close", "fflush", "systime"), ("s", Kind.INT)),
    **dict.fromkeys(("asort", "asorti"), ("aas", Kind.INT)),
    "toupper": ("s", Kind.STRING),
    "isarray": ("v", Kind.BOOL),
    "mkbool": ("b", Kind.BOOL),
    "strtonum": ("v", Kind.NUMBER),
    "substr": ("sn", Kind.STRING),
    "match": ("sra", Kind.INT),
    "gensub": ("rsvs", Kind.STRING),
    "split": ("safa", Kind.INT),
    "patsplit": ("sara", Kind.INT),
    "strftime": ("snb", Kind.STRING),
    "mktime": ("sb", Kind.INT),
}
"""A letter an argument, the last repeating: number, string, boolean, value, array, regex, field separator."""


def value_or_array(context: Context, node: Node) -> Typed:
    if isinstance(node, s.Variable) and (symbol := context.symbol(node.name)).is_array:
        return Typed(py.name(symbol.identifier), Kind.ANY)
    return context.compile(node)


def _fixed_regex(context: Context, node: Node) -> Regex | None:
    """The expression, if it is the same every time."""
    try:
        if isinstance(node, s.Regex | s.String):
            pattern = node.pattern if isinstance(node, s.Regex) else node.value
            expression = compile_regex(pattern, context.regex_flags)
            return None if context.mentions("IGNORECASE") else expression
    except Fatal as error:
        if isinstance(node, s.Regex):
            raise context.error("error: " + str(error).removeprefix("invalid regexp: ")) from None
    return None


def _regex(context: Context, node: Node) -> ast.expr:
    if expression := _fixed_regex(context, node):
        return context.constant(expression)
    return py.call("regex", py.constant(node.pattern) if isinstance(node, s.Regex) else context.text(node))


def matches(context: Context, text: ast.expr, pattern: Node) -> ast.expr:
    """Gives True or False."""
    expression = _fixed_regex(context, pattern)
    if expression and expression.literal is not None:
        return py.binary(py.constant(expression.literal), "in", text)
    if not expression:
        name = context.temporary()
        return py.method(py.last(py.remember(name, text), _regex(context, pattern)), "test", py.name(name))
    first, again = context.reusable(text)
    found = py.binary(
        py.call(context.constant(expression.ascii_test.search), again), "is not", py.constant(None)
    )
    usual = py.method(again if expression.required else first, "isascii")
    if expression.cautious is not expression:
        usual = py.all_of(usual, py.binary(py.call("len", again), "<", py.constant(LONG_LINE)))
    test = py.choose(usual, found, py.call(context.constant(expression.test), again))
    return (
        py.all_of(py.binary(py.constant(expression.required), "in", first), test)
        if expression.required
        else test
    )


def _separator(context: Context, node: Node) -> ast.expr:
    if isinstance(node, s.String) and len(node.value) < 2:
        return py.constant(node.value)
    if isinstance(node, s.Regex) and not node.pattern:
        return py.constant("")
    if isinstance(node, s.Regex | s.String):
        return _regex(context, node)
    return py.call("separator_of", context.compile(node).to(Kind.ANY))


def _filled_array(context: Context, node: Node) -> ast.expr:
    symbol, container = array(context, node)
    context.loosen(symbol)
    return container


_ARGUMENTS: dict[str, Callable[[Context, Node], ast.expr]] = {
    "n": lambda context, node: context.compile(node).number().to(Kind.NUMBER),
    "s": Context.text,
    "b": lambda context, node: context.compile(node).truth(),
    "v": lambda context, node: value_or_array(context, node).to(Kind.ANY),
    "a": _filled_array,
    "r": _regex,
    "f": _separator,
}


def compile_call(context: Context, node: s.Builtin) -> Typed:
    name, arguments = node.name, node.arguments
    if name in _INLINE and (typed := _INLINE[name](context, *arguments)):
        return typed
    letters, kind = _SIGNATURES[name]
    values = [_ARGUMENTS[letters[min(at, len(letters) - 1)]](context, it) for at, it in enumerate(arguments)]
    call = py.call("builtin_" + name, *values)
    return Typed(ast.YieldFrom(call) if name in WAITING_BUILTINS else call, kind)


def _length(context: Context, subject: Node) -> Typed:
    value = value_or_array(context, subject)
    if value.kind is Kind.ANY and not value.as_text:
        return Typed(py.call("builtin_length", value.node), Kind.INT)
    return Typed(py.call("len", value.text()), Kind.INT)


def _index(context: Context, text: Node, part: Node) -> Typed | None:
    if isinstance(part, s.Regex):
        raise context.error("fatal: index: regexp constant as second argument is not allowed", 2)
    if context.mentions("IGNORECASE"):
        return None
    return Typed(
        py.binary(py.method(context.text(text), "find", context.text(part)), "+", py.constant(1)), Kind.INT
    )


def _substr(context: Context, text: Node, *bounds: Node) -> Typed | None:
    numbers = [int(it.value) for it in bounds if isinstance(it, s.Number) and 1 <= it.value < 1e9]
    if len(numbers) < len(bounds):
        return None
    end = py.constant(sum(numbers) - 1) if len(numbers) == 2 else None
    return Typed(py.item(context.text(text), ast.Slice(py.constant(numbers[0] - 1), end, None)), Kind.STRING)


def _split(
    context: Context, text: Node, target: Node, separator: Node | None = None, *gaps: Node
) -> Typed | None:
    if gaps:
        return None
    parts = py.call("split_text", context.text(text), _separator(context, separator or s.Variable("FS")))
    symbol, container = array(context, target)
    context.admit(symbol, Kind.INPUT)
    layout = py.constant(not symbol.text_keys), py.constant(symbol.kind is Kind.INPUT)
    return Typed(py.call("fill", parts, container, *layout), Kind.INT)


def _substitution(everywhere: bool) -> Callable[[Context, Node, Node, Node], Typed]:
    def compile_it(context: Context, pattern: Node, replacement: Node, subject: Node) -> Typed:
        how = _regex(context, pattern), context.text(replacement)
        if isinstance(subject, s.String | s.Number):
            call = py.call("substitute", *how, context.text(subject), py.constant(everywhere))
            return Typed(py.item(call, 1), Kind.INT)
        target, name = place(context, subject, reused=True), context.temporary()
        outcome = py.remember(name, py.call("substitute", *how, target.read.text(), py.constant(everywhere)))
        stored = target.assignment(Typed(py.call("str", py.item(py.name(name), 0)), Kind.STRING))
        count = py.all_of(py.item(outcome, 1), py.last(stored.node, py.item(py.name(name), 1)))
        return Typed(py.last(*target.setup, count), Kind.INT)

    return compile_it


def sprintf(context: Context, layout: Node, *nodes: Node) -> Typed:
    values = [context.compile(node) for node in nodes]
    try:
        parsed = parse_layout(layout.value) if isinstance(layout, s.String) else None
    except FieldTooWideError:
        parsed = None
    template = parsed.template() if parsed and len(parsed.specs) == len(values) else None
    if parsed is None or template is None:
        arguments = [value.to(Kind.ANY) for value in values]
        return Typed(py.call("sprintf", context.text(layout), *arguments), Kind.STRING)
    pairs = list(zip(parsed.specs, values, strict=True))
    if all(spec.conversion == "s" or value.kind is Kind.INT for spec, value in pairs):
        arguments = [value.text() if spec.conversion == "s" else value.node for spec, value in pairs]
        return Typed(py.binary(py.constant(template), "%", py.group(*arguments)), Kind.STRING)
    arguments = [it.text() if spec.conversion == "s" else it.number().to(Kind.NUMBER) for spec, it in pairs]
    return Typed(
        py.call("quick_sprintf", context.text(layout), py.constant(template), *arguments), Kind.STRING
    )


def _tolower(context: Context, subject: Node) -> Typed:
    first, again = context.reusable(context.text(subject))
    is_odd = py.any_of(py.binary(py.constant("İ"), "in", first), py.binary(py.constant("Σ"), "in", again))
    return Typed(py.choose(is_odd, py.call("builtin_tolower", again), py.method(again, "lower")), Kind.STRING)


def _toupper(context: Context, subject: Node) -> Typed:
    first, again = context.reusable(context.text(subject))
    usual = py.method(first, "isascii")
    return Typed(py.choose(usual, py.method(again, "upper"), py.call("builtin_toupper", again)), Kind.STRING)


def _typeof(context: Context, subject: Node) -> Typed:
    if isinstance(subject, s.Field) and subject.constant != 0:
        first, again = context.reusable(context.number(subject.index))
        missing = py.binary(first, ">", py.call("len", py.name("fields")))
        described = py.call("type_of", py.call("field_value", again))
        return Typed(py.choose(missing, py.constant("unassigned"), described), Kind.STRING)
    return Typed(py.call("type_of", value_or_array(context, subject).to(Kind.ANY)), Kind.STRING)


_INLINE: dict[str, Callable[..., Typed | None]] = {
    "length": _length,
    "index": _index,
    "substr": _substr,
    "split": _split,
    "sub": _substitution(everywhere=False),
    "gsub": _substitution(everywhere=True),
    "sprintf": sprintf,
    "tolower": _tolower,
    "toupper": _toupper,
    "typeof": _typeof,
}
"""Each gives None to leave the call to the general function."""
