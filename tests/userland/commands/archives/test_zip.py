"""zip and unzip, with archives as Windows, macOS and Info-ZIP write them."""

import io
import struct
import zipfile
import zlib

import pytest


def archive(*members):
    """Each member is a name (bytes are stored without the UTF-8 flag), its contents and further attributes."""
    data, raw_names = io.BytesIO(), {}
    with zipfile.ZipFile(data, "w") as zipped:
        for name, content, attributes in members:
            if isinstance(name, bytes):
                raw_names[b"@" * len(name)], name = name, "@" * len(name)
            info = zipfile.ZipInfo(name, (2020, 1, 2, 3, 4, 6))
            for key, value in attributes.items():
                setattr(info, key, value)
            zipped.writestr(info, content)
    stored = data.getvalue()
    for placeholder, name in raw_names.items():
        stored = stored.replace(placeholder, name)
    return stored


WINDOWS = {"create_system": 0, "external_attr": 0x20}
LINK = {"external_attr": 0o120777 << 16}
UNICODE_PATH = struct.pack("<HHBI", 0x7075, 11, 1, zlib.crc32(b"__")) + "東京".encode()


@pytest.mark.parametrize(
    ("stored", "attributes", "name"),
    [
        (b"dir\\caf\x82.txt", WINDOWS, "dir/café.txt"),
        ("naïve.txt".encode(), {"external_attr": 0o100644 << 16}, "naïve.txt"),
        ("日本語.txt", WINDOWS, "日本語.txt"),
        (b"__", WINDOWS | {"extra": UNICODE_PATH}, "東京"),
    ],
)
async def test_names(run, fs, stored, attributes, name):
    assert (await run("unzip", "z", files={"z.zip": archive((stored, b"text", attributes))})).status == 0
    assert await fs.read_file(name) == b"text"
    assert (await fs.stat(name)).mode == 0o100644


async def test_round_trip(twins):
    await twins.fs.write_file("d/big", bytes(range(256)) * 5000)
    result = await twins.run("zip", "-ry", "z", "d", "run.sh", "-x", "*two.c")
    assert result.out == (
        "  adding: d/ (stored 0%)\n  adding: d/big (deflated 100%)\n  adding: d/one.c (stored 0%)\n"
        "  adding: d/sub/ (stored 0%)\n  adding: d/up (stored 0%)\n  adding: run.sh (stored 0%)\n"
    )
    assert zipfile.ZipFile(io.BytesIO(await twins.fs.read_file("z.zip"))).testzip() is None
    assert (await twins.run("unzip", "-q", "z.zip", "-d", "e/new")).status == 0
    for name in ("d/one.c", "d/sub", "d/up", "run.sh"):
        old, new = await twins.fs.stat(name, False), await twins.fs.stat("e/new/" + name, False)
        assert (new.mode, new.size, new.mtime) == (old.mode, old.size, old.mtime)
    assert await twins.fs.read_file("e/new/d/big") == bytes(range(256)) * 5000


async def test_updating(twins):
    await twins.run("zip", "z.zip", "a", "b.txt", "empty")
    assert (await twins.run("zip", "-u", "z.zip", "a")).status == 12
    assert (await twins.run("zip", "z.zip", "a", files={"a": "new"})).out == "updating: a (stored 0%)\n"
    assert (await twins.run("zip", "-d", "z.zip", "*.txt")).out == "deleting: b.txt\n"
    assert (await twins.run("unzip", "-Z1", "z.zip")).out == "a\nempty\n"
    assert (await twins.run("unzip", "-p", "z.zip", "a")).out == "new"
    assert (await twins.run("zip", "b.txt", "a")).status == 3
    assert await twins.fs.read_file("b.txt") == b"beta beta\n"


async def test_listing_and_overwriting(run, fs):
    files = {"z.zip": archive(("f", b"text", {})), "f": "mine"}
    assert (await run("unzip", "-l", "z.zip", files=files)).out == (
        "Archive:  z.zip\n  Length      Date    Time    Name\n---------  ---------- -----   ----\n"
        "        4  2020-01-02 03:04   f\n---------                     -------\n"
        "        4                     1 file\n"
    )
    assert ((await run("unzip", "z.zip")).status, await fs.read_file("f")) == (1, b"mine")
    assert ((await run("unzip", "-o", "z.zip")).status, await fs.read_file("f")) == (0, b"text")
    assert (await run("unzip", "z.zip", "other")).status == 11
    assert (await run("unzip", "f")).status == 9


async def test_nothing_is_written_outside(twins):
    members = [("../a", b"1", {}), ("/home/user/work/a", b"2", {}), (b"..\\a", b"3", WINDOWS)]
    members += [("l", b"..", LINK), ("l/a", b"4", {}), ("m", b"../a", LINK), ("./m", b"5", {})]
    result = await twins.run("unzip", "-o", "z.zip", "-d", "e", files={"z.zip": archive(*members)})
    assert "leads outside" in result.err
    assert await twins.fs.read_file("a") == b"alpha\n"


@pytest.mark.filterwarnings("ignore::UserWarning")
async def test_damage_anywhere_gives_a_clean_result(run, fs):
    data = archive(("f", b"text" * 9, {"compress_type": zipfile.ZIP_DEFLATED}))
    for position in range(len(data)):
        files = {"z.zip": data[:position] + b"\xff" + data[position + 1 :], "f": "mine"}
        for option in ("-o", "-v"):
            assert "internal" not in (await run("unzip", option, "z.zip", files=files)).err
        await fs.chmod("f", 0o644)
        assert await fs.read_file("f") in (b"mine", b"text" * 9)
