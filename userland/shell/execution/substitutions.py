"""Command substitution and process substitution."""

from __future__ import annotations

from collections.abc import Callable, Coroutine
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from kernel.files import Capture
from kernel.pipe import make_pipe
from userland.shell.errors import ShellError
from userland.shell.execution import contained, instants, processes, redirects, script, subshells, traps
from userland.shell.execution.jobs import Job, pipeline_status
from userland.shell.execution.steps import Step, settled
from userland.shell.limits import MAX_STRING_LENGTH, string_too_long
from userland.shell.syntax import tree
from userland.shell.syntax.parser import Parser

if TYPE_CHECKING:
    from userland.shell.execution.instants import Producer
    from userland.shell.execution.subshells import Stage
    from userland.shell.state import Shell


def _as_text(text: str, line: int) -> list[Stage]:
    return [subshells.Stage(lambda child: script.run_text(child, text, line, "command substitution"))]


@lru_cache(maxsize=1024)
def _stages(text: str, line: int, extglob: bool) -> list[Stage]:
    """Compiles a substitution. If it is one pipeline, its stages need no subshell around them."""
    parser = Parser(text, line, extglob)
    try:
        node = parser.next_command()
        if not node or parser.skip_newlines() or parser.unterminated_document:
            return _as_text(text, line)
    except ShellError:
        return _as_text(text, line)
    if isinstance(node, tree.Simple) and not (node.words or node.assignments) and len(node.redirects) == 1:
        only = node.redirects[0]
        if only.operator == "<" and not only.source:
            produce = instants.contents_of(only)
            return [subshells.Stage(lambda child: redirects.copy_to_output(child, only), produce=produce)]
    return processes.stages_of(node)


def _stages_for(sh: Shell, text: str, several: bool) -> list[Stage]:
    if not (sh.aliases and "expand_aliases" in sh.options):
        stages = _stages(text, sh.current.line, "extglob" in sh.options)
        if len(stages) == 1 or (several and "lastpipe" not in sh.options and traps.ERR not in sh.traps):
            return stages
    return _as_text(text, sh.current.line)


@lru_cache(maxsize=1024)
def substitution_code(text: str) -> Callable[[Shell], Coroutine[Any, Any, str]]:
    """Compiles `$(text)`. What it comes to depends on the shell, and is kept for as long as that is the same."""
    stages: list[Stage] = []
    producers: list[Producer] = []
    context: tuple[object, ...] = ()

    async def substitute(sh: Shell) -> str:
        nonlocal stages, producers, context
        if context != (now := (sh.current.line, sh.options, sh.aliases, sh.traps, sh.functions_version)):
            stages, context = _stages_for(sh, text, several=True), now
            function = sh.functions.get(stages[0].name)
            producers = [] if function and not function.body.helper else subshells.producers_of(stages)
        data, statuses = instants.run(sh, producers) if producers else (b"", [])
        if len(statuses) < len(stages):
            sh.check_unsealed()
            data = await _capture(sh, stages[len(statuses) :], data if statuses else None, statuses)
        status = pipeline_status(statuses, True) if "pipefail" in sh.options else statuses[-1]
        sh.status = sh.substitution_status = status
        output = data.decode("utf-8", "surrogateescape")
        if len(output) > MAX_STRING_LENGTH:
            raise string_too_long()
        if "\0" in output:
            sh.check_unsealed()
            sh.warn("warning: command substitution: ignored null byte in input")
            output = output.replace("\0", "")
        return output.rstrip("\n")

    return substitute


async def _capture(sh: Shell, stages: list[Stage], given: bytes | None, statuses: list[int]) -> bytes:
    capture, first = Capture(), stages[0]
    try:
        if given is not None or len(stages) > 1 or (first.words and first.name not in sh.functions):
            statuses += await subshells.run_stages(sh, stages, sh.current, capture, given)
        elif first.may_borrow_task(sh):
            child = subshells.as_substitution(sh, sh.subshell(sh.task))
            statuses.append(await contained.run(child, first.step, capture))
        else:
            task = subshells.fork(sh, None, {**sh.task.fds, 1: capture})
            subshells.start(sh, task, first, substitution=True)
            statuses += await subshells.wait_for([task]) if task.status is None else [task.status]
    finally:
        capture.release()
    return await capture.finished() if capture.references else capture.value()


def substitute_process(sh: Shell, text: str, direction: str) -> str:
    """Starts `<(text)` or `>(text)`, and returns the path of the shell's end of the pipe."""
    reader, writer = make_pipe()
    ours, theirs = (reader, writer) if direction == "<" else (writer, reader)
    fds = {fd: file for fd, file in sh.task.fds.items() if fd not in sh.substituted}
    with theirs:
        task = subshells.fork(sh, None, {**fds, int(direction == "<"): theirs})
    sh.share_arrays()
    subshells.start(sh, task, _stages_for(sh, text, several=False)[0], deferred=direction == ">")
    sh.jobs.add(Job(0, [task], sh.current), listed=False)
    sh.last_background = task.pid
    descriptor = redirects.keep_open(sh, ours)
    sh.substituted += (descriptor,)
    return f"/dev/fd/{descriptor}"


def closing_substitutions(step: Step) -> Step:
    """Wraps a command so that the process substitutions in its words are closed when it ends."""

    async def run(sh: Shell) -> int:
        outer = sh.substituted
        try:
            outcome = await settled(step(sh))
        finally:
            for descriptor in sh.substituted[len(outer) :]:
                redirects.install(sh, descriptor, None, None)
            sh.substituted = outer
        if sh.last_background in sh.task.kernel.tasks:
            await sh.task.pause()  # A `>(...)` usually needs one more turn to finish its output.
        return outcome

    return run
