"""Compiles `for`, `while`, `until` and `select`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from userland.shell.arithmetic.numbers import decimal
from userland.shell.errors import AbortError, ShellError
from userland.shell.execution import compiler, conditions, traps
from userland.shell.execution.steps import BREAK, RETURN, Outcome, Step, settled
from userland.shell.execution.tracing import trace
from userland.shell.expansion.arithmetic import arithmetic_code
from userland.shell.expansion.code import waits
from userland.shell.expansion.globbing import expand_fields
from userland.shell.expansion.word import fields_piece, list_code
from userland.shell.syntax import tree
from userland.shell.syntax.scanner import is_name
from userland.shell.variables.values import NAMEREF

if TYPE_CHECKING:
    from userland.shell.state import Shell

_FAILED = -4
"""The outcome of a loop's head that could not be evaluated. The loop ends with status 1."""


async def _loop(sh: Shell, head: Step, body: list[Step], until: bool = False) -> int:
    """Runs the body for as long as the head succeeds or, with `until`, fails."""
    result = 0
    sh.loop_depth += 1
    try:
        while True:
            sh.turns_left -= 1
            if sh.turns_left < 0:
                await sh.take_turn()
            status = 0
            if outcome := head(sh):
                status = outcome if isinstance(outcome, int) else await outcome
            if status >= 0:
                if (not status) is until:
                    break
                for step in body:
                    if outcome := step(sh):
                        status = outcome if isinstance(outcome, int) else await outcome
                        if status < 0:
                            break
                result = sh.status
            if status < 0:
                if status == _FAILED:
                    result = 1
                    break
                sh.loops_to_leave -= 1
                if status == RETURN or sh.loops_to_leave > 0:
                    return status
                result = sh.status
                if status == BREAK:
                    break
    finally:
        sh.loop_depth -= 1
    sh.status = result
    return result


def while_step(node: tree.While, tested: bool) -> Step:
    head, body = compiler.compile_command(node.condition, True), compiler.compile_list(node.body, tested)
    return lambda sh: _loop(sh, head, body, node.until)


def arithmetic_for_step(node: tree.ArithmeticFor, tested: bool) -> Step:
    body = compiler.compile_list(node.body, tested)
    sections = [tree.Arithmetic(node.line, text or "1") for text in (node.start, node.condition, node.step)]
    condition, advance = (arithmetic_code(section.expression) for section in sections[1:])
    quick = not (waits(condition) or waits(advance))

    async def evaluate(sh: Shell, first: tree.Arithmetic) -> int:
        for section in (first, sections[1]):
            sh.current = section
            if sh.watched and (skipped := await traps.before_command(sh)):
                return skipped
            try:
                value = await conditions.evaluate_traced(sh, section.expression)
            except ShellError as failure:
                conditions.test_failed(sh, "((", failure)
                return _FAILED
        return 0 if value else 1

    def run(sh: Shell) -> Outcome:
        started = False

        def head(sh: Shell) -> Outcome:
            nonlocal started
            if not (started and quick) or sh.watched:
                first, started = sections[2 if started else 0], True
                return evaluate(sh, first)
            sh.current = node
            try:
                advance(sh)
                return 0 if condition(sh) else 1
            except ShellError as failure:
                conditions.test_failed(sh, "((", failure)
                return _FAILED

        return _loop(sh, head, body)

    return run


def for_step(node: tree.For, tested: bool) -> Step:
    words = list_code(list(map(fields_piece, node.words)))
    body = compiler.compile_list(node.body, tested)
    make_head = _choosing_head if node.keyword == "select" else _assigning_head

    async def run(sh: Shell) -> int:
        sh.current = node
        if not is_name(node.name):
            sh.warn(f"`{node.name}': not a valid identifier")
            return await settled(traps.conclude(sh, 1, tested))
        return await _loop(sh, make_head(node, await expand_fields(sh, words)), body)

    return run


def _assigning_head(node: tree.For, items: list[str]) -> Step:
    name, remaining = node.name, iter(items)

    async def assign_carefully(sh: Shell, item: str) -> int:
        sh.current = node
        if sh.watched:
            await trace(sh, f"for {name} in {' '.join(node.words)}")
            if skipped := await traps.before_command(sh):
                return skipped
        return _assign(sh, name, item)

    def head(sh: Shell) -> Outcome:
        item = next(remaining, None)
        if item is None:
            return 1
        if sh.watched or name in sh.guarded:
            return assign_carefully(sh, item)
        sh.values[name] = item
        return 0

    return head


def _assign(sh: Shell, name: str, item: str) -> int:
    try:
        if sh.flags.get(name, 0) & NAMEREF:
            sh.bind_reference(name, item)
        else:
            sh.assign(name, item)
    except AbortError:
        raise
    except ShellError as failure:
        sh.warn(str(failure))
        return _FAILED
    return 0


def _choosing_head(node: tree.For, items: list[str]) -> Step:
    width = len(str(len(items)))
    menu = "".join(f"{number:{width}}) {item}\n" for number, item in enumerate(items, 1))
    reply = ""

    async def head(sh: Shell) -> int:
        nonlocal reply
        from userland.shell.builtins.read import read

        while items:
            prompt = sh.get("PS3")
            sh.write_error(("" if reply else menu) + ("#? " if prompt is None else prompt))
            if await settled(read(sh, [])):
                await settled(sh.write("\n"))
                return _FAILED
            if reply := sh.get("REPLY") or "":
                number = decimal(reply) or 0
                return _assign(sh, node.name, items[number - 1] if 0 < number <= len(items) else "")
        return 1

    return head
