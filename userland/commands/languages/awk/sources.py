"""Cuts an input file into records, a block at a time."""

import codecs
import re
from collections.abc import Callable, Iterator
from operator import length_hint

from kernel.files import File, check_gathered
from kernel.task import Task
from userland.commands.languages.awk import strings
from userland.commands.languages.awk.values import Value
from userland.commands.languages.driver import Steps

READ_SIZE = 64 * 1024
_PARAGRAPH_BREAK = re.compile(r"\n\n+|\n\Z")
_CSV_BREAK = re.compile(r'"[^"]*+(?:"|\Z)|(\r?\n)')


class Source:
    def __init__(self, task: Task, file: File, variables: dict[str, Value], encoding: str, csv: bool) -> None:
        self.file = file
        self.records: Iterator[str] = iter(())
        """What is left of the current batch. The main loop and `getline` both take from it."""
        self.inspect: Callable[[str], None] | None = None
        """Is shown the text of each batch."""
        self._task = task
        self._variables = variables
        self._csv = csv
        self._decode = codecs.getincrementaldecoder(encoding)("surrogateescape").decode
        self._batch: list[str] = []
        self._terminators: list[str] = []
        self._lines: str | None = None
        self._held = ""
        self._ended = False

    def _taken(self) -> int:
        return len(self._batch) - length_hint(self.records)

    def terminator(self) -> str:
        """What ended the record that was taken last."""
        return self._terminators[self._taken() - 1]

    def remaining(self) -> tuple[list[str], str | None]:
        """The records not yet taken, and their text if they are all of a batch of plain lines."""
        taken = self._taken()
        return (self._batch[taken:], None) if taken else (self._batch, self._lines)

    def give_back(self) -> None:
        """Undo the cutting of the records that have not been taken, because RS has changed."""
        taken = self._taken()
        rest = map(str.__add__, self._batch[taken:], self._terminators[taken:])
        self._held = "".join(rest) + self._held
        del self._batch[taken:]

    def fill(self) -> Steps[bool]:
        """Make sure that `records` has something, unless the input has ended."""
        while not length_hint(self.records):
            if self._held:
                self._cut()
                if self._batch:
                    break
            if self._ended:
                return False
            yield from self._read()
        return True

    def _read(self) -> Steps[None]:
        # A long record is cut again only once it has doubled, or its terminator has come.
        pieces, size, separator = [self._held], 0, self._variables["v_RS"]
        while True:
            yield None
            block = yield self._task.read(self.file, READ_SIZE)
            self._ended = not block
            pieces.append(self._decode(block, self._ended))
            size += len(block)
            check_gathered(len(self._held) + size)
            if self._ended or size * 2 >= len(self._held) - READ_SIZE or (separator or "\n\n") in pieces[-1]:
                break
        self._held = "".join(pieces)

    def _cut(self) -> None:
        text, separator = self._held, self._variables["v_RS"]
        if len(separator) == 1 and not self._csv:
            batch = text.split(separator)
            terminators = [separator] * (len(batch) - 1)
        else:
            text = text if separator else text.lstrip("\n")
            # A match that touches the end might grow with the next block.
            breaks = [
                it for it in self._breaks(text, separator) if self._ended or self._csv or it.end() < len(text)
            ]
            batch, terminators = strings.between(text, breaks), [match[0] for match in breaks]
        self._held = batch.pop()
        if self._ended and self._held:
            batch.append(self._held)
            terminators.append("")
            self._held = ""
        self._lines = text if separator == "\n" and not self._csv and not self._ended else None
        if self.inspect:
            self.inspect(text)
        self._batch, self._terminators, self.records = batch, terminators, iter(batch)

    def _breaks(self, text: str, separator: str) -> Iterator[re.Match[str]]:
        if self._csv:
            return (match for match in _CSV_BREAK.finditer(text) if match[1])
        if not separator:
            return _PARAGRAPH_BREAK.finditer(text)
        expression = strings.compile_regex(separator, self._variables["regex_flags"])
        return (match for match in expression.for_text(text).finditer(text) if match[0])
