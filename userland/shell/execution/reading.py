"""A quick step for `read` in a loop: one whole, plain line into plain variables."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from userland.shell.errors import ShellError
from userland.shell.execution.steps import Outcome, Step
from userland.shell.expansion.lines import ALL_FIELDS, DEFAULT_IFS, line_splitter
from userland.shell.expansion.word import string_piece
from userland.shell.variables.values import INDEXED, IndexedArray

if TYPE_CHECKING:
    from userland.shell.builtins.read import Request
    from userland.shell.execution.simple import SimpleCommand
    from userland.shell.state import Shell

Fields = Callable[["Shell"], list[str] | None]
"""Reads a line and splits it. `None` means that the line has been left for the builtin."""


@dataclass(slots=True)
class PlainRead:
    fields: Fields
    array: str | None
    places: list[tuple[str, int]]
    """Without an array, each variable with the index of its field."""
    last_word: str


def own_separators(command: SimpleCommand) -> str | None:
    """The value of a fixed `IFS=...`, if that is all that stands before the command."""
    if len(command.assignments) == 1 and command.assignments[0].head == "IFS=":
        return command.assignments[0].value.constant
    return None


def plain_read(command: SimpleCommand) -> PlainRead | None:
    from userland.shell.builtins.read import parse_request

    words = [piece.constant for piece in command.pieces if piece.constant is not None]
    try:
        request = parse_request(*words[1:])
    except ShellError:
        return None
    array, names, ifs = request.array, request.names, own_separators(command)
    if len(words) < len(command.pieces) or not (request.plain and request.bare_names and (names or array)):
        return None
    variable = None
    match command.node.redirects:
        case [only] if only.operator == "<<<" and not (only.source or request.descriptor):
            variable = string_piece(only.target).variable if request.delimiter == b"\n" else None
    if (command.assignments and ifs is None) or (command.redirects and not variable):
        return None
    # The shell sets `_` itself after every command.
    places = [] if array else [(name, index) for index, name in enumerate(names) if name != "_"]
    return PlainRead(_fields(request, ifs, variable), array, places, words[-1])


def _fields(request: Request, ifs: str | None, variable: str | None) -> Fields:
    """`variable` is that of a here-string."""
    descriptor, delimiter, raw, ending = (
        request.descriptor,
        request.delimiter,
        request.raw,
        request.delimiter[0],
    )
    count = 0 if request.array else len(request.names)
    split, blanks = line_splitter(DEFAULT_IFS if ifs is None else ifs, count or ALL_FIELDS), [""] * count

    def from_variable(sh: Shell) -> list[str] | None:
        text: Any = sh.values.get(variable or "")
        if type(text) is not str or "\n" in text or (not raw and "\\" in text):
            return None
        return split(text) + blanks if ifs is not None or sh.values.get("IFS") == DEFAULT_IFS else None

    def from_file(sh: Shell) -> list[str] | None:
        try:
            file = sh.task.fds[descriptor]
            if file.terminal or (ifs is None and sh.values["IFS"] != DEFAULT_IFS):
                return None
            data = file.try_read_until(delimiter)
        except (OSError, KeyError):
            return None
        if not data:
            return None
        text = data[:-1].decode("utf-8", "surrogateescape")
        if data[-1] != ending or "\0" in text or (not raw and "\\" in text):
            file.unread(data)
            return None
        fields = split(text)
        return fields + blanks if len(fields) < count else fields

    return from_variable if variable else from_file


def line_step(command: SimpleCommand, general: Step) -> Step:
    plain, node = plain_read(command), command.node
    if plain is None:
        return general
    read, array, places, last_word = plain.fields, plain.array, plain.places, plain.last_word
    names = [name for name, _ in places]

    def run(sh: Shell) -> Outcome:
        values, flags = sh.values, sh.flags
        if sh.watched or sh.guarded is not flags:
            return general(sh)
        plain = flags.get(array) == INDEXED if array else flags.keys().isdisjoint(names)
        if not plain or (fields := read(sh)) is None:
            return general(sh)
        if array:
            values[array] = IndexedArray(fields, sh.owner)
        for name, index in places:
            values[name] = fields[index]
        sh.current, sh.last_argument = node, last_word
        sh.status = sh.statuses = 0
        return 0

    return run
