import pytest

DATA = bytes(range(0, 256, 5)) + bytes(70) + b"text\n\t\x7f"


@pytest.mark.parametrize(
    "line",
    [
        "hexdump",
        "hexdump -C",
        "hd -n 20",
        "hexdump -c -b",
        "hexdump -dv",
        "hexdump -C -s2 a",
        "hexdump -ve '/1 \"%02X\"'",
        'hexdump -e \'"%_ad: " 4/1 "%3_u" "\\n"\'',
        'hexdump -e \'2/2 "%6d " "\\n"\'',
        "hexdump -e nonsense",
    ],
)
async def test_formats(agrees, line):
    for data in (b"", b"abc", DATA):
        await agrees(line, data, a=data)
