import pytest


@pytest.mark.parametrize(
    "line",
    [
        "iconv -f utf-8 -t latin1",
        "iconv -f latin1 -t utf8",
        "iconv -t UTF-16",
        "iconv -t utf-16be",
        "iconv -t ascii//TRANSLIT",
        "iconv -c -t ascii",
        "iconv -t cp1252 -o out",
        "iconv -t rot13",
    ],
)
async def test_conversions(agrees, line):
    for data in ("café\n", "Straße “5 €” 日\n", b"bad \xff byte"):
        await agrees(line, data)


async def test_converting_in_place_loses_nothing(run, fs):
    assert (await run("iconv", "-t", "latin1", "-o", "f", "f", files={"f": "é日"})).status == 1
    assert await fs.read_file("f") == "é日".encode()
    assert (await run("iconv", "-t", "utf-16le", "-o", "f", "f")).status == 0
    assert await fs.read_file("f") == "é日".encode("utf-16le")
