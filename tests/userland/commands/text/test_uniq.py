import pytest


@pytest.mark.parametrize(
    "line",
    [
        "uniq",
        "uniq -c",
        "uniq -d",
        "uniq -u",
        "uniq -cd",
        "uniq -D",
        "uniq -i",
        "uniq -ci",
        "uniq -f1",
        "uniq -s1 -w1 -c",
        "uniq --group",
        "uniq --group=both",
        "uniq --all-repeated=separate",
        "uniq -z",
        "uniq - out",
        "uniq -cD",
        "uniq a b c",
    ],
)
async def test_runs(agrees, line):
    long_runs = "".join(f"{n % 3}\n" * length for n, length in enumerate([1, 64, 65, 200, *[1, 2] * 40, 63]))
    for data in ("", "a\na\nA\nx b\ny b\n\n\nc\nc", long_runs):
        await agrees(line, data)


async def test_output_may_be_the_input(run, fs):
    assert (await run("uniq", "f", "./f", files={"f": "a\na\nb\n"})).status == 0
    assert await fs.read_file("f") == b"a\nb\n"
