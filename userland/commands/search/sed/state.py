"""What a running sed script works on: its two spaces, and the output that it has gathered."""

from collections.abc import Callable
from dataclasses import dataclass, field

from kernel.text import encode
from userland.commands.search.sed.script import Statement
from userland.regex import Regex


class Output:
    """Text on its way to one file. A terminator that the input lacked is written only if more follows."""

    __slots__ = ("_chunks", "_owed", "_terminator", "lines")

    def __init__(self, terminator: str) -> None:
        self.lines: list[str] = []
        """Append to this; each item gets a terminator."""
        self._terminator = terminator
        self._chunks: list[bytes] = []
        self._owed = False

    def _settle(self) -> None:
        if self.lines:
            lines = [*self.lines, ""]
            self.lines.clear()
            self._add(encode(self._terminator.join(lines)))

    def _add(self, data: bytes) -> None:
        if self._owed:
            self._chunks.append(encode(self._terminator))
            self._owed = False
        self._chunks.append(data)

    def raw(self, data: bytes) -> None:
        self._settle()
        self._add(data)

    def line(self, text: str, terminated: bool) -> None:
        if terminated:
            self.lines.append(text)
        else:
            self.raw(encode(text))
            self._owed = True

    def take(self) -> bytes:
        self._settle()
        data = b"".join(self._chunks)
        self._chunks.clear()
        return data


@dataclass(slots=True)
class State:
    terminator: str
    output: Output
    line_length: int
    quiet: bool
    decode: Callable[[bytes], str]
    lines: list[str] = field(default_factory=list)
    """The lines of the block in hand."""
    index: int = 0
    """Which of them is read next."""
    lines_terminated: bool = True
    space: str = ""
    hold: str = ""
    terminated: bool = True
    hold_terminated: bool = True
    number: int = 0
    last_number: int = -1
    """The number of the last line, once that is known."""
    name: str = "-"
    replaced: bool = False
    last_regex: Regex | None = None
    ranges: dict[int, int] = field(default_factory=dict)
    """The active ranges by statement, each with the line on which it started."""
    spent: set[int] = field(default_factory=set)
    """The statements whose range from a line number has been and gone."""
    appended: list[Statement | bytes] = field(default_factory=list)
    """Text, or `r` statements, to write when the cycle ends."""
    files: dict[str, Output] = field(default_factory=dict)
