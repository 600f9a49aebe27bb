import pytest

from kernel.pipe import make_pipe
from kernel.runtimes import launch


@pytest.mark.parametrize("line", ["fold", "fold -w3", "fold -sw7", "fold -bw4", "fold -9", "fold -w0"])
async def test_widths(agrees, awkward, line):
    for data in awkward:
        await agrees(line, data)


async def test_a_line_with_no_end_flows(task):
    reading, writing = make_pipe()
    with reading, writing:
        child = await launch(task, ["fold", "-w3", "/dev/zero"], fds={1: writing})
        assert await reading.read(4) == b"\0\0\0\n"
    assert await child.wait() == 141
