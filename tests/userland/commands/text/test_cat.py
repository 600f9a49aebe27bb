import pytest

from kernel.files import APPEND
from kernel.runtimes import launch


@pytest.mark.parametrize(
    "line",
    ["cat a - missing b", "cat -n - b", "cat -b", "cat -s", "cat -A", "cat -E", "cat -nsT a a", "cat -v"],
)
async def test_options(agrees, awkward, line):
    for data in awkward:
        await agrees(line, data, a=data, b="second\nfile\n")


async def test_refuses_to_append_a_file_to_itself(task, fs):
    await fs.write_file("log", b"x\n")
    with await fs.open("log", APPEND) as output:
        child = await launch(task, ["cat", "log"], fds={1: output})
    assert await child.wait() == 1
    assert await fs.read_file("log") == b"x\n"
