import pytest


@pytest.mark.parametrize(
    "line",
    [
        "paste a b",
        "paste - - -",
        "paste -d ',%' - b -",
        "paste -sd+ - b",
        "paste -d '\\0' a b",
        "paste -sd '\\n,'",
        "paste a missing",
    ],
)
async def test_columns(agrees, awkward, line):
    for data in awkward:
        await agrees(line, data, a=data, b="second\nfile\n")
