import pytest


@pytest.mark.parametrize(
    "line",
    [
        "numfmt --to=si 0 999 1001 999999 -- -1500",
        "numfmt --to=iec-i --suffix=B 1024 10239 5000000000",
        "numfmt --from=auto 1K 1Ki 2.5M",
        "numfmt --to=iec --round=nearest --format=%8.2f 123456",
        "numfmt --padding=-6 --from-unit=K 5",
        "numfmt --format=%06.1f 1.25",
        "numfmt 1K",
        "numfmt --invalid=fail x 1",
    ],
)
async def test_numbers(agrees, line):
    await agrees(line)


@pytest.mark.parametrize(
    "line",
    ["numfmt --header --field=2 --to=iec", "numfmt --field=- --invalid=ignore --to=si", "numfmt --field=2"],
)
async def test_fields(agrees, line):
    await agrees(line, "name   size\nfirst  2048 x\n1000 3000000\n")
