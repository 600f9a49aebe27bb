"""Jobs in the foreground: lending them the terminal, Ctrl-Z, fg and bg, and news of the others."""

from collections.abc import Callable

from kernel.signals import SIGCONT, SIGINT, SIGKILL, SIGPIPE, SIGTSTP, Killed
from kernel.task import Task
from userland.shell.errors import ShellError
from userland.shell.execution.jobs import Job
from userland.shell.execution.steps import settled
from userland.shell.state import Shell
from userland.shell.syntax import tree


async def run_job(sh: Shell, tasks: list[Task], begin: Callable[[], object], command: tree.Node) -> list[int]:
    """Call `begin` to start the tasks of a process group, and return their statuses once they end or stop."""
    return await _in_foreground(sh, Job(0, tasks, command, "pipefail" in sh.options, own_group=True), begin)


async def _in_foreground(sh: Shell, job: Job, begin: Callable[[], object]) -> list[int]:
    terminal = sh.task.terminal
    if terminal and terminal.foreground != sh.task.pgid:
        terminal = None
    if terminal:
        mode, terminal.foreground = terminal.mode, job.tasks[0].pgid
    try:
        begin()
        statuses = [await task.wait(stops=True) for task in job.tasks]
    except BaseException as reason:
        job.signal(reason.signal if isinstance(reason, Killed) else SIGKILL)
        raise
    finally:
        if terminal:
            terminal.foreground = sh.task.pgid
    signals = [task.killed_by for task in job.tasks]
    if terminal and (job.stopped or any(signals)):
        terminal.mode = mode
    sh.jobs.remove(job)
    if job.stopped:
        sh.share_arrays()
        _make_current(sh, job)
        sh.write_error("\n" + sh.jobs.describe(job))
        if sh.loop_depth and "interactive" in sh.options:
            raise Killed(SIGTSTP)
    elif SIGINT in signals and terminal:
        # Ctrl-C reached only the job, but was meant for the whole command line.
        sh.task.signal(SIGINT)
        sh.task.check()
    elif signals[-1] not in (0, SIGINT, SIGPIPE):
        sh.write_error(job.state + "\n")
    return statuses


def _make_current(sh: Shell, job: Job) -> None:
    sh.jobs.remove(job)
    if job.number:
        sh.jobs.jobs.append(job)
    else:
        sh.jobs.add(job)


def _find(sh: Shell, spec: str) -> Job:
    if "monitor" not in sh.options or sh.subshell_level:
        raise ShellError("no job control")
    job = sh.jobs.find(spec)
    if not job.own_group:
        raise ShellError(f"job {job.number} started without job control")
    if job.status is not None:
        raise ShellError("job has terminated")
    return job


async def fg(sh: Shell, words: list[str]) -> int:
    job = _find(sh, words[0] if words else "")
    await settled(sh.write(job.text + "\n"))
    statuses = await _in_foreground(sh, job, lambda: job.signal(SIGCONT))
    return max(statuses) if job.status is None else job.status


async def bg(sh: Shell, words: list[str]) -> int:
    for spec in words or [""]:
        job = _find(sh, spec)
        if job.stopped:
            await settled(sh.write(f"[{job.number}]{sh.jobs.mark(job)} {job.text} &\n"))
            sh.last_background = job.tasks[-1].pid
            job.signal(SIGCONT)
        else:
            sh.warn(f"bg: job {job.number} already in background")
    return 0


def report_changes(sh: Shell, known_stopped: set[Job]) -> None:
    """Tell of the jobs that have ended or stopped in the background since the last prompt."""
    table = sh.jobs
    for job in table.jobs:
        stopped_unseen = job.stopped not in (0, SIGTSTP) and job not in known_stopped
        if job.status is not None or stopped_unseen:
            sh.write_error(table.describe(job))
    table.jobs = [job for job in table.jobs if job.status is None]
    known_stopped.clear()
    known_stopped.update(job for job in table.jobs if job.stopped)
