"""The two ways in which work on packages stops."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

T = TypeVar("T")


class PackageError(Exception):
    """The work cannot be done. The text says why, for the user."""


class Pending(Exception):
    """Code that cannot wait needs something that has not been fetched. Await `load()`, then run it again."""

    def __init__(self, load: Callable[[], Awaitable[object]]) -> None:
        self.load = load


async def settle(attempt: Callable[[], T]) -> T:
    """The result of `attempt`, once it has all that it asks for."""
    while True:
        try:
            return attempt()
        except Pending as pending:
            await pending.load()
