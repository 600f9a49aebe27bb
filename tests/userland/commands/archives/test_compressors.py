"""gzip against GNU's, and the others against Python's readers."""

import bz2
import gzip
import lzma

import pytest

from tests.userland.twins import cases

DATA = b"".join(b"line %d\n" % number for number in range(60_000))


@cases("""
    gzip a && gzip -k9 b.txt && gzip -n empty && gzip -l a.gz && zcat a.gz b.txt && gzip -t a.gz
    gzip a && gunzip a && gzip -S .x b.txt && gzip -dS .x b.txt.x && gzip -c a && gzip && gzip -r d/sub
    gzip -k a && gzip a && gzip -f a && gzip a.gz && gzip d && gzip missing && gzip to-a && gunzip b.txt
    cp a bad.gz && gunzip bad.gz && zcat -f bad.gz && gzip -t bad.gz && cp empty none.gz && gunzip none.gz
    gzip a && mv a.gz z.tgz && gunzip -k z.tgz && gunzip -N z.tgz && ln b.txt same && gzip same
""")
async def test_matches_gnu(twins, command):
    await twins.check(command, messages=False)


@pytest.mark.parametrize(("name", "library"), [("gzip", gzip), ("bzip2", bz2), ("xz", lzma)])
async def test_others_can_read_and_write_it(run, name, library):
    assert library.decompress((await run(name, "-1", stdin=DATA[:50_000])).stdout) == DATA[:50_000]
    twice = library.compress(b"one") + library.compress(bytes(1_000_000))
    assert (await run(name, "-d", stdin=twice)).stdout == b"one" + bytes(1_000_000)


@pytest.mark.parametrize(
    ("name", "suffix"), [("gzip", "gz"), ("bzip2", "bz2"), ("xz", "xz"), ("zstd", "zst")]
)
async def test_damage_loses_nothing(run, fs, name, suffix):
    packed = (await run(name, "-1", stdin=DATA)).stdout
    assert (await run(name, "-dc", stdin=packed)).stdout == DATA
    for damaged in (packed[:-3], packed[:500] + b"\xff\0\xff" + packed[503:], b"plain text"):
        files = {"d/f": b"earlier", f"d/f.{suffix}": damaged}
        result = await run(name, "-df", f"d/f.{suffix}", files=files)
        assert result.status in (1, 2)
        assert {f"d/{file}": await fs.read_file(f"d/{file}") for file in await fs.list("d")} == files


async def test_zstd_keeps_its_input(run, fs):
    await run("zstd", "d/f", files={"d/f": "text"})
    assert list(await fs.list("d")) == ["f", "f.zst"]
    await run("unzstd", "--rm", "d/f.zst", "-o", "d/g")
    assert list(await fs.list("d")) == ["f", "g"]
    assert await fs.read_file("d/g") == b"text"


async def test_an_interrupted_bomb_leaves_nothing(run, fs):
    bomb = bz2.compress(bytes(20_000_000)) * 1000
    assert (await run("timeout", "0.05", "bunzip2", "d/f.bz2", files={"d/f.bz2": bomb})).status == 124
    assert list(await fs.list("d")) == ["f.bz2"]


async def test_trailing_garbage(same):
    await same("gzip", "-d", stdin=gzip.compress(b"text") + b"garbage")
    await same("gzip", "-d", stdin=gzip.compress(b"text") + bytes(100))
