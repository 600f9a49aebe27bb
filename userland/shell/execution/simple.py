"""Runs simple commands: expansion, redirection, temporary variables, and the choice of what to call."""

from __future__ import annotations

from collections.abc import Awaitable
from contextlib import nullcontext
from typing import TYPE_CHECKING

from userland.printf.quoting import trace_quote
from userland.shell import builtins
from userland.shell.errors import AbortError, FatalError, HelpRequest, ShellError, UsageError
from userland.shell.execution import functions, programs, redirects, traps
from userland.shell.execution.assignments import (
    ArrayArgument,
    CompiledAssignment,
    compile_assignment,
    declaration_piece,
    traced_array,
)
from userland.shell.execution.steps import Outcome
from userland.shell.execution.tracing import trace
from userland.shell.expansion.code import Code, value_of, waits
from userland.shell.expansion.globbing import expand_globs
from userland.shell.expansion.word import fields_piece, list_code
from userland.shell.syntax import tree
from userland.shell.syntax.simple import DECLARATION_BUILTINS
from userland.shell.variables.store import TemporaryScope
from userland.shell.variables.values import EXPORT

if TYPE_CHECKING:
    from userland.shell.state import Shell


class SimpleCommand:
    """The general way to run a simple command. `shortcuts` has quicker steps for the usual cases."""

    __slots__ = ("_assigns", "_words", "assignments", "node", "pieces", "redirects", "tested")

    def __init__(self, node: tree.Simple, tested: bool) -> None:
        self.node = node
        self.tested = tested
        self.assignments = (
            list(filter(None, map(compile_assignment, node.assignments))) if node.assignments else []
        )
        self.redirects = list(map(redirects.compile_redirect, node.redirects)) if node.redirects else []
        self._assigns = any(map(redirects.may_assign, node.redirects)) if node.redirects else False
        self._words: Code | None = None
        words = node.words
        if words and words[0] in DECLARATION_BUILTINS:
            associative = any(word[0] == "-" and "A" in word for word in words)
            self.pieces = [declaration_piece(word, associative) for word in words]
        else:
            self.pieces = list(map(fields_piece, words))

    async def run(self, sh: Shell) -> int:
        sh.current = self.node
        if sh.watched:
            if (skipped := await traps.before_command(sh)) is not None:
                return skipped
            if "keyword" in sh.options and (moved := self._with_keywords_moved()):
                return await moved.run(sh)
        words = self._words = self._words or list_code(self.pieces)
        sh.substitution_status = 0
        sh.tested += self.tested
        try:
            argv = await words(sh) if waits(words) else words(sh)
        finally:
            sh.tested -= self.tested
        return await self.finish(sh, argv)

    async def finish(self, sh: Shell, argv: list[str]) -> int:
        """Goes on from expanded words."""
        if not (self.assignments or self.redirects or sh.watched) and argv and type(argv[0]) is str:
            return await finish(sh, argv, self.tested)
        if sh.has_globs:
            argv = await expand_globs(sh, argv)
        status = await self._run_in_context(sh, argv)
        if sh.task.kernel.write_backs.unsettled and await redirects.undelivered(sh):
            status = status or 1
        return await _concluded(sh, argv, status, self.tested)

    def redirect(self, sh: Shell, name: str, undo: redirects.Undo) -> Awaitable[bool]:
        if name in builtins.BUILTINS or name in sh.functions or name[:1] == "-":
            return redirects.apply_all(sh, self.redirects, undo)
        return redirects.apply_for_program(sh, self.redirects, undo, self._assigns)

    def _with_keywords_moved(self) -> SimpleCommand | None:
        """Under `set -k`, an assignment counts wherever it stands."""
        node = self.node
        moved = [word for word in node.words[1:] if compile_assignment(word)]
        words = [word for word in node.words if word not in moved]
        return (
            SimpleCommand(
                tree.Simple(node.line, node.assignments + moved, words, node.redirects), self.tested
            )
            if moved
            else None
        )

    async def _run_in_context(self, sh: Shell, argv: list[str]) -> int:
        special = bool(argv) and "posix" in sh.options and argv[0] in builtins.SPECIAL
        temporary = bool(self.assignments and argv) and not special
        undo: redirects.Undo = []
        if temporary:
            sh.scopes.append(TemporaryScope())
        try:
            await self._assign(sh, temporary)
            for name in [assignment.node.name for assignment in self.assignments] if special else ():
                sh.set_flags(name, sh.flags.get(name, 0) | EXPORT)
            if argv and "xtrace" in sh.options:
                await _trace_words(sh, argv)
            if self.redirects:
                name = argv[len(argv) > 1 and argv[0] == "command"] if argv else ":"
                with sh.outside_last_scope() if temporary else nullcontext():
                    made = await self.redirect(sh, name, undo)
                if not made:
                    if special:
                        await traps.leave(sh, 1)
                    return 1
            if not argv:
                return sh.substitution_status
            if argv[-1] in ("exec", "--") and argv in _KEEP_REDIRECTIONS and "exec" not in sh.functions:
                redirects.make_permanent(undo)
            return await invoke(sh, argv, self.tested)
        except ShellError as failure:
            sh.report(failure)
            raise
        finally:
            redirects.restore(sh, undo)
            if temporary:
                sh.leave_scope()

    async def _assign(self, sh: Shell, temporary: bool) -> None:
        sh.tested += self.tested
        try:
            for assignment in self.assignments:
                if temporary:
                    await _bind_temporarily(sh, assignment)
                elif "xtrace" in sh.options:
                    await assignment.perform_traced(sh)
                elif waits(assignment.perform):
                    await assignment.perform(sh)
                else:
                    assignment.perform(sh)
        finally:
            sh.tested -= self.tested


_KEEP_REDIRECTIONS = (["exec"], ["exec", "--"], ["command", "exec"])


async def finish(sh: Shell, argv: list[str], tested: bool) -> int:
    """Runs and concludes a command whose assignments and redirections, if any, have been seen to."""
    if sh.has_globs:
        argv = await expand_globs(sh, argv)
    return await _concluded(sh, argv, await invoke(sh, argv, tested), tested)


async def _concluded(sh: Shell, argv: list[str], status: int, tested: bool) -> int:
    last = argv[-1] if argv else ""
    sh.last_argument = last.rstrip("+=") if isinstance(last, ArrayArgument) else last
    outcome = traps.conclude(sh, status, tested)
    status = outcome if isinstance(outcome, int) else await outcome
    return await traps.run_pending(sh) or status if sh.pending_signals else status


async def _bind_temporarily(sh: Shell, assignment: CompiledAssignment) -> None:
    node = assignment.node
    value: str = await value_of(assignment.value.code, sh)
    if node.subscript is not None:
        return sh.warn(f"`{node.name}[{node.subscript}]': not a valid identifier")
    name = sh.resolve(node.name)[0] or node.name
    if node.append:
        value = (sh.get(name) or "") + value
    if sh.watched:
        await trace(sh, f"{name}={trace_quote(value) if value else ''}")
    try:
        sh.hide(sh.scopes[-1], name)
    except ShellError as failure:
        if "posix" in sh.options:
            raise
        return sh.warn(str(failure))
    sh.values[name] = value
    return sh.set_flags(name, EXPORT)


async def _trace_words(sh: Shell, argv: list[str]) -> None:
    for word in argv:
        if isinstance(word, ArrayArgument):
            await trace(sh, traced_array(word))
    shown = [word.rstrip("+=") if isinstance(word, ArrayArgument) else trace_quote(word) for word in argv]
    await trace(sh, " ".join(shown))
    for word in argv[1:] if argv[0] in ("export", "readonly") else ():
        name, equals, value = word.partition("=")
        if equals and not isinstance(word, ArrayArgument):
            await trace(sh, f"{name}={value and trace_quote(value)}")


async def invoke(sh: Shell, argv: list[str], tested: bool, skip_functions: bool = False) -> int:
    """Calls a function, a builtin or a file, and returns its outcome without concluding it."""
    name, caller = argv[0], sh.current
    builtin = builtins.find(name) if name not in sh.settings.disabled_builtins else None
    special = "posix" in sh.options and name in builtins.SPECIAL and not skip_functions
    function = None if skip_functions or special else sh.functions.get(name)
    if function:
        return await functions.call_function(sh, function, argv[1:], tested, conclude=False)
    if not builtin:
        return await programs.run_file(sh, argv)
    sh.tested += tested
    try:
        outcome = builtin(sh, argv[1:])
        return outcome if isinstance(outcome, int) else await outcome
    except ShellError as failure:
        return builtin_failed(sh, name, failure, by_name=not skip_functions)
    finally:
        sh.tested -= tested
        sh.current = caller


def builtin_failed(sh: Shell, name: str, failure: ShellError, by_name: bool = True) -> int:
    """Through `command` or `builtin`, and so not `by_name`, no builtin is special."""
    if isinstance(failure, AbortError):
        raise failure
    if by_name and name in builtins.SPECIAL and "posix" in sh.options and "interactive" not in sh.options:
        fatal = FatalError(f"{name}: {failure}")
        fatal.status = failure.status
        raise fatal from None
    message = str(failure)
    if message:
        sh.warn(
            message if message.endswith("readonly variable") and name in _UNNAMED else f"{name}: {message}"
        )
    if isinstance(failure, UsageError) and failure.shows_usage:
        from userland.shell.builtins import manual

        if isinstance(failure, HelpRequest):
            sh.write_now(1, manual.page(name))
        elif name in manual.topics():
            sh.write_error(f"{name}: usage: {manual.topics()[name].synopsis}\n")
    return failure.status


_UNNAMED = ("export", "readonly", "read", "printf", "getopts", "let", "mapfile", "readarray", "cd")


def call(sh: Shell, name: str, builtin: builtins.Builtin | None, words: list[str], tested: bool) -> Outcome:
    """As `finish`, for a shell that is not watched. The usual command needs no coroutine."""
    if sh.has_globs:
        return finish(sh, [name, *words], tested)
    if name in sh.functions:
        return functions.call_function(sh, sh.functions[name], words, tested)
    if builtin is None:
        argv = [name, *words]
        started = programs.run_known(sh, argv, tested)
        return finish(sh, argv, tested) if started is None else started
    try:
        outcome = builtin(sh, words)
    except ShellError as failure:
        outcome = builtin_failed(sh, name, failure)
    sh.last_argument = words[-1] if words else name
    if not outcome:
        sh.status = sh.statuses = 0
        return 0
    if isinstance(outcome, int):
        return traps.conclude(sh, outcome, tested)
    return _finish_builtin(sh, name, outcome, tested)


async def _finish_builtin(sh: Shell, name: str, outcome: Outcome, tested: bool) -> int:
    caller = sh.current
    sh.tested += tested
    try:
        status = outcome if isinstance(outcome, int) else await outcome
    except ShellError as failure:
        status = builtin_failed(sh, name, failure)
    finally:
        sh.tested -= tested
        sh.current = caller
    outcome = traps.conclude(sh, status, tested)
    return outcome if isinstance(outcome, int) else await outcome
