"""Compiles assignments, `reduce` and `foreach`.

Values are immutable, which would make `reduce .[] as $x ({}; .[$x] += 1)` copy its state at every step. So a
`reduce` keeps the set of containers that only it has seen, changes those in place, and gives them up whenever
an expression might have let one out.
"""

from collections.abc import Iterator
from enum import IntEnum

from userland.commands.languages.jq import code as c
from userland.commands.languages.jq import syntax as s
from userland.commands.languages.jq.code import ONE, SAME, SLOW, Code
from userland.commands.languages.jq.machine import PAUSE, Env, Signal, depth_watch
from userland.commands.languages.jq.operators import BINARY, add
from userland.commands.languages.jq.paths import Owned, delete_paths, get_path, set_path
from userland.commands.languages.jq.scope import Scope
from userland.commands.languages.jq.syntax import Node
from userland.commands.languages.jq.values import CONTAINERS, NOTHING, Value, truthy

_OWNED = "$ owned"
_NONE_OWNED = Code(lambda value, env: {})


class _Reach(IntEnum):
    """How much of its input an expression's output may hold."""

    NOTHING = 0
    PARTS = 1
    WHOLE = 2


def _reach(node: Node) -> _Reach:
    match node:
        case s.Constant() | s.Variable() | s.Template():
            return _Reach.NOTHING
        case s.Index():
            return min(_reach(node.target), _Reach.PARTS)
        case s.Pipe():
            return min(map(_reach, node.stages))
        case s.Binary():
            return max(_reach(node.left), _reach(node.right))
        case s.If():
            return max(_reach(node.then), _reach(node.otherwise))
        case s.Comma():
            return max(map(_reach, node.items))
        case s.Array():
            return _reach(node.body)
        case s.Object():
            return max(_reach(value) for _, value in node.entries)
    return _Reach.WHOLE


def _give_up(root: Value, owned: Owned, result: Value) -> Value:
    owned.clear()
    return result


def _give_up_if_held(root: Value, owned: Owned, result: Value) -> Value:
    if type(result) in CONTAINERS:
        owned.clear()
    return result


def _give_up_parts(root: Value, owned: Owned, result: Value) -> Value:
    if type(result) in CONTAINERS:
        keep_root = id(root) in owned
        owned.clear()
        if keep_root:
            owned[id(root)] = root
    return result


def _guarded(node: Node, scope: Scope, owned: Code, reach: _Reach | None = None) -> Code:
    """Compile an expression that reads the state."""
    code = scope.compile(node)
    reach = _reach(node) if reach is None else reach
    if owned is _NONE_OWNED or (code.single and reach is _Reach.NOTHING):
        return code
    # After one of several outputs, the expression goes on to read the state as it was.
    release = _give_up if not code.single else _give_up_parts if reach is _Reach.PARTS else _give_up_if_held
    watch = depth_watch()

    def run(root: Value, mine: Owned, result: Value) -> Value:
        watch(result)
        return release(root, mine, result)

    return c.apply(scope.runtime, run, [SAME, owned, code])


def _add_in_place(old: Value, owned: Owned, extra: Value) -> Value:
    kind = type(old)
    if kind not in CONTAINERS or kind is not type(extra):
        return add(old, extra)
    if id(old) not in owned:
        old = old.copy()
        owned[id(old)] = old
    (old.extend if kind is list else old.update)(extra)
    return old


def compile_assignment(node: s.Assign, scope: Scope, owned: Code = _NONE_OWNED) -> Code:
    target = scope.paths(node.target)
    if node.operator == "|=":
        return _modification(c.collect(target), scope.compile(node.source), scope, owned)
    operator = node.operator[:-1]
    combine = (lambda old, new: old if truthy(old) else new) if operator == "//" else BINARY.get(operator)

    def assign_one(root: Value, mine: Owned, path: list[Value], new: Value) -> Value:
        if len(path) == 1 and type(root) is dict and type(key := path[0]) is str:
            if combine:
                new = (
                    _add_in_place(root.get(key), mine, new)
                    if operator == "+"
                    else combine(root.get(key), new)
                )
            if id(root) not in mine:
                root = root.copy()
                mine[id(root)] = root
            root[key] = new
            return root
        if operator == "+":
            new = _add_in_place(get_path(root, path), mine, new)
        elif combine:
            new = combine(get_path(root, path), new)
        return set_path(root, path, new, mine)

    def assign_all(root: Value, mine: Owned, paths: list[Value], new: Value) -> Value:
        for path in paths:
            root = assign_one(root, mine, path, new)
        return root

    source = _guarded(node.source, scope, owned)
    if target.kind is not ONE or source.kind is not ONE:
        return c.apply(scope.runtime, assign_all, [SAME, owned, c.collect(target), source])
    find, compute, fetch = target.run, source.run, owned.run

    def run(value: Value, env: Env) -> Value:
        new = compute(value, env)
        return assign_one(value, fetch(value, env), find(value, env), new)

    return Code(run)


def _modification(paths: Code, update: Code, scope: Scope, owned: Code) -> Code:
    """`|=`: each path gets the first output of `update`, and is deleted if there is none."""
    first = c.first(update)
    change, is_slow = first.run, first.kind is SLOW
    watch = depth_watch()

    def steps(root: Value, env: Env, mine: Owned, targets: list[Value]) -> Iterator[Value]:
        doomed = []
        for path in targets:
            old = get_path(root, path)
            if id(old) in mine:
                _give_up_parts(root, mine, old)
            new = (yield from c.first_of(change(old, env))) if is_slow else change(old, env)
            if old is root:
                mine.clear()
            if new is NOTHING:
                doomed.append(path)
            else:
                watch(new)
                root = set_path(root, path, new, mine)
        yield delete_paths(root, doomed) if doomed else root

    arguments = [SAME, c.ENVIRONMENT, owned, paths]
    if not is_slow:
        return c.apply(scope.runtime, lambda *values: next(steps(*values)), arguments)
    return Code(c.apply(scope.runtime, steps, arguments, SLOW).run, SLOW, single=True)


def _in_place(node: Node, scope: Scope) -> Code:
    """Compile the body of a `reduce`, whose input is the state."""
    level = scope.names[_OWNED]
    assert isinstance(level, int)
    owned = scope.entry(level)
    match node:
        case s.Identity():
            return SAME
        case s.Assign():
            return compile_assignment(node, scope, owned)
        case s.Binary(operator="+", left=s.Identity()):
            extra = _guarded(node.right, scope, owned)
            if extra.kind is not ONE:
                return c.apply(scope.runtime, _add_in_place, [SAME, owned, extra])
            compute, fetch = extra.run, owned.run
            return Code(lambda value, env: _add_in_place(value, fetch(value, env), compute(value, env)))
        case s.Call("setpath", [path, source]) if node.signature not in scope.names:
            arguments = [
                SAME,
                _guarded(path, scope, owned, _Reach.NOTHING),
                _guarded(source, scope, owned),
                owned,
            ]
            return c.apply(scope.runtime, set_path, arguments)
        case s.Pipe():
            return c.pipe(*[_in_place(stage, scope) for stage in node.stages])
        case s.If():
            condition = _guarded(node.condition, scope, owned, _Reach.NOTHING)
            return c.branch(condition, _in_place(node.then, scope), _in_place(node.otherwise, scope))
        case s.Bind():
            return c.bind(_guarded(node.source, scope, owned), _in_place(node.body, scope.binding(node.name)))
    return _guarded(node, scope, owned, _Reach.WHOLE)


def compile_fold(node: s.Fold, scope: Scope) -> Code:
    start, source = scope.compile(node.start), scope.plain(node.source)
    inner = scope.binding(_OWNED).binding(node.name)
    if node.extract:
        return _foreach(start, source, inner.compile(node.update), inner.compile(node.extract), scope)
    update = inner.compile(node.update) if scope.located else _in_place(node.update, inner)
    items, is_plain, null = source.stream, update.kind is ONE, (None, None) if scope.located else None
    step, beat = update.run if is_plain else update.stream, scope.runtime.beat

    def reduce(value: Value, env: Env, state: Value) -> Iterator[Value]:
        outer: Env = ({}, env)
        for item, due in zip(items(value, env), beat, strict=False):
            if due:
                yield PAUSE
            if type(item) is Signal:
                yield item
            elif is_plain:
                state = step(state, (item, outer))
            else:
                states = yield from c.gather(step(state, (item, outer)))
                state = states[-1] if states else null
        yield state

    code = c.apply(scope.runtime, reduce, [SAME, c.ENVIRONMENT, start], SLOW)
    return Code(code.run, SLOW, start.single)


def _foreach(start: Code, source: Code, update: Code, extract: Code, scope: Scope) -> Code:
    items, step, emit = source.stream, update.stream, extract.stream
    runtime, null = scope.runtime, (None, None) if scope.located else None

    watch = depth_watch()

    def foreach(value: Value, env: Env, state: Value) -> Iterator[Value]:
        for item in runtime.paced(items(value, env)):
            if type(item) is Signal:
                yield item
                continue
            inner = (item, (None, env))
            states, state = step(state, inner), null
            for result in states:
                if type(result) is Signal:
                    yield result
                else:
                    watch(state := result)
                    yield from emit(state, inner)

    return c.apply(runtime, foreach, [SAME, c.ENVIRONMENT, start], SLOW)
