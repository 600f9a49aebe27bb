import asyncio

import pytest

from system.protocol.frames import WINDOW, pack, unpack
from system.protocol.session import Download
from system.protocol.shell import Exec, Finished, OpenTerminal, ResizeTerminal, TerminalInput


async def test_shell_state_lasts_but_a_calls_options_do_not(connect):
    client = await connect(cwd="/srv/new", env={"GREETING": "hi"})
    assert await client.call(Exec("x=1; f() { echo $x $GREETING; }; echo e >&2; exit 3")) == Finished(
        3, b"", b"e\n"
    )
    once = Exec("f; pwd; cat", cwd="/tmp", env={"GREETING": "ho"}, stdin=b"\xff")
    assert (await client.call(once)).stdout == b"1 ho\n/tmp\n\xff"
    assert (await client.call(Exec("f; pwd"))).stdout == b"1 hi\n/srv/new\n"


async def test_scripts_run_in_the_order_sent(client):
    results = await asyncio.gather(client.call(Exec("sleep 0.02; x=late")), client.call(Exec("echo $x")))
    assert results[1].stdout == b"late\n"


@pytest.mark.parametrize(
    "script",
    ["while :; do :; done", "sleep 100 | cat", "sleep 100 & wait", "bash -c 'trap \"\" INT; sleep 100'"],
)
async def test_a_cancel_gives_130_and_spares_the_shell_and_earlier_jobs(system, server, script):
    frames = asyncio.Queue()
    server.connect("raw", lambda frame: frames.put_nowait(unpack(frame)[2]))
    server.receive("raw", pack("call", 1, Exec("x=kept; sleep 200 >/dev/null 2>&1 &")))
    await frames.get()
    server.receive("raw", pack("call", 2, Exec(f"echo before; {script}")))
    await asyncio.sleep(0.05)
    server.receive("raw", pack("cancel", 2))
    finished = await frames.get()
    assert (finished.status, finished.stdout) == (130, b"before\n")
    while any(task.argv == ["sleep", "100"] for task in system.kernel.tasks.values()):
        await asyncio.sleep(0.01)
    server.receive("raw", pack("call", 3, Exec("echo $x; pgrep -f 'sleep 200' | wc -l")))
    assert (await frames.get()).stdout == b"kept\n1\n"


async def test_a_killed_shell_is_replaced(client):
    assert (await client.call(Exec("kill -9 $$; echo never"))) == Finished(137, b"", b"")
    assert (await client.call(Exec("echo again"))).stdout == b"again\n"


async def test_a_background_job_does_not_hold_a_call_open(client):
    assert (await client.call(Exec("sleep 100 & echo started"))).stdout == b"started\n"


async def test_output_waits_for_a_slow_client(server):
    frames = []
    server.connect("raw", frames.append)
    server.receive("raw", pack("call", 1, Exec("yes", stream=True)))
    while len(frames) < WINDOW:
        await asyncio.sleep(0.01)
    await asyncio.sleep(0.05)
    assert len(frames) == WINDOW
    server.receive("raw", pack("ack", 1))
    await asyncio.sleep(0.01)
    assert len(frames) == WINDOW + 1


async def test_a_terminal_carries_keys_size_and_status(client):
    drawn = []
    request = OpenTerminal(
        "t", 10, 40, argv=["bash", "-c", "read -r word; stty size; echo $word$TERM; exit 4"]
    )
    running = asyncio.ensure_future(client.call(request, lambda output: drawn.append(output.data)))
    await asyncio.sleep(0)
    client.post(ResizeTerminal("t", 11, 50))
    client.post(TerminalInput("t", b"my \r"))
    assert await running == 4
    assert b"".join(drawn) == b"my \r\n11 50\r\nmyxterm-256color\r\n"


async def test_a_client_that_leaves_takes_its_tasks_along(system, server, client):
    await client.call(Exec("sleep 100 >/dev/null 2>&1 &"))
    running = asyncio.ensure_future(client.call(OpenTerminal("t", 24, 80, argv=["sleep", "100"])))
    await asyncio.sleep(0.05)
    server.disconnect("tab")
    await asyncio.sleep(0.05)
    assert not system.kernel.tasks
    client.reset()
    await asyncio.gather(running, return_exceptions=True)


async def test_a_download_goes_to_the_client_whose_task_made_it(connect):
    mine, other = await connect("mine"), await connect("other")
    await mine.call(Exec("echo one > '#download/a b.txt'; echo two > f; download f"))
    assert [mine.notices.get_nowait() for _ in range(2)] == [
        Download("a b.txt", b"one\n"),
        Download("f", b"two\n"),
    ]
    assert other.notices.empty()
