"""A chat against a real kernel: what happens between the events that are drawn."""

import asyncio

import pytest

from panels.agent import chat as chats
from panels.agent.chat import Chat, Host
from panels.agent.transcript import Remark, Task
from system.protocol.agent import FinishSignIn, ListedModel, ListModels, RunAgent, UserSaid
from system.protocol.client import CallError
from system.protocol.files import WriteFile
from system.protocol.session import Hello, ModelSettings
from tests.panels.conftest import connect
from tests.servers.model import ModelServer, Say, call

HANGS = Say("", call("run_command", command="echo once >> log; echo running; sleep 100"))


@pytest.fixture
def model():
    with ModelServer() as model:
        model.settings = ModelSettings(model.base_url, "scripted", model.key)
        yield model


@pytest.fixture
async def open_tab(server, model, monkeypatch):
    monkeypatch.setattr(chats, "POLL_SECONDS", 0.01)
    tasks, names = [], []

    def spawn(work):
        tasks.append(asyncio.ensure_future(work))
        return tasks[-1]

    async def open_tab(name):
        names.append(name)
        client = await connect(server, name)
        await client.call(Hello(allow=None, model=model.settings))
        return Chat(Host(client, spawn, lambda _: None, lambda _, request: request), "/home/user"), client

    yield open_tab
    for task in tasks:
        task.cancel()
    endings = await asyncio.gather(*tasks, return_exceptions=True)
    await asyncio.sleep(0)
    for name in names:
        server.disconnect(name)
    assert [each for each in endings if isinstance(each, Exception)] == []


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():
            await asyncio.sleep(0.005)


def is_printing(chat):
    return any("running" in getattr(entry, "output", "") for entry in chat.transcript.entries)


async def test_of_two_tabs_that_come_back_only_one_resumes(open_tab, server, model, fs):
    model.script = [HANGS, Say("Finished.")]
    first, _ = await open_tab("first")
    first.send(UserSaid("Go."))
    await until(lambda: is_printing(first))
    (second, client), (third, _) = await open_tab("second"), await open_tab("third")
    for chat in (second, third):
        await chat.open(first.about.id, resume=True)
    await until(lambda: second.state == third.state == "elsewhere")
    server.disconnect("first")
    await until(lambda: not (second.busy or third.busy))
    assert (len(model.requests), await fs.read_file("log")) == (2, b"once\n")
    assert second.transcript.last_words() == third.transcript.last_words() == "Finished."
    with pytest.raises(CallError, match="resumed already"):
        await client.call(RunAgent("", first.about.id, resume=True))


async def test_a_correction_at_a_question_refuses_it(open_tab, model):
    model.script = [Say("", call("run_command", command=f"mount -t fetch {model.base_url}/models /tmp/m"))]
    chat, _ = await open_tab("page")
    chat.send(UserSaid("Go."))
    await until(chat.transcript.open_questions)
    (question,) = chat.transcript.open_questions()
    chat.send(UserSaid("No, do this."))
    await until(lambda: not chat.busy)
    assert (question.status, chat.unsent) == ("refused", [])
    assert "No, do this." in str(model.requests[-1]["messages"][-1])


async def test_stop_and_a_correction_need_not_wait_for_the_conversation_to_have_a_name(open_tab, model):
    model.script = [HANGS, HANGS]
    chat, _ = await open_tab("page")
    chat.send(UserSaid("One."))
    chat.send(UserSaid("Two."))
    await chat.stop()
    await until(lambda: not chat.busy)
    said = [entry.text for entry in chat.transcript.entries if isinstance(entry, Task)]
    assert [*said, *(each.text for each in chat.unsent)] == ["One.", "Two."]
    assert chat.transcript.entries[-1] == Remark("stopped", "")


async def test_a_task_that_the_kernel_refuses_comes_back(open_tab):
    chat, client = await open_tab("page")
    await client.call(WriteFile(".env", b"KEY=hunter2hunter2\n"))
    chat.send(UserSaid("Go."))
    await until(lambda: chat.secrets)
    chat.send(refused := UserSaid("Look.", ["data:image/svg+xml;base64,"]))
    await until(lambda: not chat.busy)
    assert (chat.unsent, chat.secrets) == ([refused], ["/home/user/.env"])
    assert "must be a PNG" in chat.transcript.last_words()


async def test_the_list_of_models_and_a_sign_in_that_fails(kernel, model):
    assert await kernel.call(ListModels(model.settings)) == [
        ListedModel("maker/large", 1_000_000, pytest.approx([3, 15])),
        ListedModel("maker/router", 0, []),
        ListedModel("scripted", 200_000, []),
    ]
    with pytest.raises(CallError, match="Invalid code"):
        await kernel.call(FinishSignIn(model.base_url, "stale", "verifier"))
