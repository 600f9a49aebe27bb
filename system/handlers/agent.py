"""The agent, for its panel."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from kernel.network import Policy
from system.handlers.session import model_service
from system.peer import Call, Handler, Refusal
from system.protocol import agent as wire

if TYPE_CHECKING:
    from agent.history import Event


@contextmanager
def _refusals() -> Iterator[None]:
    from agent.agents import AgentError
    from agent.conversation import UnknownConversation
    from agent.providers import ModelError

    try:
        yield
    except (AgentError, UnknownConversation, ModelError) as failure:
        raise Refusal(str(failure)) from None


async def run(call: Call, request: wire.RunAgent) -> None:
    from system.handlers.agent_events import Translator

    agents = call.peer.system.agents()
    with _refusals():
        translator = Translator(agents.load(request.conversation).usage() if request.conversation else None)

        async def show(event: Event) -> None:
            for message in translator.translate(event):
                await call.emit(message)

        if request.cwd:
            await call.task.fs.chdir(request.cwd)
        await agents.turn(call.task, request.prompt, show, request.conversation)


async def stop(call: Call, request: wire.StopAgent) -> None:
    call.peer.system.agents().stop(request.conversation)


async def list_conversations(call: Call, request: wire.ListConversations) -> list[wire.Conversation]:
    headers = call.peer.system.agents().conversations()
    return [wire.Conversation(each.id, each.title, each.cwd, each.started_ms) for each in headers]


async def load(call: Call, request: wire.LoadConversation) -> list[wire.AgentEvent]:
    from system.handlers.agent_events import replay

    with _refusals():
        return replay(call.peer.system.agents().load(request.id).records)


async def delete(call: Call, request: wire.DeleteConversation) -> None:
    with _refusals():
        call.peer.system.agents().delete(request.id)


async def check_model(call: Call, request: wire.CheckModel) -> list[str]:
    from agent.agents import provider_for

    policy = Policy(services={"model": model_service(request.model)})
    with _refusals():
        return await asyncio.ensure_future(provider_for(call.task.kernel, policy).check())


HANDLERS: dict[type, Handler] = {
    wire.RunAgent: run,
    wire.StopAgent: stop,
    wire.ListConversations: list_conversations,
    wire.LoadConversation: load,
    wire.DeleteConversation: delete,
    wire.CheckModel: check_model,
}
