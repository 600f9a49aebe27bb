"""The exact JSON parser: jq's leniencies and error messages, any depth, and `--stream` events."""

import json
import re
import sys
from dataclasses import dataclass, field

from userland.commands.languages.jq.values import MAX_DEPTH, NOTHING, Value, literal, number

NUMBER = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
SURROGATE = re.compile("[\ud800-\udfff]")

_TOKEN = re.compile(
    r'[ \t\r\n]*+(?:([][{},:])|("(?:[^"\\]++|\\.)*+")|([^][{},:" \t\r\n]++)|(")|\Z)', re.DOTALL
)
_WORDS = {"null": None, "true": True, "false": False}


class ParseError(Exception):
    def __init__(self, message: str, position: int, at_end: bool = False) -> None:
        self.message = message + (" at EOF" if at_end else "")
        self.position = position
        self.at_end = at_end
        """More input might have made it right."""

    def locate(self, text: str, line: int = 0, column: int = 0) -> str:
        """The full message. `line` and `column` count what came before `text`."""
        before = text[: self.position]
        last_line = before.rpartition("\n")[2].encode("utf-8", "replace")
        breaks = before.count("\n")
        return f"{self.message} at line {line + breaks + 1}, column {len(last_line) + (not breaks) * column}"


def parse_number(text: str) -> Value:
    """A number, or NOTHING."""
    if NUMBER.fullmatch(text):
        return literal(text)
    if re.fullmatch(r"[-+]?(?:nan|inf|infinity)", text, re.IGNORECASE):
        return number(float(text))
    return NOTHING


def parse_string(quoted: str) -> str:
    """Decode a string with its quotes. Raises ValueError with jq's complaint."""
    try:
        return SURROGATE.sub("\ufffd", json.loads(quoted))
    except json.JSONDecodeError as error:
        if "control" in error.msg:
            message = "Invalid string: control characters from U+0000 through U+001F must be escaped"
        else:
            message = "Invalid characters in \\uXXXX escape" if "uXXXX" in error.msg else "Invalid escape"
        raise ValueError(message) from None


def _parse_word(word: str) -> Value:
    value = _WORDS[word] if word in _WORDS else parse_number(word)
    if value is not NOTHING:
        return value
    if word[0] == "'":
        raise ValueError("Invalid string literal; expected \", but got '")
    raise ValueError("Invalid literal" if word.startswith(("t", "f", "nu")) else "Invalid numeric literal")


@dataclass(slots=True)
class Scanner:
    """Parses one value at a time, and can be resumed with more text after running out."""

    events: list[Value] | None = None
    """When given, leaves and closings go here as `--stream` events and containers are not filled."""
    position: int = 0
    containers: list[Value] = field(default_factory=list)
    path: list[Value] = field(default_factory=list)
    """The place being filled in each open container; None while an object waits for a key."""
    last_keys: list[Value] = field(default_factory=list)
    pending: Value = NOTHING

    def scan(self, text: str, final: bool = True, stop: int = sys.maxsize) -> Value:
        """The next value from `position`, or NOTHING if the text ends or `stop` is reached first."""
        while self.position < stop and (match := _TOKEN.match(text, self.position)):
            mark, string, word, open_quote = match.groups()
            end = match.end()
            if not final and (open_quote or (word and end == len(text))):
                break
            if open_quote:
                raise ParseError("Unfinished string", len(text), True)
            if not (mark or string or word):
                self.position = end
                if final and self.containers:
                    raise ParseError("Unfinished JSON term", end, True)
                break
            try:
                if mark:
                    self._punctuation(mark)
                else:
                    self._value(parse_string(string) if string else _parse_word(word))
            except ValueError as error:
                at_end = bool(word) and end == len(text)
                raise ParseError(str(error), end + (bool(word) and not at_end), at_end) from None
            self.position = end
            if not self.containers and self.pending is not NOTHING:
                value, self.pending = self.pending, NOTHING
                self._leaf(value)
                return value
        return NOTHING

    def _value(self, value: Value) -> None:
        if self.pending is not NOTHING:
            raise ValueError("Expected separator between values")
        self.pending = value

    def _leaf(self, value: Value) -> None:
        if self.events is not None and value is not self.events:
            self.events.append([self.path[:], value])

    def _store(self) -> None:
        container, key, value = self.containers[-1], self.path[-1], self.pending
        if key is None:
            raise ValueError("Objects must consist of key:value pairs")
        if self.events is not None:
            self._leaf(value)
        elif type(key) is int:
            container.append(value)
        else:
            container[key] = value
        self.last_keys[-1] = key
        self.path[-1] = key + 1 if type(key) is int else None
        self.pending = NOTHING

    def _punctuation(self, mark: str) -> None:
        if mark in "[{":
            self._value(NOTHING)
            if len(self.path) >= MAX_DEPTH:
                raise ValueError("Exceeds depth limit for parsing")
            self.containers.append([] if mark == "[" else {})
            self.path.append(0 if mark == "[" else None)
            self.last_keys.append(None)
        elif mark == ":":
            if self.pending is NOTHING:
                raise ValueError("Expected string key before ':'")
            if self.path[-1] is not None:
                raise ValueError("':' not as part of an object")
            if type(self.pending) is not str:
                raise ValueError("Object keys must be strings")
            self.path[-1], self.pending = self.pending, NOTHING
        elif mark == ",":
            if self.pending is NOTHING:
                raise ValueError("Expected value before ','")
            self._store()
        else:
            self._close(mark)

    def _close(self, mark: str) -> None:
        if not self.containers or (type(self.containers[-1]) is list) != (mark == "]"):
            raise ValueError(f"Unmatched '{mark}'")
        if self.pending is not NOTHING:
            self._store()
        elif type(self.path[-1]) is str:
            raise ValueError("Unmatched '}'")
        elif self.last_keys[-1] is not None:
            raise ValueError("Expected another " + ("array element" if mark == "]" else "key-value pair"))
        self.path.pop()
        last_key, self.pending = self.last_keys.pop(), self.containers.pop()
        if self.events is not None and last_key is not None:
            self.events.append([[*self.path, last_key]])
            self.pending = self.events  # Marks a container that has been reported already.
