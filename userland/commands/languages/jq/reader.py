"""Reads JSON from blocks of bytes: through the json module where that is safe, else the exact scanner."""

import codecs
import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Protocol

from userland.commands.languages.driver import Steps
from userland.commands.languages.jq.scanner import ParseError, Scanner
from userland.commands.languages.jq.values import NOTHING, JqError, Value, decimal_literal, literal, number
from userland.commands.languages.jq.writer import C_DEPTH

SLOW_STRETCH = 4096
_SQUARE = bytes.maketrans(b"{}", b"[]")
_FILLER = bytes(set(range(256)) - set(b'[]{}"'))
_SPACE = re.compile(r"[ \t\r\n]*")
_NEGATIVE_ZERO = re.compile(r"-0(?![0-9.eE])")
_LONE_SURROGATE = re.compile(
    r"\\u[dD](?:[89abAB]..(?!\\u[dD][c-fC-F])|(?<![^\\]\\u[dD][89abAB]..\\u[dD])[c-fC-F])"
)


@dataclass(slots=True)
class Nesting:
    """Follows the brackets of a JSON stream with whole-block operations, without parsing it."""

    depth: int = 0
    in_string: bool = False
    escaped: bool = False
    too_deep: bool = False

    def feed(self, block: bytes) -> bool:
        """Return whether a top-level value may end in this block."""
        if self.escaped:
            block = block[1:]
        if b"\\" in block:
            block = block.replace(b"\\\\", b"").replace(b'\\"', b"")
        self.escaped = block.endswith(b"\\")
        marks = (b'"' * self.in_string + block.translate(_SQUARE, _FILLER)).replace(b'""', b"")
        parts = marks.split(b'"')
        self.in_string = len(parts) % 2 == 0
        brackets = b"".join(parts[::2])
        rounds = 0
        while b"[]" in brackets and rounds <= C_DEPTH:
            brackets = brackets.replace(b"[]", b"")
            rounds += 1
        opened = brackets.count(b"[")
        lowest = self.depth - (len(brackets) - opened)
        self.too_deep |= max(self.depth, lowest + opened) + rounds > C_DEPTH
        self.depth = lowest + opened
        return lowest <= 0 or self.too_deep


@lru_cache(maxsize=2)
def _decoder(negative_zero: bool) -> Callable[[str, int], tuple[Value, int]]:
    decoder = json.JSONDecoder(
        parse_float=decimal_literal,
        parse_int=literal if negative_zero else None,
        parse_constant=lambda name: number(float(name)),
    )
    return decoder.scan_once  # type: ignore[attr-defined,no-any-return]


@dataclass(slots=True)
class Batch:
    """The values that one block completed, and the error that came after them."""

    values: list[Value] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)
    text: str = ""
    lines_before: int = 0
    lines: int = 0
    error: str | None = None


class Reader(Protocol):
    lines: int
    """How many lines have been used up."""

    def feed(self, block: bytes) -> Batch:
        """Take the next block. An empty one ends the input."""


class JsonReader:
    def __init__(self, stream: bool = False, stream_errors: bool = False) -> None:
        self._decode = codecs.getincrementaldecoder("utf-8-sig")("replace").decode
        self._nesting = Nesting()
        self._scanner = Scanner([] if stream else None)
        self._stream_errors = stream_errors
        self._held: list[str] = []
        self.lines = self._column = 0

    def feed(self, block: bytes) -> Batch:
        steps = self.feed_in_steps(block)
        while True:
            try:
                next(steps)
            except StopIteration as done:
                return done.value  # type: ignore[no-any-return]

    def feed_in_steps(self, block: bytes) -> Steps[Batch]:
        """As `feed`, with pauses offered while the exact scanner, which is slow, is at work."""
        final = not block
        self._held.append(self._decode(block, final))
        if self._scanner.events is None and not self._nesting.feed(block) and not final:
            return Batch()
        text = "".join(self._held)
        batch = Batch(text=text, lines_before=self.lines)
        self._scanner.position = 0
        try:
            yield from self._parse(batch, final)
        except ParseError as error:
            batch.error = error.locate(text, self.lines, self._column)
            if self._stream_errors:
                batch.values.append([batch.error, self._scanner.path])
                batch.ends.append(error.position)
                batch.error = ""
        used = self._scanner.position
        self._held = [text[used:]] if used < len(text) else []
        self.lines += text.count("\n", 0, used)
        line_start = text.rfind("\n", 0, used) + 1
        self._column = used - line_start + (0 if line_start else self._column)
        return batch

    def _parse(self, batch: Batch, final: bool) -> Steps[None]:
        scanner, text, events = self._scanner, batch.text, self._scanner.events
        fast = events is None and not self._nesting.too_deep and not _LONE_SURROGATE.search(text)
        negative_zero = bool(_NEGATIVE_ZERO.search(text))
        stop = SLOW_STRETCH
        while True:
            if scanner.position >= stop:
                yield None
                stop = scanner.position + SLOW_STRETCH
            if fast and not scanner.containers:
                if self._parse_fast(batch, final, negative_zero):
                    return
                fast = False  # A failure costs as much as the text is long, so it is not risked twice.
                stop = scanner.position + SLOW_STRETCH
            try:
                value = scanner.scan(text, final, stop)
            finally:
                if events:
                    batch.values += events
                    batch.ends += [scanner.position] * len(events)
                    events.clear()
            if value is NOTHING and scanner.position < stop:
                return
            if value is not NOTHING and events is None:
                batch.values.append(value)
                batch.ends.append(scanner.position)

    def _parse_fast(self, batch: Batch, final: bool, negative_zero: bool) -> bool:
        """Take values while the json module can. Return whether the rest should wait for more input."""
        text, values, ends = batch.text, batch.values, batch.ends
        scan = _decoder(negative_zero)
        start, size = self._scanner.position, len(text)
        ran_out = False
        try:
            while start < size:
                if text[start] in " \t\r\n":
                    start = _SPACE.match(text, start).end()  # type: ignore[union-attr]
                    continue
                value, end = scan(text, start)
                newline = text[end : end + 1] == "\n"
                if (
                    not newline
                    and text[end - 1] not in '}]"'
                    and (text[end : end + 1] or final) not in (" ", "\r", True)
                ):
                    break
                values.append(value)
                ends.append(end)
                start = end + newline
        except (StopIteration, ValueError) as error:
            stopped = error.value if isinstance(error, StopIteration) else getattr(error, "pos", 0)
            unfinished = self._nesting.depth > 0 or self._nesting.in_string
            ran_out = not final and unfinished and text.find("\n", stopped) < 0
        self._scanner.position = start
        return ran_out or start == size


class LineReader:
    """`--raw-input`. With `whole`, the pieces are not split, for the caller to join."""

    def __init__(self, whole: bool) -> None:
        self._decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        self._whole = whole
        self._held: list[str] = []
        self.lines = 0

    def feed(self, block: bytes) -> Batch:
        text = self._decode(block, not block)
        if self._whole:
            return Batch([text])
        self._held.append(text)
        if block and "\n" not in text:
            return Batch()
        text = "".join(self._held)
        lines = text.split("\n")
        self._held = [lines.pop()] if block or not lines[-1] else []
        batch = Batch(lines, lines_before=self.lines, lines=text.count("\n"))
        self.lines += batch.lines
        return batch


class SequenceReader:
    """`--seq`: each value follows an RS character, and one that is broken is skipped with a warning."""

    def __init__(self, stream: bool, warn: Callable[[str], None]) -> None:
        self._stream = stream
        self._warn = warn
        self._held = bytearray()
        self._started = False
        self.lines = 0

    def feed(self, block: bytes) -> Batch:
        self._held += block
        self.lines += block.count(b"\n")
        batch = Batch()
        if block and b"\x1e" not in block:
            return batch
        records = self._held.split(b"\x1e")
        self._held = records.pop() if block else bytearray()
        for record in records:
            if self._started:
                self._read(bytes(record), batch)
            elif record.strip():
                self._warn("Unfinished abandoned text")
            self._started = True
        return batch

    def _read(self, record: bytes, batch: Batch) -> None:
        values, error = parse_all(record, self._stream)
        if record[-1:].isdigit() and not error:
            values, error = values[:-1], "Potentially truncated top-level numeric value"
        batch.values += values
        if error:
            self._warn(error)


def parse_all(data: bytes, stream: bool = False) -> tuple[list[Value], str | None]:
    """Every value in a whole text, and the error that stopped the parse."""
    reader = JsonReader(stream)
    batch = reader.feed(data)
    if batch.error or not data:
        return batch.values, batch.error
    rest = reader.feed(b"")
    return batch.values + rest.values, rest.error


def parse_one(text: str) -> Value:
    """A text that must hold exactly one value, as for `fromjson`."""
    values, error = parse_all(text.encode("utf-8", "surrogateescape"))
    if error is None and len(values) == 1:
        return values[0]
    error = error or ("Unexpected extra JSON values" if values else "Expected JSON value")
    raise JqError(f"{error} (while parsing '{text}')")
