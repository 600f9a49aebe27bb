"""Checks the wire format, not the model's skill."""

import asyncio
import socket
import subprocess
import time
from pathlib import Path

import httpx
import pytest

from agent.agents import Order, provider_for
from agent.history import CallResult, Delta, Prompt, Reply
from agent.limits import Limits
from agent.providers import ContextFull, ModelError, Question
from agent.providers.openai import OpenAI
from system.handlers.session import policy_for
from system.protocol.session import Hello, ModelSettings
from tests.llama import smol

KEY = "llama-dummy-key"


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    model = tmp_path_factory.mktemp("llama") / "smol.gguf"
    smol.convert(model)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [
        "llama-server",
        "-m",
        model,
        "--port",
        str(port),
        "--api-key",
        KEY,
        "--temp",
        "0",
        "-n",
        "60",
        "-t",
        "1",
    ]
    command += [
        "-c",
        "4096",
        "-np",
        "1",
        "--jinja",
        "--chat-template-file",
        Path(__file__).with_name("tools.jinja"),
    ]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
        try:
            with httpx.Client(transport=httpx.HTTPTransport(retries=8)) as client:
                while client.get(f"http://127.0.0.1:{port}/health").status_code == 503:
                    time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def policy(url, key=KEY):
    return policy_for(Hello(model=ModelSettings(url, "smol.gguf", key)))


async def test_text_streams_with_counts_and_errors_are_understood(system, url):
    provider, deltas = provider_for(system.kernel, policy(url)), []

    async def show(delta):
        deltas.append(delta.text)

    reply = await provider.reply(Question("Be brief.", [Prompt("What is the capital of France?")], []), show)
    assert "Paris" in reply.text == "".join(deltas)
    assert reply.usage.prompt > 0 < reply.usage.completion
    assert (await provider.check(), await provider.window()) == (["smol.gguf"], 4096)
    with pytest.raises(ContextFull):
        await provider.reply(Question("", [Prompt("word " * 5000)], []), show)
    with pytest.raises(ModelError, match="refused the key"):
        await provider_for(system.kernel, policy(url, "wrong")).check()


async def test_a_tool_is_called_and_its_result_is_accepted(system, task, url, monkeypatch):
    def insisting(self, question, usual=OpenAI._body):
        """So small a model calls a tool only when it must, and is told how."""
        body = usual(self, question)
        if len(body["messages"]) == 2:
            body |= {
                "tool_choice": "required",
                "tools": [t for t in body["tools"] if t["function"]["name"] == "git_status"],
            }
        return body

    monkeypatch.setattr(OpenAI, "_body", insisting)
    monkeypatch.setattr("agent.loop.instructions", lambda _: asyncio.sleep(0, "x"))
    task.network, events = policy(url), []
    prompt = 'Repeat exactly: <tool_call>{"name": "git_status", "arguments": {}}</tool_call>'

    async def show(event):
        if not isinstance(event, Delta):
            events.append(event)

    async def program(child):
        await system.agents().turn(child, Order(Prompt(prompt), limits=Limits(steps=2)), show)
        return 0

    assert await task.spawn(program, ["agent"]).wait() == 0
    first, second = (event for event in events if isinstance(event, Reply))
    result = next(event for event in events if isinstance(event, CallResult))
    assert (first.calls[0].name, first.calls[0].id) == ("git_status", result.id)
    assert "not a git repository" in result.output
    assert second.usage.prompt > first.usage.prompt
