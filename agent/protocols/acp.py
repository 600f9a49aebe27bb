"""A turn taken by an Agent Client Protocol agent. It works at the desk, so the same confinement and undo apply."""

import json
from dataclasses import dataclass, field
from typing import Any

from agent import context
from agent.history import INTERRUPTED, CallBegan, CallOutput, CallResult, Delta, Ending, Prompt, Reply
from agent.launch import Launch
from agent.protocols.mcp import text_of
from agent.protocols.rpc import Message, Program, refuse
from agent.turn import BaseTurn
from kernel.errors import Refusal
from kernel.network import Crossing, Service
from kernel.signals import Killed
from kernel.task import Task
from kernel.text import decode, encode
from userland.diff.hunks import unified_diff

START_SECONDS = 120
CANCEL_SECONDS = 0.15
RECALLED_CHARACTERS = 30_000
MAX_OUTPUT = 24_000
_ENDINGS = {
    "end_turn": Ending("done"),
    "cancelled": Ending("stopped"),
    "max_tokens": Ending("paused", "The reply hit the model's length limit."),
    "max_turn_requests": Ending("paused", "The agent has taken as many steps as it will in one turn."),
    "refusal": Ending("failed", "The agent declined to go on."),
}


@dataclass
class Session:
    launch: Launch
    model: Service | None
    program: Program
    id: str = ""
    takes_images: bool = False

    def serves(self, launch: Launch, model: Service | None) -> bool:
        return bool(self.id) and self.program.alive and (self.launch, self.model) == (launch, model)

    def close(self) -> None:
        self.program.close()


@dataclass(kw_only=True)
class AcpTurn(BaseTurn):
    task: Task
    launch: Launch
    _said: list[Delta] = field(default_factory=list)
    _open_calls: dict[str, Message] = field(default_factory=dict)
    _cancelling: bool = False

    async def work(self) -> Ending:
        try:
            session, recalled = await self._session()
            while True:
                prompts = [*recalled, *(await self.read_inbox() or [Prompt("Go on.")])]
                ending, recalled = await self._prompt(session, prompts), []
                if not self.inbox or ending.outcome != "done":
                    return ending
        except (TypeError, AttributeError, LookupError) as fault:
            raise Refusal(
                f"{self.launch.argv[0]} does not follow the Agent Client Protocol ({fault!r})."
            ) from None

    async def _session(self) -> tuple[Session, list[Prompt]]:
        """The agent's session, with what it must be told first if this is not the one that began the conversation."""
        desk, model = self.desk, self.task.network.services.get("model")
        session = desk.companions.get("acp")
        if isinstance(session, Session) and session.serves(self.launch, model):
            return session, []
        program = await Program.start(desk.task.fork([], fds={}), self.launch, model)
        session = desk.adopt("acp", Session(self.launch, model, program))
        try:
            await self.task.within(START_SECONDS, self._greet(session))
        except TimeoutError:
            raise Refusal(f"{self.launch.argv[0]} did not answer in {START_SECONDS} seconds.") from None
        earlier = context.as_text(self.conversation.records, RECALLED_CHARACTERS)
        return session, [Prompt(f"[The conversation so far]\n{earlier}")] if earlier else []

    async def _greet(self, session: Session) -> None:
        hello = await session.program.request("initialize", {"protocolVersion": 1, "clientCapabilities": {}})
        if hello.get("protocolVersion") != 1:
            raise Refusal(
                f"The agent speaks version {hello.get('protocolVersion')} of the protocol, and Pinion version 1."
            )
        session.takes_images = bool(
            ((hello.get("agentCapabilities") or {}).get("promptCapabilities") or {}).get("image")
        )
        session.id = (
            await session.program.request("session/new", {"cwd": self.desk.project, "mcpServers": []})
        )["sessionId"]

    async def _prompt(self, session: Session, prompts: list[Prompt]) -> Ending:
        images = [
            image.removeprefix("data:").partition(";base64,") for each in prompts for image in each.images
        ]
        if images and not session.takes_images:
            raise Refusal("This agent does not take images.")
        blocks = [{"type": "text", "text": each.text} for each in prompts]
        blocks += [{"type": "image", "mimeType": kind, "data": data} for kind, _, data in images]
        program = session.program
        number = await program.begin("session/prompt", {"sessionId": session.id, "prompt": blocks})
        try:
            reason = (await program.response(number, self._handle)).get("stopReason")
        except Killed:
            await self._cancel(session, number)
            raise
        finally:
            await self._save_reply()
            for name in self._open_calls:
                await self.record(CallResult(name, False, INTERRUPTED))
            self._open_calls.clear()
        return _ENDINGS.get(str(reason), Ending("done"))

    async def _cancel(self, session: Session, number: int) -> None:
        async def politely() -> None:
            await session.program.notify("session/cancel", {"sessionId": session.id})
            await session.program.response(number, self._handle)

        self._cancelling = True
        try:
            await self.task.within(CANCEL_SECONDS, politely())
        except (TimeoutError, Refusal):
            session.close()

    async def _handle(self, method: str, params: Any) -> Any:
        if method == "session/request_permission":
            return {"outcome": await self._decide(params)}
        if method != "session/update":
            return await refuse(method, params)
        update = params["update"]
        match update["sessionUpdate"]:
            case "agent_message_chunk" | "agent_thought_chunk" as kind:
                await self._say(Delta(text_of(update["content"]), kind == "agent_thought_chunk"))
            case "plan":
                marks = {"completed": "x", "in_progress": "~"}
                steps = (
                    f"- [{marks.get(each.get('status'), ' ')}] {each['content']}\n"
                    for each in update["entries"]
                )
                await self._say(Delta(f"\n\n{''.join(steps)}\n"))
            case "tool_call" | "tool_call_update":
                await self._follow_call(update)
        return None

    async def _say(self, delta: Delta) -> None:
        self._said.append(delta)
        await self.show(delta)

    async def _save_reply(self) -> None:
        if self._said:
            text, reasoning = (
                "".join(each.text for each in self._said if each.reasoning is kind) for kind in (False, True)
            )
            self._said.clear()
            await self.record(Reply(self.safe(text), reasoning=self.safe(reasoning)))

    async def _follow_call(self, update: Message) -> None:
        name = str(update["toolCallId"])
        if name not in self._open_calls:
            await self._save_reply()
            await self.record(
                CallBegan(name, str(update.get("kind") or "tool"), self.safe(str(update.get("title") or "")))
            )
        call = self._open_calls[name] = self._open_calls.get(name, {}) | {
            k: v for k, v in update.items() if v is not None
        }
        parts = call.get("content") or ()
        output = "\n".join(text_of(part["content"]) for part in parts if part["type"] == "content")[
            -MAX_OUTPUT:
        ]
        if call.get("status") in ("completed", "failed"):
            del self._open_calls[name]
            diff = "".join(_diff(part) for part in parts if part["type"] == "diff")
            await self.record(
                CallResult(name, call["status"] == "completed", self.safe(output), self.safe(diff))
            )
        elif update.get("content"):
            await self.show(CallOutput(name, output + "\n"))

    async def _decide(self, params: Message) -> Message:
        call = self._open_calls.get(str(params["toolCall"]["toolCallId"]), {}) | params["toolCall"]
        detail = json.dumps(call["rawInput"], indent=2, ensure_ascii=False) if call.get("rawInput") else ""
        crossing = Crossing("tool", str(call.get("title") or "a tool"), detail)
        if not self._cancelling:
            verb = "allow" if await self.desk.task.network.permits(crossing) else "reject"
            for kind in (f"{verb}_once", f"{verb}_always"):
                for option in params["options"]:
                    if option["kind"] == kind:
                        return {"outcome": "selected", "optionId": option["optionId"]}
        return {"outcome": "cancelled"}


def _diff(part: Message) -> str:
    return decode(
        unified_diff(encode(part.get("oldText") or ""), encode(part["newText"]), part["path"], part["path"])
    )
