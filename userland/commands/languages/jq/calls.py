"""Compiles function calls.

A function that is not recursive is inlined, so that `map(.a)` costs what `[.[] | .a]` does. The others share
one body, which the driver runs.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field

from userland.commands.languages.jq import code as c
from userland.commands.languages.jq import library
from userland.commands.languages.jq.code import SAME, SLOW, Code
from userland.commands.languages.jq.machine import Env, Run, Signal, Stream, depth_watch
from userland.commands.languages.jq.scope import Argument, Definition, Names, Scope
from userland.commands.languages.jq.syntax import Call, CompileError, Function, Node
from userland.commands.languages.jq.values import NOTHING, JqError, Value

INLINE_NODES = 20_000
INLINE_NESTING = 60
MAX_CHAIN = 2000
_CHAIN = "$ chain"


def define(functions: Iterable[Function], names: Names, depth: int) -> Names:
    for function in functions:
        names = dict(names)
        names[function.signature] = Definition(function, names, depth)
    return names


def compile_call(node: Call, scope: Scope, tail: bool) -> Code:
    signature = node.signature.removeprefix("%")
    meaning = scope.names.get(node.signature)
    if isinstance(meaning, Argument):
        return scope.seeing(meaning.names).compile(meaning.node, tail)
    if isinstance(meaning, int):
        return _call_closure(meaning, scope, tail)
    if isinstance(meaning, Definition):
        compiler = scope.compiler
        if meaning.function.recursive or compiler.nodes > INLINE_NODES or compiler.nesting > INLINE_NESTING:
            return _call_shared(meaning, node.arguments, scope, tail)
        return _inline(meaning, node.arguments, scope, tail)
    if form := library.FORMS.get(signature):
        code = form(scope, *node.arguments)
        if code is not None:
            return code
    if function := library.defined_in_jq(signature):
        definition = Definition(function, {}, 0)
        return _inline(definition, node.arguments, scope, tail)
    if native := library.native(signature, scope.runtime):
        plain = scope.in_mode(False)
        arguments = [SAME, *[plain.compile(argument) for argument in node.arguments]]
        return scope.adapted(c.apply(scope.runtime, native.function, arguments, native.kind))
    raise CompileError(f"{signature} is not defined", node.place)


def _value_arguments(function: Function, arguments: list[Node]) -> list[tuple[str, Node]]:
    pairs = zip(function.parameters, arguments, strict=True)
    return [(name, argument) for name, argument in pairs if name[0] == "$"]


def _inline(definition: Definition, arguments: list[Node], scope: Scope, tail: bool) -> Code:
    function, names, sources = definition.function, dict(definition.names), []
    for name, argument in zip(function.parameters, arguments, strict=True):
        names[name.removeprefix("$") + "/0"] = Argument(argument, scope.names)
    for name, argument in _value_arguments(function, arguments):
        source = scope.plain(argument)
        if source.constant is NOTHING:
            names[name] = scope.depth
            scope = scope.binding("")
            sources.append(source)
        else:
            names[name] = source
    code = scope.seeing(names).compile(function.body, tail and all(source.single for source in sources))
    for source in reversed(sources):
        code = c.bind(source, code)
    return code


@dataclass(slots=True)
class _Closure:
    """A filter passed to a shared body. It is compiled as a path expression only if it is used as one."""

    node: Node
    scope: Scope
    compiled: dict[bool, Code] = field(default_factory=dict)

    def code(self, located: bool) -> Code:
        if located not in self.compiled:
            code = self.scope.in_mode(located).compile(self.node)
            self.compiled[located] = Code(code.stream, max(code.kind, c.MANY))
        return self.compiled[located]


def _call_closure(level: int, scope: Scope, tail: bool) -> Code:
    fetch, located, call = scope.entry(level).run, scope.located, scope.runtime.call

    def run(value: Value, env: Env) -> Stream:
        closure, its_env = fetch(value, env)
        try:
            code = closure.code(located)
        except CompileError as error:
            raise JqError(str(error)) from None
        if code.kind is not SLOW:
            return code.run(value, its_env)  # type: ignore[no-any-return]
        return (Signal((code.run, value, its_env), True),) if tail else call(code.run, value, its_env)

    return Code(run, SLOW)


def _passed_on(argument: Node, scope: Scope) -> int | None:
    """The level of the closure that an argument merely names."""
    level = scope.names.get(argument.signature) if isinstance(argument, Call) else None
    return level if isinstance(level, int) else None


def _pass_filter(argument: Node, scope: Scope) -> Run:
    if (level := _passed_on(argument, scope)) is not None:
        return scope.entry(level).run
    closure = _Closure(argument, scope)
    closure.code(False)
    return lambda value, env: (closure, env)


def _filter_arguments(function: Function, arguments: list[Node]) -> list[tuple[str, Node]]:
    """`$name` is also the filter `name`, but a closure keeps its environment alive: pass one only if used."""
    pairs = zip(function.parameters, arguments, strict=True)
    return [
        (name.lstrip("$") + "/0", it)
        for name, it in pairs
        if name[0] != "$" or name[1:] + "/0" in function.calls
    ]


def _chain_length(filters: list[tuple[str, Node]], scope: Scope, hops: int) -> Run:
    """Closures hold environments that hold closures. Python frees that recursively, so it is bounded."""
    level = scope.names.get(_CHAIN)
    so_far = scope.entry(level).run if isinstance(level, int) else c.constant(0).run
    growth = hops + 1 if any(_passed_on(argument, scope) is None for _, argument in filters) else 0

    def run(value: Value, env: Env) -> Value:
        if (length := so_far(value, env) + growth) > MAX_CHAIN:
            raise JqError("Filters passed as arguments are nested too deeply")
        return length

    return run


def _shared_body(definition: Definition, entries: list[str], scope: Scope) -> list[Run]:
    if scope.located not in definition.bodies:
        cell = definition.bodies[scope.located] = []
        inner = Scope(scope.compiler, definition.names, definition.depth, scope.located)
        for name in entries:
            inner = inner.binding(name)
        cell.append(inner.compile(definition.function.body, tail=True).stream)
    return definition.bodies[scope.located]


def _call_shared(definition: Definition, arguments: list[Node], scope: Scope, tail: bool) -> Code:
    function, hops, call = definition.function, scope.depth - definition.depth, scope.runtime.call
    filters, values = _filter_arguments(function, arguments), _value_arguments(function, arguments)
    makers = [(name, _pass_filter(argument, scope)) for name, argument in filters]
    if filters:
        makers.append((_CHAIN, _chain_length(filters, scope, hops)))
    cell = _shared_body(definition, [name for name, _ in (*makers, *values)], scope)
    sources = [scope.plain(argument) for _, argument in values]
    tail = tail and all(source.single for source in sources)
    watch_input, watch_argument = depth_watch(), depth_watch()

    def enter(value: Value, env: Env, *items: Value) -> Stream:
        inner = c.outer(env, hops)
        for _, make in makers:
            inner = (make(value, env), inner)
        for item in items:
            watch_argument(item)
            inner = (item, inner)
        watch_input(value)
        return (Signal((cell[0], value, inner), True),) if tail else call(cell[0], value, inner)

    if not sources:
        return Code(enter, SLOW)
    return c.apply(scope.runtime, enter, [SAME, c.ENVIRONMENT, *sources], SLOW, order=1)
