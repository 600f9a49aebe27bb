import pytest


@pytest.mark.parametrize(
    "line", ["shuf -e one", "shuf -n0", "shuf -i 5-5 -rn3", "shuf -i 3-1", "shuf -r /dev/null"]
)
async def test_fixed_outcomes(agrees, line):
    await agrees(line)


async def test_permutes_a_file_in_place(run, fs):
    lines = [f"{n}\n" for n in range(100)]
    await run("shuf", "-o", "f", "f", files={"f": "".join(lines)})
    shuffled = (await fs.read_file("f")).decode().splitlines(keepends=True)
    assert shuffled != lines
    assert sorted(shuffled) == sorted(lines)


async def test_samples_a_huge_range_repeatably(run):
    argv = "shuf", "-i", "1-1000000000000000", "-n5", "--random-source=seed"
    first, second = await run(*argv, files={"seed": "abc"}), await run(*argv)
    assert first == second
    assert len(set(first.out.split())) == 5
