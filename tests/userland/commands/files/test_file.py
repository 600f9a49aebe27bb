"""What `file` says of text and of common formats."""

import gzip
import struct

import pytest

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + struct.pack(">IIBBBBB", 640, 480, 8, 6, 0, 0, 0) + bytes(8)
KINDS = [
    (b"", "empty"),
    (b"plain\n", "ASCII text"),
    (b"no end", "ASCII text, with no line terminators"),
    (b"a\r\nb\n", "ASCII text, with CRLF, LF line terminators"),
    (b"x" * 400 + b"\n", "ASCII text, with very long lines (400)"),
    ("né\n".encode(), "Unicode text, UTF-8 text"),
    ("né\r\n".encode("utf-8-sig"), "Unicode text, UTF-8 (with BOM) text, with CRLF line terminators"),
    ("né\n".encode("utf-16"), "Unicode text, UTF-16, little-endian text"),
    ("née\n".encode("latin-1"), "ISO-8859 text"),
    (b"#!/usr/bin/env bash\necho\n", "Bourne-Again shell script, ASCII text executable"),
    (b"#!/usr/bin/python3\n", "Python script, ASCII text executable"),
    (b'{"a": [1]}\n', "JSON text data"),
    (b"a,b,c\n1,2,3\n4,5,6\n", "CSV text"),
    (b"<!DOCTYPE html>\n", "HTML document, ASCII text"),
    (b"\0\1\2\3", "data"),
    (PNG, "PNG image data, 640 x 480, 8-bit/color RGBA, non-interlaced"),
]


@pytest.mark.parametrize(("data", "description"), KINDS)
async def test_descriptions(run, data, description):
    assert (await run("file", "-b", "f", files={"f": data})).out == description + "\n"


async def test_names_and_media_types(twins):
    await twins.fs.write_file("z", gzip.compress(b"x"))
    assert (await twins.run("file", "--mime-type", "z", "d", "b.txt", "missing")).out == (
        "z:       application/gzip\n"
        "d:       inode/directory\n"
        "b.txt:   text/plain\n"
        "missing: cannot open `missing' (No such file or directory)\n"
    )
    assert (await twins.run("file", "broken")).out == "broken: broken symbolic link to nowhere\n"


async def test_deep_nesting_is_not_parsed(run):
    assert (await run("file", "-b", "-", stdin="[" * 50_000)).out.startswith("ASCII text")
