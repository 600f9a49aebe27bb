import pytest


@pytest.mark.parametrize(
    "line",
    [
        "pr -t -3",
        "pr -3at",
        "pr -2ts,",
        "pr -mt -w30 a a",
        "pr -tn",
        "pr -t -o4",
        "pr -D date -h Title -l13",
        "pr -2 -l12 -D date a",
    ],
)
async def test_pages(agrees, line):
    data = "".join(f"line {n}\n" for n in range(7))
    await agrees(line, data, a=data)
