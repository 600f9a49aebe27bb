"""Writes what surrounds the code for any command.

That code leaves its status in the local `status`, and returns any negative outcome. It covers only the usual
case: a guard sends every other, such as tracing, to the command's ordinary step.
"""

import ast
from typing import Final

from userland.shell.execution import compiler, traps
from userland.shell.execution.steps import settled
from userland.shell.hot.words import WordWriter
from userland.shell.syntax import tree
from userland.shell.templates import expression, statements

OUTCOME = """
status = CALL
if status:
    if type(status) is not int:
        status = await status
    if status < 0:
        return status
"""
_STEP: Final = OUTCOME.replace("CALL", "STEP(sh)")
_SELDOM = """
if (status := await settled(STEP(sh))) < 0:
    return status
"""
_GUARDED = """
if UNUSUAL:
    GENERAL
else:
    sh.current = NODE
    USUAL
"""


class GuardWriter(WordWriter):
    def __init__(self) -> None:
        super().__init__()
        self.namespace |= {"conclude": traps.conclude, "settled": settled}

    def general(self, node: tree.Node, tested: bool) -> list[ast.stmt]:
        return statements(_STEP, STEP=self.shared(compiler.compile_command(node, tested)))

    def fallback(self, node: tree.Node, tested: bool) -> list[ast.stmt]:
        """For what seldom happens: less code to compile now, and a little more to run."""
        return statements(_SELDOM, STEP=self.shared(compiler.lazily(node, tested)))

    def guarded(
        self, node: tree.Node, tested: bool, usual: list[ast.stmt], *unusual: ast.expr | None
    ) -> bool:
        tests = [test for test in unusual if test]
        self.emit(
            _GUARDED,
            UNUSUAL=expression("sh.watched or TESTS", TESTS=tests) if tests else expression("sh.watched"),
            GENERAL=self.fallback(node, tested),
            NODE=self.shared(node),
            USUAL=usual,
        )
        return True

    def succeed(self, last_argument: ast.expr | str) -> None:
        self.emit("status = sh.status = sh.statuses = 0\nsh.last_argument = LAST", LAST=last_argument)

    def conclude(self, tested: bool) -> None:
        self.emit("sh.status = sh.statuses = status")
        if not tested:
            self.emit(
                "if status:\n BLOCK",
                BLOCK=statements(OUTCOME, CALL=expression("conclude(sh, status, False)")),
            )
