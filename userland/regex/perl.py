"""Parses the Perl family of expressions: PCRE for grep -P, Rust's for rg and Oniguruma's for jq."""

import re
from typing import Literal

from userland.locale import decode_bytewise
from userland.regex.classes import ASCII_CLASSES, property_class
from userland.regex.syntax import (
    BYTES,
    DOTALL,
    IGNORE_CASE,
    MULTILINE,
    VERBOSE,
    Anchor,
    Backreference,
    Char,
    Choice,
    Edge,
    Group,
    Node,
    Reader,
    RegexError,
    Repeat,
    Sequence,
    Set,
    Special,
    Syntax,
    any_char,
    choice,
)

# Each fault in the words of PCRE, Rust and Oniguruma.
_ERRORS = {
    "(": ("missing closing parenthesis", "unclosed group", "end pattern with unmatched parenthesis"),
    ")": ("unmatched closing parenthesis", "unopened group", "unmatched close parenthesis"),
    "[": (
        "missing terminating ] for character class",
        "unclosed character class",
        "premature end of char-class",
    ),
    "*": (
        "quantifier does not follow a repeatable item",
        "repetition operator missing expression",
        "target of repeat operator is not specified",
    ),
    "-": (
        "range out of order in character class",
        "invalid character class range, the start must be <= the end",
        "empty range in char class",
    ),
    "\\": ("\\ at end of pattern", "incomplete escape sequence", "end pattern at escape"),
    "1": (
        "reference to non-existent subpattern",
        "backreferences are not supported",
        "invalid backref number/name",
    ),
    "?": ("unrecognized character after (? or (?-", "unrecognized flag", "undefined group option"),
}
_CONTROLS = {"a": "\a", "e": "\x1b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}
_CLASS_ESCAPES = {"d": "Nd", "w": "word", "s": "space", "h": "blank"}
_EDGES = {
    "b": Edge.WORD,
    "B": Edge.NOT_WORD,
    "A": Edge.TEXT_START,
    "z": Edge.TEXT_END,
    "Z": Edge.FINAL_NEWLINE,
}
_MODES = {"i": IGNORE_CASE, "m": MULTILINE, "s": DOTALL, "x": VERBOSE, "u": 0}
_SPECIALS: tuple[Literal["=", "!", "<=", "<!", ">"], ...] = ("=", "!", "<=", "<!", ">")
_CODE_POINT = r"[xu]\{([0-9a-fA-F]{1,8})\}|x([0-9a-fA-F]{1,2})|u([0-9a-fA-F]{4})|(0[0-7]{0,2}|[1-3][0-7]{2})"
_REFERENCE = r"([1-9][0-9]?)(?![0-9])|g(-?[0-9]{1,3})|[gk][{<'](-?\w+)[}>']"


class PerlParser(Reader):
    def parse(self) -> Node:
        tree = self._choice()
        if not self.at_end():
            raise RegexError(self._error(")"))
        return tree

    def _error(self, fault: str) -> str:
        return _ERRORS[fault][self.syntax - Syntax.PERL]

    def _scan(self, pattern: str) -> re.Match[str] | None:
        found = re.compile(pattern, re.ASCII).match(self.text, self.position)
        if found:
            self.position = found.end()
        return found

    def _choice(self) -> Node:
        branches = [self._branch()]
        while self.take("|"):
            branches.append(self._branch())
        return choice(branches)

    def _branch(self) -> Node:
        items: list[Node] = []
        while True:
            self._skip_layout()
            if self.at_end() or self.sees(("|", ")")):
                return Sequence(items)
            if self.take("\\Q"):
                quoted = self.text[self.position :].partition("\\E")[0]
                self.position += len(quoted)
                self.take("\\E")
                items.extend(Char(char, self.fold) for char in quoted)
                if items:
                    items.append(self._repeated(items.pop()))
            else:
                items.append(self._repeated(self._atom()))

    def _skip_layout(self) -> None:
        if self.flags & VERBOSE:
            self._scan(r"(?:\s|#.*)*")

    def _repeated(self, atom: Node) -> Node:
        outer_depth = self.depth
        while (bounds := self._bounds()) is not None:
            self.descend()
            atom = Repeat(atom, *bounds)
            if self.take("?"):
                atom.manner = "?"
            elif self.syntax is not Syntax.RUST and self.take("+"):
                atom.manner = "+"
            if self.syntax is Syntax.PERL:
                break
        self.depth = outer_depth
        return atom

    def _bounds(self) -> tuple[int, int | None] | None:
        self._skip_layout()
        if self.take("*"):
            return 0, None
        if self.take("+"):
            return 1, None
        if self.take("?"):
            return 0, 1
        if not self.sees("{"):
            return None
        found = self._scan(r"\{([0-9]+)(,?)([0-9]*)\}")
        if found is None and self.syntax is Syntax.RUST:
            raise RegexError("repetition quantifier expects a valid decimal")
        if found is None:
            return None
        least = self.repeat_count(found[1])
        most = self.repeat_count(found[3]) if found[3] else None if found[2] else least
        if most is not None and most < least:
            raise RegexError("numbers out of order in {} quantifier")
        return least, most

    def _atom(self) -> Node:
        if self._bounds() is not None:
            raise RegexError(self._error("*"))
        char = self.next("")
        if char == "\\":
            return self._escape()
        if char == "(":
            return self._group()
        if char == "[":
            return self._bracket()
        if char == ".":
            return any_char(newline=bool(self.flags & DOTALL))
        if char == "^":
            return Anchor(Edge.LINE_START if self.flags & MULTILINE else Edge.TEXT_START)
        if char == "$":
            return Anchor(Edge.LINE_END if self.flags & MULTILINE else Edge.FINAL_NEWLINE)
        return Char(char, self.fold)

    def _group(self) -> Node:
        if not self.take("?"):
            index = self.open_group()
            return Group(self._group_body(), index)
        for operator in _SPECIALS:
            if self.take(operator):
                if self.syntax is Syntax.RUST:
                    raise RegexError("look-around, including look-ahead and look-behind, is not supported")
                return Special(self._group_body(), operator)
        if named := self._scan(r"P?[<']([^\W\d]\w*)[>']"):
            index = self.names[named[1]] = self.open_group()
            return Group(self._group_body(), index)
        if reference := self._scan(r"P=(\w+)\)"):
            return self._reference(reference[1])
        if self._scan(r"#[^)]*\)"):
            return Sequence([])
        if self._scan(r"R|[-+]?[0-9]|&|P>|\(|\|"):
            raise RegexError("recursion, conditions and branch resets are not supported")
        return self._modes()

    def _modes(self) -> Node:
        found = self._scan(r"([imsxu]*)(?:-([imsxu]*))?([:)])")
        if found is None:
            raise RegexError(self._error("?"))
        outer = self.flags
        for letter in found[1]:
            self.flags |= _MODES[letter]
        for letter in found[2] or "":
            self.flags &= ~_MODES[letter]
        if found[3] == ")":
            return Sequence([])
        body = self._group_body()
        self.flags = outer
        return body

    def _group_body(self) -> Node:
        self.descend()
        outer = self.flags
        body = self._choice()
        if not self.take(")"):
            raise RegexError(self._error("("))
        self.flags = outer
        self.depth -= 1
        return body

    def _reference(self, name: str) -> Node:
        if self.syntax is not Syntax.RUST:
            if name in self.names:
                return Backreference(self.names[name], self.fold)
            if re.fullmatch("-?[1-9][0-9]{0,3}", name) and abs(number := int(name)) <= len(self.numbered):
                return Backreference(self.numbered[number - 1 if number > 0 else number], self.fold)
        raise RegexError(self._error("1"))

    def _escape(self) -> Node:
        if reference := self._scan(_REFERENCE):
            return self._reference(reference[reference.lastindex or 0])
        if letter := self._scan("[bBAzZ]"):
            return Anchor(_EDGES[letter[0]], ascii_words=self.syntax is Syntax.PERL)
        if self.syntax is Syntax.RUST:
            if letter := self._scan("[<>]"):
                return Anchor(Edge.WORD_START if letter[0] == "<" else Edge.WORD_END)
        elif self.take("K"):
            self.groups += 1
            self.keeps.append(self.groups)
            return Group(Sequence([]), self.groups)
        elif self.take("R"):
            return Special(Choice([Sequence([Char("\r"), Char("\n")]), Set(((10, 13),))]), ">")
        elif self.take("N"):
            return any_char(newline=False)
        elif self.take("E"):
            return Sequence([])
        if (name := self._class_escape()) is not None:
            return Set(classes=(name.lstrip("^"),), negated=name.startswith("^"))
        return Char(self._escaped_character(), self.fold)

    def _class_escape(self) -> str | None:
        if found := self._scan(r"([pP])(?:\{(\^?)([^}]*)\}|(\w))"):
            negated = (found[1] == "P") != bool(found[2])
            return "^" * negated + property_class(found[3] or found[4] or "")
        if found := self._scan("[dDwWsShH]"):
            name = _CLASS_ESCAPES[found[0].lower()]
            if name == "blank" and self.syntax is Syntax.ONIGURUMA:
                name = "xdigit"
            return "^" * found[0].isupper() + "ascii:" * (self.syntax is Syntax.PERL) + name
        return None

    def _escaped_character(self) -> str:
        if found := self._scan(_CODE_POINT):
            code = int(found[4], 8) if found[4] else int(found[found.lastindex or 0], 16)
            if code > (0xFF if self.flags & BYTES else 0x10FFFF) or 0xD800 <= code <= 0xDFFF:
                raise RegexError("character code point value in \\x{} or \\o{} is too large")
            return decode_bytewise(bytes([code])) if self.flags & BYTES else chr(code)
        if found := self._scan("c([ -~])"):
            return chr(ord(found[1].upper()) ^ 64)
        char = self.next(self._error("\\"))
        if char in _CONTROLS:
            return _CONTROLS[char]
        if char.isascii() and char.isalnum() and (self.syntax is not Syntax.ONIGURUMA or char in "GXg"):
            raise RegexError(f"unrecognized escape sequence \\{char}")
        return char

    def _bracket(self) -> Node:
        negated = self.take("^")
        start = self.position
        ranges: list[tuple[int, int]] = []
        classes: list[str] = []
        while self.position == start or not self.take("]"):
            if self.syntax is not Syntax.PERL and self.sees("&&"):
                raise RegexError("intersection of character classes is not supported")
            low = self._bracket_member()
            if isinstance(low, str):
                classes.append(low)
                continue
            high: int | str = low
            if self.sees("-") and not self.sees("-]"):
                self.position += 1
                high = self._bracket_member()
            if isinstance(high, str) or high < low:
                raise RegexError(self._error("-"))
            ranges.append((low, high))
        return Set(tuple(ranges), tuple(classes), negated, self.fold)

    def _bracket_member(self) -> int | str:
        """A code point, or the name of a class."""
        if found := self._scan(r"\[:(\^?)(\w+):\]"):
            if found[2] not in ASCII_CLASSES:
                raise RegexError("unknown POSIX class name")
            return found[1] + "ascii:" * (self.syntax is not Syntax.ONIGURUMA) + found[2]
        char = self.next(self._error("["))
        if char != "\\":
            return ord(char)
        if self.take("b"):
            return 8
        return self._class_escape() or ord(self._escaped_character())
