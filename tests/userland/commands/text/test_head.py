import pytest

from kernel.files import BytesFile, Capture
from kernel.runtimes import launch


@pytest.mark.parametrize(
    "line",
    [
        "head -2",
        "head -n -2",
        "head -c5",
        "head -c -5",
        "head -n0",
        "head -3c",
        "head -n1 a missing -",
        "head -qn1 a b",
        "head -zn1",
        "head -n x",
    ],
)
async def test_options(agrees, awkward, line):
    for data in awkward:
        await agrees(line, data, a=data, b="second\nfile\n")


@pytest.mark.parametrize("line", ["head -n 70000 a", "head -n -70000 a", "head -c 300K a", "head -c -1kB a"])
async def test_across_blocks(agrees, line):
    await agrees(line, a="".join(f"{n}\n" for n in range(100_000)))


async def test_leaves_the_rest_of_a_file_for_the_next_reader(task):
    source = BytesFile(b"1\n2\n3\n")
    child = await launch(task, ["head", "-n1"], fds={0: source, 1: Capture()})
    assert await child.wait() == 0
    assert source.try_read() == b"2\n3\n"
