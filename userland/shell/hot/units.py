"""The two things that are compiled whole: the turns of a loop, and the body of a function."""

import ast
from collections.abc import Awaitable, Callable, Container, Iterator

from userland.shell.execution import compiler
from userland.shell.execution.loops import assign_carefully
from userland.shell.execution.steps import FAILED, Step
from userland.shell.hot.commands import CommandWriter
from userland.shell.hot.guards import OUTCOME
from userland.shell.state import Shell
from userland.shell.syntax import tree
from userland.shell.templates import define, expression, statements

Turns = Callable[[Shell, Step, Iterator[str] | None, int], Awaitable[int]]

_BODY = """
async def run(sh):
    values = sh.values
    BODY
    return status
"""
_TURNS = """
async def run(sh, head, items, result):
    values = sh.values
    while True:
        sh.turns_left -= 1
        if sh.turns_left < 0:
            await sh.take_turn()
        HEAD
        BODY
        result = status
"""
_ITEMS = """
async def run(sh, head, items, result):
    values = sh.values
    for item in items:
        sh.turns_left -= 1
        if sh.turns_left < 0:
            await sh.take_turn()
        if sh.watched or NAME in sh.guarded:
            if (status := await ASSIGN(sh, NODE, item)) < 0:
                return status
            if status:
                return result
        else:
            values[NAME] = item
        BODY
        result = status
    return result
"""
_NEXT_COUNT = """
if sh.watched:
    GENERAL
    if status:
        return result
else:
    sh.current = NODE
    try:
        WORK
        if not TEST:
            return result
    except ShellError as failure:
        test_failed(sh, "((", failure)
        return FAILED
"""


def compile_body(functions: Container[str], body: tree.Node) -> Step:
    writer = CommandWriter(functions)
    step: Step = define(statements(_BODY, BODY=writer.block_of(body, False)), writer.namespace)
    return step


def compile_turns(
    functions: Container[str], loop: tree.While | tree.For | tree.ArithmeticFor, tested: bool
) -> Turns:
    """Returns `run(sh, head, items, result)`, which goes on with a loop. Only one over `items` may be new.

    It returns the loop's status, or a negative outcome for the ordinary loop to deal with.
    """
    writer = CommandWriter(functions)
    if isinstance(loop, tree.For) and loop.keyword == "for":
        holes = {"ASSIGN": writer.shared(assign_carefully), "NODE": writer.shared(loop)}
        definition = statements(_ITEMS, NAME=loop.name, BODY=_turn(writer, loop.body, tested), **holes)
    else:
        _write_head(writer, loop)
        definition = statements(_TURNS, HEAD=writer.block, BODY=_turn(writer, loop.body, tested))
    turns: Turns = define(definition, writer.namespace)
    return turns


def _turn(writer: CommandWriter, body: tree.Node, tested: bool) -> list[ast.stmt]:
    writer.in_loop = True
    return writer.block_of(body, tested)


def _write_head(writer: CommandWriter, loop: tree.While | tree.For | tree.ArithmeticFor) -> None:
    general = statements(OUTCOME, CALL=expression("head(sh)"))
    if isinstance(loop, tree.While):
        writer.command(loop.condition, True)
        writer.emit("if not status:\n return result" if loop.until else "if status:\n return result")
    elif isinstance(loop, tree.ArithmeticFor) and not compiler.runs_commands(loop.condition + loop.step):
        with writer.nested() as work:
            writer.arithmetic(loop.step or "1")
            test = writer.arithmetic(loop.condition or "1", True)
        writer.emit(
            _NEXT_COUNT, GENERAL=general, NODE=writer.shared(loop), WORK=work, TEST=test, FAILED=FAILED
        )
    else:
        writer.emit("GENERAL\nif status:\n return result", GENERAL=general)
