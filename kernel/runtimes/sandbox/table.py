"""How a system call is declared, with the checks that turn untrusted JSON into its arguments."""

from __future__ import annotations

import errno
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Any, TypeVar

from kernel.errors import error
from kernel.text import decode, encode

T = TypeVar("T")
Check = Callable[[Any], T]
Handler = Callable[..., Coroutine[Any, Any, Any]]

MAX_TRANSFER = 4 << 20
"""The most bytes that one call reads or writes."""
MAX_ITEMS = 1 << 17


@dataclass(frozen=True, slots=True)
class WithData:
    """A result that has both parts. In JavaScript the bytes become the value's `data`."""

    value: dict[str, Any]
    data: bytes


@dataclass(frozen=True, slots=True)
class Call:
    handler: Handler
    checks: tuple[Check[Any], ...]
    required: int
    takes_data: bool
    interruptible: bool

    def arguments(self, given: list[Any], data: bytes) -> list[Any]:
        if not self.required <= len(given) <= len(self.checks):
            raise invalid(f"{self.required} to {len(self.checks)} arguments")
        checked = [check(value) for check, value in zip(self.checks, given, strict=False)]
        return [data, *checked] if self.takes_data else checked


def call(*checks: Check[Any], data: bool = False, interruptible: bool = False) -> Callable[[Handler], Call]:
    """Declare `async def name(process, [data,] *arguments)`. Arguments that have defaults may be left out.

    While an `interruptible` call waits, a signal that the program catches makes it fail with `EINTR`.
    """

    def declare(handler: Handler) -> Call:
        return Call(handler, checks, len(checks) - len(handler.__defaults__ or ()), data, interruptible)

    return declare


def error_name(failure: OSError) -> str:
    return errno.errorcode.get(failure.errno or errno.EIO, "EIO")


def invalid(expected: str) -> OSError:
    return error(errno.EINVAL, f"Invalid argument (expected {expected})")


def integer(low: int, high: int) -> Check[int]:
    def check(value: Any) -> int:
        if type(value) is not int or not low <= value <= high:
            raise invalid(f"an integer from {low} to {high}")
        return value

    return check


small = integer(-(2**31), 2**31 - 1)
offset = integer(-(2**53), 2**53)
size = integer(0, 2**53)
permissions = integer(0, 0o7777)
signal_number = integer(0, 64)


def seconds(value: Any) -> float:
    if type(value) not in (int, float) or not 0 <= value <= 2**53:
        raise invalid("a number of seconds")
    return float(value)


def flag(value: Any) -> bool:
    if type(value) is not bool:
        raise invalid("true or false")
    return value


def text(value: Any) -> str:
    """Bytes that are not UTF-8 travel as the lone surrogates U+DC80 to U+DCFF."""
    if type(value) is not str or "\0" in value:
        raise invalid("a string with no NUL")
    try:
        return value if value.isascii() else decode(encode(value))
    except UnicodeEncodeError:
        raise error(errno.EILSEQ) from None


def one_of(*words: str) -> Check[str]:
    def check(value: Any) -> str:
        if type(value) is not str or value not in words:
            raise invalid(" or ".join(words))
        return value

    return check


def optional(inner: Check[T]) -> Check[T | None]:
    return lambda value: None if value is None else inner(value)


def list_of(inner: Check[T], limit: int = MAX_ITEMS) -> Check[list[T]]:
    def check(value: Any) -> list[T]:
        if type(value) is not list or len(value) > limit:
            raise invalid(f"a list of at most {limit}")
        return [inner(item) for item in value]

    return check


def pair(first: Check[Any], second: Check[Any]) -> Check[tuple[Any, Any]]:
    def check(value: Any) -> tuple[Any, Any]:
        if type(value) is not list or len(value) != 2:
            raise invalid("a pair")
        return first(value[0]), second(value[1])

    return check


def record(make: Callable[..., T], **fields: Check[Any]) -> Check[T]:
    """An object with any of `fields`, which become the keywords of `make`."""

    def check(value: Any) -> T:
        if type(value) is not dict or not value.keys() <= fields.keys():
            raise invalid(f"an object with any of {', '.join(fields)}")
        return make(**{name: fields[name](item) for name, item in value.items()})

    return check
