import pytest


@pytest.mark.parametrize("line", ["tac", "tac -b", "tac -s,", "tac -rs '[,:]'", "tac a b"])
async def test_separators(agrees, awkward, line):
    for data in awkward:
        await agrees(line, data, a=data, b="second\nfile\n")


@pytest.mark.parametrize("line", ["tac a", "tac -b -s 99 a"])
async def test_large_files_are_read_backwards(agrees, line):
    await agrees(line, a="".join(f"{n}\n" for n in range(100_000)) + "x" * 600_000)


async def test_rev_reverses_characters(agrees):
    await agrees("rev", "añ日本\n\nlast")
