"""Binds, jobs and `open`, through the protocol."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from system.protocol.client import CallError
from system.protocol.files import ReadFile, WriteFile
from system.protocol.shell import Exec, OpenTerminal
from system.protocol.workspace import FollowJob, OfferPanels, SetBinds, Shown, StartJob, StopJob

SCRATCH = ["mount", "-t", "ramfs", "--", "/scratch"]


@asynccontextmanager
async def events(client, request):
    queue = asyncio.Queue()
    following = asyncio.ensure_future(client.call(request, queue.put_nowait))
    await client.call(Exec(":"))
    yield queue
    following.cancel()


async def news_when(client, name, wanted=lambda news: news.status is not None):
    async with events(client, FollowJob(name)) as queue:
        while not wanted(news := await queue.get()):
            pass
    return news


async def test_system_binds_reach_every_client_and_keep_their_files_through_an_edit(connect):
    first, second = await connect("first"), await connect("second")
    assert await first.call(SetBinds([SCRATCH])) == []
    await second.call(WriteFile("/scratch/a", b"kept"))
    view, missing = ["bind", "-r", "--", "/scratch", "/view"], ["bind", "--", "/nowhere", "/mnt"]
    problems = await second.call(SetBinds([missing, SCRATCH, view]))
    assert problems == ["Could not bind /mnt: /nowhere: No such file or directory."]
    third = await connect("third")
    assert (await third.call(ReadFile("/view/a"))).data == b"kept"
    with pytest.raises(CallError, match="Read-only"):
        await first.call(WriteFile("/view/a", b"changed"))
    await first.call(SetBinds([]))
    with pytest.raises(CallError, match="No such file"):
        await third.call(ReadFile("/scratch/a"))


async def test_task_binds_are_private_and_a_failed_one_or_a_missing_directory_stops_the_start(client):
    argv = ["bash", "-c", "ls /scratch/mine || { touch /scratch/mine; exit 3; }"]
    for key in "ab":
        assert await client.call(OpenTerminal(key, 24, 80, argv=argv, binds=[SCRATCH])) == 3
    with pytest.raises(CallError, match="Could not bind /mnt"):
        await client.call(OpenTerminal("c", 24, 80, argv=argv, binds=[["bind", "/nowhere", "/mnt"]]))
    with pytest.raises(CallError, match="No such file"):
        await client.call(OpenTerminal("d", 24, 80, "/gone", argv, needs_cwd=True))


async def test_a_job_outlasts_its_client_and_starts_automatically_once(connect, server):
    first, second = await connect("first"), await connect("second")
    script = "sleep 0.05; echo $A $PWD; echo run >> ~/runs; exit 4"
    job = StartJob("j", ["bash", "-c", script], env={"A": "a"}, cwd="/tmp", once=True)
    await asyncio.gather(first.call(job), second.call(job))
    server.disconnect("first")
    news = await news_when(second, "j")
    assert (news.status, news.output) == (4, b"a /tmp\n")
    assert (await second.call(ReadFile("runs"))).data == b"run\n"


async def test_stopping_a_job_ends_all_that_it_started_and_output_is_bounded(client, system, monkeypatch):
    monkeypatch.setattr("system.jobs.GRACE_SECONDS", 0.02)
    await client.call(StartJob("j", ["bash", "-c", "trap '' TERM; sleep 99 & seq 100000; sleep 99"]))
    news = await news_when(client, "j", lambda news: news.output.endswith(b"\n100000\n"))
    assert (len(news.output), news.dropped + len(news.output)) == (1 << 17, 588895)
    await client.call(StopJob("j"))
    assert (await news_when(client, "j")).status == 137
    assert not [task for task in system.kernel.tasks.values() if task.argv[0] == "sleep"]


async def test_a_job_is_not_run_in_another_directory(client):
    with pytest.raises(CallError, match=r"j could not start\. /gone: No such file"):
        await client.call(StartJob("j", ["touch", "ran"], cwd="/gone"))
    assert (await news_when(client, "j")).status == 127
    assert (await client.call(Exec("ls"))).stdout == b""


async def test_open_tells_the_page_of_its_own_client(connect):
    client, other = await connect("first"), await connect("second")
    async with events(client, OfferPanels(["deck", "files"])) as shown, events(other, OfferPanels([])):
        done = await client.call(Exec("touch files 'a b'; open deck files 'a b:7' . https://a.test/x"))
        assert (done.status, done.stderr) == (0, b"")
        assert [await shown.get() for _ in range(5)] == [
            Shown("panel", "deck", 0),
            Shown("file", "/home/user/files", 0),
            Shown("file", "/home/user/a b", 7),
            Shown("folder", "/home/user", 0),
            Shown("url", "https://a.test/x", 0),
        ]
        done = await client.call(Exec("(bind -c . .; echo x > files; open nothing javascript://x files)"))
        assert done.status == 1
        assert done.stderr.decode().splitlines() == [
            "open: nothing: No such file or directory",
            "open: javascript://x: Only http:// and https:// addresses can be opened",
            "open: files: It is behind a bind that the page does not have",
        ]
        assert shown.empty()


async def test_open_without_a_page_says_so(sh):
    done = await sh("open .")
    assert done.status == 1
    assert "There is no page here" in done.err
