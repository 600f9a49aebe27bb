import pytest


@pytest.mark.parametrize(
    "line",
    [
        "csplit a 2 4",
        "csplit a /^#/ {*}",
        "csplit -z a /^#/+1 {1}",
        "csplit -s -f p -b %d.md a %two% /end/-1",
        "csplit --suppress-matched a /^#/ {*}",
        "csplit a /none/",
        "csplit -k a 2 {9}",
        "csplit a 3 2",
    ],
)
async def test_pieces(agrees, line):
    await agrees(line, a="# one\ntext\n# two\nmore\nstill\nend\n")
