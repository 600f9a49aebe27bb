"""Which addresses pip may reach, and how it meets a failing server."""

import re

import httpx

from kernel.network import Gate, Policy, Service
from kernel.runtimes import launch
from kernel.terminal import Terminal
from tests.servers.index import JSON, IndexServer, make_wheel
from userland.packages.addresses import defaults


def refusing(asked):
    async def supervisor(crossing):
        asked.append(crossing.subject)
        return False

    return supervisor


async def test_other_addresses_need_leave(index, task, pip):
    asked = []
    task.network.supervisor = refusing(asked)
    index.publish("a", "1")
    await pip("install a")
    assert asked == []
    with IndexServer(dict([make_wheel("b", "1")])) as other:
        wheel = f"{other.origin}/files/b-1-py3-none-any.whl"
        index.publish("needy", "1", f"b @ {wheel}")
        index.publish("b", "1")
        index.file_host = other.origin
        for words in (f"-i {other.url} b", wheel, f"-r {other.origin}/r.txt", f"-f {other.origin}/ b", "b"):
            assert f"not allowed to reach {other.origin}" in (await pip(f"install {words}", 1)).err
        index.file_host = "../.."
        assert f"not allowed to reach {other.origin}" in (await pip("install needy", 1)).err
        assert (other.requests, set(asked)) == ([], {other.origin})


async def test_the_default_index_and_its_file_host_need_none(system, task, run):
    usual, (filename, wheel) = defaults(), make_wheel("a", "1")
    page = {"files": [{"filename": filename, "url": f"{usual.files}/{filename}", "hashes": {}}]}
    answers = {
        f"{usual.index}/a/": httpx.Response(200, json=page, headers={"Content-Type": JSON}),
        f"{usual.files}/{filename}": httpx.Response(200, content=wheel),
    }
    mock = httpx.MockTransport(lambda request: answers.get(str(request.url), httpx.Response(404)))
    system.kernel.gate, asked = Gate(lambda: mock), []
    task.network = Policy(frozenset(), {"packages": Service(usual.index)}, refusing(asked))
    assert ((await run("pip", "install", "a")).status, asked) == (0, [])
    assert "No matching" in (await run("pip", "install", "b", "--pyodide-url", "https://other.test/full")).err
    assert asked == ["https://other.test"]


async def test_with_no_index(run):
    assert "No package index is set up here" in (await run("pip", "install", "a")).err


async def test_an_index_cannot_point_at_local_files(index, pip):
    index.publish("a", "1", "b @ file:///home/user")
    assert "may not depend on" in (await pip("install a", 1)).err
    index.file_host = "file:///home/user"
    assert "links to the local file" in (await pip("install a", 1)).err


async def test_passwords_are_sent_but_not_shown(index, pip):
    index.publish("a", "1")
    index.password = "Basic bWU6czNjcmV0"
    wrong = await pip(f"install a -i {index.url.replace('//', '//me:wr0ng@')}", 1)
    assert "401" in wrong.err
    right = await pip(f"install a -i {index.url.replace('//', '//me:s3cret@')}")
    direct = await pip(f"install {index.origin.replace('//', '//me:s3cret@')}/files/a-1-py3-none-any.whl")
    assert "wr0ng" not in wrong.err
    assert "s3cret" not in right.out + direct.out + (await pip("freeze")).out


async def test_retries(index, pip):
    index.publish("a", "1")
    index.failures = [503]
    assert "503" in (await pip("install a --retries 0", 1)).err
    index.flowing.clear()
    assert "Could not fetch" in (await pip("install a --retries 0 --timeout 0.1", 1)).err
    index.flowing.set()
    index.failures = [503]
    await pip("install a")


async def test_a_reader_that_leaves_does_not_stop_an_installation(index, sh, frozen):
    index.publish("a", "1")
    assert (await sh("pip install a | head -n 1")).err == ""
    assert await frozen() == ["a==1"]


async def test_a_progress_bar_is_drawn_on_a_terminal_and_then_erased(index, system, task):
    index.publish("a", "1")
    terminal = Terminal(system.kernel, 0)
    with terminal.open() as file:
        child = await launch(task, ["pip", "install", "a"], fds={1: file, 2: file})
        assert await child.wait() == 0
        drawn = (await terminal.read_output()).decode()
    assert re.search(r"━{40} 100%  (\d+)/\1 .*\r\x1b\[K  Downloaded a-1", drawn)
