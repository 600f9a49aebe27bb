"""Parses awk's expressions."""

import re

from userland.commands.languages.awk import syntax as s
from userland.commands.languages.awk.lexer import BUILTINS, Token, tokenize, unescape
from userland.commands.languages.awk.syntax import Node, ProgramError

MAX_NESTING = 150

_OR, _AND, _IN, _MATCH, _COMPARE, _PIPE, _CONCATENATE, _SUM, _PRODUCT = range(1, 10)
_OPERAND_STARTS = ("number", "string", "regex", "name", "call", "builtin", "$", "(", "!", "++", "--", "@")
_LEVELS = {
    "||": _OR,
    "&&": _AND,
    "in": _IN,
    **dict.fromkeys(("~", "!~"), _MATCH),
    **dict.fromkeys(("<", "<=", "==", "!=", ">", ">="), _COMPARE),
    **dict.fromkeys(("|", "|&"), _PIPE),
    **dict.fromkeys((*_OPERAND_STARTS, "getline"), _CONCATENATE),
    **dict.fromkeys("+-", _SUM),
    **dict.fromkeys("*/%", _PRODUCT),
}
_ASSIGNMENTS = ("=", "+=", "-=", "*=", "/=", "%=", "^=")
PLACES = (s.Variable, s.Element, s.Field)


class ExpressionParser:
    def __init__(self, source: str, first_line: int, warnings: list[str]) -> None:
        self.source = source
        self.warnings = warnings
        self.tokens = tokenize(source, first_line)[::-1]
        self.token = self.tokens.pop()
        self.nesting = 0
        self.in_print = False
        """`>` and `|` are redirections here."""

    def advance(self) -> Token:
        token = self.token
        if token.kind == "end":
            raise self.error()
        self.token = self.tokens.pop()
        return token

    def accept(self, kind: str) -> bool:
        found = self.token.kind == kind
        if found:
            self.advance()
        return found

    def expect(self, kind: str) -> str:
        if self.token.kind != kind:
            raise self.error()
        return self.advance().text

    def error(self, message: str = "") -> ProgramError:
        before = self.source[: self.token.start].rpartition("\n")[2]
        rest = self.source[self.token.start :].partition("\n")[0]
        at_end = self.token.kind in ("\n", "end")
        message = message or ("unexpected newline or end of string" if at_end else "syntax error")
        margin = re.sub(r"[^\t]", " ", before)
        return ProgramError(f"{before}{rest}\n{margin}^ {message}", self.token.line)

    def descend(self) -> None:
        self.nesting += 1
        if self.nesting > MAX_NESTING:
            raise ProgramError(f"program is nested more than {MAX_NESTING} deep", self.token.line)

    def expression(self) -> Node:
        self.descend()
        node = self.binary(_OR)
        if self.accept("?"):
            then = self.expression()
            self.accept("\n")
            self.expect(":")
            node = s.Conditional(node, then, self.expression())
        self.nesting -= 1
        return node

    def expressions(self) -> list[Node]:
        items = [self.expression()]
        while self.accept(","):
            items.append(self.expression())
        return items

    def enclosed(self, closer: str) -> list[Node]:
        in_print, self.in_print = self.in_print, False
        items = self.expressions()
        self.in_print = in_print
        self.expect(closer)
        return items

    def level(self) -> int:
        kind = self.token.kind
        if self.in_print and kind in (">", "|", "|&"):
            return 0
        return _LEVELS.get(kind, 0)

    def binary(self, lowest: int) -> Node:
        left, nesting = self.unary(), self.nesting
        while (level := self.level()) >= lowest:
            self.descend()
            if level in (_OR, _AND, _CONCATENATE):
                operator, operands = "" if level == _CONCATENATE else self.token.kind, [left]
                while self.level() == level:
                    self.accept(operator)
                    operands.append(self.binary(level + 1))
                left = s.Chain(operator, operands)
            elif self.accept("in"):
                left = s.Membership(
                    s.Element(self.array(), left.items if isinstance(left, s.Group) else [left])
                )
            elif level == _PIPE:
                mode = self.advance().kind
                self.expect("getline")
                left = s.Getline(self.getline_target(), mode, left)
            else:
                left = s.Binary(self.advance().kind, left, self.binary(level + 1))
                if level == _COMPARE == self.level():
                    raise self.error()
        self.nesting = nesting
        return left

    def unary(self) -> Node:
        if self.token.kind in ("-", "+", "!"):
            return _signed(self.advance().kind, self.nested_unary())
        node = self.postfix()
        return s.Binary("^", node, self.nested_unary()) if self.accept("^") else node

    def nested_unary(self) -> Node:
        self.descend()
        node = self.unary()
        self.nesting -= 1
        return node

    def postfix(self) -> Node:
        node = self.primary()
        if isinstance(node, PLACES):
            if self.token.kind in ("++", "--"):
                return s.Postfix(self.advance().kind[0], node)
            if self.token.kind in _ASSIGNMENTS:
                return s.Assign(self.advance().kind[:-1], node, self.expression())
        return node

    def place(self) -> Node:
        if self.token.kind not in ("name", "$"):
            raise self.error()
        return self.primary()

    def array(self) -> s.Variable | s.Element:
        node: s.Variable | s.Element = s.Variable(self.expect("name"))
        nesting = self.nesting
        while self.accept("["):
            self.descend()
            node = s.Element(node, self.enclosed("]"))
        self.nesting = nesting
        return node

    def primary(self) -> Node:
        kind, text = self.token[:2]
        if kind == "name":
            return self.array()
        if kind not in _OPERAND_STARTS and kind != "getline":
            raise self.error()
        self.advance()
        if kind == "number":
            return s.Number(number_constant(text))
        if kind == "string":
            return s.String(unescape(text[1:-1], self.warnings))
        if kind == "regex":
            return s.Regex(text)
        if kind == "(":
            return s.Group(self.enclosed(")"))
        if kind == "call":
            return s.Call(text, self.arguments())
        if kind == "builtin":
            return self.builtin(text)
        if kind == "@" and self.token.kind == "regex":
            return s.Regex(self.advance().text, typed=True)
        if kind == "@":
            return s.IndirectCall(s.Variable(self.expect("call")), self.arguments())
        self.descend()
        node = self.prefixed(kind)
        self.nesting -= 1
        return node

    def prefixed(self, kind: str) -> Node:
        if kind == "getline":
            target = self.getline_target()
            return s.Getline(target, "<", self.binary(_SUM)) if self.accept("<") else s.Getline(target)
        if kind != "$":
            return s.Assign(kind[0], self.place(), s.Number(1.0))
        if self.token.kind in ("-", "+", "!"):
            return s.Field(self.unary())
        index = self.primary()
        if isinstance(index, s.Field) and self.token.kind in ("++", "--"):
            index = s.Postfix(self.advance().kind[0], index)
        return s.Field(index)

    def getline_target(self) -> Node | None:
        return self.primary() if self.token.kind in ("name", "$") else None

    def arguments(self) -> list[Node]:
        self.expect("(")
        return [] if self.accept(")") else self.enclosed(")")

    def builtin(self, name: str) -> Node:
        arguments = [] if name == "length" and self.token.kind != "(" else self.arguments()
        fewest, most = BUILTINS[name]
        if not fewest <= len(arguments) <= most:
            raise self.error(f"{len(arguments)} is invalid as number of arguments for {name}")
        if len(arguments) == most - 1 and name in ("length", "sub", "gsub", "gensub"):
            arguments.append(s.whole_line())
        if name in ("sub", "gsub") and not isinstance(arguments[2], (*PLACES, s.String, s.Number)):
            raise self.error(f"{name} third parameter is not a changeable object")
        return s.Builtin(name, arguments)


def _signed(operator: str, operand: Node) -> Node:
    if operator == "-" and isinstance(operand, s.Number):
        return s.Number(-operand.value)
    return s.Unary(operator, operand)


def number_constant(text: str) -> float:
    """In a program, and for `strtonum`, `0x1f` is hexadecimal and `017` is octal."""
    if text[:2] in ("0x", "0X") or re.fullmatch("0[0-7]+", text):
        whole = int(text, 16 if text[1] in "xX" else 8)
        return float(whole) if whole.bit_length() < 1024 else float("inf")
    return float(text)
