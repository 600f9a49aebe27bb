"""The agent's loop: ask the model, run the tools that it calls, and save each step."""

import asyncio
import random
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count

from agent.conversation import Conversation
from agent.desk import Desk
from agent.history import (
    CallBegan,
    CallOutput,
    CallResult,
    Ending,
    Observer,
    Prompt,
    Record,
    Reply,
    Retry,
    ToolCall,
)
from agent.providers import ModelError, Provider, Question
from agent.tools import Context, Tool, ToolError, ToolResult, parse_arguments
from kernel.signals import Killed

MAX_STEPS = 100
MAX_RETRIES = 5
MAX_WAIT = 120.0


@dataclass
class Turn:
    """From a prompt until the model is done. It runs in a kernel task, and a signal to that stops it."""

    conversation: Conversation
    provider: Provider
    desk: Desk
    tools: Mapping[str, Tool]
    instructions: str
    show: Observer

    async def run(self, prompt: str) -> Ending:
        try:
            await self._close_open_calls()
            await self._record(Prompt(prompt))
            ending = await self._steps()
        except Killed:
            ending = Ending("stopped")
        except ModelError as failure:
            ending = Ending("failed", str(failure))
        await self._close_open_calls()
        await self._record(ending)
        return ending

    async def _steps(self) -> Ending:
        for _ in range(MAX_STEPS):
            reply = await self._ask()
            await self._record(reply)
            if not reply.calls:
                return (
                    Ending("paused", "The reply reached the model's length limit.")
                    if reply.truncated
                    else Ending("done")
                )
            results = [await self._call(call, reply) for call in reply.calls]
            for result in results:
                if result.ends_turn:
                    return Ending("done", result.output)
        return Ending("paused", f"Paused after {MAX_STEPS} steps. Send a message to go on.")

    async def _ask(self) -> Reply:
        question = Question(
            self.instructions, self.conversation.records, [t.schema for t in self.tools.values()]
        )
        for attempt in count():
            try:
                return await asyncio.ensure_future(self.provider.reply(question, self.show))
            except ModelError as failure:
                seconds = 2**attempt * random.uniform(0.5, 1) if failure.wait is None else failure.wait
                if not failure.retryable or attempt == MAX_RETRIES or seconds > MAX_WAIT:
                    raise
                await self.show(Retry(str(failure), seconds))
                await asyncio.sleep(seconds)
        raise AssertionError

    async def _call(self, call: ToolCall, reply: Reply) -> ToolResult:
        arguments = parse_arguments(call)
        subject = next((value for name, value in (arguments or {}).items() if name in _SUBJECTS), "")
        await self._record(CallBegan(call.id, call.name, _sendable(str(subject))))
        try:
            if call.name not in self.tools:
                raise ToolError(f"There is no tool {call.name!r}. The tools are: {', '.join(self.tools)}.")
            if reply.truncated and call is reply.calls[-1]:
                raise ToolError(
                    "Not run: your reply reached its length limit during this call. Send less at once."
                )
            if arguments is None:
                raise ToolError("Not run: the arguments are not a valid JSON object.")
            context = Context(self.desk, lambda text: self.show(CallOutput(call.id, text)))
            result = await self.tools[call.name].run(context, arguments)
        except (ToolError, UnicodeError) as refusal:
            result = ToolResult(str(refusal), ok=False)
        except OSError as failure:
            about = f"{failure.filename}: " if failure.filename else ""
            result = ToolResult(f"{about}{failure.strerror}", ok=False)
        await self._record(CallResult(call.id, result.ok, _sendable(result.output), _sendable(result.diff)))
        return result

    async def _close_open_calls(self) -> None:
        """Every call needs a result. One that was under way is never run again, as it may have had its effect."""
        for call, began in self.conversation.unanswered():
            if not began:
                await self._record(CallBegan(call.id, call.name, ""))
            note = "Interrupted. It may have run in part: check before repeating it." if began else "Not run."
            await self._record(CallResult(call.id, False, note))

    async def _record(self, record: Record) -> None:
        self.conversation.add(record)
        await self.show(record)


_SUBJECTS = ("path", "command")


def _sendable(text: str) -> str:
    """Bytes that are not UTF-8 cannot go into JSON."""
    return text.encode("utf-8", "replace").decode()
