"""Arrays: subarrays, the order of `for (key in array)`, and sorting."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from types import GeneratorType
from typing import Any

from userland.commands.languages.awk.values import (
    UNSET,
    UNSET_TEXT,
    Array,
    Fatal,
    StrNum,
    Value,
    as_number,
    new_array,
    parse_number,
    to_number,
)
from userland.commands.languages.driver import Steps

MAX_SUBARRAY_DEPTH = 300
Entry = tuple[str, Value]


class _Subarray(defaultdict[str, Value]):
    """Python frees nested arrays recursively, and some thousands of levels overflow a browser's stack."""

    def __init__(self, parent: Array) -> None:
        super().__init__(new_array().default_factory)
        self.depth: int = parent.depth + 1 if isinstance(parent, _Subarray) else 1
        if self.depth > MAX_SUBARRAY_DEPTH:
            raise Fatal(f"arrays are nested more than {MAX_SUBARRAY_DEPTH} deep")


def as_array(value: Value) -> Array:
    if isinstance(value, dict):
        return value
    if value is UNSET or value is UNSET_TEXT:
        return new_array()
    raise Fatal("attempt to use a scalar value as array")


def subarray(array: Array, key: str) -> Array:
    inner: Array = array[key]
    if not isinstance(inner, dict):
        as_array(inner)
        inner = array[key] = _Subarray(array)
    return inner


def store(value: Value, array: Array, key: Value) -> Value:
    array[key] = value
    return value


def fill(parts: list[str], array: Array, numbered: bool, plain: bool) -> int:
    """Make `parts` the elements from 1 on. With `plain`, the array is known to hold nothing but input."""
    array.clear()
    values = parts if plain else map(StrNum, parts)
    number = 0
    for value in values:
        number += 1  # noqa: SIM113  `enumerate` would double the cost for a short list.
        array[number if numbered else str(number)] = value
    return len(parts)


def replace(array: Array, entries: Iterable[tuple[object, Value]]) -> None:
    array.clear()
    array.update((str(key), value) for key, value in entries)


class Orders:
    def __init__(self, variables: dict[str, Value], text: Callable[[Value], str]) -> None:
        self._variables = variables
        self._text = text

    def keys(self, array: Array) -> list[str]:
        """In gawk's order if they are all whole numbers, and otherwise in the order of their making."""
        if not isinstance(next(iter(array), ""), str):
            return [self._text(key if isinstance(key, float) else float(key)) for key in sorted(array)]
        keys = list(map(str, array))
        if all(map(str.isdecimal, keys)):
            keys.sort(key=float)
        return keys

    def ordered_keys(self, array: Array) -> Steps[list[str]]:
        """For a program that may have set PROCINFO["sorted_in"]."""
        order = self._text(self._variables["v_PROCINFO"].get("sorted_in", ""))
        if order in ("", "@unsorted"):
            return self.keys(array)
        return [key for key, _ in (yield from self._sorted(array, order))]

    def sort(self, by_key: bool, source: Array, target: Array | None = None, order: str = "") -> Steps[int]:
        """`asort`, or `asorti` if `by_key`."""
        entries = yield from self._sorted(source, order or ("@ind_str_asc" if by_key else "@val_type_asc"))
        results = [key if by_key else _copy(value) for key, value in entries]
        replace(source if target is None else target, enumerate(results, 1))
        return len(results)

    def _sorted(self, array: Array, order: str) -> Steps[list[Entry]]:
        entries = [(str(key), value) for key, value in array.items()]
        if comparator := self._variables["comparators"].get(order):
            return (yield from _merge_sort(entries, comparator))
        name, _, direction = order.rpartition("_")
        if order == "@unsorted":
            return entries
        if direction not in ("asc", "desc") or not (key := self._sort_key(name)):
            raise Fatal(f"sort comparison function `{order}' is not defined")
        return sorted(entries, key=key, reverse=direction == "desc")

    def _sort_key(self, name: str) -> Callable[[Entry], Any] | None:
        fold = str.lower if self._variables["ignoring_case"] else str

        def by_value(rank: Callable[[Value], tuple[Any, ...]]) -> Callable[[Entry], Any]:
            return lambda entry: (*((3,) if isinstance(entry[1], dict) else rank(entry[1])), entry[0])

        def typed(value: Value) -> tuple[Any, ...]:
            number = as_number(value)
            return (2, fold(value)) if number is None else (1,) if math.isnan(number) else (0, number)

        return {
            "@ind_str": lambda entry: fold(entry[0]),
            "@ind_num": lambda entry: (parse_number(entry[0]), entry[0]),
            "@val_type": by_value(typed),
            "@val_str": by_value(lambda value: (0, fold(self._text(value)))),
            "@val_num": by_value(lambda value: (0, to_number(value), self._text(value))),
        }.get(name)


def _copy(value: Value) -> Value:
    if not isinstance(value, dict):
        return value
    copy = new_array()
    for key, item in value.items():
        copy[key] = _copy(item)
    return copy


def _merge_sort(entries: list[Entry], comparator: Callable[..., Any]) -> Steps[list[Entry]]:
    """Python's own sort cannot wait for a comparison that pauses or reads."""
    if len(entries) < 2:
        return entries
    if len(entries) > 64:
        yield None
    middle = len(entries) // 2
    left = (yield from _merge_sort(entries[:middle], comparator))[::-1]
    right = (yield from _merge_sort(entries[middle:], comparator))[::-1]
    merged = []
    while left and right:
        verdict = comparator(*left[-1], *right[-1])
        if type(verdict) is GeneratorType:
            verdict = yield from verdict
        merged.append(right.pop() if to_number(verdict) > 0 else left.pop())
    return merged + left[::-1] + right[::-1]
