import asyncio

import pytest

from system.protocol import files
from system.protocol.client import CallError
from system.protocol.files import ABSENT, Piece


async def refused(client, request):
    with pytest.raises(CallError) as caught:
        await client.call(request)
    return caught.value.code


async def test_a_save_never_overwrites_a_change_that_it_has_not_seen(client, fs):
    version = await client.call(files.WriteFile("d/é\udcff", b"\x00\n1", ABSENT))
    assert await client.call(files.ReadFile("d/é\udcff")) == files.Contents(b"\x00\n1", version)
    await fs.write_file("d/é\udcff", b"other")
    assert await refused(client, files.WriteFile("d/é\udcff", b"2", version)) == "ESTALE"
    assert (await client.call(files.ReadFile("d/é\udcff", 1, 3))).data == b"the"


async def test_listing_moving_copying_and_removing(client, fs):
    await client.call(files.Upload([Piece("p/a", b"1", mtime_ms=5000), Piece("p/.git/x", b"")]))
    await fs.symlink(".git", "p/link")
    entries = await client.call(files.ListDirectory("p"))
    assert [(each.name, each.kind, each.link) for each in entries] == [
        (".git", "directory", None),
        ("a", "file", None),
        ("link", "directory", ".git"),
    ]
    assert entries[1].mtime_ms == 5000
    await client.call(files.Copy("p", "q"))
    assert await refused(client, files.Move("p/a", "q/a")) == "EEXIST"
    await client.call(files.Move("p", "/tmp/p"))
    await client.call(files.Remove("q"))
    assert await client.call(files.Existing(["p", "q", "/tmp/p"])) == ["/tmp/p"]
    assert await client.call(files.ListTree("/tmp/p", 10, [".git"])) == ["a", "link"]
    assert await refused(client, files.ReadFile("/dev/zero")) == "EINVAL"


async def test_a_large_upload_appears_whole_or_not_at_all(client, server, fs):
    await client.call(files.Upload([Piece("big", b"ab", last=False), Piece("lost", b"ab", last=False)]))
    assert await client.call(files.Existing(["big"])) == []
    await client.call(files.Upload([Piece("big", b"c", offset=2)]))
    assert await refused(client, files.Upload([Piece("big", b"again")])) == "EEXIST"
    await client.call(files.Upload([Piece("cancelled", b"ab", last=False)]))
    await client.call(files.AbandonUploads(["cancelled"]))
    assert len(await fs.list(".")) == 2
    server.disconnect("tab")
    await asyncio.sleep(0.01)
    assert (list(await fs.list(".")), await fs.read_file("big")) == (["big"], b"abc")


async def test_a_second_client_hears_of_changes_until_it_cancels(system, connect):
    first, second, events = await connect("one"), await connect("two"), asyncio.Queue()
    watching = asyncio.ensure_future(second.call(files.Watch("."), events.put_nowait))
    assert (await events.get()).paths == [""]
    await first.call(files.WriteFile("new", b""))
    assert (await events.get()).paths == ["new"]
    watching.cancel()
    await asyncio.sleep(0.01)
    assert not system.kernel.workspace.main.tree.watchers.active


async def test_frames_that_make_no_sense_are_answered(client, server):
    server.receive("tab", b"junk")
    server.receive("tab", b'["call",0,{"$":"Unheard"}]\n')
    assert [(await client.notices.get()).code for _ in range(2)] == ["EPROTO", "EPROTO"]


async def test_a_restart_fails_the_calls_under_way(client):
    watching = asyncio.ensure_future(client.call(files.Watch(".")))
    await asyncio.sleep(0.01)
    client.reset()
    with pytest.raises(CallError, match="restarted"):
        await watching
