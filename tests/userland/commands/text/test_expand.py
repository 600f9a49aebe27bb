import pytest


@pytest.mark.parametrize(
    "line",
    [
        "expand",
        "expand -i -t4",
        "expand -t 2,5,9",
        "expand -t 3,+4",
        "expand -4",
        "expand -t 4,2",
        "unexpand",
        "unexpand -a",
        "unexpand -t4",
        "unexpand -4",
        "unexpand -t 2,5",
    ],
)
async def test_tab_stops(agrees, line):
    await agrees(line, "\ta\tbb\b\tc\td\n         x       y 1234 z  \t.\n  end")
