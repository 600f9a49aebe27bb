import pytest


@pytest.mark.parametrize(
    "line",
    [
        "join a b",
        "join -a1 -a2 a b",
        "join -v2 a b",
        "join -a2 -e - -o auto a b",
        "join -o 2.2,0,1.3 a b",
        "join -i a b",
        "join --header a b",
        "join -t' ' -1 2 a b",
        "join - b",
        "join --check-order - b",
        "join -o 3.1 a b",
    ],
)
async def test_pairs(agrees, line):
    await agrees(line, "d 1\na 2\nc 3\n", a="A 0\na 1 x\nb  2\nb\t3 \nd", b="a 4\nb 5\nb 6\nc 7\n")
