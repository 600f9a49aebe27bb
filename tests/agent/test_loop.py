import asyncio
import json

import pytest

from agent.agents import KEPT_DESKS
from agent.history import CallOutput, Ending, Prompt, Summary
from agent.limits import Limits
from kernel.signals import SIGHUP
from tests.servers.model import Refuse, Say, call


def run(command, **keywords):
    return Say("", call("run_command", command=command), **keywords)


async def once_printing(seat, *script):
    turn = asyncio.ensure_future(seat.turn(*script))
    while not seat.of(CallOutput):
        await asyncio.sleep(0.005)
    return turn


async def test_a_turn_whose_tab_closed_resumes_without_repeating_a_call(seat, fs):
    turn = await once_printing(seat, run("echo once >> log; echo going; sleep 99"))
    seat.running.signal(SIGHUP)
    await turn
    assert [interrupted for _, interrupted in seat.agents.conversations()] == [True]
    assert await seat.turn(prompt=None) == Ending("done")
    assert seat.model.results()[0].startswith("Interrupted")
    assert await fs.read_file("log") == b"once\n"
    assert [interrupted for _, interrupted in seat.agents.conversations()] == [False]


async def test_a_correction_is_read_before_the_next_call(seat, fs):
    both = Say(
        "", call("run_command", command="echo going; cat fifo"), call("run_command", command="touch wrong")
    )
    await fs.mkfifo("fifo")
    turn = await once_printing(seat, both)
    seat.agents.running[seat.conversation].inbox.append(Prompt("Not that."))
    await fs.write_file("fifo", b"")
    await turn
    assert seat.model.requests[-1]["messages"][-1] == {"role": "user", "content": "Not that."}
    assert not await fs.try_stat("wrong")


@pytest.mark.parametrize(
    ("limits", "command", "why", "steps"),
    [
        (Limits(steps=2), "echo {}", "2 steps", 2),
        (Limits(dollars=0.025), "echo {}", "$0.03", 3),
        (Limits(), "true", "same", 4),
    ],
)
async def test_limits_pause_a_turn(seat, limits, command, why, steps):
    ending = await seat.turn(*(run(command.format(number)) for number in range(9)), limits=limits)
    assert (ending.outcome, len(seat.model.requests)) == ("paused", steps)
    assert why in ending.summary


@pytest.mark.parametrize(
    "overflow", [[], [Refuse(400, "This model's maximum context length is 2000 tokens")]]
)
async def test_context_is_compacted_when_it_fills(seat, overflow):
    seat.model.context = 8000
    big = run("seq 2000; echo early-detail", tokens=100 if overflow else 7000)
    await seat.turn(big, *overflow, Say("The notes."), Say("Done."), prompt="The first request.")
    summarising, last = seat.model.requests[-2:]
    assert "The first request." in summarising["messages"][1]["content"]
    assert [message["content"] for message in last["messages"][1:]] == [
        "[Notes on the conversation so far]\nThe notes."
    ]
    assert len(seat.of(Summary)) == 1


async def test_the_prefix_is_stable_and_holds_the_projects_notes(seat, fs):
    await fs.write_file("AGENTS.md", b"\xef\xbb\xbfUse tabs.\r\n")
    seat.use(kind="openrouter")
    await seat.turn(run("true"))
    await seat.turn()
    first, *_, last = seat.model.requests
    assert first["messages"][0]["content"].endswith("\n\nUse tabs.\n")
    assert (last["messages"][:2], last["tools"]) == (first["messages"], first["tools"])
    assert first["session_id"] == seat.conversation


async def test_anthropic(seat, monkeypatch):
    monkeypatch.setattr("random.uniform", lambda *_: 0)
    seat.use(kind="anthropic")
    thinking = Say(
        "Two.", call("run_command", command="echo a"), call("list_dir"), reasoning="Think it over first."
    )
    ending = await seat.turn(Refuse(529, mid_stream=True), Say("Cut short", cut=4), thinking, Say("Done."))
    _, assistant, results = seat.model.requests[-1]["messages"]
    assert assistant["content"][0] == {
        "type": "thinking",
        "thinking": "Think it over first.",
        "signature": "signed",
    }
    assert [block.get("input") for block in assistant["content"][1:]] == [None, {"command": "echo a"}, {}]
    assert [block["tool_use_id"] for block in results["content"]] == ["toolu_3_0", "toolu_3_1"]
    assert json.dumps(seat.model.requests[-1]).count("cache_control") == 2
    assert (ending.outcome, seat.agents.load(seat.conversation).usage().prompt) == ("done", 200)


async def test_search_skips_ignored_files_and_treats_its_pattern_as_text(seat, sh):
    await sh("mkdir .git", files={".gitignore": "out\n", "out/a": "$(x)\n", "src/a": "$(x)\n"})
    await seat.turn(
        run("cd /"), Say("", call("search", pattern=r"\$\(x\)"), call("search", pattern="'; echo"))
    )
    assert seat.model.results()[1:] == ["./src/a:1:$(x)\n", "No matches."]


async def test_old_conversations_give_up_their_shells(seat, system):
    for _ in range(KEPT_DESKS + 4):
        seat.events, seat.conversation = [], None
        await seat.shell("true")
    await asyncio.sleep(0)
    assert sum(task.argv == ["bash"] for task in system.kernel.tasks.values()) == KEPT_DESKS + 1
