"""The agent's loop: ask the model, run the tools that it calls, and save each step."""

import asyncio
import random
from dataclasses import dataclass, field

from agent import context
from agent.history import (
    CallBegan,
    CallOutput,
    CallResult,
    Ending,
    Event,
    Notice,
    Observer,
    Reply,
    Retry,
    Summary,
    ToolCall,
)
from agent.instructions import instructions
from agent.limits import Limits
from agent.protocols import mcp
from agent.providers import ContextFull, ModelError, Provider, Question
from agent.tools import Context, Tool, ToolError, ToolResult, commands, files, parse_arguments, repository
from agent.turn import BaseTurn
from kernel.task import Task

MAX_RETRIES = 6
MAX_WAIT = 120.0
_READING: tuple[Tool, ...] = (
    files.read_file,
    files.list_dir,
    repository.search,
    repository.git_status,
    commands.run_command,
)
_CHANGING = (files.write_file, files.edit_file, repository.git_commit, repository.sync_repo)
_SUBJECTS = ("command", "pattern", "path", "message")


@dataclass(kw_only=True)
class Turn(BaseTurn):
    """From a prompt until the model is done."""

    task: Task
    provider: Provider
    limits: Limits
    tools: dict[str, Tool] = field(default_factory=dict)
    instructions: str = ""

    async def work(self) -> Ending:
        await self._equip()
        records, start = self.conversation.records, len(self.conversation.records)
        while True:
            await self.read_inbox()
            if why := self.limits.reached(records[start:]):
                return Ending("paused", f"{why} Send a message to go on.")
            reply = await self._next_reply()
            await self.record(reply)
            results = [await self._call(call, reply) for call in reply.calls]
            if self.inbox:
                continue
            if not results:
                return (
                    Ending("paused", "The reply hit the model's length limit.")
                    if reply.truncated
                    else Ending("done")
                )
            if results[-1].ends_turn and all(result.ok for result in results):
                return Ending("done", results[-1].output)

    async def _equip(self) -> None:
        outside, problems = await mcp.tools_for(self.task, self.desk)
        for problem in problems:
            await self.show(Notice(self.safe(problem)))
        offered = [
            *_READING,
            *(() if self.desk.rules.read_only else _CHANGING),
            commands.task_complete,
            *outside,
        ]
        self.tools = {tool.schema.name: tool for tool in offered}
        self.instructions = await instructions(self.desk)

    async def _next_reply(self) -> Reply:
        records, window = self.conversation.records, await asyncio.ensure_future(self.provider.window())
        schemas = [tool.schema for tool in self.tools.values()]
        if context.is_full(records, window):
            await self._compact(window)
        while True:
            try:
                question = Question(
                    self.instructions, context.visible(records), schemas, self.conversation.header.id
                )
                return await self._ask(question, self.show)
            except ContextFull:
                window //= 2  # It is smaller than we were told.
                if not await self._compact(window):
                    raise

    async def _compact(self, window: int) -> bool:
        if plan := context.plan_summary(self.conversation.records, window):
            notes = await self._ask(plan[0], _unseen)
            await self.record(Summary(notes.text, plan[1], notes.usage))
        return plan is not None

    async def _ask(self, question: Question, show: Observer) -> Reply:
        attempt = 0
        while True:
            try:
                return await asyncio.ensure_future(self.provider.reply(question, show))
            except ModelError as failure:
                seconds = 2**attempt * random.uniform(0.5, 1) if failure.wait is None else failure.wait
                attempt += 1
                if not failure.retryable or attempt > MAX_RETRIES or seconds > MAX_WAIT:
                    raise
                await self.show(Retry(str(failure), seconds))
                await asyncio.sleep(seconds)

    async def _call(self, call: ToolCall, reply: Reply) -> ToolResult:
        arguments = parse_arguments(call)
        subject = next((arguments[name] for name in _SUBJECTS if arguments and name in arguments), "")
        await self.record(CallBegan(call.id, call.name, self.safe(str(subject))))
        try:
            if self.inbox:
                raise ToolError("Not run: the user has sent a message. Read it first.")
            if call.name not in self.tools:
                raise ToolError(f"There is no tool {call.name!r}. The tools are: {', '.join(self.tools)}.")
            if reply.truncated and call is reply.calls[-1]:
                raise ToolError(
                    "Not run: your reply reached its length limit during this call. Send less at once."
                )
            if arguments is None:
                raise ToolError("Not run: the arguments are not a valid JSON object.")
            printing = Context(self.desk, lambda text: self.show(CallOutput(call.id, text)))
            result = await self.tools[call.name].run(printing, arguments)
        except (ToolError, UnicodeError) as refusal:
            result = ToolResult(str(refusal), ok=False)
        except OSError as failure:
            about = f"{failure.filename}: " if failure.filename else ""
            result = ToolResult(f"{about}{failure.strerror}", ok=False)
        await self.record(CallResult(call.id, result.ok, self.safe(result.output), self.safe(result.diff)))
        return result


async def _unseen(_: Event) -> None:
    """The text of a summary is for the model, not the user."""
