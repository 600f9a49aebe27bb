"""What a variable can hold, and the attributes that it can have."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

INDEXED, ASSOCIATIVE, INTEGER, NAMEREF, READONLY, TRACE, EXPORT, CAPITAL, LOWER, UPPER = (
    1 << bit for bit in range(10)
)
ARRAY = INDEXED | ASSOCIATIVE
CASE = CAPITAL | LOWER | UPPER
ATTRIBUTE_LETTERS = {letter: 1 << bit for bit, letter in enumerate("aAinrtxclu")}

Key = int | str


class IndexedArray:
    """A sparse array. Only the shell that holds the `owner` token may change it in place."""

    __slots__ = ("_sorted", "end", "items", "owner")

    def __init__(self, values: list[str] | None = None, owner: object = None) -> None:
        self.items: dict[Any, str] = dict(enumerate(values)) if values else {}
        self.end = len(self.items)
        self.owner = owner
        self._sorted = True

    def copy(self, owner: object) -> "IndexedArray":
        twin = IndexedArray(None, owner)
        twin.items, twin.end, twin._sorted = self.items.copy(), self.end, self._sorted
        return twin

    def set(self, index: Any, value: str) -> None:
        if index >= self.end:
            self.end = index + 1
        elif index not in self.items:
            self._sorted = False
        self.items[index] = value

    def extend(self, values: Sequence[Any]) -> None:
        items, end = self.items, self.end
        for value in values:
            items[end] = value
            end += 1
        self.end = end

    def remove(self, index: Any) -> None:
        if index != self.end - 1:
            self.items.pop(index, None)
        elif self.items:
            self.ordered().popitem()
            self.end = next(reversed(self.items), -1) + 1

    def ordered(self) -> dict[Any, str]:
        if not self._sorted:
            self.items, self._sorted = dict(sorted(self.items.items())), True
        return self.items


class AssociativeArray:
    """A map that lists its keys in the order of Bash's hash table, on which scripts' output depends."""

    __slots__ = ("_order", "items", "owner")

    def __init__(self, items: dict[str, str] | None = None, owner: object = None) -> None:
        self.items: dict[Any, str] = items or {}
        self.owner = owner
        self._order: list[str] | None = None

    def copy(self, owner: object) -> "AssociativeArray":
        return AssociativeArray(self.items.copy(), owner)

    def set(self, key: Any, value: str) -> None:
        if key not in self.items:
            self._order = None
        self.items[key] = value

    def remove(self, key: Any) -> None:
        self.items.pop(key, None)
        self._order = None

    def ordered(self) -> dict[Any, str]:
        if self._order is None:
            self._order = _table_order(list(self.items))
        return {key: self.items[key] for key in self._order}


def _table_order(keys: list[str]) -> list[str]:
    """Keys go to the head of their bucket; the table is rebuilt four times as large when twice full."""
    hashes = {key: _fnv_hash(key) for key in keys}
    order: list[str] = []
    buckets = 1024
    while True:
        order += keys[len(order) : buckets * 2]
        order.reverse()
        order.sort(key={key: hashes[key] % buckets for key in order}.__getitem__)
        if len(order) == len(keys):
            return order
        buckets *= 4


def _fnv_hash(key: str) -> int:
    code = 2166136261
    for byte in memoryview(key.encode("utf-8", "surrogateescape")).cast("b"):
        code = (code * 16777619 ^ byte) & 0xFFFFFFFF
    return code


Array = IndexedArray | AssociativeArray


@dataclass(frozen=True, slots=True)
class Reference:
    """The value of a nameref: a name, perhaps with a subscript."""

    target: str


@dataclass(frozen=True, slots=True)
class Computed:
    """A variable such as RANDOM, worked out from the shell at each use. Without `write`, writes are lost."""

    read: Callable[[Any], "str | Array | None"]
    write: Callable[[Any, str], None] | None = None


# Arithmetic leaves its results as integers, so that a counter is never converted to text and back.
Value = str | int | Array | Reference | Computed


@dataclass(slots=True)
class Entry:
    """One expanded item of an array literal: `value`, `[key]=value` or `[key]+=value`."""

    key: str | None
    value: str
    append: bool = False
