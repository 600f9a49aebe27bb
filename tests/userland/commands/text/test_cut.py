import pytest


@pytest.mark.parametrize(
    "line",
    [
        "cut -f2",
        "cut -d, -f1,3-",
        "cut -sd, -f2",
        "cut -c2-4",
        "cut -b1,3-4,4-6 --output-delimiter=:",
        "cut -d' ' -f2 --complement",
        "cut -zc1",
        "cut -f0",
        "cut -f3-1",
        "cut -f1 -c1",
        "cut -d ab -f1",
        "cut",
    ],
)
async def test_options(agrees, awkward, line):
    for data in awkward:
        await agrees(line, data)


@pytest.mark.parametrize(
    "line",
    [
        "cut -d, -f1",
        "cut -d, -f2",
        "cut -d, -f4",
        "cut -d, -f2-9",
        "cut -d, -f1,3-",
        "cut -sd, -f1",
        "cut -d, -f2,4 --output-delimiter=::",
    ],
)
async def test_large_blocks_with_and_without_a_short_line(agrees, line):
    rows = [f"{n},,x{n},y\n" for n in range(403)]
    for odd in ("", "plain\n", "a,b\n", "a,b,c,d,e\n"):
        await agrees(line, "".join([*rows[:9], odd, *rows[9:]]))
        await agrees(line, "".join([*rows, odd]))
