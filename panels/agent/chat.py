"""One conversation as the page follows it: its turns, corrections and answers, and its recovery after a break."""

import asyncio
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, replace
from typing import Any

from app.files import KERNEL_GONE, Caller
from app.paths import is_within
from panels.agent.transcript import Question, Task, Transcript
from system.protocol import agent
from system.protocol.client import CallError

POLL_SECONDS = 1.0
# A turn that keeps bringing the kernel down must not be resumed for ever.
MOST_ATTEMPTS = 3


@dataclass(frozen=True)
class Host:
    """What a chat needs from its panel."""

    kernel: Caller
    spawn: Callable[[Coroutine[Any, Any, object]], asyncio.Task[None]]
    changed: Callable[["Chat"], object]
    # Adds the caps and the ACP agent to a request, or raises `UserError` if no agent can take it.
    equip: Callable[["Chat", agent.RunAgent], agent.RunAgent]


class Chat:
    def __init__(self, host: Host, project: str, program: str = "", forked: bool = False) -> None:
        self.transcript = Transcript(agent.Conversation("", "", project, 0, forked, program=program))
        # "idle", "working", "stopping", or "elsewhere" while another tab or a terminal runs it.
        self.state = "idle"
        # Sent, and not yet read by the agent.
        self.queued: list[agent.UserSaid] = []
        # Never read, and so to be given back to the user.
        self.unsent: list[agent.UserSaid] = []
        self.secrets: list[str] = []
        self._host = host
        self._working: asyncio.Task[None] | None = None
        self._named = asyncio.Event()

    @property
    def about(self) -> agent.Conversation:
        """Its `id` is empty until the first turn has begun."""
        return self.transcript.conversation

    @property
    def busy(self) -> bool:
        return self.state != "idle"

    async def open(self, identifier: str, resume: bool = False) -> None:
        """Load a saved conversation. With `resume`, go on with its turn if that is, or gets, interrupted."""
        await self._load(identifier)
        if self.about.running or (resume and self.about.interrupted):
            self._begin(self._take_over(resume))
        else:
            self._host.spawn(self._find_secrets())

    async def reload(self) -> None:
        if not self.busy:
            await self.open(self.about.id)

    def send(self, said: agent.UserSaid, read_only: bool = False) -> None:
        """Begin a turn, or correct the one that is running."""
        if self.busy:
            self._host.spawn(self._steer(said))
        else:
            request = agent.RunAgent(said.text, images=said.images, read_only=read_only)
            self._begin(self._work(self._equipped(request)))
        self.queued.append(said)
        self._host.changed(self)

    def go_on(self) -> None:
        if self.about.interrupted and not self.busy:
            self._begin(self._work(self._equipped(agent.RunAgent("", resume=True))))
        elif not self.busy:
            self.send(agent.UserSaid("Continue."), self.transcript.read_only)

    async def stop(self) -> None:
        """Asked twice, it no longer waits to hear how the turn ended."""
        if self.state == "stopping" and self._working:
            self.transcript.apply(agent.TurnEnded("stopped", ""))
            self._working.cancel()
        elif self.busy:
            self._enter("stopping")
            await self._named.wait()
            await self._host.kernel.call(agent.StopAgent(self.about.id))

    async def answer(self, question: Question, allow: bool) -> None:
        if question.status == "open":
            self.transcript.settle(question, "allowed" if allow else "refused")
            self._host.changed(self)
            await self._host.kernel.call(agent.AnswerAgent(self.about.id, question.asked.id, allow))

    def _equipped(self, request: agent.RunAgent) -> agent.RunAgent:
        about = self.about
        placed = replace(request, conversation=about.id or None, cwd=about.cwd, fork=about.forked)
        return self._host.equip(self, placed)

    def _enter(self, state: str) -> None:
        self.state = state
        self._host.changed(self)

    def _begin(self, work: Coroutine[Any, Any, None]) -> None:
        async def until_idle() -> None:
            try:
                await work
            finally:
                self.unsent, self.queued = [*self.unsent, *self.queued], []
                self._named.set()
                self._enter("idle")
            await self._find_secrets()

        if not self.about.id:
            self._named.clear()
        self._working = self._host.spawn(until_idle())
        self._enter("working")

    async def _work(self, request: agent.RunAgent, attempts: int = MOST_ATTEMPTS) -> None:
        try:
            await self._host.kernel.call(request, self._on_event)
        except CallError as error:
            if error.code in (KERNEL_GONE, "EALREADY") and self.about.id:
                await self._host.kernel.ready()
                await self._load(self.about.id)
                await self._take_over(attempts > 1, attempts - 1)
            elif self.about.id:
                self.transcript.apply(agent.TurnEnded("failed", str(error)))
            else:
                raise

    async def _take_over(self, resume: bool, attempts: int = MOST_ATTEMPTS) -> None:
        """Wait for whoever runs the conversation. If they leave its turn unfinished, finish it."""
        while self.about.running:
            self._enter("stopping" if self.state == "stopping" else "elsewhere")
            await asyncio.sleep(POLL_SECONDS)
            try:
                listed = await self._host.kernel.call(agent.ListConversations())
            except CallError as error:
                if error.code != KERNEL_GONE:
                    raise
                continue
            if not any(each.id == self.about.id and each.running for each in listed):
                await self._load(self.about.id)
        if resume and self.about.interrupted and self.state != "stopping":
            self._enter("working")
            await self._work(self._equipped(agent.RunAgent("", resume=True)), attempts)

    async def _load(self, identifier: str) -> None:
        transcript = Transcript(self.about)
        for event in await self._host.kernel.call(agent.LoadConversation(identifier)):
            transcript.apply(event)
        if transcript.conversation.interrupted:
            transcript.apply(agent.TurnEnded("interrupted", "This turn was interrupted."))
        self.transcript = transcript
        read = [entry.text for entry in transcript.entries if isinstance(entry, Task)]
        self.queued = [said for said in self.queued if said.text not in read]
        self._named.set()
        self._host.changed(self)

    def _on_event(self, event: agent.AgentEvent) -> None:
        self.transcript.apply(event)
        if isinstance(event, agent.Conversation):
            self._named.set()
        elif isinstance(event, agent.UserSaid):
            del self.queued[:1]
        self._host.changed(self)

    async def _steer(self, said: agent.UserSaid) -> None:
        await self._named.wait()
        try:
            await self._host.kernel.call(agent.SteerAgent(self.about.id, said.text, said.images))
        except CallError as error:
            if error.code not in ("ESRCH", KERNEL_GONE):
                raise
            return  # It stays queued, and so comes back as the turn ends.
        # Whoever types a correction at a question wants something else done.
        for question in self.transcript.open_questions():
            await self.answer(question, False)

    async def _find_secrets(self) -> None:
        try:
            masked = await self._host.kernel.call(agent.ListSecrets(self.about.id))
        except CallError:
            masked = []  # The conversation or the kernel has gone, which is reported elsewhere.
        self.secrets = [path for path in masked if is_within(path, self.about.cwd)]
        self._host.changed(self)
