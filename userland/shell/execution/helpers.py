"""The instant form of a function that only prints: some `local` declarations, then one command or pipeline.

`x=$(helper "$y")` is how scripts return values, and a copy of the shell would cost more than most helpers do.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from userland.instant import Result
from userland.shell.execution import assigning, instants
from userland.shell.execution.jobs import pipeline_status
from userland.shell.expansion.code import Code
from userland.shell.syntax import tree

if TYPE_CHECKING:
    from userland.shell.execution.instants import Producer
    from userland.shell.state import Shell

Helper = Callable[["Shell", list[str], bytes | None], Result | None]
"""As a producer, but it is also given the function's arguments."""

_MAX_DEPTH = 3
"""Helpers that use helpers share one stack, and never yield."""
_SETTINGS = ("FUNCNEST", "PATH")


def helper_for(body: tree.Node) -> Helper | None:
    if not isinstance(body, tree.Group):
        return None
    *declarations, last = body.body.commands if isinstance(body.body, tree.Sequence) else [body.body]
    produce, declared = _producer(last), [*map(_locals, declarations)]
    names = [name for each in declared for name in each]
    if not (produce and all(declared)) or any(name in _SETTINGS for name in names):
        return None

    def run(sh: Shell, arguments: list[str], data: bytes | None) -> Result | None:
        values, positional = sh.values, sh.positional
        if sh.traps or sh.expansion_depth >= _MAX_DEPTH or "FUNCNEST" in values:
            return None
        if names and ("allexport" in sh.options or not sh.flags.keys().isdisjoint(names)):
            return None
        sh.positional = arguments
        sh.expansion_depth += 1
        try:
            for codes in declared:
                sh.values = sh.values | {name: code(sh) for name, code in codes.items()}
                sh.status = 0
            return produce(sh, data)
        finally:
            sh.values, sh.positional = values, positional
            sh.expansion_depth -= 1

    return run


def _locals(node: tree.Node) -> dict[str, Code]:
    """Empty unless the command is `local`, with a value for each name."""
    if not isinstance(node, tree.Simple) or node.words[:1] != ["local"] or node.assignments or node.redirects:
        return {}
    pieces = assigning.plain_locals(node)
    codes = {name: instants.at_once(piece.number or piece.code) for name, piece in pieces.items() if piece}
    return codes if len(codes) == len(pieces) else {}


def _producer(node: tree.Node) -> Producer | None:
    if not isinstance(node, tree.Pipeline) or node.negated or node.timing:
        return instants.producer_for(node) if isinstance(node, tree.Simple) else None
    producers = [produce for command in node.commands if (produce := _producer(command))]

    def in_turn(sh: Shell, data: bytes | None) -> Result | None:
        output, statuses = instants.run(sh, producers, data)
        if len(statuses) < len(producers) or "lastpipe" in sh.options:
            return None
        return output, pipeline_status(statuses, "pipefail" in sh.options)

    return in_turn if len(producers) == len(node.commands) else None
