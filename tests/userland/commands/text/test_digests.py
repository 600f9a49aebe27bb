import hashlib

import pytest


@pytest.mark.parametrize(
    "line",
    [
        "md5sum",
        "sha1sum a missing -",
        "sha224sum -b a",
        "sha256sum --tag a",
        "sha384sum -z a",
        "sha512sum a",
        "b2sum -l 128 --tag",
        "shasum -a 256 a",
        "md5sum 'back\\slash'",
        "md5sum --status",
    ],
)
async def test_printing(agrees, line):
    await agrees(line, b"\xff\0", **{"a": "text", "back\\slash": ""})


@pytest.mark.parametrize(
    "line",
    [
        "sha256sum -c",
        "sha256sum -c --quiet",
        "sha256sum -c --status",
        "sha256sum -c --strict",
        "sha256sum -c --ignore-missing",
        "md5sum -c",
    ],
)
async def test_checking(agrees, line):
    good = hashlib.sha256(b"text").hexdigest()
    lists = [
        f"{good}  a\n",
        f"SHA256 (a) = {good}\r\njunk\n",
        f"{good} *a\n{good}  gone\n",
        f"{'0' * 64}  a\n",
    ]
    for listing in lists:
        await agrees(line, listing, a="text")
