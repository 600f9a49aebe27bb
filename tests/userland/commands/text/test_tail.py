import asyncio

import pytest

from kernel.files import APPEND, Capture
from kernel.pipe import make_pipe
from kernel.runtimes import launch
from kernel.signals import SIGINT


@pytest.mark.parametrize(
    "line",
    [
        "tail -2",
        "tail +2",
        "tail -n +3",
        "tail -c5",
        "tail -c +5",
        "tail -n0",
        "tail -n1 a missing -",
        "tail -vn1",
        "tail -zn1",
    ],
)
async def test_options(agrees, awkward, line):
    for data in awkward:
        await agrees(line, data, a=data, b="second\nfile\n")


@pytest.mark.parametrize(
    "line",
    ["tail a", "tail -n 70000 a", "tail -n +70000 a", "tail -c 300K a", "tail -n 70000", "tail -n 1M a"],
)
async def test_across_blocks(agrees, line):
    data = "".join(f"{n}\n" for n in range(100_000))
    await agrees(line, data, a=data)


async def shown(output, expected):
    async with asyncio.timeout(10):
        while output.value() != expected:
            await asyncio.sleep(0.002)


async def test_follows_growth_and_truncation_until_the_process_ends(task, fs):
    await fs.write_file("log", b"old\none\n")
    writer, output = task.fork(["writer"]), Capture()
    child = await launch(task, ["tail", "-fn1", "-s0", f"--pid={writer.pid}", "log"], fds={1: output})
    with await fs.open("log", APPEND) as log:
        await shown(output, b"one\n")
        await log.write(b"two\n")
        await shown(output, b"one\ntwo\n")
        log.truncate(0)
        await log.write(b"3\n")
    writer.exit(0)
    assert await child.wait() == 0
    assert output.value() == b"one\ntwo\n3\n"


async def test_follows_a_name_through_rotation(task, fs):
    output = Capture()
    child = await launch(task, ["tail", "-F", "-s0", "log"], fds={1: output})
    await fs.write_file("log", b"first\n")
    await shown(output, b"first\n")
    await fs.rename("log", "log.1")
    await fs.write_file("log", b"second\n")
    await shown(output, b"first\nsecond\n")
    child.signal(SIGINT)
    assert await child.wait() == 130


async def test_stops_following_when_nobody_reads(task, fs):
    await fs.write_file("log", b"ready\n")
    reading, writing = make_pipe()
    with reading, writing:
        child = await launch(task, ["tail", "-f", "-s0", "log"], fds={1: writing})
        assert await reading.read() == b"ready\n"
    assert await child.wait() == 141
