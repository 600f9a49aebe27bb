"""Runs `echo`, `printf` and whatever has an instant form with no task, no pipe and no copy of the shell.

Their words are expanded under a seal, so nothing has happened if they must be run in the ordinary way after all.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from kernel.signals import SIGCHLD
from userland.instant import MAX_INPUT, Filter, Instant, Result, finished
from userland.locale import in_c_locale
from userland.shell.builtins import BUILTINS
from userland.shell.errors import ShellError
from userland.shell.execution import programs, redirects, traps
from userland.shell.execution.known import View
from userland.shell.execution.printing import PRINTERS
from userland.shell.execution.steps import Outcome, Step
from userland.shell.expansion.code import Code, waits
from userland.shell.expansion.word import fields_piece, list_code
from userland.shell.syntax import tree
from userland.shell.variables.store import SEALED

if TYPE_CHECKING:
    from userland.shell.state import Shell

Producer = Callable[["Shell", bytes | None], Result | None]
"""Given its input, if that is at hand. It leaves its last argument in `sh.staged_argument`."""
Source = Callable[["Shell"], bytes | None]

_INPUTS = ("<", "<<", "<<-", "<<<")


def producer_for(node: tree.Simple, given: Sequence[tree.Redirect] | None = None) -> Producer | None:
    """`given` stands in for the command's own redirections."""
    name = fields_piece(node.words[0]).constant if node.words else None
    if not name or node.assignments or (name in BUILTINS and name not in PRINTERS):
        return None
    pieces = list(map(fields_piece, node.words[1:]))
    arguments, fixed = at_once(list_code(pieces)), all(piece.constant is not None for piece in pieces)
    produce: Producer | None = (
        _builtin(name, arguments) if name in PRINTERS else _program(name, arguments, fixed)
    )
    for redirect in reversed(node.redirects if given is None else given):
        produce = produce and _redirected(produce, redirect)
    return produce


def at_once(code: Code) -> Code:
    """Under the seal a substitution never waits: it runs instantly, or else fails."""
    return (lambda sh: finished(code(sh))) if waits(code) else code


def _builtin(name: str, arguments: Code) -> Producer:
    printer = PRINTERS[name]

    def produce(sh: Shell, data: bytes | None) -> Result | None:
        words = arguments(sh)
        if sh.has_globs or (text := printer(sh, words)) is None:
            return None
        sh.staged_argument = words[-1] if words else name
        return text.encode("utf-8", "surrogateescape"), 0

    return produce


def _program(name: str, arguments: Code, fixed: bool) -> Producer:
    seen: View | None = None
    instant: Instant
    last = name
    change: Filter | None = None

    def produce(sh: Shell, data: bytes | None) -> Result | None:
        nonlocal seen, instant, change, last
        if name in sh.functions:
            if (helper := sh.functions[name].body.helper) is None:
                return None
            words = arguments(sh)
            return None if sh.has_globs else helper(sh, words, data)
        view = sh.view = sh.view or sh.family.programs.view(sh)
        if view is not seen:
            program = view.programs.get(name)
            if program is None or program.instant is None:
                return None
            seen, instant, find = view, program.instant, program.filter_for
            if fixed and find:
                words = arguments(sh)
                change, last = find(in_c_locale(view.environment), *words), words[-1] if words else name
        if data:
            sh.turns_left -= len(data) >> 8
            if change and len(data) <= MAX_INPUT:
                sh.staged_argument = last
                return change(data, "")
        words = arguments(sh)
        if sh.has_globs:
            return None
        sh.staged_argument = words[-1] if words else name
        return instant(sh.task, view.environment, words, data)

    return produce


def _redirected(produce: Producer, redirect: tree.Redirect) -> Producer | None:
    operator, descriptor, target = redirect.operator, redirect.source, redirect.target
    if descriptor == 2 and (operator, target) in ((">", "/dev/null"), (">&", "1")):
        return produce  # There are no messages.
    if target == "/dev/null" and operator in (">", "&>") and descriptor in (None, 1):
        return lambda sh, data: (result := produce(sh, data)) and (b"", result[1])
    if operator not in _INPUTS or descriptor:
        return None
    source = _source(redirect)
    return lambda sh, data: None if (own := source(sh)) is None else produce(sh, own)


def contents_of(redirect: tree.Redirect) -> Producer | None:
    """For `$(< file)`."""
    return _redirected(lambda sh, data: (data or b"", 0), redirect)


def _source(redirect: tree.Redirect) -> Source:
    if redirect.operator == "<":
        target = at_once(fields_piece(redirect.target).code)
        return lambda sh: sh.task.fs.read_now(path) if type(path := target(sh)) is str else None
    document = at_once(redirects.document_code(redirect))
    return lambda sh: document(sh).encode("utf-8", "surrogateescape")


def run(sh: Shell, producers: Sequence[Producer], data: bytes | None = None) -> tuple[bytes, list[int]]:
    """Runs as many stages of a pipeline as can be. Returns the output of the last, and their statuses."""
    statuses: list[int] = []
    if sh.watched or (sh.traps and (traps.ERR in sh.traps or SIGCHLD in sh.traps)):
        return b"", statuses
    # This may be in the middle of another command's words.
    guarded, has_globs, earlier = sh.guarded, sh.has_globs, sh.status
    sh.guarded, sh.has_globs, sh.view = SEALED, False, None
    try:
        for produce in producers:
            result = produce(sh, data)
            sh.status = earlier
            if result is None:
                break
            data, status = result
            statuses.append(status)
    except (ShellError, MemoryError):
        sh.status = earlier
    finally:
        sh.guarded, sh.has_globs = guarded, has_globs
    return data or b"", statuses


def deliver(sh: Shell, data: bytes) -> bool:
    """Writes to standard output, if that can be done at once."""
    try:
        return sh.task.fds[1].try_write(data) if data else True
    except (OSError, KeyError):
        return False


def instant_step(node: tree.Simple, name: str, tested: bool, general: Step) -> Step:
    """Returns a step that tries a simple command's instant form first."""
    produce = producer_for(node) or _into_file(node, name)
    if produce is None:
        return general
    producers, hashes = [produce], name not in PRINTERS

    def step(sh: Shell) -> Outcome:
        if name in sh.functions:
            return general(sh)
        sh.current = node
        data, statuses = run(sh, producers)
        if not (statuses and deliver(sh, data)):
            return general(sh)
        if hashes and not sh.subshell_level:
            programs.remember(sh, name)
        sh.last_argument = sh.staged_argument
        return traps.conclude(sh, statuses[0], tested)

    return step


def _into_file(node: tree.Simple, name: str) -> Producer | None:
    """For a command whose output goes to a file, which is written once the command has run."""
    outputs = [each for each in node.redirects if each.operator in (">", ">>") and each.source in (None, 1)]
    documents = [each for each in node.redirects if each.operator[:2] == "<<"]
    if len(outputs) != 1 or len(documents) + 1 != len(node.redirects):
        return None
    produce, target = producer_for(node, documents), fields_piece(outputs[0].target).code
    # A substitution in a document runs after the file has been opened, and could read it.
    if produce is None or waits(target) or any(waits(redirects.document_code(each)) for each in documents):
        return None
    appends, may_read = outputs[0].operator == ">>", not (documents or name in PRINTERS)

    def write(sh: Shell, data: bytes | None) -> Result | None:
        result = produce(sh, data)
        if result is None or type(path := target(sh)) is not str or "noclobber" in sh.options:
            return None
        if may_read:  # An instant form reads no file but the one that is named last.
            source, existing = sh.task.fs.stat_now(sh.staged_argument), sh.task.fs.stat_now(path)
            if not (source and existing) or source.same_file(existing):
                return None
        return (b"", result[1]) if sh.task.fs.write_now(path, result[0], appends) else None

    return write
