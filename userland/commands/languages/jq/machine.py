"""Runs compiled filters: recursion on a stack of its own, and the pauses that let other tasks run.

A stream of values may also carry `Signal`s. Whoever reads such a stream passes them up untouched.
"""

from collections.abc import Awaitable, Callable, Generator, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import cycle
from typing import Any, Protocol

from userland.commands.languages.jq.values import CONTAINERS, MAX_DEPTH, NOTHING, JqError, Value, deeper_than
from userland.commands.languages.pacing import heartbeat

MAX_CALL_DEPTH = 200_000
WATCH_INTERVAL = 211
_HOLDERS = CONTAINERS | {tuple}
"""A tuple is a value with its path."""

Env = Any
"""The values in scope, as nested pairs: (innermost, rest)."""

Stream = Iterable[Value]
Run = Callable[[Value, Env], Any]


class Signal:
    """A request to the driver. One with a `start` asks it for the next value of a call."""

    __slots__ = ("error", "is_jump", "result", "start", "values")

    def __init__(self, start: tuple[Run, Value, Env] | None = None, is_jump: bool = False) -> None:
        self.start = start
        self.is_jump = is_jump
        """The caller has nothing left to do, so the call takes its place."""
        self.values: Iterator[Value] | None = None
        self.result: Value = None
        self.error: JqError | None = None


PAUSE = Signal()


def wait(work: Callable[[], Awaitable[Value]]) -> Generator[Signal, None, Value]:
    """Have the command await something, and give its result."""
    request = Signal()
    request.result = work
    yield request
    if request.error:
        raise request.error
    return request.result


class Halt(Exception):
    """Ends the program at once, past any `try`."""

    def __init__(self, status: int, message: str = "") -> None:
        self.status = status
        self.message = message


class Inputs(Protocol):
    def ready(self) -> bool:
        """Whether `take` can answer without more being read."""

    async def fill(self) -> None: ...

    def take(self) -> Value:
        """The next input, or NOTHING after the last."""

    def filename(self) -> str | None: ...

    def line(self) -> int: ...


def depth_watch() -> Callable[[Value], None]:
    """A check for a loop to make on each value that it feeds back. Looking is costly, so it seldom does."""
    due = cycle([False] * (WATCH_INTERVAL - 1) + [True])

    def watch(value: Value) -> None:
        if type(value) in _HOLDERS and next(due):
            values = [value[0]] if type(value) is tuple else [value]
            if deeper_than(values, MAX_DEPTH):
                raise JqError(f"Value is nested more than {MAX_DEPTH} deep")

    return watch


@dataclass(slots=True)
class Runtime:
    """What a running filter can reach."""

    inputs: Inputs
    environment: Mapping[str, str]
    report: Callable[[str], None]
    """Writes to standard error."""
    module_metadata: Callable[[str], Awaitable[Value]]
    search_list: list[str] = field(default_factory=list)
    origin: str = "."
    beat: Iterator[bool] = field(default_factory=heartbeat)
    """Shared by all loops, so that many short ones pause as often as one long one."""
    watch_results: Callable[[Value], None] = field(default_factory=depth_watch)
    _discarded: list[Signal] = field(default_factory=list)

    def paced(self, values: Stream) -> Iterator[Value]:
        for value, due in zip(values, self.beat, strict=False):
            if due:
                yield PAUSE
            yield value

    def call(self, run: Run, value: Value, env: Env) -> Iterator[Value]:
        """The outputs of `run`, each fetched by the driver so that generators never nest deeply."""
        frame = Signal((run, value, env))
        try:
            while True:
                yield frame
                if frame.error:
                    raise frame.error.with_traceback(None)
                if frame.result is NOTHING:
                    return
                self.watch_results(frame.result)
                yield frame.result
        finally:
            self._discard(frame)

    def _discard(self, frame: Signal) -> None:
        """An unfinished call holds the calls that it made: free them in a loop, and not recursively."""
        self._discarded.append(frame)
        if len(self._discarded) == 1:
            for doomed in self._discarded:
                doomed.values = doomed.start = doomed.result = None
            self._discarded.clear()


def drive(run: Run, value: Value, beat: Iterator[bool]) -> Iterator[Value]:
    """The outputs of a whole filter, with PAUSE and the requests of `wait` among them."""
    frame = Signal((run, value, None))
    callers: list[Signal] = []
    while True:
        try:
            if frame.values is None:
                assert frame.start
                run, value, env = frame.start
                frame.values = iter(run(value, env))
            item = next(frame.values, NOTHING)
        except JqError as error:
            if not callers:
                raise
            frame.error, frame = error, callers.pop()
            continue
        if type(item) is not Signal:
            if callers:
                frame.result, frame = item, callers.pop()
            elif item is NOTHING:
                return
            else:
                yield item
            continue
        if item.start is None:
            yield item
        elif item.is_jump:
            frame.start, frame.values = item.start, None
        elif len(callers) >= MAX_CALL_DEPTH:
            raise JqError(f"Recursion is more than {MAX_CALL_DEPTH} calls deep")
        else:
            callers.append(frame)
            frame = item
        if next(beat):
            yield PAUSE
