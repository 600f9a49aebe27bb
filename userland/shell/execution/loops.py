"""Compiles `for`, `while`, `until` and `select`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from userland.shell.arithmetic.numbers import decimal
from userland.shell.errors import AbortError, ShellError
from userland.shell.execution import compiler, conditions, steps, traps
from userland.shell.execution.steps import CONTINUE, FAILED, RETURN, Outcome, Step, settled
from userland.shell.execution.tracing import trace
from userland.shell.expansion.arithmetic import arithmetic_code
from userland.shell.expansion.code import waits
from userland.shell.expansion.globbing import expand_fields, expand_globs
from userland.shell.expansion.word import fields_piece, list_code
from userland.shell.syntax import tree
from userland.shell.syntax.scanner import is_name
from userland.shell.variables.values import NAMEREF

if TYPE_CHECKING:
    from userland.shell.hot.units import Turns
    from userland.shell.state import Shell


class _Loop:
    """A loop's body, and what has been learnt from running it."""

    __slots__ = ("_body", "_hot", "_node", "_tested", "_turns", "_until")

    def __init__(self, node: tree.While | tree.For | tree.ArithmeticFor, tested: bool) -> None:
        self._node = node
        self._tested = tested
        self._until = isinstance(node, tree.While) and node.until
        self._body = compiler.compile_list(node.body, tested)
        self._turns = 0
        self._hot: Turns | None = None

    async def run(self, sh: Shell, head: Step, items: Iterator[str] | None = None) -> int:
        """Runs the body for as long as the head succeeds or, for `until`, fails."""
        result, hot = 0, self._hot if items or type(self._node) is tree.While else None
        status: Any
        sh.loop_depth += 1
        try:
            while True:
                if hot:
                    status = await hot(sh, head, items, result)
                    if status >= 0:
                        result = status
                        break
                else:
                    sh.turns_left -= 1
                    if sh.turns_left < 0:
                        await sh.take_turn()
                    status = head(sh)
                    if type(status) is not int:
                        status = await status
                    if status >= 0:
                        if (not status) is self._until:
                            break
                        for step in self._body:
                            status = step(sh)
                            if status and type(status) is not int:
                                status = await status
                            if status < 0:
                                break
                        result = status
                    self._turns += 1
                    if self._turns >= steps.HOT:
                        hot = self._hot or self._compile(sh)
                if status < 0:
                    result = 1 if status == FAILED else sh.status
                    sh.loops_to_leave -= 1
                    if status == RETURN or (sh.loops_to_leave > 0 and status != FAILED):
                        return int(status)
                    if status != CONTINUE:
                        break
        finally:
            sh.loop_depth -= 1
        sh.status = result
        return result

    def _compile(self, sh: Shell) -> Turns:
        from userland.shell.hot.units import compile_turns

        self._hot = compile_turns(sh.functions, self._node, self._tested)
        return self._hot


def while_step(node: tree.While, tested: bool) -> Step:
    head, loop = compiler.compile_command(node.condition, True), _Loop(node, tested)
    return lambda sh: loop.run(sh, head)


def arithmetic_for_step(node: tree.ArithmeticFor, tested: bool) -> Step:
    loop = _Loop(node, tested)
    sections = [tree.Arithmetic(node.line, text or "1") for text in (node.start, node.condition, node.step)]
    start, condition, advance = (arithmetic_code(section.expression) for section in sections)
    quick = not (waits(start) or waits(condition) or waits(advance))

    async def evaluate(sh: Shell, first: tree.Arithmetic) -> int:
        for section in (first, sections[1]):
            sh.current = section
            if sh.watched and (skipped := await traps.before_command(sh)):
                return skipped
            try:
                value = await conditions.evaluate_traced(sh, section.expression)
            except ShellError as failure:
                conditions.test_failed(sh, "((", failure)
                return FAILED
        return 0 if value else 1

    def run(sh: Shell) -> Outcome:
        started = False

        def head(sh: Shell) -> Outcome:
            nonlocal started
            first, started = 2 if started else 0, True
            if not quick or sh.watched:
                return evaluate(sh, sections[first])
            sh.current = node
            try:
                (advance if first else start)(sh)
                return 0 if condition(sh) else 1
            except ShellError as failure:
                conditions.test_failed(sh, "((", failure)
                return FAILED

        return loop.run(sh, head)

    return run


def for_step(node: tree.For, tested: bool) -> Step:
    words = list_code(list(map(fields_piece, node.words)))
    loop, waiting = _Loop(node, tested), waits(words)

    async def refuse(sh: Shell) -> int:
        sh.current = node
        sh.warn(f"`{node.name}': not a valid identifier")
        return await settled(traps.conclude(sh, 1, tested))

    def begin(sh: Shell, items: list[str]) -> Outcome:
        if node.keyword == "select":
            return loop.run(sh, _choosing_head(node, items))
        remaining = iter(items)
        return loop.run(sh, _assigning_head(node, remaining), remaining)

    async def expand_first(sh: Shell, fields: list[str] | None) -> int:
        items = await (expand_fields(sh, words) if fields is None else expand_globs(sh, fields))
        return await settled(begin(sh, items))

    def run(sh: Shell) -> Outcome:
        sh.current = node
        fields = None if waiting else words(sh)
        return expand_first(sh, fields) if fields is None or sh.has_globs else begin(sh, fields)

    return run if is_name(node.name) else refuse


def _assigning_head(node: tree.For, remaining: Iterator[str]) -> Step:
    def head(sh: Shell) -> Outcome:
        item = next(remaining, None)
        if item is None:
            return 1
        if sh.watched or node.name in sh.guarded:
            return assign_carefully(sh, node, item)
        sh.values[node.name] = item
        return 0

    return head


async def assign_carefully(sh: Shell, node: tree.For, item: str) -> int:
    sh.current = node
    if sh.watched:
        await trace(sh, f"for {node.name} in {' '.join(node.words)}")
        if skipped := await traps.before_command(sh):
            return skipped
    return _assign(sh, node.name, item)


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
        return FAILED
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
                return FAILED
            if reply := sh.get("REPLY") or "":
                number = decimal(reply) or 0
                return _assign(sh, node.name, items[number - 1] if 0 < number <= len(items) else "")
        return 1

    return head
