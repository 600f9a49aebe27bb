"""Writes the code for words and arithmetic in line, where that beats calling their closures."""

import ast
import re

from userland.shell.arithmetic import expression as expressions
from userland.shell.arithmetic.emit import IF_ELSE, MAX_INLINED_TOKENS, Emitter
from userland.shell.expansion.arithmetic import arithmetic_code, holed_expression
from userland.shell.expansion.code import Code, Piece, waits
from userland.shell.expansion.fields import split_text
from userland.shell.expansion.lines import DEFAULT_IFS
from userland.shell.expansion.word import fixed, string_piece
from userland.shell.limits import MAX_STRING_LENGTH, string_too_long
from userland.shell.syntax.scanner import NAME
from userland.shell.templates import Writer, constant, expression, formatted, starred, statements
from userland.shell.variables.values import IndexedArray

_VARIABLE = """
RESULT = values.get(NAME)
if type(RESULT) is not str and type(RESULT) is not int:
    RESULT = GENERAL(sh)
"""
_POSITIONAL = "sh.positional[INDEX] if len(sh.positional) > INDEX else GENERAL(sh)"
_AS_NUMBER = """
if type(VALUE) is not int:
    VALUE = plain_number(VALUE)
"""
_AS_COUNTER = """
if type(VALUE) is not int:
    VALUE = plain_number(VALUE)
    if type(VALUE) is int and type(values.get(NAME)) is str:
        values[NAME] = VALUE
"""
_SPLIT = """
if type(FIELDS) is int and values.get("IFS") == IFS:
    FIELDS = (f"{FIELDS}",)
elif type(FIELDS := SPLIT(sh, f"{FIELDS}")) is str:
    FIELDS = (FIELDS,)
"""
_CHANGED = "CHANGE(VALUE) if type(VALUE := values.get(NAME)) is str and VALUE.isascii() else GENERAL(sh)"
_ELEMENT = """
if not (
    type(RESULT := values.get(ARRAY)) is INDEXED
    and type(INDEX := values.get(COUNTER)) is int
    and (RESULT := RESULT.items.get(INDEX + OFFSET))
):
    RESULT = GENERAL(sh)
"""
_counted = re.compile(rf"\$?({NAME}) *([-+] *[1-9][0-9]{{0,8}})?").fullmatch
_LENGTH_CHECK = """
if len(VALUE) > LIMIT:
    raise TOO_LONG()
"""


class WordWriter(Writer):
    """Each method writes statements, and returns an expression that stays valid after later ones."""

    def __init__(self) -> None:
        super().__init__()
        self.namespace |= expressions.RUNTIME

    def call(self, code: Code) -> ast.expr:
        return self.temporary(
            expression("await CODE(sh)" if waits(code) else "CODE(sh)", CODE=self.shared(code))
        )

    def value(self, piece: Piece) -> ast.expr:
        """Gives a scalar piece's value, as a `str` or as the `int` that it is stored as."""
        if piece.constant is not None:
            return constant(piece.constant)
        if piece.variable:
            result = self.temporary()
            self.emit(_VARIABLE, RESULT=result, NAME=piece.variable, GENERAL=self.shared(piece.code))
            return result
        if piece.position:
            return self.temporary(
                expression(_POSITIONAL, INDEX=piece.position - 1, GENERAL=self.shared(piece.code))
            )
        if piece.expression is not None:
            return self.arithmetic(piece.expression)
        if piece.change:
            name, change = piece.change
            holes = {
                "CHANGE": self.shared(change),
                "VALUE": self.temporary(),
                "GENERAL": self.shared(piece.code),
            }
            return self.temporary(expression(_CHANGED, NAME=name, **holes))
        if piece.element and not waits(piece.code) and (found := _counted(piece.element[1])):
            result, offset = self.temporary(), int((found[2] or "0").replace(" ", ""))
            holes = {"INDEXED": self.shared(IndexedArray), "GENERAL": self.shared(piece.code)}
            holes |= {"RESULT": result, "INDEX": self.temporary()}
            self.emit(_ELEMENT, ARRAY=piece.element[0], COUNTER=found[1], OFFSET=offset, **holes)
            return result
        parts = piece.parts or [
            string_piece("$" + text) if index % 2 else fixed(text)
            for index, text in enumerate(piece.template or ())
            if text
        ]
        if not parts:
            return self.call(piece.number or piece.code)
        result = self.temporary(formatted([self.value(part) for part in parts]))
        if sum(part.constant is None for part in parts) > 1:
            self.emit(
                _LENGTH_CHECK, VALUE=result, LIMIT=MAX_STRING_LENGTH, TOO_LONG=self.shared(string_too_long)
            )
        return result

    def text(self, piece: Piece) -> ast.expr:
        value = self.value(piece)
        return formatted([value]) if piece.variable or piece.number else value

    def number(self, piece: Piece) -> ast.expr:
        """Gives an `int` if the piece's value is written as a plain one, and else a `str`."""
        if piece.constant is not None:
            return constant(expressions.plain_number(piece.constant))
        value = self.value(piece)
        if piece.variable:
            self.emit(_AS_COUNTER, VALUE=value, NAME=piece.variable)
        elif not piece.number:
            self.emit(_AS_NUMBER, VALUE=value)
        return value

    def fields(self, variable: ast.expr) -> ast.expr:
        """Splits the value of an unquoted expansion in its place, and gives it starred."""
        self.emit(_SPLIT, FIELDS=variable, IFS=DEFAULT_IFS, SPLIT=self.shared(split_text))
        return starred(variable)

    def arguments(self, pieces: list[Piece]) -> ast.expr:
        items = []
        for piece in pieces:
            if piece.scalar:
                items.append(self.text(piece))
            elif piece.unsplit:
                items.append(self.fields(self.temporary(self.value(piece.unsplit))))
            else:
                fields = expression(
                    "[FIELDS] if type(FIELDS) is str else FIELDS", FIELDS=self.call(piece.code)
                )
                items.append(starred(fields))
        return expression("[ITEMS]", ITEMS=items)

    def arithmetic(self, text: str, truth_only: bool = False) -> ast.expr:
        holed = holed_expression(text)
        if not holed.usable or any(waits(hole.code) for hole in holed.holes):
            return self.call(arithmetic_code(text))
        shape, operands, _ = expressions.tokenize(holed.template)
        if len(shape) > MAX_INLINED_TOKENS:
            return self.call(arithmetic_code(text))
        holes = [self.number(piece) for piece in holed.holes]
        given = [constant(item) if isinstance(item, int | str) else self.shared(item) for item in operands]
        emitter = Emitter(self, shape, expressions.in_order(shape, given, holes), constant(text))
        if not holes:
            return emitter.result(truth_only)
        result = self.temporary()
        with self.nested() as with_numbers:
            self.emit("TARGET = VALUE", TARGET=result, VALUE=emitter.result(truth_only))
        pasted = statements(
            "RESULT = HOLED.paste(sh, HOLES)", RESULT=result, HOLED=self.shared(holed), HOLES=holes
        )
        self.emit(IF_ELSE, TEST=self.all_integers(holes), CHOSEN=with_numbers, OTHERWISE=pasted)
        return result

    def all_integers(self, values: list[ast.expr]) -> ast.expr:
        checks = [expression("type(VALUE) is int", VALUE=value) for value in values]
        return expression("CHECKS and True", CHECKS=checks)
