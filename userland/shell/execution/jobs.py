"""The table of a shell's background and stopped jobs."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass, field

from kernel.signals import NAMES
from kernel.task import Task
from kernel.waiters import Waiters
from userland.shell.errors import ShellError
from userland.shell.limits import MAX_JOBS
from userland.shell.syntax import tree
from userland.shell.syntax.printer import command_text

SIGNAL_DESCRIPTIONS = {
    "HUP": "Hangup", "INT": "Interrupt", "QUIT": "Quit", "ABRT": "Aborted", "KILL": "Killed",
    "USR1": "User defined signal 1", "SEGV": "Segmentation fault", "USR2": "User defined signal 2",
    "PIPE": "Broken pipe", "ALRM": "Alarm clock", "TERM": "Terminated",
}  # fmt: skip


def pipeline_status(statuses: list[int], pipefail: bool) -> int:
    return next(filter(None, reversed(statuses)), 0) if pipefail else statuses[-1]


@dataclass(eq=False, slots=True)
class Job:
    number: int
    tasks: list[Task]
    command: tree.Node
    pipefail: bool = False
    own_group: bool = False
    hangs_up: bool = True

    @property
    def text(self) -> str:
        return command_text(self.command)

    @property
    def status(self) -> int | None:
        """None while any of its tasks lives."""
        statuses = [task.status for task in self.tasks if task.status is not None]
        return pipeline_status(statuses, self.pipefail) if len(statuses) == len(self.tasks) else None

    @property
    def stopped(self) -> int:
        return max(task.stopped for task in self.tasks)

    @property
    def state(self) -> str:
        if self.status is None:
            return "Stopped" if self.stopped else "Running"
        if signal := self.tasks[-1].killed_by:
            return SIGNAL_DESCRIPTIONS.get(NAMES.get(signal, ""), f"Signal {signal}")
        return f"Exit {self.status}" if self.status else "Done"

    def signal(self, signal: int) -> None:
        for task in self.tasks[0].kernel.group(self.tasks[0].pgid) if self.own_group else self.tasks:
            task.signal(signal)


@dataclass(slots=True)
class JobTable:
    """`jobs` is in order of last use, so the current job comes last."""

    task: Task
    jobs: list[Job] = field(default_factory=list)
    children: dict[int, Job] = field(default_factory=dict)
    """Whatever `wait PID` can still ask about, including jobs that have left the table."""
    waiters: Waiters = field(default_factory=Waiters)

    def add(self, job: Job, listed: bool = True) -> Job:
        if listed:
            if len(self.jobs) >= MAX_JOBS:
                self.jobs = [other for other in self.jobs if other.status is None]
            job.number = max((other.number for other in self.jobs), default=0) + 1
            self.jobs.append(job)
        for task in job.tasks:
            self.children[task.pid] = job
        while len(self.children) > MAX_JOBS * 2:
            del self.children[next(iter(self.children))]
        return job

    def remove(self, job: Job) -> None:
        if job in self.jobs:
            self.jobs.remove(job)

    def find(self, spec: str) -> Job:
        """Finds `%1`, `%+`, `%-`, `%prefix` or `%?text`; the percent sign is optional."""
        name = spec.removeprefix("%")
        if name in ("", "%", "+", "-"):
            found = self.jobs[-2:][:1] if name == "-" else self.jobs[-1:]
        elif name.isdigit():
            found = [job for job in self.jobs if str(job.number) == name]
        else:
            found = [
                job
                for job in self.jobs
                if (name[1:] in job.text if name[0] == "?" else job.text.startswith(name))
            ]
        if len(found) != 1:
            raise ShellError(f"{spec or 'current'}: {'ambiguous job spec' if found else 'no such job'}")
        return found[0]

    def mark(self, job: Job) -> str:
        return "+" if job in self.jobs[-1:] else "-" if job in self.jobs[-2:] else " "

    def describe(self, job: Job, long: bool = False) -> str:
        """Returns the job's line in the output of `jobs`."""
        process = f"{job.tasks[0].pid:5}" if long else ""
        suffix = " &" if job.state == "Running" else ""
        return f"[{job.number}]{self.mark(job)} {process} {job.state:24}{job.text}{suffix}\n"

    async def changed(self, jobs: list[Job]) -> None:
        """Waits until one of these jobs' tasks ends or stops, or a trapped signal arrives."""
        living = [task for job in jobs for task in job.tasks if task.status is None]
        futures = [self.waiters.wait(), *(task.changed() for task in living)]
        try:
            await asyncio.wait(futures, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for future in futures:
                future.cancel()
