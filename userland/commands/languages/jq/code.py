"""Compiled expressions, and the ways to join them.

Most expressions have exactly one output, and those compile to plain functions. Each combinator here
picks the cheapest form that its parts allow.
"""

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from userland.commands.languages.jq.machine import Env, Run, Runtime, Signal, Stream
from userland.commands.languages.jq.values import NOTHING, JqError, Value


class Kind(IntEnum):
    ONE = 0
    """`run` returns the value."""
    MAYBE = 1
    """`run` returns the value or NOTHING."""
    MANY = 2
    """`run` returns an iterable that is no longer than the data it walks."""
    SLOW = 3
    """`run` returns an iterable that may be endless and may carry signals."""


ONE, MAYBE, MANY, SLOW = Kind


@dataclass(slots=True)
class Code:
    run: Run
    kind: Kind = ONE
    single: bool = False
    """There is at most one output, whatever the kind."""
    constant: Value = NOTHING

    def __post_init__(self) -> None:
        self.single |= self.kind <= MAYBE

    def widened(self, kind: Kind) -> Run:
        """`run` in the calling convention of a kind that is at least as general."""
        run = self.run
        if kind <= MAYBE or self.kind >= MANY:
            return run
        if self.kind is ONE:
            return lambda value, env: (run(value, env),)
        return lambda value, env: () if (result := run(value, env)) is NOTHING else (result,)

    @property
    def stream(self) -> Run:
        return self.widened(SLOW)


SAME = Code(lambda value, env: value)
EMPTY = Code(lambda value, env: NOTHING, MAYBE)
ENVIRONMENT = Code(lambda value, env: env)


def constant(result: Value) -> Code:
    return Code(lambda value, env: result, constant=result)


def lookup(hops: int) -> Run:
    """Reads the entry that lies this far out in the environment."""
    if hops == 0:
        return lambda value, env: env[0]
    if hops == 1:
        return lambda value, env: env[1][0]
    if hops == 2:
        return lambda value, env: env[1][1][0]
    return lambda value, env: outer(env, hops)[0]


def outer(env: Env, hops: int) -> Env:
    for _ in range(hops):
        env = env[1]
    return env


def each(values: Stream, then: Callable[[Value], Stream]) -> Iterator[Value]:
    for value in values:
        if type(value) is Signal:
            yield value
        else:
            yield from then(value)


def gather(values: Stream) -> Generator[Signal, None, list[Value]]:
    items = []
    for value in values:
        if type(value) is Signal:
            yield value
        else:
            items.append(value)
    return items


def first_of(values: Stream) -> Generator[Signal, None, Value]:
    for value in values:
        if type(value) is not Signal:
            return value
        yield value
    return NOTHING


def pipe(*stages: Code) -> Code:
    if len(stages) == 1:
        return stages[0]
    # A balanced tree keeps a long pipeline shallow; leading plain stages stay outside any loop.
    middle = len(stages) // 2 if len(stages) > 8 else 1
    return _pipe(pipe(*stages[:middle]), pipe(*stages[middle:]))


def _pipe(left: Code, right: Code) -> Code:
    if left is SAME or right is SAME:
        return right if left is SAME else left
    first, second, kind = left.run, right.run, max(left.kind, right.kind)
    if left.kind is ONE:
        return Code(lambda value, env: second(first(value, env), env), kind, right.single)
    if left.kind is MAYBE:
        none = NOTHING if kind is MAYBE else ()
        return Code(
            lambda value, env: none if (item := first(value, env)) is NOTHING else second(item, env),
            kind,
            right.single,
        )

    def map_each(value: Value, env: Env) -> Iterator[Value]:
        for item in first(value, env):
            if type(item) is Signal:
                yield item
            elif (result := second(item, env)) is not NOTHING:
                yield result

    def expand_each(value: Value, env: Env) -> Iterator[Value]:
        for item in first(value, env):
            if type(item) is Signal:
                yield item
            else:
                yield from second(item, env)

    return Code(map_each if right.kind <= MAYBE else expand_each, kind, left.single and right.single)


def comma(items: Sequence[Code]) -> Code:
    if len(items) == 1:
        return items[0]
    parts = [(item.kind is ONE, item.run if item.kind is ONE else item.stream) for item in items]

    def run(value: Value, env: Env) -> Iterator[Value]:
        for plain, part in parts:
            if plain:
                yield part(value, env)
            else:
                yield from part(value, env)

    return Code(run, max(MANY, *(item.kind for item in items)))


def collect(body: Code) -> Code:
    stream = body.stream
    if body.kind is not SLOW:
        return Code(lambda value, env: list(stream(value, env)))

    def run(value: Value, env: Env) -> Iterator[Value]:
        yield (yield from gather(stream(value, env)))

    return Code(run, SLOW, single=True)


def branch(condition: Code, then: Code, otherwise: Code) -> Code:
    kind = max(condition.kind and max(condition.kind, MANY), then.kind, otherwise.kind)
    test, yes, no = condition.widened(condition.kind and SLOW), then.widened(kind), otherwise.widened(kind)
    single = condition.single and then.single and otherwise.single
    if condition.kind is not ONE:

        def for_each(value: Value, env: Env) -> Stream:
            return each(test(value, env), lambda it: (no if it is None or it is False else yes)(value, env))

        return Code(for_each, kind, single)
    if then is SAME and otherwise is EMPTY:
        return Code(
            lambda value, env: NOTHING if (it := test(value, env)) is False or it is None else value, MAYBE
        )

    def run(value: Value, env: Env) -> Value:
        outcome = test(value, env)
        return no(value, env) if outcome is False or outcome is None else yes(value, env)

    return Code(run, kind, single)


def bind(source: Code, body: Code) -> Code:
    """Runs `body` with each output of `source` added to the environment."""
    if source.kind is ONE:
        compute, inner = source.run, body.run
        return Code(lambda value, env: inner(value, (compute(value, env), env)), body.kind, body.single)
    values, stream = source.stream, body.stream
    return Code(
        lambda value, env: each(values(value, env), lambda item: stream(value, (item, env))),
        max(MANY, source.kind, body.kind),
        source.single and body.single,
    )


def attempt(body: Code, handler: Code, payload: Callable[[Value, JqError], Value]) -> Code:
    """`try`. `payload` makes the handler's input from the original input and the error."""
    kind = max(body.kind, handler.kind)
    tried, handle = body.widened(kind), handler.widened(kind)

    def plain(value: Value, env: Env) -> Value:
        try:
            return tried(value, env)
        except JqError as error:
            return handle(payload(value, error), env)

    def streaming(value: Value, env: Env) -> Iterator[Value]:
        try:
            yield from tried(value, env)
        except JqError as error:
            yield from handle(payload(value, error), env)

    return Code(plain if kind <= MAYBE else streaming, kind, body.single and handler.single)


def alternative(left: Code, right: Code, is_true: Callable[[Value], bool]) -> Code:
    """`left // right`."""
    kind = max(left.kind if left.kind is not MAYBE else ONE, right.kind)
    first, second = left.run, right.widened(kind)

    def plain(value: Value, env: Env) -> Value:
        result = first(value, env)
        return result if result is not NOTHING and is_true(result) else second(value, env)

    candidates = left.stream

    def streaming(value: Value, env: Env) -> Iterator[Value]:
        found = False
        for item in candidates(value, env):
            if type(item) is Signal:
                yield item
            elif is_true(item):
                found = True
                yield item
        if not found:
            yield from second(value, env)

    return Code(plain if kind <= MAYBE else streaming, kind, left.single and right.single)


def apply(
    runtime: Runtime,
    function: Callable[..., Any],
    arguments: Sequence[Code],
    kind: Kind = ONE,
    order: int = -1,
) -> Code:
    """Calls `function`, which returns as `kind` says, on each combination of the arguments' outputs.

    The last argument varies slowest, or the first if `order` is 1.
    """
    if all(argument.kind is ONE for argument in arguments):
        return Code(_plain_call(function, arguments, order), kind)
    streams = [argument.stream for argument in arguments[::order]]
    multiple = sum(not argument.single for argument in arguments)

    def run(value: Value, env: Env) -> Iterator[Value]:
        combinations = _product(streams, value, env)
        for chosen in runtime.paced(combinations) if multiple > 1 else combinations:
            if type(chosen) is Signal:
                yield chosen
            elif kind >= MANY:
                yield from function(*chosen[::order])
            elif (result := function(*chosen[::order])) is not NOTHING:
                yield result

    widest = max(SLOW if multiple > 1 else MANY, kind, *(argument.kind for argument in arguments))
    return Code(run, widest, not multiple and kind <= MAYBE)


def _plain_call(function: Callable[..., Any], arguments: Sequence[Code], order: int) -> Run:
    runs = [argument.run for argument in arguments]
    if len(runs) == 1:
        (only,) = runs
        if arguments[0] is SAME:
            return lambda value, env: function(value)
        return lambda value, env: function(only(value, env))
    if len(runs) == 2 and (order < 0 or arguments[0] is SAME):
        (left, right), fixed = runs, arguments[1].constant
        if fixed is not NOTHING:
            if arguments[0] is SAME:
                return lambda value, env: function(value, fixed)
            return lambda value, env: function(left(value, env), fixed)
        if arguments[0] is SAME:
            return lambda value, env: function(value, right(value, env))

        def right_first(value: Value, env: Env) -> Value:
            second = right(value, env)
            return function(left(value, env), second)

        return right_first
    runs = runs[::order]
    return lambda value, env: function(*[run(value, env) for run in runs][::order])


def _product(streams: list[Run], value: Value, env: Env) -> Iterator[Value]:
    """Lists with one output of each stream. A stream starts again for each choice before it."""
    chosen: list[Value] = [None] * len(streams)
    active = [iter(streams[0](value, env))]
    while active:
        for item in active[-1]:
            if type(item) is Signal:
                yield item
                continue
            chosen[len(active) - 1] = item
            if len(active) < len(streams):
                active.append(iter(streams[len(active)](value, env)))
                break
            yield chosen
        else:
            active.pop()


def paced(runtime: Runtime, code: Code) -> Code:
    """The same outputs, with pauses among them."""
    stream = code.stream
    return Code(lambda value, env: runtime.paced(stream(value, env)), SLOW, code.single)


def first(code: Code) -> Code:
    if code.kind <= MAYBE:
        return code
    stream = code.run
    if code.kind is MANY:
        return Code(lambda value, env: next(iter(stream(value, env)), NOTHING), MAYBE)

    def run(value: Value, env: Env) -> Iterator[Value]:
        if (item := (yield from first_of(stream(value, env)))) is not NOTHING:
            yield item

    return Code(run, SLOW, single=True)
