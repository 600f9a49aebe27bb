"""What every turn does, whoever takes it: save each step, hear the user, and say how it ended."""

from dataclasses import dataclass, replace

from agent.conversation import Conversation
from agent.desk import Desk
from agent.history import INTERRUPTED, CallBegan, CallResult, Ending, Observer, Prompt, Record
from kernel.errors import Refusal
from kernel.signals import SIGHUP, Killed


@dataclass(kw_only=True)
class BaseTurn:
    """It runs in a kernel task, and a signal to that stops it."""

    conversation: Conversation
    desk: Desk
    show: Observer
    inbox: list[Prompt]
    """What the user has said that the model has not yet been told."""

    async def work(self) -> Ending:
        raise NotImplementedError

    async def run(self) -> Ending:
        try:
            await self._close_open_calls()
            ending = await self.work()
        except Killed as killed:
            if killed.signal == SIGHUP:
                raise  # The tab has closed. With no ending recorded, the turn resumes when it reopens.
            ending = Ending("stopped")
        except Refusal as failure:
            ending = Ending("failed", self.safe(str(failure)))
        await self._close_open_calls()
        await self.read_inbox()
        await self.record(ending)
        return ending

    async def read_inbox(self) -> list[Prompt]:
        prompts = []
        while self.inbox:
            prompt = self.inbox.pop(0)
            prompts.append(replace(prompt, text=self.safe(prompt.text)))
            await self.record(prompts[-1])
        return prompts

    async def record(self, record: Record) -> None:
        self.conversation.add(record)
        await self.show(record)

    def safe(self, text: str) -> str:
        """Without secrets, and without the bytes that are not UTF-8, which cannot go into JSON."""
        return self.desk.redact(text).encode("utf-8", "replace").decode()

    async def _close_open_calls(self) -> None:
        """Every call needs a result. One that was under way is never run again, as it may have had its effect."""
        for call, began in self.conversation.unanswered():
            if not began:
                await self.record(CallBegan(call.id, call.name, ""))
            await self.record(CallResult(call.id, False, INTERRUPTED if began else "Not run."))
