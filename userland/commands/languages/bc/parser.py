"""Translates bc, a line at a time, into instructions for the machine."""

import operator
import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from userland.commands.languages.bc import numbers
from userland.commands.languages.bc.machine import Function, Instruction, Machine
from userland.commands.languages.bc.numbers import EXACT, ONE, ZERO
from userland.commands.languages.floats import COMPARISONS

MAX_NESTING = 150

_TOKEN = re.compile(
    r"""(?:[ \t]|\\\n|\#[^\n]*|/\*.*?\*/)*+
    (?:(?P<number>(?:[0-9A-Z]|\\\n)++(?:\.(?:[0-9A-Z]|\\\n)*)?|\.(?:\\\n)*[0-9A-Z](?:[0-9A-Z]|\\\n)*)
      |(?P<name>[a-z][a-z0-9_]*)
      |(?P<string>"[^"]*")
      |(?P<end>\Z|(?="|/\*))
      |(?P<mark>[-+*/%^=!<>]=|\+\+|--|&&|\|\||.))""",
    re.VERBOSE | re.DOTALL,
)
_KEYWORDS = frozenset(
    {"define", "auto", "return", "if", "else", "while", "for", "break", "continue", "print", "quit", "halt"}
    | {"length", "sqrt", "read", "limits", "warranty"}
)
_ESCAPES = {"a": "\a", "b": "\b", "f": "\f", "n": "\n", "q": '"', "r": "\r", "t": "\t", "\\": "\\"}
_OR, _AND, _RELATION, _SUM, _PRODUCT, _POWER = range(1, 7)
_OPERATORS: dict[str, tuple[int, Instruction]] = {
    "+": (_SUM, (Machine.exact, EXACT.add)),
    "-": (_SUM, (Machine.exact, EXACT.subtract)),
    "*": (_PRODUCT, (Machine.scaled, numbers.multiply)),
    "/": (_PRODUCT, (Machine.scaled, numbers.divide)),
    "%": (_PRODUCT, (Machine.scaled, numbers.remainder)),
    "^": (_POWER, (Machine.power, None)),
    **{mark: (_RELATION, (Machine.compare, test)) for mark, test in COMPARISONS.items()},
    "&&": (_AND, (Machine.unary, bool)),
    "||": (_OR, (Machine.unary, bool)),
}
_BUILTINS: dict[str, Instruction] = {
    "length": (Machine.unary, numbers.length_of),
    "scale": (Machine.unary, numbers.scale_of),
    "sqrt": (Machine.square_root, None),
}
_ASSIGNMENTS = ("=", "+=", "-=", "*=", "/=", "%=", "^=")
_STATEMENT_ENDS = (";", "\n", "}", "else")


class Incomplete(Exception):
    """The text ends inside a statement."""


class Quit(Exception):
    """`quit` acts when it is read, even in a branch that is not taken."""


class ParseError(Exception):
    pass


@dataclass(slots=True)
class _Loop:
    again: list[int]
    done: list[int]


class Parser:
    def __init__(self, text: str, functions: Mapping[str, Function], decimal: bool = False) -> None:
        """With `decimal`, constants do not depend on `ibase`."""
        self.text = text
        self.position = 0
        self._functions = functions
        self._decimal = decimal
        self._code: list[Instruction] = []
        self._function: Function | None = None
        self._loops: list[_Loop] = []
        self._nesting = 0
        self._counted = (0, 1)
        self._peeked_at, self._peeked = -1, ("", "", 0)

    def line(self) -> list[Instruction] | Function:
        """The next line's code, or the next function."""
        self._code, self._function, self._loops, self._nesting = [], None, [], 0
        if self._accept("define"):
            return self._definition()
        while not self._accept("\n"):
            if not self._accept(";"):
                self._statement()
                if self._peek()[0] not in (";", "\n"):
                    raise self._error()
        return self._code

    def extend(self, more: str) -> None:
        """Add text, and drop what has been used."""
        self._counted = (0, self.line_number())
        self.text, self.position, self._peeked_at = self.text[self.position :] + more, 0, -1

    def line_number(self) -> int:
        start, line = self._counted
        self._counted = self.position, line + self.text.count("\n", start, self.position)
        return self._counted[1]

    def skip_line(self) -> None:
        self.position = self.text.find("\n", self.position) + 1 or len(self.text)

    def _peek(self) -> tuple[str, str, int]:
        """The next token's kind, its text, and where it ends."""
        if self._peeked_at != self.position:
            match = _TOKEN.match(self.text, self.position)
            assert match and match.lastgroup
            kind, text = match.lastgroup, match[match.lastgroup]
            if kind == "end":
                raise Incomplete
            self._peeked = text if kind == "mark" or text in _KEYWORDS else kind, text, match.end()
            self._peeked_at = self.position
        return self._peeked

    def _accept(self, kind: str) -> str:
        found, text, end = self._peek()
        if found != kind:
            return ""
        self.position = end
        return text

    def _expect(self, kind: str) -> str:
        if text := self._accept(kind):
            return text
        raise self._error()

    def _error(self) -> ParseError:
        kind, text, _ = self._peek()
        if kind == text and not re.match(r"[-+*/%^=!<>(){}\[\];,.\na-z]|&&|\|\|", text):
            return ParseError(f"illegal character: {text if text >= ' ' else '^' + chr(ord(text) + 64)}")
        return ParseError("syntax error")

    def _emit(self, operation: Any, operand: object = None) -> None:
        self._code.append((operation, operand))

    def _place(self, label: list[int]) -> None:
        label.append(len(self._code))

    def _descend(self) -> None:
        self._nesting += 1
        if self._nesting > MAX_NESTING:
            raise ParseError(f"nested more than {MAX_NESTING} deep")

    # Statements

    def _definition(self) -> Function:
        name = self._expect("name")
        is_void = name == "void" and self._peek()[0] == "name"
        function = self._function = Function(self._expect("name") if is_void else name, is_void=is_void)
        self._code = function.code
        self._expect("(")
        function.parameters = [] if self._peek()[0] == ")" else self._names()
        self._expect(")")
        self._skip_newlines()
        self._expect("{")
        self._skip_newlines()
        if self._accept("auto"):
            function.autos = self._names()
        self._block()
        self._emit(Machine.push, ZERO)
        self._emit(Machine.leave)
        return function

    def _names(self) -> list[str]:
        names: list[str] = []
        while not names or self._accept(","):
            name = self._accept("*") + self._expect("name")
            names.append(name + self._accept("[") + self._accept("]"))
        return names

    def _skip_newlines(self) -> None:
        while self._accept("\n"):
            pass

    def _block(self) -> None:
        while not self._accept("}"):
            if not (self._accept(";") or self._accept("\n")):
                self._statement()
                if self._peek()[0] not in (";", "\n", "}"):
                    raise self._error()

    def _statement(self) -> None:
        self._descend()
        kind, text, _ = self._peek()
        if kind in ("{", "if", "while", "for"):
            self._accept(kind)
            {"{": self._block, "if": self._if, "while": self._while, "for": self._for}[kind]()
        elif self._accept("string"):
            self._emit(Machine.write, text[1:-1])
        elif self._accept("print"):
            self._print()
        elif self._accept("quit"):
            raise Quit
        elif self._accept("halt"):
            self._emit(Machine.halt)
        elif kind in ("break", "continue"):
            if not self._loops:
                raise ParseError(f"{kind.title()} outside a for/while")
            self._accept(kind)
            self._emit(Machine.jump, self._loops[-1].done if kind == "break" else self._loops[-1].again)
        elif self._accept("return"):
            self._return()
        elif self._expression():
            self._emit(Machine.show, "\n")
        else:
            self._emit(Machine.drop)
        self._nesting -= 1

    def _return(self) -> None:
        if not self._function:
            raise ParseError("Return outside of a function.")
        if empty := re.compile(r"[ \t]*\([ \t]*\)").match(self.text, self.position):
            self.position = empty.end()
        if self._peek()[0] in _STATEMENT_ENDS:
            self._emit(Machine.push, ZERO)
        else:
            self._expression()
        self._emit(Machine.leave)

    def _print(self) -> None:
        while True:
            if text := self._accept("string"):
                self._emit(
                    Machine.write, re.sub(r"(?s)\\(.?)", lambda it: _ESCAPES.get(it[1], ""), text[1:-1])
                )
            else:
                self._expression()
                self._emit(Machine.show, "")
            if not self._accept(","):
                return

    def _condition(self) -> list[int]:
        """Return the label for when it is false."""
        label: list[int] = []
        self._expect("(")
        self._expression()
        self._expect(")")
        self._emit(Machine.jump_if_zero, label)
        return label

    def _body(self) -> None:
        self._accept("\n")
        self._statement()

    def _if(self) -> None:
        otherwise = self._condition()
        self._body()
        if self._accept("else"):
            done: list[int] = []
            self._emit(Machine.jump, done)
            self._place(otherwise)
            self._body()
            otherwise = done
        self._place(otherwise)

    def _loop_body(self, loop: _Loop) -> None:
        self._loops.append(loop)
        self._body()
        self._loops.pop()
        self._emit(Machine.jump, loop.again)
        self._place(loop.done)

    def _while(self) -> None:
        self._loop_body(_Loop([len(self._code)], self._condition()))

    def _for(self) -> None:
        loop, body = _Loop([], []), list[int]()
        self._expect("(")
        self._clause(";", Machine.drop)
        test = [len(self._code)]
        self._clause(";", Machine.jump_if_zero, loop.done)
        self._emit(Machine.jump, body)
        self._place(loop.again)
        self._clause(")", Machine.drop)
        self._emit(Machine.jump, test)
        self._place(body)
        self._loop_body(loop)

    def _clause(self, closer: str, then: Any, operand: object = None) -> None:
        if not self._accept(closer):
            self._expression()
            self._emit(then, operand)
            self._expect(closer)

    # Expressions. Each returns whether a statement of it alone prints its value.

    def _expression(self, lowest: int = _OR) -> bool:
        self._descend()
        prints = self._operand()
        while (mark := self._peek()[0]) in _OPERATORS and _OPERATORS[mark][0] >= lowest:
            self._accept(mark)
            level, instruction = _OPERATORS[mark]
            if level in (_AND, _OR):
                self._short_circuit(level)
            else:
                self._expression(level + (level != _POWER))
            self._code.append(instruction)
            prints = True
        self._nesting -= 1
        return prints

    def _short_circuit(self, level: int) -> None:
        done: list[int] = []
        self._emit(Machine.duplicate)
        if level == _OR:
            self._emit(Machine.unary, operator.not_)
        self._emit(Machine.jump_if_zero, done)
        self._emit(Machine.drop)
        self._expression(level + 1)
        self._place(done)

    def _operand(self) -> bool:
        kind, text, _ = self._peek()
        if self._accept("number"):
            text = text.replace("\\\n", "")
            self._emit(*((Machine.push, Decimal(text)) if self._decimal else (Machine.constant, text)))
        elif self._accept("-"):
            self._expression(_POWER + 1)
            self._emit(Machine.unary, EXACT.minus)
        elif self._accept("!"):
            self._expression(_RELATION)
            self._emit(Machine.unary, operator.not_)
        elif self._accept("("):
            self._expression()
            self._expect(")")
        elif kind in ("++", "--"):
            self._accept(kind)
            self._step(kind, *self._variable(self._name()))
        elif self._accept("read"):
            self._expect("(")
            self._expect(")")
            self._emit(Machine.read)
        else:
            return self._named(self._accept("length") or self._accept("sqrt") or self._name())
        return True

    def _name(self) -> str:
        return "last" if self._accept(".") else self._expect("name")

    def _variable(self, name: str) -> tuple[list[Instruction], Instruction]:
        """How to load it while keeping what a store needs, and how to store it."""
        if self._accept("["):
            self._expression()
            self._expect("]")
            return [(Machine.duplicate, None), (Machine.load_element, name + "[]")], (
                Machine.store_element,
                name + "[]",
            )
        if name in ("scale", "ibase", "obase"):
            return [(Machine.load_setting, name)], (Machine.store_setting, name)
        return [(Machine.load, name)], (Machine.store, name)

    def _step(self, mark: str, load: list[Instruction], store: Instruction) -> None:
        self._code += [*load, (Machine.push, ONE), _OPERATORS[mark[0]][1], store]

    def _named(self, name: str) -> bool:
        if name in ("length", "sqrt") or self._peek()[0] == "(":
            return self._call(name)
        load, store = self._variable(name)
        mark = self._peek()[0]
        if mark in ("++", "--"):
            self._step(self._accept(mark), load, store)
            self._code += [(Machine.push, ONE), _OPERATORS["-" if mark == "++" else "+"][1]]
        elif mark in _ASSIGNMENTS:
            self._accept(mark)
            self._code += load if mark != "=" else []
            self._expression(_SUM)
            self._code += [store] if mark == "=" else [_OPERATORS[mark[0]][1], store]
            return False
        else:
            self._code.append(load[-1])
        return True

    def _call(self, name: str) -> bool:
        self._expect("(")
        if name in _BUILTINS:
            self._expression()
            self._expect(")")
            self._code.append(_BUILTINS[name])
            return True
        count = 0
        while not self._accept(")"):
            if count:
                self._expect(",")
            if array := re.compile(r"\s*([a-z][a-z0-9_]*)\s*\[\s*\]").match(self.text, self.position):
                self.position = array.end()
                self._emit(Machine.load_array, array[1] + "[]")
            else:
                self._expression()
            count += 1
        self._emit(Machine.call, (name, count))
        function = (
            self._function if self._function and self._function.name == name else self._functions.get(name)
        )
        return not (function and function.is_void)
