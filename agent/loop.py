"""The agent's loop: ask the model, run the tools that it calls, and save each step."""

import asyncio
import random
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from agent import context
from agent.conversation import Conversation
from agent.desk import Desk
from agent.history import (
    CallBegan,
    CallOutput,
    CallResult,
    Ending,
    Event,
    Observer,
    Prompt,
    Record,
    Reply,
    Retry,
    Summary,
    ToolCall,
)
from agent.limits import Limits
from agent.providers import ContextFull, ModelError, Provider, Question
from agent.tools import Context, Tool, ToolError, ToolResult, parse_arguments
from kernel.signals import SIGHUP, Killed

MAX_RETRIES = 6
MAX_WAIT = 120.0
_SUBJECTS = ("command", "pattern", "path", "message")


@dataclass
class Turn:
    """From a prompt until the model is done. It runs in a kernel task, and a signal to that stops it."""

    conversation: Conversation
    provider: Provider
    desk: Desk
    tools: Mapping[str, Tool]
    instructions: str
    limits: Limits
    show: Observer
    inbox: list[Prompt] = field(default_factory=list)
    """What the user has said that the model has not yet been told."""

    async def run(self) -> Ending:
        try:
            await self._close_open_calls()
            ending = await self._steps()
        except Killed as killed:
            if killed.signal == SIGHUP:
                raise  # The tab has closed. With no ending recorded, the turn resumes when it reopens.
            ending = Ending("stopped")
        except ModelError as failure:
            ending = Ending("failed", str(failure))
        await self._close_open_calls()
        await self._read_inbox()
        await self._record(ending)
        return ending

    async def _steps(self) -> Ending:
        records, start = self.conversation.records, len(self.conversation.records)
        while True:
            await self._read_inbox()
            if why := self.limits.reached(records[start:]):
                return Ending("paused", f"{why} Send a message to go on.")
            reply = await self._next_reply()
            await self._record(reply)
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
            await self._record(Summary(notes.text, plan[1], notes.usage))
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
        await self._record(CallBegan(call.id, call.name, self._safe(str(subject))))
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
        await self._record(CallResult(call.id, result.ok, self._safe(result.output), self._safe(result.diff)))
        return result

    async def _close_open_calls(self) -> None:
        """Every call needs a result. One that was under way is never run again, as it may have had its effect."""
        for call, began in self.conversation.unanswered():
            if not began:
                await self._record(CallBegan(call.id, call.name, ""))
            note = "Interrupted. It may have run in part: check before repeating it." if began else "Not run."
            await self._record(CallResult(call.id, False, note))

    async def _read_inbox(self) -> None:
        while self.inbox:
            prompt = self.inbox.pop(0)
            await self._record(replace(prompt, text=self._safe(prompt.text)))

    async def _record(self, record: Record) -> None:
        self.conversation.add(record)
        await self.show(record)

    def _safe(self, text: str) -> str:
        """Without secrets, and without the bytes that are not UTF-8, which cannot go into JSON."""
        return self.desk.redact(text).encode("utf-8", "replace").decode()


async def _unseen(_: Event) -> None:
    """The text of a summary is for the model, not the user."""
