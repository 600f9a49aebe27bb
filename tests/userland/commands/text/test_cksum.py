import pytest


@pytest.mark.parametrize(
    "line", ["cksum", "cksum a missing", "cksum -a sha1 a", "cksum -a md5 --untagged", "sum", "sum -s a"]
)
async def test_checksums(agrees, line):
    for data in (b"", bytes(range(256)) * 3):
        await agrees(line, data, a=data)
