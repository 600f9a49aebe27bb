"""Arithmetic, comparison and indexing of values."""

import math
from collections.abc import Callable, Iterable

from userland.commands.languages.floats import COMPARISONS
from userland.commands.languages.jq.values import (
    EXACT,
    MAX_DEPTH,
    NUMERIC,
    REAL,
    JqError,
    Number,
    Value,
    compare,
    double,
    equal,
    literal,
    number,
    sort_key,
    type_name,
)
from userland.commands.languages.jq.writer import describe, pair_error, type_error

MAX_STRING = 1 << 28
Operator = Callable[[Value, Value], Value]


def add(left: Value, right: Value) -> Value:
    kind = type(left)
    if kind is type(right):
        if kind is int:
            if -EXACT < left < EXACT and -EXACT < (total := left + right) < EXACT:
                return total
        elif kind is str or kind is list:
            return left + right
        elif kind is dict:
            return {**left, **right}
    if kind in NUMERIC and type(right) in NUMERIC:
        return number(double(left) + double(right))
    if left is None or right is None:
        return right if left is None else left
    raise pair_error(left, right, "cannot be added")


def subtract(left: Value, right: Value) -> Value:
    kind = type(left)
    if kind is int and type(right) is int and -EXACT < left < EXACT and -EXACT < left - right < EXACT:
        return left - right
    if kind in NUMERIC and type(right) in NUMERIC:
        return number(double(left) - double(right))
    if kind is list and type(right) is list:
        unwanted = {sort_key(item) for item in right}
        return [item for item in left if sort_key(item) not in unwanted]
    raise pair_error(left, right, "cannot be subtracted")


def multiply(left: Value, right: Value) -> Value:
    kind, other = type(left), type(right)
    if kind is int and other is int and (product := left * right) and -EXACT < product < EXACT:
        return product
    if kind in NUMERIC and other in NUMERIC:
        return number(double(left) * double(right))
    if kind is dict and other is dict:
        return _merge(left, right)
    if kind is str and other in NUMERIC:
        return _repeat(left, double(right))
    if other is str and kind in NUMERIC:
        return _repeat(right, double(left))
    raise pair_error(left, right, "cannot be multiplied")


def _repeat(text: str, times: float) -> str | None:
    if not times >= 0:
        return None
    if len(text) * times > MAX_STRING:
        raise JqError("Repeat string result too long")
    return text and text * int(times)


def _merge(left: dict[str, Value], right: dict[str, Value]) -> Value:
    merged = dict(left)
    pending = [(merged, right, 0)]
    while pending:
        target, source, depth = pending.pop()
        if depth > MAX_DEPTH:
            raise JqError("Object merge too deep")
        for name, value in source.items():
            if type(value) is dict and type(target.get(name)) is dict:
                target[name] = dict(target[name])
                pending.append((target[name], value, depth + 1))
            else:
                target[name] = value
    return merged


def divide(left: Value, right: Value) -> Value:
    if type(left) in NUMERIC and type(right) in NUMERIC:
        if not (divisor := double(right)):
            raise pair_error(left, right, "cannot be divided because the divisor is zero")
        return number(double(left) / divisor)
    if type(left) is str and type(right) is str:
        return left.split(right) if left and right else list(left)
    raise pair_error(left, right, "cannot be divided")


def remainder(left: Value, right: Value) -> Value:
    if type(left) is int and type(right) is int and 0 <= left < EXACT and right > 0:
        return left % right
    if type(left) not in NUMERIC or type(right) not in NUMERIC:
        raise pair_error(left, right, "cannot be divided (remainder)")
    a, b = double(left), double(right)
    if math.isnan(a) or math.isnan(b):
        return number(math.nan)
    dividend, divisor = (int(max(-(1 << 63), min(side, (1 << 63) - 1))) for side in (a, b))
    if not divisor:
        raise pair_error(left, right, "cannot be divided (remainder) because the divisor is zero")
    rest = abs(dividend) % abs(divisor)
    return number(float(-rest if dividend < 0 else rest))


def negate(value: Value) -> Value:
    if type(value) in REAL:
        return -value
    if type(value) is not Number:
        raise type_error(value, "cannot be negated")
    if not value.is_literal:
        return number(-value.value)
    return literal(value.text[1:] if value.text[0] == "-" else "-" * bool(value.value) + value.text)


def _ordering(test: Operator) -> Operator:
    def ordered(left: Value, right: Value) -> Value:
        kind = type(left)
        if (kind in REAL and type(right) in REAL) or (kind is str and type(right) is str):
            return test(left, right)
        return test(compare(left, right), 0)

    return ordered


BINARY: dict[str, Operator] = {
    "+": add,
    "-": subtract,
    "*": multiply,
    "/": divide,
    "%": remainder,
    "==": equal,
    "!=": lambda left, right: not equal(left, right),
    **{mark: _ordering(COMPARISONS[mark]) for mark in ("<", "<=", ">", ">=")},
}


def position(key: Value) -> int | None:
    """The array index that a number names; None for NaN."""
    if type(key) is int:
        return key
    value = double(key)
    return None if math.isnan(value) else int(max(-EXACT, min(value, EXACT)))


def slice_bounds(key: dict[str, Value], length: int) -> tuple[int, int]:
    bounds = []
    for name, default in (("start", 0), ("end", length)):
        bound = key.get(name, False)
        if bound is not None and type(bound) not in NUMERIC:
            raise JqError("Array/string slice indices must be integers")
        place = default if bound is None or math.isnan(double(bound)) else double(bound)
        bounds.append(max(0, min(place + length if place < 0 else place, length)))
    start = int(bounds[0])
    return start, max(start, math.ceil(bounds[1]))


def index(value: Value, key: Value) -> Value:
    kind, key_kind = type(value), type(key)
    if kind is dict and key_kind is str:
        return value.get(key)
    if kind is list and key_kind in NUMERIC:
        place = key if key_kind is int else position(key)
        return value[place] if place is not None and -len(value) <= place < len(value) else None
    if value is None and (key_kind is str or key_kind is dict or key_kind in NUMERIC):
        return None
    if key_kind is dict and (kind is list or kind is str):
        start, end = slice_bounds(key, len(value))
        return value[start:end]
    if kind is list and key_kind is list:
        items, wanted = [sort_key(item) for item in value], [sort_key(item) for item in key]
        return [at for at in range(len(items)) if wanted and items[at : at + len(wanted)] == wanted]
    raise JqError(f"Cannot index {type_name(value)} with {describe(key)}")


def members(value: Value) -> Iterable[Value]:
    """What `.[]` gives."""
    if type(value) is list:
        return value
    if type(value) is dict:
        return value.values()
    raise JqError(f"Cannot iterate over {describe(value)}")


def entries(value: Value) -> Iterable[tuple[Value, Value]]:
    """What `.[]` gives, each with its key."""
    return value.items() if type(value) is dict else enumerate(members(value))
