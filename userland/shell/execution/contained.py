"""Runs a subshell or a command substitution in its parent's own task, when nothing in it could tell the difference."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from kernel.files import File
from kernel.signals import SIGPIPE, Killed
from userland.shell.builtins import BUILTINS
from userland.shell.execution import script
from userland.shell.execution.steps import Step
from userland.shell.expansion.word import fields_piece
from userland.shell.syntax import tree
from userland.shell.syntax.printer import command_text

if TYPE_CHECKING:
    from userland.shell.execution.functions import Function
    from userland.shell.state import Shell

# These touch the shell, of which the subshell has a copy, and nothing of the task's that `run` does not put back.
_HARMLESS = frozenset(
    {
        ":",
        "[",
        "break",
        "cd",
        "continue",
        "declare",
        "echo",
        "exit",
        "export",
        "false",
        "getopts",
        "let",
        "local",
    }
    | {"printf", "pwd", "read", "readonly", "return", "set", "shift", "test", "true", "typeset", "unset"}
)
_MAX_COMMANDS = 500


def is_contained(node: tree.Node, functions: Mapping[str, Function]) -> bool:
    pending, called = [node], dict[str, tree.Node]()
    for each in pending:
        inner = _commands_in(each)
        if inner is None or len(pending) > _MAX_COMMANDS:
            return False
        pending += inner
        if not (isinstance(each, tree.Simple) and each.words):
            continue
        name = fields_piece(each.words[0]).constant
        if name is None or (name in BUILTINS and name not in _HARMLESS):
            return False
        if name in functions and name not in called:
            called[name] = functions[name].definition.body
            pending.append(called[name])
    return not any("BASHPID" in command_text(body) for body in (node, *called.values()))


def _commands_in(node: tree.Node) -> list[tree.Node] | None:
    """Those that run in the same task. `None` if the node itself needs a task of its own."""
    match node:
        case tree.Simple() | tree.Redirected():
            for redirect in node.redirects:
                moves = redirect.operator[-1] == "&" and not redirect.target.isdigit()
                if moves or isinstance(redirect.source, str):
                    return None
            return [node.command] if isinstance(node, tree.Redirected) else []
        case tree.Sequence() | tree.Pipeline():
            return node.commands
        case tree.AndOr():
            return [command for _, command in node.links]
        case tree.Group() | tree.For() | tree.ArithmeticFor():
            return [node.body]
        case tree.While():
            return [node.condition, node.body]
        case tree.If():
            return [*(part for clause in node.clauses for part in clause), *filter(None, [node.otherwise])]
        case tree.Case():
            return [clause.body for clause in node.clauses if clause.body]
        case tree.Arithmetic() | tree.Conditional() | tree.Subshell():
            return []
    return None


async def run(child: Shell, step: Step, output: File | None = None) -> int:
    """Runs a subshell that was given its parent's task."""
    task = child.task
    usual, namespace, directory = task.fds.get(1), task.namespace, task.cwd
    child.job_table = None
    if output:
        task.fds[1] = output
    try:
        return await script.run_to_exit(child, step) & 255
    except Killed as killed:
        if killed.signal != SIGPIPE:
            raise
        return 128 + SIGPIPE
    finally:
        task.namespace, task.cwd = namespace, directory
        if usual:
            task.fds[1] = usual
        elif output:
            del task.fds[1]
