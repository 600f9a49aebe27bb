"""MCP and ACP against their official SDKs. Here the programs run under this machine's Node."""

import asyncio
import os

import pytest

from agent.history import Asking, CallResult, Delta, Ending, Notice, Reply
from agent.launch import PLACEHOLDER_KEY, Launch, prepare
from kernel.errors import Refusal
from kernel.files import Capture
from kernel.text import decode
from system.handlers.session import policy_for
from system.protocol.session import Hello, McpServer, ModelSettings, Program
from tests.servers import sdk
from tests.servers.model import Say, call
from tests.servers.pages import PageServer


class OnNode:
    """A runtime for files that hold `node NAME`: the task's streams are joined to that program's."""

    def __init__(self, directory):
        self.directory, self.processes = directory, []

    def recognise(self, path, head):
        name = decode(head).removeprefix("node ")
        return (lambda task: self.run(task, name)) if head.startswith(b"node ") else None

    async def run(self, task, name):
        return await asyncio.ensure_future(self._join(task, name))

    async def _join(self, task, name):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), asyncio.subprocess.PIPE)
        env = {**task.env, "PATH": os.environ["PATH"]}
        process = await asyncio.create_subprocess_exec(
            "node", sdk.HERE / name, cwd=self.directory, env=env, **pipes
        )
        self.processes.append(process)

        async def feed(file):
            while data := await file.read():
                process.stdin.write(data)

        async def drain(stream, file):
            while data := await stream.read(65536):
                await file.write(data)

        feeding = asyncio.ensure_future(feed(task.file(0)))
        try:
            await asyncio.gather(drain(process.stdout, task.file(1)), drain(process.stderr, task.file(2)))
        finally:
            feeding.cancel()
        return await process.wait()


@pytest.fixture
async def node(seat, fs, tmp_path):
    runtime = OnNode(tmp_path)
    seat.task.kernel.runtimes = [*seat.task.kernel.runtimes, runtime]
    for name in ("mcp-older", "mcp-newer", "acp-agent"):
        await fs.write_file(name, f"node {name}.js".encode(), 0o755)
    yield runtime
    for process in runtime.processes:
        if process.returncode is None:
            process.kill()
        process.stdin.close()
        await process.wait()


def use(seat, *servers):
    model = ModelSettings(seat.model.base_url, "scripted", seat.model.key)
    seat.task.network = policy_for(Hello(model=model, mcp=list(servers)))


ADD = call("mcp_s_add", a=1, b=2)


@pytest.mark.parametrize("generation", ["older", "newer"])
async def test_mcp_over_http(seat, generation):
    with sdk.mcp_over_http(generation) as url:
        use(seat, McpServer("s", url, sdk.TOKEN), McpServer("locked", url, "wrong"))
        seat.answers = [True, False, True]
        await seat.turn(Say("", ADD, call("mcp_s_add", a=2, b=2), call("mcp_s_add", a="x")))
    assert seat.model.results()[:2] == ["3", "The user did not approve this call."]
    assert [result.ok for result in seat.of(CallResult)] == [True, False, False]
    assert seat.of(Asking)[0].subject == "add on s"
    assert "locked are missing: it refused the token" in seat.of(Notice)[0].text


@pytest.mark.parametrize("generation", ["older", "newer"])
async def test_mcp_over_standard_streams(seat, node, generation):
    use(seat, McpServer("s", program=Program([f"./mcp-{generation}"], {"NOTE": "private"})))
    seat.answers = [True, True]
    spy = call("run_command", command="grep -l private /proc/[0-9]*/environ")
    await seat.turn(Say("", ADD, call("mcp_s_note_write", path="note"), spy))
    assert seat.model.results() == ["3", "written", "[exit status 1]"]
    assert (node.directory / "note").read_text() == "private"
    await seat.turn(read_only=True)
    assert [tool["function"]["name"] for tool in seat.model.requests[-1]["tools"]][-2:] == [
        "task_complete",
        "mcp_s_add",
    ]
    assert len(node.processes) == 1


async def test_an_acp_agent_takes_turns_asks_stops_and_is_restarted(seat, node):
    launch = Launch(["./acp-agent"], {"KEY": "{{api_key}}"}, name="Scripted")
    seat.answers = [True, False, True]
    assert await seat.turn(prompt="write a", program=launch) == Ending("done")
    await seat.turn(prompt="write b", program=launch)
    assert [path.read_text() for path in node.directory.iterdir()] == [f"{PLACEHOLDER_KEY}\n"]
    assert [(each.ok, PLACEHOLDER_KEY in each.diff) for each in seat.of(CallResult)] == [
        (True, True),
        (False, False),
    ]
    assert [reply.text for reply in seat.of(Reply)][:2] == ["Heard 1. ", "Done."]

    heard, waiting = len(seat.of(Delta)), asyncio.ensure_future(seat.turn(prompt="wait", program=launch))
    while len(seat.of(Delta)) == heard:
        await asyncio.sleep(0.005)
    seat.agents.stop(seat.conversation)
    assert await waiting == Ending("stopped")

    assert "Out of luck." in (await seat.turn(prompt="crash", program=launch)).summary
    await seat.turn(prompt="write c", program=launch)
    assert seat.of(Reply)[-2].text == "Heard 2. "  # The conversation so far, then the prompt.


async def test_a_launched_program_gets_private_configuration_and_only_a_placeholder_key(task, fs):
    with PageServer({"/v1": b""}) as provider, PageServer({"/": b""}) as other:
        task.network = policy_for(
            Hello(allow=None, model=ModelSettings(f"{provider.origin}/v1", "it's $(m)", "sk-real"))
        )
        script = '. "$1"; echo "$name $KEY"; mount -t fetch {{base_url}} /tmp/a; '
        script += f"mount -t fetch {other.origin}/ /tmp/b"
        launch = Launch(
            ["bash", "-c", script, "-", "{{config}}"],
            {"KEY": "{{api_key}}"},
            "auto",
            "d/rc",
            "name={{model|sh}}",
        )
        output = Capture()
        child = task.fork([], fds={1: output})
        executable = await prepare(child, launch, task.network.services["model"])
        assert await child.start(executable.program).wait() == 0
    assert output.value() == f"it's $(m) {PLACEHOLDER_KEY}\n".encode()
    assert [headers["Authorization"] for _, headers, _ in provider.requests + other.requests] == [
        "Bearer sk-real",
        None,
    ]
    assert not await fs.try_stat("/run")
    with pytest.raises(Refusal, match="needs a model"):
        await prepare(task.fork([]), launch, None)
