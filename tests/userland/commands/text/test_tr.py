import pytest


@pytest.mark.parametrize(
    "line",
    [
        "tr a-z A-Z",
        "tr '[:lower:]' '[:upper:]'",
        "tr -d '\\r\\0'",
        "tr -s '[:space:]'",
        "tr -cs '[:alpha:]' '\\n'",
        "tr -cd '[:print:]'",
        "tr -ds o '\\n'",
        "tr -t one 1",
        "tr a-z '[x*3][y*]z'",
        "tr '[=o=]\\055' '\\101-\\102'",
        "tr é e",
    ],
)
async def test_sets(agrees, awkward, line):
    for data in awkward:
        await agrees(line, data)


@pytest.mark.parametrize(
    "line",
    [
        "tr",
        "tr a",
        "tr -d a b",
        "tr z-a x",
        "tr a ''",
        "tr '[:no:]' x",
        "tr a-z '[:upper:]'",
        "tr a '[:digit:]'",
        "tr '[a*]' b",
    ],
)
async def test_bad_sets(agrees, line):
    assert (await agrees(line)).status == 1
