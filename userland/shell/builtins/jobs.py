"""`jobs`, `wait`, `disown` and `suspend`."""

from kernel.signals import SIGCHLD, SIGSTOP
from userland.shell.arithmetic.numbers import decimal
from userland.shell.builtins.arguments import last_of, parse_options
from userland.shell.builtins.output import write_with_status
from userland.shell.errors import ShellError
from userland.shell.execution import simple, subshells, traps
from userland.shell.execution.jobs import Job
from userland.shell.state import Shell

_UNKNOWN = 127


async def jobs(sh: Shell, arguments: list[str]) -> int:
    options, specs = parse_options(arguments, "lnprsx")
    table = sh.job_table or sh.jobs
    if "x" in options:
        argv = [str(table.find(word).tasks[0].pid) if word.startswith("%") else word for word in specs]
        return await simple.invoke(sh, argv, False) if argv else 0
    await sh.task.pause()  # Lets jobs that are about to end do so, as they would beside a real shell.
    chosen = [table.find(spec) for spec in specs] or sorted(table.jobs, key=lambda job: job.number)
    if state := {"r": "Running", "s": "Stopped"}.get(last_of(options, "rs")):
        chosen = [job for job in chosen if job.state == state]
    elif "n" in options:
        chosen = [job for job in chosen if job.state != "Running"]
    if last_of(options, "lp") == "p":
        return await write_with_status(sh, "".join(f"{job.tasks[0].pid}\n" for job in chosen), 0)
    text = "".join(table.describe(job, "l" in options) for job in chosen)
    for job in chosen:
        if job.status is not None:
            sh.jobs.remove(job)
    return await write_with_status(sh, text, 0)


def _find(sh: Shell, word: str) -> Job:
    if word.startswith("%"):
        return sh.jobs.find(word)
    pid = decimal(word)
    if pid not in sh.jobs.children or pid is None:
        raise ShellError(f"pid {word} is not a child of this shell")
    return sh.jobs.children[pid]


async def _first_to_end(sh: Shell, candidates: list[Job], stops: bool) -> Job | None:
    """Returns None if a trapped signal arrives first."""
    while True:
        for job in candidates:
            if job.status is not None and job in sh.jobs.jobs:
                sh.jobs.remove(job)
                subshells.report_death(sh, job)
            if job.status is not None or (stops and job.stopped):
                return job
        if any(signal != SIGCHLD for signal in sh.pending_signals):
            return None
        await sh.jobs.changed(candidates)


async def wait(sh: Shell, arguments: list[str]) -> int:
    options, words = parse_options(arguments, "fnp:")
    if "p" in options:
        sh.unset(options["p"])
    status, chosen = 0, []
    for word in words:
        try:
            chosen.append(_find(sh, word))
            status = 0
        except ShellError as failure:
            valid = word.startswith("%") or decimal(word) is not None
            sh.warn(f"wait: {failure}" if valid else f"wait: `{word}': not a pid or valid job spec")
            status = _UNKNOWN if valid else 1
    if not words:
        latest = sh.jobs.children.get(sh.last_background)
        chosen = [*sh.jobs.jobs, *([latest] if latest and not latest.number and "n" not in options else [])]
    if "n" in options:
        chosen = [job for job in chosen if job in sh.jobs.jobs]
        if not chosen:
            return _UNKNOWN
    ended = None
    for candidates in [chosen] if "n" in options else [[job] for job in chosen]:
        ended = await _first_to_end(sh, candidates, "monitor" in sh.options and "f" not in options)
        if ended is None:
            status = 128 + sh.pending_signals[0]
            return await traps.run_pending(sh) or status
    if not (ended and (words or "n" in options)) or (status and "n" not in options):
        return status
    if "p" in options:
        sh.assign_reference(options["p"], str(ended.tasks[-1].pid))
    return 128 + ended.stopped if ended.status is None else ended.status


def disown(sh: Shell, arguments: list[str]) -> int:
    options, words = parse_options(arguments, "ahr")
    if words or not ("a" in options or "r" in options):
        chosen = [_find(sh, word) for word in words] or [sh.jobs.find("")]
    else:
        chosen = [job for job in sh.jobs.jobs if "r" not in options or job.state == "Running"]
    for job in chosen:
        job.hangs_up = False
        if "h" not in options:
            sh.jobs.remove(job)
    return 0


async def suspend(sh: Shell, arguments: list[str]) -> int:
    options, _ = parse_options(arguments, "f")
    if not options and ("monitor" not in sh.options or "login_shell" in sh.options):
        raise ShellError(
            "cannot suspend a login shell" if "monitor" in sh.options else "cannot suspend: no job control"
        )
    sh.task.signal(SIGSTOP)
    await sh.task.pause()
    return 0
