"""The builtins on arrays, objects and values in general."""

import math
from collections.abc import Callable, Generator, Iterator
from itertools import chain, count, product, takewhile, zip_longest
from typing import Any

from userland.commands.languages.jq.code import MANY, SLOW
from userland.commands.languages.jq.library.native import Native, NativeLike
from userland.commands.languages.jq.machine import Runtime, Stream
from userland.commands.languages.jq.operators import add, entries, index, members, negate, position
from userland.commands.languages.jq.paths import delete_paths, object_key, set_path
from userland.commands.languages.jq.values import (
    CONTAINERS,
    EXACT,
    MAX_DEPTH,
    NUMERIC,
    TYPE_NAMES,
    JqError,
    Value,
    compare,
    double,
    equal,
    number,
    sort_keys,
    truthy,
    type_name,
)
from userland.commands.languages.jq.writer import pair_error, type_error


def _length(value: Value) -> Value:
    kind = type(value)
    if kind is list or kind is str or kind is dict:
        return len(value)
    if kind is bool:
        raise type_error(value, "has no length")
    return 0 if value is None else negate(value) if math.copysign(1, double(value)) < 0 else value


def _keys(value: Value) -> list[Value]:
    if type(value) not in CONTAINERS:
        raise type_error(value, "has no keys")
    return list(value if type(value) is dict else range(len(value)))


def _has(value: Value, key: Value) -> bool:
    if type(value) is dict and type(key) is str:
        return key in value
    if type(value) is list and type(key) in NUMERIC:
        return (place := position(key)) is not None and 0 <= place < len(value)
    if value is None:
        return False
    raise JqError(f"Cannot check whether {type_name(value)} has a {type_name(key)} key")


def _containment(whole: Value, part: Value) -> Generator[tuple[Value, Value], bool, bool]:
    """One level of `contains`. It yields each inner pair and is sent the answer."""
    if type(whole) is dict:
        for key, wanted in part.items():
            if key not in whole or not (yield whole[key], wanted):
                return False
        return True
    for wanted in part:
        for item in whole:
            if (yield item, wanted):
                break
        else:
            return False
    return True


def _contains(whole: Value, part: Value) -> bool:
    if type_name(whole) != type_name(part) or (type(whole) is bool and whole != part):
        raise pair_error(whole, part, "cannot have their containment checked")
    levels: list[Generator[tuple[Value, Value], bool, bool]] = []
    while True:
        answer: Any = None
        if len(levels) > MAX_DEPTH:
            raise JqError("Containment check too deep")
        if type(whole) is type(part) and type(whole) in CONTAINERS:
            levels.append(_containment(whole, part))
        else:
            answer = part in whole if type(whole) is type(part) is str else equal(whole, part)
        while levels:
            try:
                whole, part = levels[-1].send(answer)
                break
            except StopIteration as done:
                answer = done.value
                levels.pop()
        else:
            return bool(answer)


def _add(value: Value) -> Value:
    items = list(members(value))
    kinds = set(map(type, items))
    if type(None) in kinds:
        kinds.remove(type(None))
        items = [item for item in items if item is not None]
    if kinds == {int} and sum(map(abs, items)) < EXACT:
        return sum(items)
    if kinds == {str}:
        return "".join(items)
    if kinds == {list}:
        return list(chain.from_iterable(items))
    if kinds == {dict}:
        return dict(chain.from_iterable(map(dict.items, items)))
    total = None
    for item in items:
        total = add(total, item)
    return total


def _flatten(value: Value, depth: Value = math.inf) -> list[Value]:
    if type(depth) not in NUMERIC or double(depth) < 0:
        raise JqError("flatten depth must not be negative")
    flat, levels, deepest = [], [iter(members(value))], double(depth)
    while levels:
        for item in levels[-1]:
            if type(item) is list and len(levels) - 1 != deepest:
                levels.append(iter(item))
                break
            flat.append(item)
        else:
            levels.pop()
    return flat


def _keys_for(value: Value, keys: list[Value] | None) -> list[Any]:
    if type(value) is list:
        return sort_keys(value if keys is None else keys)
    if keys is None:
        raise type_error(value, "cannot be sorted, as it is not an array")
    raise pair_error(value, keys, "cannot be sorted, as they are not both arrays")


def _sort(value: Value, keys: list[Value] | None = None) -> list[Value]:
    order = _keys_for(value, keys)
    if order is value:
        return sorted(value)
    return [value[at] for at in sorted(range(len(order)), key=order.__getitem__)]


def _group(value: Value, keys: list[Value] | None = None) -> list[list[Value]]:
    groups: dict[Any, list[Value]] = {}
    for key, item in zip(_keys_for(value, keys), value, strict=True):
        if key in groups:
            groups[key].append(item)
        else:
            groups[key] = [item]
    return [groups[key] for key in sorted(groups)]


def _unique(value: Value, keys: list[Value] | None = None) -> list[Value]:
    firsts = dict(zip(reversed(_keys_for(value, keys)), reversed(value), strict=True))
    return [firsts[key] for key in sorted(firsts)]


def _extreme(pick: Callable[..., int], direction: int) -> Callable[..., Value]:
    """Of equals, `min` gives the first and `max` the last."""

    def extreme(value: Value, keys: list[Value] | None = None) -> Value:
        if type(value) is not list:
            raise pair_error(value, value if keys is None else keys, "cannot be iterated over")
        order = _keys_for(value, keys)
        return value[pick(range(len(order))[::direction], key=order.__getitem__)] if value else None

    return extreme


def _reverse(value: Value) -> list[Value]:
    if type(value) is list:
        return value[::-1]
    return [index(value, at) for at in reversed(range(math.ceil(double(_length(value)))))]


def _bsearch(value: Value, target: Value) -> int:
    if type(value) is not list:
        raise type_error(value, "cannot be searched from")
    low, high = 0, len(value)
    while low < high:
        middle = (low + high) // 2
        order = compare(target, value[middle])
        if order == 0:
            return middle
        low, high = (low, middle) if order < 0 else (middle + 1, high)
    return -1 - low


def _indices(value: Value, part: Value) -> Value:
    if type(value) is not str or type(part) is not str:
        return index(value, [part] if type(value) is list and type(part) is not list else part)
    return _string_indices(value, part)


def _string_indices(value: Value, part: Value) -> list[int]:
    if type(value) is not str:
        raise type_error(value, "cannot be searched, as it is not a string")
    if type(part) is not str:
        raise type_error(part, "is not a string")
    found = [-1]
    while part and (at := value.find(part, found[-1] + 1)) >= 0:
        found.append(at)
    return found[1:]


def _from_entries(value: Value) -> dict[str, Value]:
    built = {}
    for entry in members(value):
        key = index(entry, "key")
        if type(key) is not str:
            names = [index(entry, name) for name in ("key", "Key", "name", "Name")]
            key = object_key(next(filter(truthy, names), names[-1]))
        built[key] = entry["value"] if "value" in entry else entry.get("Value")
    return built


def _transpose(value: Value) -> list[Value]:
    rows = list(members(value))
    if all(type(row) is list for row in rows):
        return [list(column) for column in zip_longest(*rows)]
    return [[index(row, at) for row in rows] for at in range(math.ceil(max(map(double, map(_length, rows)))))]


def _combinations(runtime: Runtime, value: Value) -> Stream:
    choices = [members(index(value, at)) for at in range(math.ceil(double(_length(value))))]
    return runtime.paced(map(list, product(*choices)))


def _range(runtime: Runtime, value: Value, start: Value, end: Value, step: Value = 1) -> Stream:
    if type(start) is int and type(end) is int and type(step) is int:
        return runtime.paced(range(start, end, step)) if step else ()
    if not {type(start), type(end), type(step)} <= NUMERIC:
        raise JqError("Range bounds must be numeric")
    limit, stride = double(end), double(step)
    before_end = limit.__gt__ if stride > 0 else limit.__lt__
    return runtime.paced(map(number, takewhile(before_end, count(double(start), stride)))) if stride else ()


def _to_stream(value: Value) -> Iterator[Value]:
    path: list[Value] = []
    levels: list[Iterator[tuple[Value, Value]]] = []
    while True:
        if type(value) in CONTAINERS and value:
            levels.append(iter(entries(value)))
            path.append(None)
        else:
            yield [path[:], value]
        while levels and (entry := next(levels[-1], None)) is None:
            yield [path[:]]
            levels.pop()
            path.pop()
        if not levels or entry is None:
            return
        path[-1], value = entry


def _error(value: Value) -> None:
    raise JqError(value)


FUNCTIONS: dict[str, NativeLike] = {
    "length/0": _length,
    "type/0": lambda value: TYPE_NAMES[type(value)],
    "not/0": lambda value: value is None or value is False,
    "error/0": _error,
    "keys/0": lambda value: sorted(_keys(value)),
    "keys_unsorted/0": _keys,
    "has/1": _has,
    "contains/1": _contains,
    "add/0": _add,
    "flatten/0": _flatten,
    "flatten/1": _flatten,
    "sort/0": _sort,
    "_sort_by/1": _sort,
    "_group_by/1": _group,
    "unique/0": _unique,
    "_unique_by/1": _unique,
    **dict.fromkeys(("min/0", "_min_by/1"), _extreme(min, 1)),
    **dict.fromkeys(("max/0", "_max_by/1"), _extreme(max, -1)),
    "reverse/0": _reverse,
    "bsearch/1": _bsearch,
    "indices/1": _indices,
    "_strindices/1": _string_indices,
    "to_entries/0": lambda value: [{"key": key, "value": value[key]} for key in _keys(value)],
    "from_entries/0": _from_entries,
    "transpose/0": _transpose,
    "combinations/0": Native(_combinations, SLOW, needs_runtime=True),
    **dict.fromkeys(("_range/2", "_range/3"), Native(_range, SLOW, needs_runtime=True)),
    "tostream/0": Native(_to_stream, MANY),
    "setpath/2": set_path,
    "delpaths/1": delete_paths,
    "_negate/0": negate,
    "abs/0": lambda value: negate(value) if compare(value, 0) < 0 else value,
}
