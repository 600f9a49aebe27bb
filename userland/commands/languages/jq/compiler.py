"""Compiles a syntax tree to closures. The same rules serve plain expressions and path expressions."""

from collections.abc import Callable, Iterator
from itertools import count

from userland.commands.languages.floats import COMPARISONS
from userland.commands.languages.jq import calls, updates
from userland.commands.languages.jq import code as c
from userland.commands.languages.jq import syntax as s
from userland.commands.languages.jq.code import MANY, MAYBE, ONE, SAME, Code
from userland.commands.languages.jq.machine import Env, Runtime
from userland.commands.languages.jq.operators import BINARY, index
from userland.commands.languages.jq.paths import object_key
from userland.commands.languages.jq.scope import Located, Scope
from userland.commands.languages.jq.syntax import CompileError, Node
from userland.commands.languages.jq.values import NOTHING, REAL, JqError, Value, truthy
from userland.commands.languages.jq.writer import quote, to_string

MAX_NESTING = 200
MAX_NODES = 500_000

TRUE, FALSE = c.constant(True), c.constant(False)
TRUTH = Code(lambda value, env: value is not None and value is not False)


class Compiler:
    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.nesting = 0
        self.nodes = 0
        self.labels = count()

    def compile(self, node: Node, scope: Scope, tail: bool) -> Code:
        self.nesting += 1
        self.nodes += 1
        try:
            if self.nesting > MAX_NESTING or self.nodes > MAX_NODES:
                raise CompileError("program is too large, or nested too deeply")
            if rule := _CONTROL.get(type(node)):
                return rule(node, scope, tail)
            if scope.located:
                return scope.adapted(scope.in_mode(False).compile(node))
            return _VALUES[type(node)](node, scope)
        finally:
            self.nesting -= 1


def _index(node: s.Index, scope: Scope, tail: bool) -> Code:
    target, key = scope.compile(node.target), scope.plain(node.key)
    function: Callable[[Value, Value], Value] = _index_located if scope.located else index
    if node.optional:
        return c.apply(scope.runtime, _forgiving(function), [target, key], MAYBE)
    name = key.constant
    if scope.located or type(name) is not str:
        return c.apply(scope.runtime, function, [target, key])
    if target is SAME or target.kind is not ONE:
        return c.pipe(target, Code(lambda it, env: it.get(name) if type(it) is dict else index(it, name)))
    run = target.run
    return Code(lambda value, env: it.get(name) if type(it := run(value, env)) is dict else index(it, name))


def _index_located(located: Located, key: Value) -> Located:
    value, path = located
    if path is None:
        raise JqError(
            f"Invalid path expression near attempt to access element {quote(key)} of {quote(value)}"
        )
    return index(value, key), [*path, key]


def _forgiving(function: Callable[[Value, Value], Value]) -> Callable[[Value, Value], Value]:
    def attempt(value: Value, key: Value) -> Value:
        try:
            return function(value, key)
        except JqError:
            return NOTHING

    return attempt


def _pipe(node: s.Pipe, scope: Scope, tail: bool) -> Code:
    stages = [scope.compile(stage) for stage in node.stages[:-1]]
    return c.pipe(*stages, scope.compile(node.stages[-1], tail and all(stage.single for stage in stages)))


def _comma(node: s.Comma, scope: Scope, tail: bool) -> Code:
    return c.comma([*[scope.compile(item) for item in node.items[:-1]], scope.compile(node.items[-1], tail)])


def _if(node: s.If, scope: Scope, tail: bool) -> Code:
    condition = scope.plain(node.condition)
    tail = tail and condition.single
    return c.branch(condition, scope.compile(node.then, tail), scope.compile(node.otherwise, tail))


def _try(node: s.Try, scope: Scope, tail: bool) -> Code:
    body, handler = scope.compile(node.body), scope.compile(node.handler) if node.handler else c.EMPTY
    if node.retry:
        return c.attempt(body, handler, lambda value, error: value)
    if scope.located:
        return c.attempt(body, handler, lambda value, error: (error.value, None))
    return c.attempt(body, handler, lambda value, error: error.value)


def _bind(node: s.Bind, scope: Scope, tail: bool) -> Code:
    source = scope.plain(node.source)
    if source.constant is not NOTHING:
        return scope.seeing({**scope.names, node.name: source}).compile(node.body, tail)
    body = scope.binding(node.name).compile(node.body, tail and source.single)
    return c.bind(source if source.single else c.paced(scope.runtime, source), body)


def _label(node: s.Label, scope: Scope, tail: bool) -> Code:
    body, labels = scope.binding(node.name).compile(node.body), scope.compiler.labels
    stream = body.stream

    def run(value: Value, env: Env) -> Iterator[Value]:
        label = {"__jq": next(labels)}
        try:
            yield from stream(value, (label, env))
        except JqError as error:
            if error.value is not label:
                raise

    return Code(run, max(MANY, body.kind), body.single)


def _define(node: s.Define, scope: Scope, tail: bool) -> Code:
    return scope.seeing(calls.define(node.functions, scope.names, scope.depth)).compile(node.rest, tail)


def _is_boolean(node: Node) -> bool:
    return isinstance(node, s.Binary) and node.operator in ("and", "or", *COMPARISONS)


def _binary(node: s.Binary, scope: Scope, tail: bool) -> Code:
    operator = node.operator
    if operator == "//":
        is_true = (lambda located: truthy(located[0])) if scope.located else truthy
        return c.alternative(scope.compile(node.left), scope.compile(node.right), is_true)
    plain = scope.in_mode(False)
    left, right = plain.compile(node.left), plain.compile(node.right)
    if operator in ("and", "or"):
        second = right if _is_boolean(node.right) else c.pipe(right, TRUTH)
        code = c.branch(left, second, FALSE) if operator == "and" else c.branch(left, TRUE, second)
    elif left.kind is ONE and type(bound := right.constant) in REAL and (test := COMPARISONS.get(operator)):
        run, general = left.run, BINARY[operator]
        code = Code(lambda value, env: (test if type(it := run(value, env)) in REAL else general)(it, bound))
    elif operator == "==" and left.kind is ONE and type(text := right.constant) is str:
        run = left.run
        code = Code(lambda value, env: run(value, env) == text)
    else:
        code = c.apply(scope.runtime, BINARY[operator], [left, right])
    return scope.adapted(code)


def _variable(node: s.Variable, scope: Scope) -> Code:
    meaning = scope.names.get(node.name)
    if isinstance(meaning, int):
        return scope.entry(meaning)
    if isinstance(meaning, Code):
        return meaning
    if node.name == "$ENV":
        return scope.compile(s.Call("%env"))
    raise CompileError(f"{node.name.replace('*$', '$*label-')} is not defined", node.place)


def _array(node: s.Array, scope: Scope) -> Code:
    if not isinstance(node.body, s.Comma):
        return c.collect(scope.compile(node.body))
    items = [scope.compile(item) for item in node.body.items]
    if any(item.kind is not ONE for item in items):
        return c.collect(c.comma(items))
    runs = [item.run for item in items]
    return Code(lambda value, env: [run(value, env) for run in runs])


def _object(node: s.Object, scope: Scope) -> Code:
    parts = [scope.compile(part) for entry in node.entries for part in entry]
    if all(type(key.constant) is str for key in parts[::2]) and all(part.kind is ONE for part in parts):
        members = [(key.constant, part.run) for key, part in zip(parts[::2], parts[1::2], strict=True)]
        return Code(lambda value, env: {name: run(value, env) for name, run in members})

    def build(*flat: Value) -> Value:
        return {object_key(flat[at]): flat[at + 1] for at in range(0, len(flat), 2)}

    return c.apply(scope.runtime, build, parts, order=1)


def _template(node: s.Template, scope: Scope) -> Code:
    literals = [part.value for part in node.parts[::2] if isinstance(part, s.Constant)]
    layout = "%s".join(text.replace("%", "%%") for text in literals)
    parts = [scope.compile(part) for part in node.parts[1::2]]
    return c.apply(scope.runtime, lambda *values: layout % tuple(map(to_string, values)), parts)


_CONTROL: dict[type, Callable[..., Code]] = {
    s.Identity: lambda node, scope, tail: SAME,
    s.Index: _index,
    s.Pipe: _pipe,
    s.Comma: _comma,
    s.If: _if,
    s.Try: _try,
    s.Bind: _bind,
    s.Label: _label,
    s.Define: _define,
    s.Binary: _binary,
    s.Call: calls.compile_call,
    s.Fold: lambda node, scope, tail: updates.compile_fold(node, scope),
}
"""The rules for nodes that can hand a path on."""

_VALUES: dict[type, Callable[..., Code]] = {
    s.Constant: lambda node, scope: c.constant(node.value),
    s.Variable: _variable,
    s.Array: _array,
    s.Object: _object,
    s.Template: _template,
    s.Assign: updates.compile_assignment,
}
