"""Parses POSIX basic and extended expressions, with the extensions of GNU tools, awk and Emacs."""

import re

from userland.regex.classes import POSIX_CLASSES
from userland.regex.syntax import (
    BYTES,
    GREP,
    MULTILINE,
    SED,
    Anchor,
    Backreference,
    Char,
    Edge,
    Group,
    Node,
    Reader,
    RegexError,
    Repeat,
    Sequence,
    Set,
    Syntax,
    any_char,
    choice,
)

_UNMATCHED_BRACKET = "Unmatched [, [^, [:, [., or [="
_NOTHING_TO_REPEAT = "Invalid preceding regular expression"
_BAD_INTERVAL = "Invalid content of \\{\\}"
_CONTROLS = {"a": "\a", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}
_EDGES = {
    "<": Edge.WORD_START,
    ">": Edge.WORD_END,
    "b": Edge.WORD,
    "B": Edge.NOT_WORD,
    "`": Edge.TEXT_START,
    "'": Edge.TEXT_END,
}
_CLASS_ESCAPES = {"w": "word", "W": "word", "s": "space", "S": "space"}
_SED_NUMBER = r"d(?P<d>[0-9]{1,3})|o(?P<o>[0-7]{1,3})|x(?P<x>[0-9a-fA-F]{1,2})"
_AWK_NUMBER = r"(?P<o>[0-7]{1,3})|x(?P<x>[0-9a-fA-F]{1,2})"
_has_operator = re.compile(r"[][\\.^$*+?(){|]").search
_BASES = {"d": 10, "o": 8, "x": 16}


def character_escape(text: str, position: int, awk: bool = False) -> tuple[str, int] | None:
    """The character that sed or awk means by the escape after a backslash, and where the escape ends."""
    letter = text[position : position + 1]
    if letter in _CONTROLS:
        return _CONTROLS[letter], position + 1
    if awk and letter == "b":
        return "\b", position + 1
    if not awk and letter == "c" and position + 1 < len(text):
        end = position + (3 if text.startswith("\\\\", position + 1) else 2)
        return chr(ord(text[position + 1].upper()[0]) ^ 64), end
    number = re.compile(_AWK_NUMBER if awk else _SED_NUMBER).match(text, position)
    if number is None or number.lastgroup is None:
        return None
    byte = int(number[number.lastgroup], _BASES[number.lastgroup]) & 255
    return bytes([byte]).decode("utf-8", "surrogateescape"), number.end()


class PosixParser(Reader):
    def __init__(self, text: str, syntax: Syntax, flags: int, groups_before: int) -> None:
        super().__init__(text, syntax, flags, groups_before)
        self.extended = syntax in (Syntax.EXTENDED, Syntax.AWK)
        self.awk = syntax is Syntax.AWK
        self.escapes = self.awk or bool(flags & SED)
        self.tolerant = self.awk or bool(flags & GREP)
        self.mark = "" if self.extended else "\\"  # What turns ( ) | { } into operators.
        self.closed: set[int] = set()

    def parse(self) -> Node:
        if self.syntax is Syntax.FIXED or not _has_operator(self.text):
            fold = self.fold
            return Sequence([Char(char, fold) for char in self.text])
        return self._choice()

    def _choice(self) -> Node:
        closed_before = set(self.closed)
        closed_after: set[int] = set()
        branches = [self._branch()]
        while self.take(self.mark + "|"):
            closed_after |= self.closed
            self.closed = set(closed_before)
            branches.append(self._branch())
        self.closed |= closed_after
        return choice(branches)

    def _branch(self) -> Node:
        items: list[Node] = []
        enders = (self.mark + "|", self.mark + ")") if self.depth else self.mark + "|"
        while not self.at_end() and not self.sees(enders):
            atom = self._atom(first=not items)
            if not isinstance(atom, Anchor) or (self.extended and self.flags & GREP):
                atom = self._repeated(atom)
            items.append(atom)
        return Sequence(items)

    def _repeated(self, atom: Node) -> Node:
        outer_depth = self.depth
        strict = self.syntax is Syntax.BASIC and not self.tolerant
        while True:
            if strict and isinstance(atom, Repeat) and self.sees(("*", "\\{")):
                raise RegexError(_NOTHING_TO_REPEAT)
            bounds = self._bounds()
            if bounds is None:
                self.depth = outer_depth
                return atom
            self.descend()
            atom = Repeat(atom, *bounds)

    def _bounds(self) -> tuple[int, int | None] | None:
        if not self.sees(("*", "+", "?", "{", "\\")):
            return None
        mark = "" if self.syntax is Syntax.EMACS else self.mark
        if self.take("*"):
            return 0, None
        if self.take(mark + "+"):
            return 1, None
        if self.take(mark + "?"):
            return 0, 1
        if self.syntax is not Syntax.EMACS and self.sees(mark + "{"):
            return self._interval()
        return None

    def _interval(self) -> tuple[int, int | None] | None:
        start = self.position + len(self.mark) + 1
        closer = self.mark + "}"
        found = re.compile(f"([0-9]*)(,?)([0-9]*){re.escape(closer)}").match(self.text, start)
        if found is None:
            if self.extended and self.tolerant:
                return None
            raise RegexError(_BAD_INTERVAL if closer in self.text[start:] else "Unmatched \\{")
        low, comma, high = found.groups()
        least = self.repeat_count(low or "0")
        most = self.repeat_count(high) if high else None if comma else least
        if not (low or comma) or (most is not None and most < least):
            raise RegexError(_BAD_INTERVAL)
        self.position = found.end()
        return least, most

    def _atom(self, first: bool) -> Node:
        char = self.text[self.position]
        if self.extended and char in "*+?{" and not self.awk:
            return self._stray_operator(char)
        self.position += 1
        multiline = bool(self.flags & MULTILINE)
        if char == "\\":
            return self._escape()
        if char == ".":
            return any_char(newline=not multiline and self.syntax is not Syntax.EMACS)
        if char == "[":
            return self._bracket()
        if char == "^" and (self.extended or first):
            return Anchor(Edge.LINE_START if multiline else Edge.TEXT_START)
        if char == "$" and (self.extended or self.at_end() or self.sees(("\\)", "\\|"))):
            return Anchor(Edge.LINE_END if multiline else Edge.TEXT_END)
        if self.extended and char == "(":
            return self._group()
        if self.extended and char == ")" and self.flags & SED:
            raise RegexError("Unmatched ) or \\)")
        return Char(char, self.fold)

    def _stray_operator(self, char: str) -> Node:
        if not self.tolerant:
            raise RegexError(_NOTHING_TO_REPEAT)
        if self._bounds() is None:
            self.position += 1
            return Char(char)
        self.warnings.append(f"{'{...}' if char == '{' else char} at start of expression")
        return Sequence([])

    def _group(self) -> Node:
        self.descend()
        index = self.open_group()
        body = self._choice()
        if not self.take(self.mark + ")"):
            raise RegexError("Unmatched ( or \\(")
        self.depth -= 1
        self.closed.add(index)
        return Group(body, index)

    def _escaped_character(self) -> str | None:
        """Reads one escape of sed or awk, or the several that spell out a UTF-8 character."""
        found = character_escape(self.text, self.position, self.awk) if self.escapes else None
        if found is None:
            return None
        char, self.position = found
        spelt, end = found
        leads = "\udcc2" <= char <= "\udcf4" and not self.flags & BYTES
        while leads and len(spelt) < 4 and self.text.startswith("\\", end):
            found = character_escape(self.text, end + 1, self.awk)
            if found is None:
                break
            spelt, end = spelt + found[0], found[1]
            joined = spelt.encode("utf-8", "surrogateescape").decode("utf-8", "surrogateescape")
            if len(joined) == 1:
                char, self.position = joined, end
                break
        return char

    def _escape(self) -> Node:
        if (char := self._escaped_character()) is not None:
            return Char(char, self.fold)
        char = self.next("Trailing backslash")
        if char in _EDGES or (self.awk and char == "y"):
            return Anchor(_EDGES.get(char, Edge.WORD))
        if char in _CLASS_ESCAPES:
            return Set(classes=(_CLASS_ESCAPES[char],), negated=char.isupper())
        if char in "123456789" and not self.awk:
            number = int(char)
            if number > len(self.numbered) or self.numbered[number - 1] not in self.closed:
                raise RegexError("Invalid back reference")
            return Backreference(self.numbered[number - 1], self.fold)
        if not self.extended:
            if char == "(":
                return self._group()
            if char == ")":
                raise RegexError("Unmatched ) or \\)")
            if char == "{" and self.syntax is Syntax.BASIC and not self.tolerant:
                raise RegexError(_NOTHING_TO_REPEAT)
        return Char(char, self.fold)

    def _bracket(self) -> Node:
        negated = self.take("^")
        if self.at_end():
            raise RegexError("Invalid regular expression")
        start = self.position
        ranges: list[tuple[int, int]] = []
        classes: list[str] = []
        while self.position == start or not self.take("]"):
            if self.take("[:"):
                classes.append(self.until(":]", _UNMATCHED_BRACKET))
                if classes[-1] not in POSIX_CLASSES:
                    raise RegexError("Invalid character class name")
            else:
                low = high = self._bracket_character()
                if self.sees("-") and not self.sees("-]"):
                    self.position += 1
                    if self.sees(("[:", "[=")) or (high := self._bracket_character()) < low:
                        raise RegexError("Invalid range end")
                ranges.append((low, high))
            if self.sees("-") and not self.sees("-]") and not self.awk:
                raise RegexError("Invalid range end")
        inside = self.text[start : self.position - 1]
        if self.flags & (GREP | SED) and inside[0] == inside[-1] == ":" and inside.strip(":").isalpha():
            raise RegexError("character class syntax is [[:space:]], not [:space:]")
        if negated and self.flags & MULTILINE:
            ranges.append((10, 10))
        return Set(tuple(ranges), tuple(classes), negated, self.fold)

    def _bracket_character(self) -> int:
        if self.sees(("[.", "[=")):
            self.position += 2
            element = self.until(self.text[self.position - 1] + "]", _UNMATCHED_BRACKET)
            if len(element) != 1:
                raise RegexError("Invalid collation character")
            return ord(element)
        char = self.next(_UNMATCHED_BRACKET)
        if char == "\\" and self.escapes:
            if (escaped := self._escaped_character()) is not None:
                return ord(escaped)
            if self.awk:
                return ord(self.next(_UNMATCHED_BRACKET))
            if self.sees("\\") and not self.sees("\\-"):
                self.position += 1  # The second backslash of a pair starts no escape.
        return ord(char)
