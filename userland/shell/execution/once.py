"""Runs a simple command that may never run again, and so is not worth a step of its own."""

from __future__ import annotations

from typing import TYPE_CHECKING

from userland.shell import builtins
from userland.shell.execution import compiler, simple
from userland.shell.execution.assignments import compile_assignment
from userland.shell.execution.steps import Outcome
from userland.shell.expansion.code import waits
from userland.shell.expansion.word import fields_piece
from userland.shell.syntax import tree
from userland.shell.syntax.simple import DECLARATION_BUILTINS

if TYPE_CHECKING:
    from userland.shell.state import Shell


def run_once(sh: Shell, node: tree.Simple, tested: bool) -> Outcome:
    outcome = None
    if not (sh.watched or node.redirects):
        sh.current = node
        outcome = _assign(sh, node) if node.assignments else _call(sh, node, tested)
    return compiler.compile_command(node, tested)(sh) if outcome is None else outcome


def _assign(sh: Shell, node: tree.Simple) -> int | None:
    assignment = None if node.words or len(node.assignments) > 1 else compile_assignment(node.assignments[0])
    if assignment is None or waits(assignment.perform):
        return None
    assignment.perform(sh)
    sh.status = sh.statuses = 0
    sh.last_argument = ""
    return 0


def _call(sh: Shell, node: tree.Simple, tested: bool) -> Outcome | None:
    name = node.words[0] if node.words else ""
    if name in DECLARATION_BUILTINS or not (name in builtins.BUILTINS or name in sh.functions):
        return None
    pieces = [*map(fields_piece, node.words)]
    if pieces.pop(0).constant is None:
        return None
    for piece in pieces:
        if piece.constant is None and waits(piece.code):
            return None
    words = []
    for piece in pieces:
        value = piece.constant or piece.code(sh)
        if type(value) is str:
            words.append(value)
        else:
            words += value
    return simple.call(sh, name, builtins.find(name), words, tested)
