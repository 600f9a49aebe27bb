import pytest


@pytest.mark.parametrize("line", ["tee", "tee a new", "tee -a a", "tee missing/x a"])
async def test_copies(agrees, line):
    await agrees(line, b"\xff\0data", a="old\n")


async def test_sponge_replaces_or_appends(run, fs):
    await run("sponge", "f", stdin="new\n", files={"f": "much older\n"})
    await run("sponge", "-a", "f", stdin="more\n")
    assert await fs.read_file("f") == b"new\nmore\n"
