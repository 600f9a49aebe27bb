"""Writes the code for simple commands in line, doing the work of the commonest builtins there."""

import ast
from collections.abc import Container
from typing import LiteralString

from userland.printf.formatter import plain_layout
from userland.shell import builtins
from userland.shell.arithmetic.emit import COMPARISONS, IF_ELSE
from userland.shell.arithmetic.expression import plain_number
from userland.shell.execution import compiler, functions, simple
from userland.shell.execution.printing import WRITE_FAILURES
from userland.shell.execution.simple import SimpleCommand
from userland.shell.execution.steps import RETURN
from userland.shell.expansion.code import Piece, waits
from userland.shell.expansion.lines import DEFAULT_IFS
from userland.shell.hot.assignments import AssignmentWriter
from userland.shell.hot.guards import OUTCOME
from userland.shell.limits import MAX_STRING_LENGTH
from userland.shell.syntax import tree
from userland.shell.syntax.scanner import is_name
from userland.shell.syntax.simple import DECLARATION_BUILTINS
from userland.shell.templates import constant, expression, formatted

MAX_WORDS = 30
INTEGER_TESTS = {"-eq": "==", "-ne": "!=", "-lt": "<", "-le": "<=", "-gt": ">", "-ge": ">="}
STRING_TESTS = {"=": "==", "==": "==", "!=": "!="}

_JUMPS: dict[str, LiteralString] = {
    "break": "sh.last_argument = 'break'\nreturn 0",
    "continue": "sh.last_argument = 'continue'\nresult = sh.status = 0\ncontinue",
}
_PRINTED = """
try:
    written = CHECKS and sh.task.fds[1].try_write(TEXT.encode())
except WRITE_FAILURES:
    written = False
if written:
    sh.last_argument = LAST
    status = sh.status = sh.statuses = 0
else:
    OTHERWISE
"""
_KEPT = """
if CHECKS and NAME not in sh.guarded and (RESULT := TEXT).isascii() and len(RESULT) <= LIMIT:
    values[NAME] = RESULT
    sh.last_argument = LAST
    status = sh.status = sh.statuses = 0
else:
    OTHERWISE
"""
_FUNCTION_CALL = """
if (FUNCTION := sh.functions.get(NAME)) and not sh.has_globs:
    status = await CALL(sh, FUNCTION, WORDS, TESTED)
else:
    status = await FINISH(sh, [NAME, *WORDS], TESTED)
if status < 0:
    return status
"""


class SimpleWriter(AssignmentWriter):
    def __init__(self, functions: Container[str]) -> None:
        """`functions` are those that exist so far, which says only what is worth writing in line."""
        super().__init__()
        self._functions = functions
        self.in_loop = False
        """Whether the code stands directly in a loop that keeps its status in `result`."""

    def simple(self, node: tree.Simple, tested: bool) -> bool:
        words = node.assignments + node.words
        if len(words) > MAX_WORDS or compiler.opens_processes(" ".join(words)):
            return False
        command = SimpleCommand(node, tested)
        if not node.words:
            return not node.redirects and bool(node.assignments) and self.assignment(command)
        name, arguments = command.pieces[0].constant, command.pieces[1:]
        if name == "read":
            return self.read(command)
        if not name or node.redirects or node.assignments:
            return False
        if name in DECLARATION_BUILTINS:
            return name == "local" and self.locals(node, tested)
        substitutes = any(waits(piece.code) for piece in arguments)
        if not substitutes and self._builtin(command, name, arguments):
            return True
        if (substitutes and tested) or (name not in builtins.BUILTINS and name not in self._functions):
            return False
        with self.nested() as usual:
            if name == "echo" and arguments:
                self._echo(command, arguments)
            else:
                self._call(command, name, self.arguments(arguments))
        return self.guarded(node, tested, usual, expression("sh.traps") if substitutes else None)

    def _builtin(self, command: SimpleCommand, name: str, arguments: list[Piece]) -> bool:
        if name == "printf":
            return self._printf(command, arguments)
        if name == "test":
            return self._bracket(command, arguments)
        fixed = [piece.constant for piece in arguments]
        if name == "[":
            return fixed[-1:] == ["]"] and self._bracket(command, arguments[:-1])
        unusual = None
        with self.nested() as usual:
            if name in _JUMPS and self.in_loop and not fixed:
                self.emit(_JUMPS[name])
            elif name in (":", "true") and not fixed:
                self.succeed(name)
            elif name == "shift" and not fixed:
                unusual = expression("not sh.positional")
                self.emit("sh.positional = sh.positional[1:]")
                self.succeed(name)
            elif name == "return" and (status := _returned(fixed)):
                unusual = expression("sh.function_scope < 0")
                last = fixed[0] if fixed else name
                self.emit(
                    "sh.status, sh.last_argument = STATUS, LAST\nreturn RETURN",
                    STATUS=status,
                    LAST=last,
                    RETURN=RETURN,
                )
            else:
                return False
        return self.guarded(command.node, command.tested, usual, unusual)

    def _call(self, command: SimpleCommand, name: str, words: ast.expr) -> None:
        if name in self._functions:
            self.emit(
                _FUNCTION_CALL,
                FUNCTION=self.temporary(),
                NAME=name,
                WORDS=self.temporary(words),
                TESTED=command.tested,
                CALL=self.shared(functions.call_function),
                FINISH=self.shared(simple.finish),
            )
            return
        call = expression(
            "CALL(sh, NAME, BUILTIN, WORDS, TESTED)",
            CALL=self.shared(simple.call),
            NAME=name,
            BUILTIN=self.shared(builtins.find(name)),
            WORDS=words,
            TESTED=command.tested,
        )
        self.emit(OUTCOME, CALL=call)

    def _print(
        self, text: ast.expr, checks: list[ast.expr], last: ast.expr, otherwise: list[ast.stmt]
    ) -> None:
        self.emit(
            _PRINTED,
            CHECKS=checks or constant(1),
            TEXT=text,
            WRITE_FAILURES=self.shared(WRITE_FAILURES),
            LAST=last,
            OTHERWISE=otherwise,
        )

    def _echo(self, command: SimpleCommand, pieces: list[Piece]) -> None:
        options = ["-n"] * (len(pieces) > 1 and pieces[0].constant == "-n")
        pieces, ending = pieces[len(options) :], constant("" if options else "\n")
        checks = []
        if all(piece.scalar for piece in pieces):
            texts = [self.temporary(self.text(piece)) for piece in pieces]
            words, last = expression("[TEXTS]", TEXTS=texts), texts[-1]
            parts = [part for text in texts for part in (constant(" "), text)][1:]
        else:
            words = self.temporary(self.arguments(pieces))
            last, parts = expression("WORDS[-1]", WORDS=words), [expression("' '.join(WORDS)", WORDS=words)]
            checks = [words, expression("not sh.has_globs")]
        text = self.temporary(formatted([*parts, ending]))
        checks.append(expression("TEXT and TEXT[0] != '-' and '\\\\' not in TEXT", TEXT=text))
        with self.nested() as otherwise:
            self._call(
                command,
                "echo",
                expression("[OPTIONS, *WORDS]", OPTIONS=[*map(constant, options)], WORDS=words),
            )
        self._print(text, checks, last, otherwise)

    def _printf(self, command: SimpleCommand, words: list[Piece]) -> bool:
        """Writes a `printf` that takes one pass over strings and integers, which need not be spelled out first."""
        options = [word.constant or "" for word in words[:2]]
        if len(options) < 2 or options[0] != "-v" or not is_name(options[1]):
            options = []
        words = words[len(options) :]
        layout = plain_layout(words[0].constant or "-") if words else None
        operands = [word.unsplit or word for word in words[1:]]
        if (
            layout is None
            or len(layout.conversions) != len(operands)
            or not all(each.scalar for each in operands)
        ):
            return False
        with self.nested() as usual:
            values, checks = [], []
            for conversion, word, piece in zip(layout.conversions, words[1:], operands, strict=True):
                value = self.temporary(
                    self.value(piece) if conversion == "s" and word.scalar else self.number(piece)
                )
                if conversion != "s" or not word.scalar:
                    signed = conversion in "dis"
                    check = "type(VALUE) is int" if signed else "type(VALUE) is int and VALUE >= 0"
                    checks.append(expression(check, VALUE=value))
                elif layout.padded:
                    checks.append(expression("f'{VALUE}'.isascii()", VALUE=value))
                values.append(value)
            if not all(word.scalar for word in words):
                checks.append(expression("values.get('IFS') == IFS", IFS=DEFAULT_IFS))
            with self.nested() as otherwise:
                texts = [
                    formatted([value]) if word.scalar else self.fields(self.temporary(value))
                    for word, value in zip(words[1:], values, strict=True)
                ]
                fixed = [*map(constant, options), constant(words[0].constant)]
                self._call(command, "printf", expression("[WORDS]", WORDS=fixed + texts))
            text = expression("TEMPLATE % (VALUES,)", TEMPLATE=layout.template, VALUES=values)
            last = formatted(values[-1:] or [constant(words[0].constant)])
            if options and "\0" in layout.template:
                self.block += otherwise
            elif options:
                holes = {"CHECKS": checks or constant(1), "TEXT": text, "RESULT": self.temporary()}
                self.emit(
                    _KEPT, NAME=options[1], LIMIT=MAX_STRING_LENGTH, LAST=last, OTHERWISE=otherwise, **holes
                )
            else:
                self._print(text, checks, last, otherwise)
        return self.guarded(command.node, command.tested, usual)

    def _bracket(self, command: SimpleCommand, words: list[Piece]) -> bool:
        """Writes `[ a OP b ]`. If an operand is not what it expects, the builtin gets to look again."""
        callee = command.pieces[0].constant
        operator = words[-2].constant or "" if 2 <= len(words) <= 3 else ""
        operands = [word.unsplit or word for word in (*words[:-2], *words[-1:])]
        may_split = any(word.unsplit for word in words)
        if not all(piece.scalar for piece in operands):
            return False
        with self.nested() as usual:
            if (
                len(words) == 3
                and operator in INTEGER_TESTS
                and (all(map(_is_repeatable, operands)) or all(map(_is_number, operands)))
            ):
                values = [self.number(piece) for piece in operands]
                template, fits = COMPARISONS[INTEGER_TESTS[operator]], self.all_integers(values)
            elif not may_split and operator in (STRING_TESTS if len(words) == 3 else ("-n", "-z")):
                values = [*(self.text(piece) for piece in operands), constant("")]
                template, fits = (
                    COMPARISONS[STRING_TESTS.get(operator, "!=" if operator == "-n" else "==")],
                    constant(1),
                )
            else:
                return False
            with self.nested() as decided:
                self.emit(
                    "status = 0 if TEST else 1\nsh.last_argument = LAST",
                    LAST=constant("]") if callee == "[" else formatted([values[len(operands) - 1]]),
                    TEST=expression(template, A=values[0], B=values[1]),
                )
                self.conclude(command.tested)
            self.emit(
                IF_ELSE, TEST=fits, CHOSEN=decided, OTHERWISE=self.fallback(command.node, command.tested)
            )
        unusual = expression("values.get('IFS') != IFS", IFS=DEFAULT_IFS) if may_split else None
        return self.guarded(command.node, command.tested, usual, unusual)


def _returned(arguments: list[str | None]) -> ast.expr | None:
    """The status that `return` gives, if that is plain to see."""
    if not arguments:
        return expression("sh.status")
    number = plain_number(arguments[0] or "")
    return constant(number & 255) if isinstance(number, int) and len(arguments) == 1 else None


def _is_repeatable(piece: Piece) -> bool:
    """Tells whether a piece may be expanded a second time: it has no side effect, or is always a number."""
    return piece.constant is not None or bool(
        piece.variable or piece.position or (piece.number and piece.expression is None)
    )


def _is_number(piece: Piece) -> bool:
    return bool(piece.number) or type(plain_number(piece.constant or "")) is int
