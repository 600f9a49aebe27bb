"""History expansion: `!!`, `!$`, `!vi:2:h`, `^old^new` and the rest."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from userland.printf.quoting import single_quote
from userland.shell.interactive.words import Role, scan

_EVENT = re.compile(r"""!(?:(?P<number>-?[0-9]+)|\?(?P<inside>[^?\n]*)\??|(?P<special>[!#]|(?=[:$*^%]))
                          |(?P<prefix>[^\s:;&|()<>"'`$*^%]+))""", re.VERBOSE)  # fmt: skip
_RANGE = re.compile(r"(?::(?=[-0-9^$*%])|(?=[-^$*%]))(?P<first>[0-9]+|[$^%])?(?P<rest>\*|-(?:[0-9]+|\$)?)?")
_MODIFIER = re.compile(r":(?P<every>[gaG]?)(?P<letter>[A-Za-z&])")
_LITERAL_AFTER = re.compile(r"(?:\$\{?|\[(?=![^]]*\]))!")


class RecallError(Exception):
    """The line names history that is not there; it is not run."""


@dataclass(slots=True)
class Recall:
    """Expands lines, and remembers the last search and substitution for `%` and `:&`."""

    searched: str = ""
    old: str = ""
    new: str = ""
    print_only: bool = False
    """The last line expanded had `:p`."""

    def expand(self, text: str, commands: Sequence[str], first_number: int) -> str:
        self.print_only = False
        if text.startswith("^"):
            text = "!!:s" + text
        expanded, position = "", 0
        for start in _live_marks(text) if "!" in text else ():
            if start >= position and (event := _EVENT.match(text, start)):
                expanded += text[position:start]
                recalled = expanded if event["special"] == "#" else self._event(event, commands, first_number)
                recalled, position = self._select(recalled, text, event.end())
                recalled, position = self._modify(recalled, text, position)
                expanded += recalled
        return expanded + text[position:]

    def _event(self, event: re.Match[str], commands: Sequence[str], first_number: int) -> str:
        found: str | None
        if event["prefix"]:
            found = next((text for text in reversed(commands) if text.startswith(event["prefix"])), None)
        elif event["inside"] is not None:
            self.searched = event["inside"] or self.searched
            found = next((text for text in reversed(commands) if self.searched in text), None)
        else:
            number = int((event["number"] or "-1")[:18])
            index = len(commands) + number if number < 0 else number - first_number
            found = commands[index] if 0 <= index < len(commands) else None
        if found is None:
            raise RecallError(f"{event[0]}: event not found")
        return found

    def _select(self, command: str, text: str, position: int) -> tuple[str, int]:
        match = _RANGE.match(text, position)
        if not match:
            return command, position
        words = split_words(command)
        if match["first"] == "%":
            return next((word for word in reversed(words) if self.searched in word), ""), match.end()
        places = {"^": 1, "$": len(words) - 1, "*": len(words) - 1, "-": len(words) - 2, "-$": len(words) - 1}
        start, rest = match["first"] or ("1" if match["rest"] == "*" else "0"), match["rest"]
        first = places[start] if start in places else int(start[:18])
        last = first if not rest else places[rest] if rest in places else int(rest[1:18])
        if match[0].lstrip(":") != "*" and not first <= last < len(words):
            raise RecallError(f"{match[0]}: bad word specifier")
        return " ".join(words[first : last + 1]), match.end()

    def _modify(self, value: str, text: str, position: int) -> tuple[str, int]:
        while match := _MODIFIER.match(text, position):
            letter, position = match["letter"], match.end()
            if letter == "s":
                position = self._read_substitution(text, position)
            if letter in "s&":
                if not self.old or self.old not in value:
                    raise RecallError(f"{text[match.start() : position]}: substitution failed")
                pieces = value.split(" ") if match["every"] == "G" else [value]
                count = -1 if match["every"] in ("g", "a") else 1
                value = " ".join(piece.replace(self.old, self.new, count) for piece in pieces)
            elif letter == "p":
                self.print_only = True
            else:
                value = _edited(value, letter)
        return value, position

    def _read_substitution(self, text: str, position: int) -> int:
        mark = text[position : position + 1] or "/"
        part = rf"((?:\\.|[^{re.escape(mark)}\n])*){re.escape(mark)}?"
        match = re.compile(".?" + part * 2).match(text, position)
        assert match, "every part is optional"
        old, new = (group.replace("\\" + mark, mark) for group in match.groups())
        self.old = old or self.old or self.searched
        self.new = re.sub(r"\\?&", lambda found: self.old if found[0] == "&" else "&", new)
        return match.end()


def split_words(command: str) -> list[str]:
    return [word.text for word in scan(command) if word.role is not Role.COMMENT and word.text != "\n"]


def _edited(value: str, letter: str) -> str:
    if letter == "q":
        return single_quote(value)
    if letter == "x":
        return " ".join(map(single_quote, value.split()))
    if letter not in "htre":
        raise RecallError(f"{letter}: unrecognized history modifier")
    head, mark, tail = value.rpartition("/" if letter in "ht" else ".")
    return {"h": head, "r": head, "t": tail, "e": mark + tail}[letter] if mark else value


def _live_marks(text: str) -> list[int]:
    """Where the `!` are that no single quote, backslash, comment or here-document protects."""
    marks = []
    for word in scan(text):
        if word.role in (Role.COMMENT, Role.DOCUMENT, Role.OPERATOR):
            continue
        in_double_quotes = False
        position = word.start
        while position < word.end:
            character = text[position]
            if character == "\\":
                position += 1
            elif character == '"':
                in_double_quotes = not in_double_quotes
            elif character == "'" and not in_double_quotes:
                position = text.find("'", position + 1) % (len(text) + 1)
            elif literal := _LITERAL_AFTER.match(text, position):
                position = literal.end() - 1
            elif character == "!" and text[position + 1 : position + 2] != "=":
                marks.append(position)
            position += 1
    return marks
