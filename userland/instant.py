"""The instant form of a command: its answer as a plain function, with no task and no waiting.

Starting a task costs far more than `basename` or `cut` spend on one line, and scripts run them in loops. An
instant form changes nothing and reports nothing. When anything is amiss it gives `None`, and the caller runs
the command in the ordinary way.
"""

from collections.abc import Callable, Coroutine, Mapping
from functools import lru_cache
from typing import Any, TypeVar

from kernel.task import Task
from userland.locale import in_c_locale
from userland.options import Arguments, CommandError

T = TypeVar("T")
Result = tuple[bytes, int]
"""Standard output, and the exit status."""
Instant = Callable[[Task, Mapping[str, str], list[str], bytes | None], Result | None]
"""Given the caller, the environment, the arguments, and all of standard input if that is at hand."""
Filter = Callable[[bytes, str], Result | None]
"""Given a whole input, and its name if it is a file."""
FilterMaker = Callable[[Arguments, bool], Filter | None]
"""Given the arguments, from which it removes operands that are not files, and whether the locale is C."""
FilterFinder = Callable[..., Filter | None]
"""Given whether the locale is C, and then the arguments."""
Actor = Callable[[Task, Arguments], bool]
"""For a command that changes files: does a plain job that succeeds in silence, and says whether it has.

If it has not, running the command must still come out as if the actor had never been asked.
"""
Printer = Callable[[Arguments, Mapping[str, str]], Result | None]
Parse = Callable[[list[str]], Arguments | None]

MAX_INPUT = 64 * 1024
_ANY_FILE = "\0"


def filter_finder(parse: Parse, make: FilterMaker) -> FilterFinder:
    @lru_cache(maxsize=128)
    def filter_for(bytewise: bool, *words: str) -> Filter | None:
        try:
            args = parse(list(words))
            made = make(args, bytewise) if args else None
        except CommandError:
            return None
        return made if args and args.operands == ([_ANY_FILE] if _ANY_FILE in words else []) else None

    return filter_for


def filtering(filter_for: FilterFinder, otherwise: Instant | None) -> Instant:
    """For a command that reads standard input, or one file that is named last."""

    def run(task: Task, env: Mapping[str, str], words: list[str], data: bytes | None) -> Result | None:
        if data is not None:
            name, change = "", filter_for(in_c_locale(env), *words)
        elif words and (name := words[-1])[:1] != "-":
            change = filter_for(in_c_locale(env), *words[:-1], _ANY_FILE)
            data = task.fs.read_now(name) if change else None
        else:
            return None
        if change is None:
            return otherwise(task, env, words, None) if otherwise else None
        return change(data, name) if data is not None and len(data) <= MAX_INPUT else None

    return run


def printing(parse: Parse, printer: Printer) -> Instant:
    """For a command that reads nothing."""

    def run(task: Task, env: Mapping[str, str], words: list[str], data: bytes | None) -> Result | None:
        try:
            args = parse(words)
            return printer(args, env) if args else None
        except CommandError:
            return None

    return run


def finished(work: Coroutine[Any, Any, T]) -> T:
    """The result of a coroutine that has nothing to wait for."""
    try:
        work.send(None)
    except StopIteration as done:
        result: T = done.value
        return result
    raise RuntimeError("an instant form tried to wait")


async def show(task: Task, result: Result) -> int:
    """The ordinary form of a printer."""
    await task.write(result[0])
    return result[1]
