"""Compiles each kind of command to a step.

`tested` says that the command's status is being tested, so that its failure does not end the shell.
`once` says that it is unlikely to run again.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from userland.shell.execution import (
    conditions,
    functions,
    loops,
    processes,
    redirects,
    shortcuts,
    substitutions,
    traps,
)
from userland.shell.execution.once import run_once
from userland.shell.execution.steps import Outcome, Step
from userland.shell.execution.timing import timed_step
from userland.shell.execution.tracing import trace
from userland.shell.expansion.code import waits
from userland.shell.expansion.patterns import matcher_code
from userland.shell.expansion.word import string_piece
from userland.shell.syntax import tree
from userland.shell.syntax.printer import condition_text

if TYPE_CHECKING:
    from userland.shell.state import Shell

_substitution_start = re.compile(r"\$\((?!\()|`|[<>]\(|@P").search


def compile_command(node: tree.Node, tested: bool = False, once: bool = False) -> Step:
    if type(node) is tree.Simple:
        if once:
            return _once(node, tested)
        step = shortcuts.simple_step(node, tested)
        words = node.words + node.assignments if node.assignments else node.words
        return _closing(step, words + [item.target for item in node.redirects] if node.redirects else words)
    match node:
        case tree.Sequence() | tree.Group():
            return _sequence(compile_list(node, tested, once))
        case tree.AndOr():
            return _and_or(node, tested, once)
        case tree.If():
            return _if(node, tested, once)
        case tree.FunctionDefinition():
            return functions.definition_step(node, tested)
        case tree.Pipeline():
            return _pipeline(node, tested)
        case tree.Conditional():
            return _closing(conditions.conditional_step(node, tested), [condition_text(node.expression)])
        case tree.Arithmetic():
            return conditions.arithmetic_step(node, tested)
        case tree.For():
            return _closing(loops.for_step(node, tested), node.words)
        case tree.While():
            return loops.while_step(node, tested)
        case tree.ArithmeticFor():
            return loops.arithmetic_for_step(node, tested)
        case tree.Case():
            return _closing(_case(node, tested, once), [node.word])
        case tree.Redirected():
            step = redirects.redirected_step(node, compile_command(node.command, tested), tested)
            return _closing(step, [item.target for item in node.redirects])
        case tree.Subshell():
            return processes.subshell_step(node, tested)
        case tree.Background():
            return processes.background_step(node)
        case tree.Coprocess():
            return processes.coprocess_step(node)
    raise TypeError(node)


def _once(node: tree.Simple, tested: bool) -> Step:
    return lambda sh: run_once(sh, node, tested)


def lazily(node: tree.Node, tested: bool, once: bool = False) -> Step:
    """For a branch, which a script may never take."""
    if once and type(node) is tree.Simple:
        return _once(node, tested)
    step: Step | None = None

    def run(sh: Shell) -> Outcome:
        nonlocal step
        step = step or compile_command(node, tested, once)
        return step(sh)

    return run


def compile_list(node: tree.Node, tested: bool, once: bool = False) -> list[Step]:
    """Compiles a body to its steps, for a caller that runs them itself."""
    while type(node) is tree.Group:
        node = node.body
    commands = node.commands if type(node) is tree.Sequence else [node]
    return [compile_command(command, tested, once) for command in commands]


def runs_commands(text: str) -> bool:
    """Tells whether words may hold a command or process substitution."""
    return _substitution_start(text) is not None


def opens_processes(text: str) -> bool:
    return "<(" in text or ">(" in text


def _closing(step: Step, words: Iterable[str]) -> Step:
    return substitutions.closing_substitutions(step) if opens_processes(" ".join(words)) else step


def _sequence(steps: list[Step]) -> Step:
    if len(steps) == 1:
        return steps[0]

    async def run(sh: Shell) -> int:
        for step in steps:
            if outcome := step(sh):
                status = outcome if isinstance(outcome, int) else await outcome
                if status < 0:
                    return status
        return sh.status

    return run


def _and_or(node: tree.AndOr, tested: bool, once: bool) -> Step:
    last = len(node.links) - 1
    links = [
        (operator == "||", (lazily if index else compile_command)(command, tested or index < last, once))
        for index, (operator, command) in enumerate(node.links)
    ]

    async def run(sh: Shell) -> int:
        status = 0
        for after_failure, step in links:
            if after_failure == (status != 0):
                outcome = step(sh)
                status = outcome if isinstance(outcome, int) else await outcome
                if status < 0:
                    break
        return status

    return run


def _if(node: tree.If, tested: bool, once: bool) -> Step:
    clauses = [
        (compile_command(condition, True, once), lazily(body, tested, once))
        for condition, body in node.clauses
    ]
    otherwise = lazily(node.otherwise, tested, once) if node.otherwise else None

    async def run(sh: Shell) -> int:
        chosen = otherwise
        for condition, body in clauses:
            outcome = condition(sh)
            status = outcome if isinstance(outcome, int) else await outcome
            if not status:
                chosen = body
                break
            if status < 0:
                return status
        if chosen is None:
            sh.status = 0
            return 0
        outcome = chosen(sh)
        return outcome if isinstance(outcome, int) else await outcome

    return run


def _pipeline(node: tree.Pipeline, tested: bool) -> Step:
    tested = tested or node.negated
    if len(node.commands) == 1:
        step = compile_command(node.commands[0], tested)
    else:
        step = processes.pipeline_step(node, tested)
    if node.timing:
        step = timed_step(step, node.timing != "time")

    async def negate(sh: Shell) -> int:
        outcome = step(sh)
        status = outcome if isinstance(outcome, int) else await outcome
        if status >= 0:
            status = sh.status = 0 if status else 1
        return status

    return negate if node.negated else step


def _case(node: tree.Case, tested: bool, once: bool) -> Step:
    subject = string_piece(node.word).code
    clauses = [
        (
            [(code, waits(code)) for code in map(matcher_code, clause.patterns)],
            lazily(clause.body, tested, once) if clause.body else None,
            clause.terminator,
        )
        for clause in node.clauses
    ]

    async def run(sh: Shell) -> int:
        sh.current = node
        if sh.watched:
            if (skipped := await traps.before_command(sh)) is not None:
                return skipped
            await trace(sh, f"case {node.word} in")
        text = await subject(sh) if waits(subject) else subject(sh)
        status, falling = 0, False
        for matchers, body, terminator in clauses:
            if not falling:
                for matcher, waiting in matchers:
                    if (await matcher(sh) if waiting else matcher(sh))(text):
                        break
                else:
                    continue
            outcome = body(sh) if body else 0
            status = outcome if isinstance(outcome, int) else await outcome
            if status < 0:
                return status
            if terminator == ";;":
                break
            falling = terminator == ";&"
        sh.status = status
        return status

    return run
