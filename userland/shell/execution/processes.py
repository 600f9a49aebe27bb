"""Compiles the commands that run in other tasks: pipelines, subshells, background jobs and coprocesses."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kernel.files import File, SourceFile
from kernel.pipe import make_pipe
from kernel.signals import SIGINT, SIGQUIT
from userland.shell.execution import contained, instants, redirects, subshells, traps
from userland.shell.execution.jobs import Job, pipeline_status
from userland.shell.execution.steps import Outcome, Step, settled
from userland.shell.syntax import tree

if TYPE_CHECKING:
    from userland.shell.execution.subshells import Stage
    from userland.shell.state import Shell


def stages_of(node: tree.Node) -> list[Stage]:
    """Returns the stages of a plain pipeline, or else the whole command as one."""
    if isinstance(node, tree.Pipeline) and not (node.negated or node.timing):
        return list(map(subshells.Stage.of, node.commands))
    return [subshells.Stage.of(node)]


def pipeline_step(node: tree.Pipeline, tested: bool) -> Step:
    stages = list(map(subshells.Stage.of, node.commands))
    producers, last = subshells.producers_of(stages), node.commands[-1]

    def run(sh: Shell) -> Outcome:
        sh.current = last
        if not producers or "lastpipe" in sh.options:
            return run_rest(sh, None, [])
        data, statuses = instants.run(sh, producers)
        if len(statuses) < len(stages):
            return run_rest(sh, data if statuses else None, statuses)
        return conclude(sh, statuses) if instants.deliver(sh, data) else run_rest(sh, None, [])

    async def run_rest(sh: Shell, given: bytes | None, statuses: list[int]) -> int:
        if sh.watched and (skipped := await _before_stages(sh, node)) is not None:
            return skipped
        sh.tested += tested
        try:
            if "lastpipe" in sh.options and "monitor" not in sh.options:
                statuses = await _run_with_last_here(sh, stages, last)
            else:
                statuses += await subshells.run_stages(sh, stages[len(statuses) :], node, None, given)
        finally:
            sh.tested -= tested
        return statuses[-1] if statuses[-1] < 0 else await settled(conclude(sh, statuses))

    def conclude(sh: Shell, statuses: list[int]) -> Outcome:
        sh.statuses = statuses
        status = sh.status = pipeline_status(statuses, "pipefail" in sh.options)
        return traps.after_failure(sh, status) if status and not (tested or sh.tested) else status

    return run


async def _before_stages(sh: Shell, node: tree.Pipeline) -> int | None:
    for command in node.commands:
        if isinstance(command, tree.Simple):
            sh.current = command
            if (skipped := await traps.before_command(sh)) is not None:
                return skipped
    return None


async def _run_with_last_here(sh: Shell, stages: list[Stage], last: tree.Node) -> list[int]:
    reader, writer = make_pipe()
    with writer:
        tasks = subshells.connected_tasks(sh, len(stages) - 1, {1: writer})
    sh.share_arrays()
    for task, stage in zip(tasks, stages, strict=False):
        subshells.start(sh, task, stage)
    undo: redirects.Undo = []
    redirects.install(sh, 0, reader, undo)
    try:
        if isinstance(last, tree.Subshell):
            outcome = (await subshells.run_stages(sh, stages[-1:], last))[0]
        else:
            outcome = await settled(stages[-1].step(sh))
    finally:
        redirects.restore(sh, undo)
    return [*await subshells.wait_for(tasks), outcome]


def subshell_step(node: tree.Subshell, tested: bool) -> Step:
    stage = subshells.Stage.of(node)

    async def run(sh: Shell) -> int:
        sh.current = node
        sh.tested += tested
        try:
            if "monitor" not in sh.options and stage.may_borrow_task(sh):
                status = await contained.run(sh.subshell(sh.task), stage.step)
            else:
                status = (await subshells.run_stages(sh, [stage], node))[0]
        finally:
            sh.tested -= tested
        outcome = traps.conclude(sh, status, tested)
        return outcome if isinstance(outcome, int) else await outcome

    return run


def _start_job(sh: Shell, command: tree.Node, stages: list[Stage], ends: dict[int, File]) -> None:
    controlled = "monitor" in sh.options and not sh.subshell_level
    tasks = subshells.connected_tasks(sh, len(stages), ends)
    if controlled:
        subshells.make_group(tasks)
    sh.share_arrays()
    for task, stage in zip(tasks, stages, strict=True):
        if not controlled:
            task.handlers = {**task.handlers, SIGINT: None, SIGQUIT: None}
        subshells.start(sh, task, stage, deferred=True)
    sh.last_background, sh.status = tasks[-1].pid, 0
    job = sh.jobs.add(Job(0, tasks, command, "pipefail" in sh.options, controlled))
    if "interactive" in sh.options and not sh.subshell_level:
        sh.write_error(f"[{job.number}] {tasks[-1].pid}\n")


def background_step(node: tree.Background) -> Step:
    stages = stages_of(node.command)

    async def run(sh: Shell) -> int:
        sh.current = node.command
        keeps_input = "monitor" in sh.options or sh.input_redirected
        _start_job(sh, node.command, stages, {} if keeps_input else {0: SourceFile()})
        if not len(sh.task.kernel.tasks) % 64:
            await sh.task.pause()  # Short jobs end, rather than fill the task table.
        return 0

    return run


def coprocess_step(node: tree.Coprocess) -> Step:
    stages = [subshells.Stage.of(node.command)]

    def run(sh: Shell) -> int:
        sh.current = node
        (its_input, to_it), (from_it, its_output) = make_pipe(), make_pipe()
        with its_input, its_output:
            _start_job(sh, node, stages, {0: its_input, 1: its_output})
        sh.assign_array(node.name, [str(redirects.keep_open(sh, file)) for file in (from_it, to_it)])
        sh.assign(node.name + "_PID", str(sh.last_background))
        return 0

    return run
