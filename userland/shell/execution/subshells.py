"""Starts commands in tasks of their own, joined by pipes, and waits for them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from stat import S_IFIFO
from typing import TYPE_CHECKING

from kernel.files import BytesFile, File, Stat
from kernel.pipe import make_pipe
from kernel.signals import SIGINT, SIGKILL, SIGPIPE, SIGTERM, Killed
from kernel.task import Task
from userland.shell.builtins import BUILTINS
from userland.shell.errors import AbortError, ShellError
from userland.shell.execution import compiler, contained, instants, script, traps
from userland.shell.execution.jobs import Job
from userland.shell.execution.steps import Step
from userland.shell.expansion.code import Code, waits
from userland.shell.expansion.word import fields_piece, list_code
from userland.shell.limits import MAX_SUBSHELL_DEPTH
from userland.shell.syntax import tree
from userland.shell.variables.store import SEALED

if TYPE_CHECKING:
    from userland.shell.execution.instants import Producer
    from userland.shell.state import Shell

_LEVELS_PER_STACK = 32
_PIPE_STAT = Stat(S_IFIFO | 0o600)


@dataclass(slots=True)
class Stage:
    """What a subshell runs. `final` is its only command, if that is simple or redirected.

    `words` expands a command that is nothing but words. Often the parent can do that, and then no copy of
    the shell is needed: a program just starts. With `produce`, it may need not even a task.
    """

    step: Step
    final: tree.Node | None = None
    words: Code | None = None
    name: str = ""
    bare: bool = False
    """Its command is simple and not in parentheses, so the parent alone deals with its failure."""
    produce: Producer | None = None
    node: tree.Node | None = None
    verdict: tuple[object, bool] = None, False
    """Whether it is contained, given this version of the functions."""

    @staticmethod
    def of(node: tree.Node) -> Stage:
        inner = node.body if isinstance(node, tree.Subshell) else node
        step = compiler.compile_command(inner)
        if not isinstance(inner, tree.Simple):
            return Stage(step, inner if isinstance(inner, tree.Redirected) else None, node=inner)
        name, produce = "".join(inner.words[:1]), instants.producer_for(inner)
        if inner.assignments or inner.redirects or name in BUILTINS:
            return Stage(step, inner, bare=inner is node, produce=produce, node=inner)
        words = list_code(list(map(fields_piece, inner.words)))
        return Stage(step, inner, None if waits(words) else words, name, inner is node, produce, inner)

    def may_borrow_task(self, sh: Shell) -> bool:
        if self.verdict[0] is not sh.functions_version:
            self.verdict = (
                sh.functions_version,
                bool(self.node and contained.is_contained(self.node, sh.functions)),
            )
        shallow = sh.outer_depth + sh.depth + 1 < _LEVELS_PER_STACK
        return self.verdict[1] and shallow and not (sh.task.handlers or sh.traps or sh.watched)

    def arguments(self, sh: Shell) -> list[str] | None:
        """Expands the words in the parent, unless that could differ in any way from a subshell doing it."""
        if self.words is None or self.name in sh.functions or sh.watched or traps.ERR in sh.traps:
            return None
        guarded, earlier_globs = sh.guarded, sh.has_globs
        sh.guarded, sh.has_globs = SEALED, False
        try:
            argv: list[str] = self.words(sh)
        except ShellError:
            argv = []
        finally:
            sh.guarded = guarded
        has_globs, sh.has_globs = sh.has_globs, earlier_globs
        return argv if argv and not has_globs and argv[0] not in sh.functions else None


def fork(sh: Shell, argv: list[str] | None = None, fds: dict[int, File] | None = None) -> Task:
    if sh.subshell_level >= MAX_SUBSHELL_DEPTH:
        raise AbortError(f"subshells are nested more than {MAX_SUBSHELL_DEPTH} levels deep")
    try:
        return sh.task.fork(argv or sh.task.argv, sh.exported or sh.environment(), fds)
    except OSError as failure:
        raise AbortError(f"fork: {failure.strerror}") from None


def as_substitution(sh: Shell, child: Shell) -> Shell:
    child.trace_level += 1
    child.loop_depth = sh.loop_depth
    if "errexit" in sh.options and sh.options.isdisjoint(("inherit_errexit", "posix")):
        child.options -= {"errexit"}
    return child


def start(sh: Shell, task: Task, stage: Stage, substitution: bool = False, deferred: bool = False) -> None:
    """Starts a subshell, at once or, if `deferred`, when the parent next waits."""
    child, step = sh.subshell(task), stage.step
    child.final = stage.final
    if stage.bare and not substitution:
        child.unjudged = stage.final
    if substitution:
        as_substitution(sh, child)
    same_stack = child.outer_depth // _LEVELS_PER_STACK == sh.outer_depth // _LEVELS_PER_STACK
    task.start(lambda _: script.run_to_exit(child, step), same_stack and not deferred)


def connected_tasks(sh: Shell, count: int, ends: dict[int, File]) -> list[Task]:
    """Forks tasks joined by pipes. `ends` replaces the first one's input and the last one's output."""
    tasks: list[Task] = []
    fds = {**sh.task.fds, **ends}
    try:
        for _ in range(count - 1):
            reader, writer = make_pipe()
            with writer:
                tasks.append(fork(sh, None, {**fds, 1: writer}))
            if len(tasks) > 1:
                fds[0].release()
            fds[0] = reader
        tasks.append(fork(sh, None, fds))
    except AbortError:
        for task in tasks:
            task.exit(1)
        raise
    finally:
        if count > 1 and tasks:
            fds[0].release()
    return tasks


def producers_of(stages: list[Stage]) -> list[Producer]:
    """Those of the leading stages that may run instantly."""
    return [stage.produce for stage in takewhile(lambda stage: stage.produce, stages) if stage.produce]


async def run_stages(
    sh: Shell, stages: list[Stage], node: tree.Node, output: File | None = None, given: bytes | None = None
) -> list[int]:
    """Runs a pipeline in the foreground or, given its `output`, as a command substitution.

    `given` is its input, from earlier stages that have already run.
    """
    ends = {1: output} if output else {}
    if given is not None:
        ends[0] = BytesFile(given, _PIPE_STAT)
    commands = [stage.arguments(sh) for stage in stages]
    known = sh.family.programs.of(sh)
    found = [known.get(argv[0]) if argv and argv[0] not in BUILTINS else None for argv in commands]
    tasks = connected_tasks(sh, len(stages), ends)

    def begin() -> None:
        for task, stage, argv, program in zip(tasks, stages, commands, found, strict=True):
            if argv and program:
                task.argv = argv
                task.start(program)
            else:
                start(sh, task, stage, output is not None)

    if output is None:
        return await run_foreground(sh, tasks, begin, node)
    begin()
    return await wait_for(tasks)


async def run_foreground(
    sh: Shell, tasks: list[Task], begin: Callable[[], object], command: tree.Node
) -> list[int]:
    """Calls `begin` to start the tasks of one foreground job, and returns their statuses."""
    if "monitor" in sh.options and not sh.subshell_level:
        from userland.shell.interactive.job_control import run_job

        make_group(tasks)
        return await run_job(sh, tasks, begin, command)
    begin()
    statuses = await wait_for(tasks)
    if tasks[-1].killed_by:
        report_death(sh, Job(0, tasks, command))
    return statuses


async def wait_for(tasks: Sequence[Task]) -> list[int]:
    """Waits for foreground tasks. If the shell is interrupted, they are too."""
    statuses = []
    try:
        for task in tasks:
            statuses.append(await task.wait() if task.status is None else task.status)
    except BaseException as reason:
        for task in tasks:
            task.signal(reason.signal if isinstance(reason, Killed) else SIGKILL)
        raise
    return statuses


def make_group(tasks: list[Task]) -> None:
    for task in tasks:
        task.pgid = tasks[0].pid


def report_death(sh: Shell, job: Job) -> None:
    """Says that a signal ended a job, unless it is one that users send on purpose."""
    if job.tasks[-1].killed_by not in (0, SIGINT, SIGPIPE, SIGTERM):
        sh.warn(f"{job.tasks[-1].pid:5} {job.state:24}{job.text}")
