"""The editor, the previews and the tree all rest on `Files.follow`."""

import asyncio

import pytest

from app.files import Files
from system.protocol.client import CallError

STEPS = {
    "written": [("echo 2 > d/f", b"2\n")],
    "replaced": [("echo 2 > new; mv new d/f", b"2\n"), ("echo 3 >> d/f", b"2\n3\n")],
    "deleted": [("rm d/f", None), ("echo 2 > d/f", b"2\n"), ("echo 3 > d/f", b"3\n")],
    "folder moved": [("mv d e", None), ("mkdir d; echo 2 > d/f", b"2\n"), ("echo 3 > d/f", b"3\n")],
    "link": [("echo 2 > t; ln -sf ../t d/f", b"2\n"), ("sed -i s/2/3/ t", b"3\n"), ("echo 4 > t", b"4\n")],
}


@pytest.mark.parametrize("steps", STEPS.values(), ids=STEPS)
async def test_a_name_is_followed(kernel, sh, steps):
    files, seen = Files(kernel), asyncio.Queue()

    async def refresh():
        try:
            seen.put_nowait((await files.read("/home/user/d/f", 100)).data)
        except CallError:
            seen.put_nowait(None)

    await sh("mkdir d; echo 1 > d/f")
    following = asyncio.ensure_future(files.follow("/home/user/d/f", refresh))
    for script, expected in [(":", b"1\n"), *steps]:
        assert (await sh(script)).status == 0
        async with asyncio.timeout(10):
            while await seen.get() != expected:
                pass
    following.cancel()
    await asyncio.sleep(0.01)


async def test_a_file_past_the_limit_is_refused(kernel, fs):
    await fs.write_file("f", b"12345")
    assert (await Files(kernel).read("f", 5)).data == b"12345"
    with pytest.raises(CallError, match="larger than 4 bytes"):
        await Files(kernel).read("f", 4)
