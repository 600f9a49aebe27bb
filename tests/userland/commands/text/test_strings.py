import pytest


@pytest.mark.parametrize(
    "line", ["strings", "strings -n2 -tx", "strings -w", "strings -el", "strings -f a missing"]
)
async def test_runs(agrees, line):
    data = b"\0ab\1long enough\nw\0i\0d\0e\0\0\0\xfftail"
    await agrees(line, data, a=data)


async def test_a_run_of_many_blocks(agrees):
    await agrees("strings -td a", a=b"\0" + b"x" * 1_500_000 + b"\0next")
