"""Everything that runs in another task: subshells, pipelines, jobs and substitutions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from kernel.files import Capture, File, SourceFile
from kernel.pipe import make_pipe
from kernel.signals import SIGINT, SIGKILL, SIGPIPE, SIGQUIT, SIGTERM, Killed
from kernel.task import Program, Task
from kernel.text import decode
from userland.shell.errors import AbortError
from userland.shell.execution import compiler, redirects, script, traps
from userland.shell.execution.jobs import Job, pipeline_status
from userland.shell.execution.steps import Step, settled
from userland.shell.limits import MAX_SUBSHELL_DEPTH
from userland.shell.syntax import tree

if TYPE_CHECKING:
    from userland.shell.state import Shell

_LEVELS_PER_STACK = 32
_HIGHEST_SUBSTITUTION_FD = 63


@dataclass(slots=True)
class Stage:
    """What a subshell runs. `final` is its only command, if that is a simple one."""

    step: Step
    final: tree.Node | None = None

    @staticmethod
    def of(node: tree.Node) -> Stage:
        inner = node.body if isinstance(node, tree.Subshell) else node
        return Stage(compiler.compile_command(inner), inner if isinstance(inner, tree.Simple) else None)


def fork(sh: Shell, argv: list[str] | None = None, fds: dict[int, File] | None = None) -> Task:
    try:
        return sh.task.fork(argv or sh.task.argv, None, fds)
    except OSError as failure:
        raise AbortError(f"fork: {failure.strerror}") from None


def start(sh: Shell, task: Task, stage: Stage, concurrent: bool = False, nested: bool = False) -> None:
    """Starts a subshell. A `concurrent` one may outlive the command that made it."""
    child = sh.subshell(task)
    child.final = stage.final
    child.trace_level += nested
    if concurrent:
        sh.share_arrays()
    if child.subshell_level > MAX_SUBSHELL_DEPTH:
        task.exit(1)
        raise AbortError(f"subshells are nested more than {MAX_SUBSHELL_DEPTH} levels deep")
    inline = child.outer_depth // _LEVELS_PER_STACK == sh.outer_depth // _LEVELS_PER_STACK
    step = stage.step
    task.start(lambda _: script.run_to_exit(child, step), inline and (nested or not concurrent))


async def wait_for(tasks: Sequence[Task]) -> list[int]:
    """Waits for foreground tasks. If the shell is interrupted, they are too."""
    try:
        return [await task.wait() if task.status is None else task.status for task in tasks]
    except BaseException as reason:
        for task in tasks:
            task.signal(reason.signal if isinstance(reason, Killed) else SIGKILL)
        raise


async def run_program(sh: Shell, program: Program, argv: list[str]) -> int:
    """Runs a program in the foreground."""
    task = fork(sh, argv)
    task.env = sh.environment()
    return (await run_foreground(sh, [task], lambda: task.start(program), sh.current))[0]


async def run_foreground(
    sh: Shell, tasks: list[Task], begin: Callable[[], object], command: tree.Node
) -> list[int]:
    """Calls `begin` to start the tasks of one foreground job, and returns their statuses."""
    if "monitor" in sh.options and not sh.subshell_level:
        from userland.shell.interactive.job_control import run_job

        _make_group(tasks)
        return await run_job(sh, tasks, begin, command)
    begin()
    statuses = await wait_for(tasks)
    if tasks[-1].killed_by:
        report_death(sh, Job(0, tasks, command))
    return statuses


def report_death(sh: Shell, job: Job) -> None:
    """Says that a signal ended a job, unless it is one that users send on purpose."""
    if job.tasks[-1].killed_by not in (0, SIGINT, SIGPIPE, SIGTERM):
        sh.warn(f"{job.tasks[-1].pid:5} {job.state:24}{job.text}")


def _make_group(tasks: list[Task]) -> None:
    for task in tasks:
        task.pgid = tasks[0].pid


def _connected_tasks(sh: Shell, count: int, ends: dict[int, File]) -> list[Task]:
    """Forks tasks joined by pipes. `ends` replaces the first one's input and the last one's output."""
    tasks: list[Task] = []
    fds = {**sh.task.fds, **ends}
    last_output, reader = fds.get(1), None
    try:
        for remaining in reversed(range(count)):
            next_reader, writer = make_pipe() if remaining else (None, None)
            if reader:
                fds[0] = reader
            if output := writer or last_output:
                fds[1] = output
            else:
                fds.pop(1, None)
            tasks.append(fork(sh, None, fds))
            if reader:
                reader.release()
            if writer:
                writer.release()
            reader = next_reader
    except AbortError:
        for task in tasks:
            task.exit(1)
        raise
    return tasks


def pipeline_step(node: tree.Pipeline, tested: bool) -> Step:
    stages = [Stage.of(command) for command in node.commands]

    async def run(sh: Shell) -> int:
        sh.current = node.commands[-1]
        if sh.watched and (skipped := await _before_stages(sh, node)) is not None:
            return skipped
        sh.tested += tested
        try:
            if "lastpipe" in sh.options and "monitor" not in sh.options:
                statuses = await _run_with_last_here(sh, stages)
            else:
                tasks = _connected_tasks(sh, len(stages), {})
                statuses = await run_foreground(sh, tasks, lambda: _start_all(sh, tasks, stages), node)
        finally:
            sh.tested -= tested
        if statuses[-1] < 0:
            return statuses[-1]
        sh.statuses = statuses
        status = sh.status = pipeline_status(statuses, "pipefail" in sh.options)
        return await traps.after_failure(sh, status) if status and not (tested or sh.tested) else status

    return run


async def _before_stages(sh: Shell, node: tree.Pipeline) -> int | None:
    for command in node.commands:
        if isinstance(command, tree.Simple):
            sh.current = command
            if (skipped := await traps.before_command(sh)) is not None:
                return skipped
    return None


def _start_all(sh: Shell, tasks: list[Task], stages: list[Stage], concurrent: bool = False) -> None:
    for task, stage in zip(tasks, stages, strict=True):
        start(sh, task, stage, concurrent)


async def _run_with_last_here(sh: Shell, stages: list[Stage]) -> list[int]:
    reader, writer = make_pipe()
    with writer:
        tasks = _connected_tasks(sh, len(stages) - 1, {1: writer})
    _start_all(sh, tasks, stages[:-1], concurrent=True)
    undo: redirects.Undo = []
    redirects.install(sh, 0, reader, undo)
    try:
        outcome = await settled(stages[-1].step(sh))
    finally:
        redirects.restore(sh, undo)
    return [*await wait_for(tasks), outcome]


def subshell_step(node: tree.Subshell, tested: bool) -> Step:
    stage = Stage.of(node)

    async def run(sh: Shell) -> int:
        sh.current = node
        task = fork(sh)
        sh.tested += tested
        try:
            statuses = await run_foreground(sh, [task], lambda: start(sh, task, stage), node)
        finally:
            sh.tested -= tested
        return await settled(traps.conclude(sh, statuses[0], tested))

    return run


def start_job(sh: Shell, command: tree.Node, stages: list[Stage], ends: dict[int, File]) -> Job:
    controlled = "monitor" in sh.options and not sh.subshell_level
    tasks = _connected_tasks(sh, len(stages), ends)
    if controlled:
        _make_group(tasks)
    else:
        for task in tasks:
            task.handlers = {**task.handlers, SIGINT: None, SIGQUIT: None}
    _start_all(sh, tasks, stages, concurrent=True)
    sh.last_background = tasks[-1].pid
    job = sh.jobs.add(Job(0, tasks, command, "pipefail" in sh.options, controlled))
    if "interactive" in sh.options and not sh.subshell_level:
        sh.write_error(f"[{job.number}] {tasks[-1].pid}\n")
    return job


def background_step(node: tree.Background) -> Step:
    command = node.command
    plain_pipeline = isinstance(command, tree.Pipeline) and not (command.negated or command.timing)
    commands = command.commands if isinstance(command, tree.Pipeline) and plain_pipeline else [command]
    stages = list(map(Stage.of, commands))

    async def run(sh: Shell) -> int:
        sh.current = command
        keeps_input = "monitor" in sh.options or sh.input_redirected
        start_job(sh, command, stages, {} if keeps_input else {0: SourceFile()})
        sh.status = 0
        await sh.take_turn()
        return 0

    return run


def coprocess_step(node: tree.Coprocess) -> Step:
    stage = Stage.of(node.command)

    def run(sh: Shell) -> int:
        sh.current = node
        (its_input, to_it), (from_it, its_output) = make_pipe(), make_pipe()
        with its_input, its_output:
            start_job(sh, node, [stage], {0: its_input, 1: its_output})
        descriptors = [str(_keep_open(sh, file)) for file in (from_it, to_it)]
        sh.assign_array(node.name, descriptors)
        sh.assign(node.name + "_PID", str(sh.last_background))
        sh.status = 0
        return 0

    return run


def _keep_open(sh: Shell, file: File) -> int:
    fds = sh.task.fds
    descriptor = next(
        (fd for fd in range(_HIGHEST_SUBSTITUTION_FD, 9, -1) if fd not in fds), max(fds, default=9) + 1
    )
    fds[descriptor] = file
    return descriptor


def _substitution_stage(sh: Shell, text: str) -> Stage:
    line = sh.current.line
    commands = script.precompiled(sh, text, line)
    if not commands or len(commands) > 1:
        return Stage(lambda child: script.run_text(child, text, line, "command substitution"))
    node = commands[0].node
    if not isinstance(node, tree.Simple):
        return Stage(commands[0].step)
    if not (node.words or node.assignments) and [(r.source or 0, r.operator) for r in node.redirects] == [
        (0, "<")
    ]:
        return Stage(lambda child: redirects.copy_to_output(child, node.redirects[0]))
    return Stage(commands[0].step, node)


async def substitute(sh: Shell, text: str) -> str:
    """Runs `$(text)`."""
    capture = Capture()
    with capture:
        task = fork(sh, None, {**sh.task.fds, 1: capture})
    options = sh.options
    if "errexit" in options and options.isdisjoint(("inherit_errexit", "posix")):
        sh.options = options - {"errexit"}
    try:
        start(sh, task, _substitution_stage(sh, text), nested=True)
    finally:
        sh.options = options
    status = (await wait_for([task]))[0] if task.status is None else task.status
    data = await capture.finished() if capture.references else capture.value()
    sh.status = sh.substitution_status = status
    output = decode(data)
    if "\0" in output:
        sh.warn("warning: command substitution: ignored null byte in input")
        output = output.replace("\0", "")
    return output.rstrip("\n")


def substitute_process(sh: Shell, text: str, direction: str) -> str:
    """Starts `<(text)` or `>(text)`, and returns the path of the shell's end of the pipe."""
    reader, writer = make_pipe()
    ours, theirs = (reader, writer) if direction == "<" else (writer, reader)
    fds = {fd: file for fd, file in sh.task.fds.items() if fd not in sh.substituted}
    with theirs:
        task = fork(sh, None, {**fds, int(direction == "<"): theirs})
    start(sh, task, _substitution_stage(sh, text), concurrent=True, nested=direction == "<")
    sh.jobs.add(Job(0, [task], sh.current), listed=False)
    sh.last_background = task.pid
    descriptor = _keep_open(sh, ours)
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
        if (last := sh.task.kernel.tasks.get(sh.last_background)) and last.parent is sh.task:
            await sh.task.pause()  # A `>(...)` usually needs one more turn to finish its output.
        return outcome

    return run
