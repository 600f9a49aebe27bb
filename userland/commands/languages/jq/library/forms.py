"""The builtins that take filters, or that work on paths: each compiles its own call.

A form may return None, to leave a case that it has no quick way to run to the definition in jq.
"""

from collections.abc import Callable, Iterator
from functools import partial

from userland.commands.languages.jq import code as c
from userland.commands.languages.jq import syntax as s
from userland.commands.languages.jq.code import ENVIRONMENT, MANY, MAYBE, ONE, SAME, SLOW, Code
from userland.commands.languages.jq.machine import PAUSE, Env, Signal, Stream, depth_watch
from userland.commands.languages.jq.operators import entries, members, subtract
from userland.commands.languages.jq.paths import Owned, get_path, set_path
from userland.commands.languages.jq.scope import Located, Scope
from userland.commands.languages.jq.syntax import Node
from userland.commands.languages.jq.values import CONTAINERS, NOTHING, JqError, Value, compare, truthy
from userland.commands.languages.jq.writer import quote


def _children(located: Located) -> Stream:
    value, path = located
    if path is None:
        raise JqError(f"Invalid path expression near attempt to iterate through {quote(value)}")
    return [(child, [*path, key]) for key, child in entries(value)]


def _each(scope: Scope, optional: bool = False) -> Code:
    located, listing = scope.located, _children if scope.located else members
    if optional:
        code = Code(lambda it, env: listing(it) if type(it[0] if located else it) in CONTAINERS else (), MANY)
    else:
        code = Code(lambda it, env: it if type(it) is list else listing(it), MANY)
    # With a variable in reach, a loop's body can walk the same data again, and the work has no useful bound.
    return c.paced(scope.runtime, code) if scope.depth else code


def _recurse(scope: Scope) -> Code:
    located = scope.located

    def descend(value: Value, env: Env) -> Iterator[Value]:
        pending = [value]
        while pending:
            yield (value := pending.pop())
            if type(value[0] if located else value) in CONTAINERS:
                pending += reversed(list(_children(value) if located else members(value)))

    return c.paced(scope.runtime, Code(descend, MANY))


def _getpath(scope: Scope, path: Node) -> Code:
    def follow(located: Located, keys: Value) -> Located:
        return get_path(located[0], keys), None if located[1] is None else located[1] + keys

    return c.apply(scope.runtime, follow if scope.located else get_path, [SAME, scope.plain(path)])


def _counted(name: str, scope: Scope, amount: Node, source: Node) -> Code:
    """`limit` and `skip`."""
    code = scope.compile(source)
    stream, is_limit = code.stream, name == "limit"

    def run(value: Value, env: Env, left: Value) -> Iterator[Value]:
        if compare(left, 0) < 0:
            raise JqError(f"{name} doesn't support negative count")
        if is_limit and compare(left, 0) == 0:
            return
        for item in stream(value, env):
            if type(item) is Signal:
                yield item
                continue
            left = left - 1 if type(left) is int else subtract(left, 1)
            if is_limit or compare(left, 0) < 0:
                yield item
            if is_limit and (left <= 0 if type(left) is int else compare(left, 0) <= 0):
                return

    return c.apply(scope.runtime, run, [SAME, ENVIRONMENT, scope.plain(amount)], max(MANY, code.kind))


def _last(scope: Scope, source: Node) -> Code:
    code = scope.compile(source)
    stream = code.stream

    def run(value: Value, env: Env) -> Iterator[Value]:
        last = NOTHING
        for item in stream(value, env):
            if type(item) is Signal:
                yield item
            else:
                last = item
        if last is not NOTHING:
            yield last

    return c.first(Code(run, max(MANY, code.kind)))


def _until(scope: Scope, done: Node, update: Node) -> Code | None:
    test, step, beat = scope.plain(done), scope.compile(update), scope.runtime.beat
    if test.kind is not ONE or step.kind is not ONE:
        return None
    watch = depth_watch()

    def run(value: Value, env: Env) -> Iterator[Value]:
        for due in beat:
            if due:
                yield PAUSE
            if truthy(test.run(value, env)):
                break
            watch(value := step.run(value, env))
        yield value

    return Code(run, SLOW, single=True)


def _map(scope: Scope, function: Node) -> Code:
    plain = scope.in_mode(False)
    body = plain.compile(function)
    run = body.run
    if scope.depth or body.kind > MAYBE:
        return scope.adapted(c.collect(c.pipe(_each(plain), body)))
    return scope.adapted(
        Code(lambda value, env: [it for item in members(value) if (it := run(item, env)) is not NOTHING])
    )


def _walk(scope: Scope, function: Node) -> Code | None:
    body = scope.in_mode(False).compile(function)
    if body.kind > MAYBE:
        return None
    run = body.run

    def visit(value: Value, env: Env) -> Value:
        if type(value) is list:
            value = [it for item in value if (it := visit(item, env)) is not NOTHING]
        elif type(value) is dict:
            value = {key: it for key, item in value.items() if (it := visit(item, env)) is not NOTHING}
        return run(value, env)

    return scope.adapted(Code(visit, body.kind))


def _keyed(name: str, scope: Scope, key: Node) -> Code:
    """`sort_by` and its kin hand the native function an array of keys."""
    is_plain = scope.in_mode(False).compile(key).kind is ONE
    return scope.compile(s.Call(f"%_{name}", [s.Call("%map", [key if is_plain else s.Array(key)])]))


def _substitute(scope: Scope, pattern: Node, replacement: Node, flags: Node) -> Code | None:
    fixed = scope.in_mode(False).compile(replacement).constant
    if type(fixed) is not str:
        return None
    return scope.compile(s.Call("%_replace", [pattern, s.Constant(fixed), flags]))


def _fromstream(scope: Scope, source: Node) -> Code:
    code = scope.in_mode(False).compile(source)
    events = code.stream

    def run(value: Value, env: Env) -> Iterator[Value]:
        built: Value = None
        owned: Owned = {}
        for event in events(value, env):
            if type(event) is Signal:
                yield event
                continue
            if type(event) is not list or not event or type(event[0]) is not list:
                raise JqError(f"{quote(event)} is not a streaming event")
            if len(event) == 2:
                built = set_path(built, event[0], event[1], owned)
            if len(event[0]) == (len(event) != 2):
                yield built
                built, owned = None, {}

    return scope.adapted(Code(run, max(MANY, code.kind)))


FORMS: dict[str, Callable[..., Code | None]] = {
    "empty/0": lambda scope: c.EMPTY,
    "_each/0": _each,
    "_each_if_any/0": partial(_each, optional=True),
    "recurse/0": _recurse,
    "path/1": lambda scope, target: scope.adapted(scope.paths(target)),
    "getpath/1": _getpath,
    "first/1": lambda scope, source: c.first(scope.compile(source)),
    "last/1": _last,
    "limit/2": partial(_counted, "limit"),
    "skip/2": partial(_counted, "skip"),
    "until/2": _until,
    "map/1": _map,
    "walk/1": _walk,
    "sub/3": _substitute,
    "fromstream/1": _fromstream,
    **{
        f"{name}/1": partial(_keyed, name)
        for name in ("sort_by", "group_by", "unique_by", "min_by", "max_by")
    },
}
