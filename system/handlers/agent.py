"""The agent, for its panel. This module, and the agent with it, loads when the first such request comes."""

import asyncio
from dataclasses import replace

from agent.agents import Agents, Order, provider_for
from agent.export import markdown
from agent.history import Event, Header, Prompt
from agent.launch import Launch
from agent.limits import Limits
from kernel.errors import Refusal
from kernel.network import Policy
from system.handlers.agent_events import Translator, describe, replay
from system.handlers.session import model_service
from system.peer import Call, Handler
from system.protocol import agent as wire
from system.protocol.session import ModelSettings

_IMAGES = tuple(f"data:image/{kind};base64," for kind in ("png", "jpeg", "gif", "webp"))
MAX_IMAGE = 7_000_000


def _agents(call: Call) -> Agents:
    return call.peer.system.agents()


def _prompt(text: str, images: list[str]) -> Prompt | None:
    if not all(image.startswith(_IMAGES) and len(image) <= MAX_IMAGE for image in images):
        raise Refusal("An image must be a PNG, JPEG, GIF or WebP of at most 5 MB.", "EINVAL")
    return Prompt(text, images) if text.strip() or images else None


async def run(call: Call, request: wire.RunAgent) -> None:
    agents, usual = _agents(call), Limits()
    if request.resume and not agents.is_interrupted(request.conversation or ""):
        raise Refusal("That turn has been resumed already.", "EALREADY")
    translator = Translator(agents.load(request.conversation).usage() if request.conversation else None)

    async def show(event: Event) -> None:
        for message in translator.translate(event):
            await call.emit(message)

    if request.cwd and not request.conversation:
        await call.task.fs.chdir(request.cwd)
    limits = Limits(request.max_steps or usual.steps, request.max_dollars or usual.dollars)
    program = Launch(**vars(request.program)) if request.program else None
    prompt = _prompt(request.prompt, request.images)
    await agents.turn(
        call.task,
        Order(prompt, request.conversation, request.read_only, request.fork, True, limits, program),
        show,
    )


async def stop(call: Call, request: wire.StopAgent) -> None:
    _agents(call).stop(request.conversation)


async def steer(call: Call, request: wire.SteerAgent) -> None:
    running = _agents(call).running.get(request.conversation)
    if running is None:
        raise Refusal("That turn has ended.", "ESRCH")
    if prompt := _prompt(request.text, request.images):
        running.inbox.append(prompt)


async def answer(call: Call, request: wire.AnswerAgent) -> None:
    if running := _agents(call).running.get(request.conversation):
        running.approvals.answer(request.id, request.allow)


async def change_files(call: Call, request: wire.ChangeFiles) -> list[wire.FileStep]:
    history, redo = _agents(call).history(call.task, request.conversation), request.action == "redo"
    if request.action == "keep":
        steps = await history.keep_fork() if request.apply else history.fork_preview()
    else:
        steps = await history.revert(redo) if request.apply else history.preview(redo)
    return [wire.FileStep(step.action, step.path, step.diff) for step in steps]


async def list_secrets(call: Call, request: wire.ListSecrets) -> list[str]:
    return await _agents(call).secrets(call.task, request.conversation)


async def grant_secret(call: Call, request: wire.GrantSecret) -> None:
    _agents(call).grant_secret(request.conversation, await call.task.fs.realpath(request.path))


def _standing(agents: Agents, header: Header, interrupted: bool) -> wire.Conversation:
    kept = bool(header.fork) and agents.load(header.id).was_kept()
    return replace(describe(header), interrupted=interrupted, running=header.id in agents.running, kept=kept)


async def list_conversations(call: Call, request: wire.ListConversations) -> list[wire.Conversation]:
    return [_standing(_agents(call), *each) for each in _agents(call).conversations()]


async def load(call: Call, request: wire.LoadConversation) -> list[wire.AgentEvent]:
    agents = _agents(call)
    conversation = agents.load(request.id)
    standing = _standing(agents, conversation.header, agents.is_interrupted(request.id))
    return [standing, *replay(conversation.records[1:])]


async def export(call: Call, request: wire.ExportConversation) -> str:
    return markdown(_agents(call).load(request.id))


async def delete(call: Call, request: wire.DeleteConversation) -> None:
    _agents(call).delete(request.id)


async def check_model(call: Call, request: wire.CheckModel) -> list[str]:
    policy = Policy(services={"model": model_service(request.model)})
    return await asyncio.ensure_future(provider_for(call.task.kernel, policy).check())


async def list_models(call: Call, request: wire.ListModels) -> list[wire.ListedModel]:
    policy = Policy(services={"model": model_service(request.model)})
    offers = await asyncio.ensure_future(provider_for(call.task.kernel, policy).offers())
    return [wire.ListedModel(each.name, each.window, each.prices) for each in offers]


async def finish_sign_in(call: Call, request: wire.FinishSignIn) -> str:
    from agent.providers.endpoint import Endpoint
    from agent.providers.sign_in import exchange

    policy = Policy(services={"model": model_service(ModelSettings(request.base_url, ""))})
    endpoint = Endpoint(call.task.kernel.gate, policy)
    return await asyncio.ensure_future(exchange(endpoint, request.code, request.verifier))


HANDLERS: dict[type, Handler] = {
    wire.RunAgent: run,
    wire.StopAgent: stop,
    wire.SteerAgent: steer,
    wire.AnswerAgent: answer,
    wire.ChangeFiles: change_files,
    wire.ListSecrets: list_secrets,
    wire.GrantSecret: grant_secret,
    wire.ListConversations: list_conversations,
    wire.LoadConversation: load,
    wire.ExportConversation: export,
    wire.DeleteConversation: delete,
    wire.CheckModel: check_model,
    wire.ListModels: list_models,
    wire.FinishSignIn: finish_sign_in,
}
