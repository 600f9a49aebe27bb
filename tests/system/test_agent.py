import asyncio

import pytest

from system.protocol import agent as wire
from system.protocol.client import CallError
from system.protocol.session import ModelSettings
from system.protocol.shell import Exec
from tests.servers.model import ModelServer, Refuse, Say, call

DONE = Say("", call("task_complete", summary="Finished."))


@pytest.fixture
def model():
    with ModelServer() as server:
        yield server


@pytest.fixture
async def client(connect, model):
    return await connect(cwd="/home/user/p", model=ModelSettings(model.base_url, "scripted", model.key))


async def turn(client, prompt="Do it.", conversation=None):
    events = []
    await client.call(wire.RunAgent(prompt, conversation), events.append)
    return events


def of(kind, events):
    return [event for event in events if isinstance(event, kind)]


async def test_it_reads_edits_runs_and_finishes(client, model, fs):
    await fs.write_file("p/a.txt", b"one\ntwo\n")
    model.script = [
        Say(
            "Looking.", call("read_file", path="a.txt"), call("list_dir"), reasoning="Let me think about it."
        ),
        Say("", call("edit_file", path="a.txt", old_string="two", new_string="2")),
        Say(
            "", call("run_command", command="x=5; cat a.txt"), call("run_command", command="echo $x; exit 2")
        ),
        DONE,
    ]
    events = await turn(client)
    assert model.results() == [
        "1\tone\n2\ttwo",
        "a.txt (8)",
        "Edited a.txt in 1 place.",
        "one\n2\n[exit status 0]",
        "5\n[exit status 2]",
    ]
    assert model.requests[1]["messages"][2]["reasoning_details"] == [
        {"type": "reasoning.text", "text": "Let me think about it.", "signature": "signed"}
    ]
    assert "-two\n+2\n" in of(wire.ToolFinished, events)[2].diff
    assert (of(wire.TokensUsed, events)[-1].prompt, events[-1]) == (400, wire.TurnEnded("done", "Finished."))
    assert await client.call(wire.ListConversations()) == [events[0]]
    replayed = await client.call(wire.LoadConversation(events[0].id))
    assert of(wire.ToolFinished, replayed) == of(wire.ToolFinished, events)


async def test_the_shell_command(client, model):
    model.script = [Say("On \x1b]52;it.", call("write_file", path="d/new", content="é\n")), DONE]
    finished = await client.call(Exec("agent -p 'Make it' && cat d/new && agent -c -p more && env"))
    assert finished.stdout.startswith("On ]52;it.\nFinished.\né\nOK.\n".encode())
    assert finished.stderr.startswith(b"> write_file d/new\n[200 tokens in, 20 out, $0.02]\n")
    assert [each["content"] for each in model.requests[-1]["messages"] if each["role"] == "user"] == [
        "Make it",
        "more",
    ]
    assert model.key.encode() not in finished.stdout


@pytest.mark.parametrize(
    "step", [Say("Never ends", stall=2), Say("", call("run_command", command="echo go; yes >/dev/null"))]
)
async def test_stop_works_in_any_state_and_the_conversation_goes_on(client, model, system, step):
    model.script = [step]
    events = []

    def stop_once_busy(event):
        events.append(event)
        if isinstance(event, wire.ModelSaid | wire.ToolPrinted):
            client.post(wire.StopAgent(events[0].id))

    await client.call(wire.RunAgent("Go."), stop_once_busy)
    assert events[-1] == wire.TurnEnded("stopped", "")
    assert (await turn(client, "Again.", events[0].id))[-1].outcome == "done"
    assert not [task for task in system.kernel.tasks.values() if task.argv == ["yes"]]


async def test_passing_failures_are_retried_and_a_cut_call_is_never_run(client, model, fs, monkeypatch):
    monkeypatch.setattr("random.uniform", lambda *_: 0)
    touch = call("run_command", command="echo ran >> log")
    model.script = [
        Refuse(429, headers={"Retry-After": "0"}),
        Say("", touch, cut=4),
        Refuse(502, mid_stream=True),
    ]
    model.script += [Say("", touch), DONE]
    events = await turn(client)
    assert (len(of(wire.Retrying, events)), await fs.read_file("p/log")) == (3, b"ran\n")


async def test_bad_calls_are_explained_to_the_model(client, model, fs):
    bad = [
        ("write_file", '{"path": "a", "con'),
        call("nothing"),
        call("read_file"),
        call("read_file", path=1),
    ]
    model.script = [Say("", *bad, call("write_file", path="a", content="half"), finish="length"), DONE]
    await turn(client)
    for result, why in zip(
        model.results(), ["valid JSON", "no tool", "required", "type string", "length limit"], strict=True
    ):
        assert why in result
    assert not await fs.list("p")


async def test_a_wrong_key_is_named_and_not_repeated(connect, model):
    settings = ModelSettings(model.base_url, "scripted", "sk-wrong")
    client = await connect(model=settings)
    ending = (await turn(client))[-1]
    assert ending.outcome == "failed"
    assert "refused the key" in ending.summary
    assert "sk-wrong" not in ending.summary
    with pytest.raises(CallError, match="refused the key"):
        await client.call(wire.CheckModel(settings))
    assert await client.call(wire.CheckModel(ModelSettings(model.base_url, "scripted", model.key))) == [
        "maker/large",
        "maker/router",
        "scripted",
    ]


async def test_without_a_model_it_says_what_to_do(connect):
    with pytest.raises(CallError, match="Settings"):
        await turn(await connect("bare"))


async def test_one_conversation_runs_in_one_place(client, model):
    model.script = [Say("Slow", stall=2)]
    events = asyncio.Queue()
    running = asyncio.ensure_future(client.call(wire.RunAgent("Go."), events.put_nowait))
    name = (await events.get()).id
    with pytest.raises(CallError, match="is running"):
        await turn(client, "Twice.", name)
    await client.call(wire.StopAgent(name))
    await running
