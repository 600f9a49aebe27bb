"""agent: the coding agent, from the shell."""

import re

from agent.agents import AgentError, Agents
from agent.conversation import UnknownConversation
from agent.history import CallBegan, CallResult, Delta, Ending, Event, Header, Reply, Retry
from kernel.task import Task
from kernel.text import encode
from userland.command import Command, CommandProgram
from userland.options import Arguments, CommandError, Option, UsageError
from userland.streams import Reader

DECLARATION = Command(
    "agent",
    "Have the coding agent do a task in the current directory.",
    usage="[OPTION]... -p TASK",
    options=[
        Option("-p, --prompt=TASK", "what to do; - reads it from standard input"),
        Option("-c, --continue", "go on with the latest conversation about this directory"),
    ],
    notes="The model's words go to standard output, and its steps to standard error.",
)
_STATUSES = {"done": 0, "failed": 1, "paused": 3, "stopped": 130}
_controls = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]").sub


def program(agents: Agents) -> CommandProgram:
    async def main(task: Task, args: Arguments) -> int:
        prompt = args.get("prompt")
        if prompt is None or args.operands:
            raise UsageError("give the task as one argument after -p")
        if prompt == "-":
            prompt = (await Reader(task, task.file(0)).read_all()).decode(errors="replace")
        earlier = [header.id for header in agents.conversations() if header.cwd == task.cwd]
        if "continue" in args and not earlier:
            raise CommandError("there is no conversation about this directory yet")
        try:
            ending = await agents.turn(
                task, prompt, _Printer(task).show, earlier[0] if "continue" in args else None
            )
        except (AgentError, UnknownConversation) as failure:
            raise CommandError(str(failure)) from None
        return _STATUSES[ending.outcome]

    return DECLARATION(main)


class _Printer:
    def __init__(self, task: Task) -> None:
        self._task = task
        self._mid_line = False

    async def show(self, event: Event) -> None:
        match event:
            case Delta(text, reasoning=False):
                await self._print(text)
            case Reply() | Header():
                await self._end_line()
            case CallBegan(name=name, subject=subject) if name != "task_complete":
                await self._note(f"> {name} {subject}")
            case CallResult(ok=False, output=output):
                await self._note("  " + output.rstrip().rpartition("\n")[2])
            case Retry(why, seconds):
                await self._note(f"agent: {why} Trying again in {seconds:.0f} s.")
            case Ending("done", summary):
                await self._print(summary)
                await self._end_line()
            case Ending(outcome, summary):
                await self._note(f"agent: {summary or outcome}")

    async def _print(self, text: str) -> None:
        if text:
            self._mid_line = not text.endswith("\n")
            await self._task.write(encode(_plain(text)))

    async def _end_line(self) -> None:
        if self._mid_line:
            await self._print("\n")

    async def _note(self, line: str) -> None:
        await self._end_line()
        await self._task.warn(_plain(line))


def _plain(text: str) -> str:
    """A model's text must not drive the terminal."""
    return _controls("", text)
