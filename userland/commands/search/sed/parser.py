"""Parses a sed script, with GNU's extensions and its wording of errors."""

import re
from collections.abc import Callable

from kernel.text import decode, encode
from userland import regex
from userland.commands.search.sed.script import (
    Address,
    CaseChange,
    Expression,
    Replacement,
    ScriptError,
    Statement,
    Substitution,
)
from userland.locale import decode_bytewise
from userland.options import CommandError
from userland.regex.posix import character_escape

_BLANKS = " \t\r\f\v"
# Python 3.11 can raise SystemError for a capturing group inside a possessive repeat, so this has none.
_needs_care = re.compile(r"[\\\n[]").search
_BRACKET = re.compile(r"\[\^?\]?(?:\[:.*?:\]|\[\..*?\.\]|\[=.*?=\]|[^]\n])*+\]")
_MODIFIERS = {"I": regex.IGNORE_CASE, "M": regex.MULTILINE}


def _unescape(text: str, recode: Callable[[bytes], str]) -> str:
    """Text with its escapes turned into characters; a backslash before anything else is dropped."""
    pieces: list[str] = []
    position = 0
    while (at := text.find("\\", position)) >= 0:
        char, end = character_escape(text, at + 1) or (text[at + 1 : at + 2], at + 2)
        pieces += text[position:at], char
        position = end
    return recode(encode("".join(pieces) + text[position:]))


def _replacement(text: str, recode: Callable[[bytes], str]) -> Replacement:
    parts: list[str | int | CaseChange] = []
    position = 0
    for special in re.finditer(r"(?s)&|\\(?:c.|.)", text):
        letter = special[0][1:]
        if not letter or letter in "0123456789ULulE":
            parts.append(_unescape(text[position : special.start()], recode))
            parts.append(CaseChange(letter) if letter.isalpha() else int(letter or 0))
            position = special.end()
    return tuple(part for part in (*parts, _unescape(text[position:], recode)) if part != "")


class Parser:
    def __init__(self, text: str, syntax: regex.Syntax, sandbox: bool, bytewise: bool = False) -> None:
        self._flags = regex.SED | regex.BYTES * bytewise
        self._recode = decode_bytewise if bytewise else decode
        self._text = text
        self._syntax = syntax
        self._sandbox = sandbox
        self._position = 0

    def parse(self) -> list[Statement]:
        statements: list[Statement] = []
        blocks: list[tuple[Statement, int]] = []
        labels: dict[str, int] = {}
        while self._skip(_BLANKS + "\n;"):
            statement = self._statement()
            if statement.letter == "}":
                if not blocks:
                    raise self._error("unexpected `}'")
                blocks.pop()[0].number = len(statements)
                self._end_of_command()
            elif statement.letter == ":":
                labels[statement.text] = len(statements)
            elif statement.letter not in "#v":
                statements.append(statement)
                if statement.letter == "{":
                    blocks.append((statement, self._position))
        if blocks:
            raise ScriptError("unmatched `{'", blocks[-1][1], column=False)
        for jump in statements:
            if jump.letter in "btT":
                if jump.text and jump.text not in labels:
                    raise CommandError(f"can't find label for jump to `{jump.text}'", 4)
                jump.number = labels.get(jump.text, len(statements))
        return statements

    def _error(self, message: str) -> ScriptError:
        return ScriptError(message, self._position)

    def _peek(self) -> str:
        return self._text[self._position : self._position + 1]

    def _next(self) -> str:
        char = self._peek()
        self._position += len(char)
        return char

    def _take(self, char: str) -> bool:
        return self._peek() == char and bool(self._next())

    def _skip(self, chars: str = _BLANKS) -> str:
        """Passes over `chars`, and shows what comes next."""
        while (char := self._peek()) and char in chars:
            self._position += 1
        return char

    def _scan(self, pattern: str) -> str:
        found = re.compile(pattern).match(self._text, self._position)
        assert found is not None
        self._position = found.end()
        return found[0]

    def _number(self) -> int | None:
        self._skip()
        digits = self._scan("[0-9]*")
        return int(digits[:30]) if digits else None

    def _statement(self) -> Statement:
        first, second = self._address(), None
        if first and first.kind in ("plus", "multiple"):
            raise self._error("invalid usage of +N or ~N as first address")
        if first and self._skip() == ",":
            self._next()
            self._skip()
            if (second := self._address()) is None:
                self._next()
                raise self._error("unexpected `,'")
        negated = self._skip() == "!" and self._take("!")
        self._skip()
        statement = Statement(self._next(), first, second, negated)
        from_zero = second.kind == "match" if second else statement.letter == "r"
        if first == Address("line") and not from_zero:
            raise self._error("invalid usage of line address 0")
        self._arguments(statement)
        return statement

    def _address(self) -> Address | None:
        char = self._peek()
        if char in ("/", "\\"):
            self._next()
            text = self._delimited(self._next() if char == "\\" else char, True, "unterminated address regex")
            flags = 0
            while self._skip() in _MODIFIERS:
                flags |= _MODIFIERS[self._next()]
            return Address("match", expression=self._expression(text, flags))
        if char in ("+", "~"):
            self._next()
            return Address("plus" if char == "+" else "multiple", self._number() or 0)
        if self._take("$"):
            return Address("last")
        if (number := self._number()) is None:
            return None
        if self._skip() == "~" and self._take("~") and (step := self._number()):
            return Address("step", number, step)
        return Address("line", number)

    def _expression(self, text: str, flags: int) -> Expression:
        if not text and flags:
            raise self._error("cannot specify modifiers on empty regexp")
        try:
            regex.compile(text, self._syntax, flags | self._flags)
        except regex.RegexError as failure:
            raise self._error(str(failure)) from None
        return Expression(text, self._syntax, flags | self._flags)

    def _delimited(self, delimiter: str, is_regex: bool, unterminated: str) -> str:
        if not delimiter.isascii():
            raise self._error("delimiter character is not a single-byte character")
        end = self._text.find(delimiter or "\n", self._position)
        if delimiter and end >= 0 and not _needs_care(plain := self._text[self._position : end + 1]):
            self._position = end + 1
            return plain[:-1]
        pieces = []
        while (char := self._peek()) not in ("", "\n") and delimiter:
            if is_regex and char == "[" != delimiter:
                bracket = _BRACKET.match(self._text, self._position)
                pieces.append(bracket[0] if bracket else self._scan(".*"))
                self._position += len(bracket[0]) if bracket else 0
                continue
            self._position += 1
            if char == delimiter:
                return "".join(pieces)
            if char == "\\":
                escaped = self._next()
                bare = escaped == delimiter and (is_regex or escaped != "&")
                char = escaped if bare or escaped == "\n" else char + escaped
            pieces.append(char)
        raise self._error(unterminated)

    def _end_of_command(self) -> None:
        if self._skip() not in ("", "}", "#") and self._next() not in "\n;":
            raise self._error("extra characters after command")

    def _arguments(self, statement: Statement) -> None:
        letter = statement.letter
        if not letter:
            raise self._error("missing command")
        if letter in "#:}" and statement.first:
            raise self._error(
                "comments don't accept any addresses"
                if letter == "#"
                else f"{letter} doesn't want any addresses"
            )
        if letter in "qQ" and statement.second:
            raise self._error("command only uses one address")
        if letter == "#":
            self._scan(".*")
        elif letter in "aic":
            statement.text = self._added_text()
        elif letter in ":btTv":
            self._skip()
            statement.text = self._scan(r"[^\s;]*" if letter == ":" else r"[^\s;}#]*")
            if letter == ":" and not statement.text:
                raise self._error('":" lacks a label')
        elif letter in "rRwWe":
            statement.text = self._file_name(required=letter != "e")
        elif letter == "s":
            self._substitution(statement)
        elif letter == "y":
            self._transliteration(statement)
        elif letter in "qQl=dDFgGhHnNpPzx":
            statement.number = self._number() if letter in "qQl" else None
            self._end_of_command()
        elif letter not in "{}":
            raise self._error("multiple `!'s" if letter == "!" else f"unknown command: `{letter}'")

    def _file_name(self, required: bool = True) -> str:
        if self._sandbox:
            raise self._error("e/r/w commands disabled in sandbox mode")
        self._skip()
        name = self._scan(".*")
        if required and not name:
            raise self._error("missing filename in r/R/w/W commands")
        return name

    def _added_text(self) -> str:
        if not self._skip():
            raise self._error("expected \\ after `a', `c' or `i'")
        if self._take("\\"):
            if not self._peek():
                return ""
            self._take("\n")
        return _unescape(self._scan(r"(?s)(?:[^\\\n]+|\\.?)*"), self._recode) + "\n"

    def _substitution(self, statement: Statement) -> None:
        delimiter, unterminated = self._next(), "unterminated `s' command"
        pattern = self._delimited(delimiter, True, unterminated)
        replacement = _replacement(self._delimited(delimiter, False, unterminated), self._recode)
        result = statement.substitution = Substitution(Expression(pattern, self._syntax, 0), replacement)
        flags = 0
        while (char := self._skip()) not in ("", "}", "#") and self._next() not in "\n;":
            if char in "iImM":
                flags |= _MODIFIERS[char.upper()]
            elif char == "w":
                statement.text = self._file_name()
            else:
                self._flag(result, char)
        result.expression = self._expression(pattern, flags)
        highest = max((part for part in replacement if isinstance(part, int)), default=0)
        if pattern and highest > regex.compile(pattern, self._syntax, result.expression.flags).groups:
            raise self._error(f"invalid reference \\{highest} on `s' command's RHS")

    def _flag(self, result: Substitution, char: str) -> None:
        if (char == "g" and result.every) or (char == "p" and result.prints):
            raise self._error(f"multiple `{char}' options to `s' command")
        if char == "g":
            result.every = True
        elif char == "p":
            result.prints = True
        elif char == "e":
            if self._sandbox:
                raise self._error("e/r/w commands disabled in sandbox mode")
            result.evaluates = True
        elif char in "0123456789":
            if result.occurrence:
                raise self._error("multiple number options to `s' command")
            self._position -= 1
            result.occurrence = self._number() or 0
            if not result.occurrence:
                raise self._error("number option to `s' command may not be zero")
        else:
            raise self._error("unknown option to `s'")

    def _transliteration(self, statement: Statement) -> None:
        delimiter = self._next()
        old, new = (
            _unescape(self._delimited(delimiter, False, "unterminated `y' command"), self._recode)
            for _ in "12"
        )
        if len(old) != len(new):
            raise self._error("strings for `y' command are different lengths")
        statement.table = dict(zip(map(ord, old[::-1]), new[::-1], strict=True))
        self._end_of_command()
