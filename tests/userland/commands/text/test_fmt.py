import pytest

TEXT = """Reading the whole paragraph first lets the lines come out even. It costs a little
time (not much), e.g. for Mr. Long's sentences.  Short one.

\tAn indented paragraph that has   odd spacing and runs on for long enough to need breaking.
    Its second line is indented less,
    and so is its third.
# A comment that is long enough to be broken in two at least
# and then continues.
"""


@pytest.mark.parametrize(
    "line",
    [
        "fmt",
        "fmt -w30",
        "fmt -g40",
        "fmt -25 -s",
        "fmt -u",
        "fmt -c -w40",
        "fmt -t -w40",
        "fmt -p '#' -w30",
        "fmt -w x",
    ],
)
async def test_refilling(agrees, line):
    await agrees(line, TEXT)
