import random

import pytest

TOKENS = [
    "1",
    "2",
    "10",
    "0",
    "-",
    ".",
    " ",
    " ",
    ",",
    ",",
    "K",
    "M",
    "e",
    "a",
    "B",
    "jan",
    "~",
    "é",
    "9" * 17,
]


def scrambled(count, tokens=TOKENS):
    rng = random.Random(count)
    return "".join("".join(rng.choices(tokens, k=rng.randrange(7))) + "\n" for _ in range(count))


@pytest.mark.parametrize(
    "line",
    [
        "sort",
        "sort -r",
        "sort -u",
        "sort -n",
        "sort -rn",
        "sort -nu",
        "sort -sn",
        "sort -h",
        "sort -g",
        "sort -V",
        "sort -M",
        "sort -f",
        "sort -fu",
        "sort -d",
        "sort -i",
        "sort -b",
        "sort -z",
        "sort -k2",
        "sort -k2,2",
        "sort -k2b,3",
        "sort -k2,2n -k1,1r",
        "sort -r -k1,1n",
        "sort -t, -k2,2",
        "sort -t, -k2,3 -u",
        "sort -t, -k1.2,1.3",
        "sort -k3,1",
        "sort -t ' ' -k2n",
        "sort --sort=version",
    ],
)
async def test_orders(agrees, line):
    for data in (scrambled(25), scrambled(300), scrambled(90, [*TOKENS, "\t"]), "b\r\n\udcff\na"):
        await agrees(line, data)


@pytest.mark.parametrize("line", ["sort -t, -k2,2n", "sort -t, -k2", "sort -k2,2", "sort -k2,3r"])
async def test_lines_that_all_have_the_field(agrees, line):
    await agrees(line, "".join(f"{n % 7},{n * 37 % 101 / 4} x{n % 5} {n % 3},\n" for n in range(200)))


@pytest.mark.parametrize("line", ["sort", "sort -ru", "sort -s -k1.1,1.1r", "sort -n"])
async def test_more_lines_than_one_step(agrees, line):
    await agrees(
        line, "0.10000000000000000001\n" + "".join(f"{n * 7919 % 997 / 10}\n" for n in range(70_000))
    )


@pytest.mark.parametrize(
    "line",
    [
        "sort -c",
        "sort -c a",
        "sort -cu a",
        "sort -C",
        "sort -m a b",
        "sort -mu a -",
        "sort -o b b a",
        "sort -o a a missing",
        "sort -k0",
        "sort -nh",
        "sort -t ab",
    ],
)
async def test_checking_merging_and_files(agrees, line):
    await agrees(line, "a\nc\nb\n", a="a\na\nc\n", b="d\nb")


async def test_random_order_keeps_equal_lines_together(run):
    lines = (await run("sort", "-R", stdin="".join(f"{n % 30}\n" for n in range(60)))).out.split()
    assert lines[::2] == lines[1::2] != sorted(lines[::2])
    assert len(set(lines)) == 30
