import pytest


@pytest.mark.parametrize(
    "line",
    [
        "seq 3",
        "seq 0",
        "seq -2 2",
        "seq 10 -3 1",
        "seq 20000",
        "seq 0 1000",
        "seq 99 101",
        "seq 120 130",
        "seq 1999 2001",
        "seq -s % 7 7",
        "seq -s '' 9990 30000",
        "seq -s, 5",
        "seq -s % 3",
        "seq -w 8 11",
        "seq -w -1 .5 1",
        "seq 0.1 0.1 0.5",
        "seq 1 2.5",
        "seq 1e1 12",
        "seq -0 1",
        "seq -f 'a%05.2f%%' 2",
        "seq -f %g 999999 1000001",
        "seq 99999999999999999999 100000000000000000001",
        "seq 1 0 2",
        "seq x",
        "seq -f %d 1",
        "seq",
    ],
)
async def test_sequences(agrees, line):
    await agrees(line)
