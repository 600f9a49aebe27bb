import pytest

DATA = bytes(range(0, 256, 5)) + bytes(70) + b"text\n\t\x7f"


@pytest.mark.parametrize(
    "line",
    [
        "od",
        "od -c",
        "od -a",
        "od -An -tx1",
        "od -Ax -tx1z -v",
        "od -td2 -c",
        "od -tu8 --endian=big",
        "od -tf4 -tfD",
        "od -w4 -j2 -N0x11 -b a a",
        "od -j 1k",
        "od -tq",
        "od missing",
    ],
)
async def test_formats(agrees, line):
    for data in (b"", b"abc", DATA):
        await agrees(line, data, a=data)
