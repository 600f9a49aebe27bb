"""Runs a command for the agent's own purposes, with no shell in between."""

from kernel.files import Capture, SourceFile
from kernel.runtimes import launch
from kernel.signals import SIGKILL
from kernel.task import Task
from kernel.text import decode


async def output_of(task: Task, argv: list[str]) -> tuple[int, str]:
    """A command's status, and all that it printed to either stream."""
    with Capture() as output:
        try:
            child = await launch(task, argv, fds={0: SourceFile(), 1: output, 2: output})
        except OSError as failure:
            return 127, f"{argv[0]}: {failure.strerror}"
    try:
        return await child.wait(), decode(output.value())
    finally:
        for each in task.kernel.descendants([child]):
            each.signal(SIGKILL)
