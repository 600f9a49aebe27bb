import pytest


@pytest.mark.parametrize(
    "line",
    [
        "comm a b",
        "comm -12 a b",
        "comm -3 --output-delimiter=: a b",
        "comm --total a -",
        "comm --check-order a -",
        "comm --nocheck-order - b",
        "comm a",
    ],
)
async def test_columns(agrees, line):
    await agrees(line, "c\na\nz\n", a="a\nb\nb\nd", b="b\nc\nd\n")
