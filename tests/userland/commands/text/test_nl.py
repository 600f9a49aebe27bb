import pytest


@pytest.mark.parametrize(
    "line",
    [
        "nl",
        "nl -ba",
        "nl -bn",
        "nl -bp^.ne",
        "nl -ba -l2",
        "nl -nrz -w3 -s% -v-1 -i5",
        "nl -nln - b",
        "nl -bx",
    ],
)
async def test_styles(agrees, awkward, line):
    for data in awkward:
        await agrees(line, data, a=data, b="second\nfile\n")


@pytest.mark.parametrize("line", ["nl", "nl -p -ha -ft"])
async def test_sections(agrees, line):
    await agrees(line, "a\n\\:\\:\\:\nhead\n\\:\\:\nbody\n\\:\nfoot\n")
