"""tar against GNU's, and on archives that other programs made."""

import gzip
import io
import tarfile

import pytest

from tests.userland.twins import cases

OWN = "--owner=me:7 --group=us:8 --sort=name"


def archive(*members, format=tarfile.GNU_FORMAT):
    """Each member is a name with its contents (bytes), a symbolic link's target (text) or attributes."""
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w", format=format) as tar:
        for name, content in members:
            info = tarfile.TarInfo(name)
            if isinstance(content, str):
                content = {"type": tarfile.SYMTYPE, "linkname": content}
            for key, value in content.items() if isinstance(content, dict) else [("size", len(content))]:
                setattr(info, key, value)
            tar.addfile(info, io.BytesIO(content) if info.size else None)
    return data.getvalue()


@cases(f"""
    tar cvf t.tar {OWN} a d 'two words' broken && tar tf t.tar && tar tvf t.tar && tar xvf t.tar -C e
    ln a d/same && touch -d @1 d && tar -cf t.tar {OWN} -C d . -C .. a && tar -tvf t.tar --full-time
        && tar -C e -xf t.tar
    tar cf t.tar {OWN} --exclude='*.c' --exclude=up d b.txt && tar cf u.tar {OWN} --no-recursion d d/sub/ a
    tar cf t.tar {OWN} d && tar xf t.tar -C e --strip-components=1 && tar xOf t.tar d/one.c
        && tar tf t.tar d/sub
    tar cf t.tar {OWN} d && tar tf t.tar --wildcards '*.c' && tar tf t.tar missing d/up
        && tar tf t.tar --exclude=sub
    tar cf t.tar {OWN} a missing && tar cf u.tar && tar tf missing && tar xf t.tar -C missing && tar tf b.txt
    tar cf t.tar {OWN} a && tar rf t.tar {OWN} b.txt d && tar uvf t.tar {OWN} a empty
        && tar --delete -f t.tar b.txt
    tar cf t.tar a d && tar df t.tar && cp b.txt a && chmod 600 d/one.c && tar df t.tar
        && tar xkf t.tar a && rm t.tar
    tar cf t.tar {OWN} a b.txt && cp empty a && tar xf t.tar --skip-old-files && tar xf t.tar --one-top-level
    tar chf t.tar {OWN} --hard-dereference to-d
        && tar cf u.tar {OWN} --mode=go= --mtime=@5 --numeric-owner -b1 a
    tar cf t.tar {OWN} --transform='s,^d,x/&,;s/O/0/gi' d
        && tar xvf t.tar -C e --xform=s/x/y/S --show-transformed
    tar cvf t.tar {OWN} -C d/sub ../one.c && tar cf u.tar {OWN} --remove-files d a
    tar tf empty && tar rf new.tar {OWN} a && tar cf t.tar {OWN} --exclude=sub/ d
    mkfifo p && touch -d @9 p && tar cf t.tar {OWN} -H ustar p && tar xf t.tar -C e
""")
async def test_matches_gnu(twins, command):
    """The archives are among the files compared, so they are the same to the byte."""
    await twins.check(command, messages=False)


@pytest.mark.parametrize("option", ["-z", "-j", "-J", "--zstd", "-Igzip", "-Hpax", "-Hustar"])
async def test_round_trip(twins, option):
    files = {f"e/{'n' * 70}/{'é' * 40}": bytes(range(256)) * 3000, "e/small": b"x"}
    packed = await twins.run("tar", "c", option, "e", files=files)
    assert (await twins.run("tar", "xC", "d", stdin=packed.stdout)).status == 0
    assert {name: await twins.fs.read_file("d/" + name) for name in files} == files


@pytest.mark.parametrize("options", ["-zHpax", "-SHgnu", "-SHpax"])
async def test_reads_what_gnu_writes(run, real, fs, tmp_path, options):
    name = "n" * 150
    with open(tmp_path / name, "wb") as file:
        for offset in range(1, 9):
            file.seek(offset * 100_000)
            file.write(b"island")
        file.truncate(1_000_000)
    assert (await run("tar", "x", stdin=real("tar", "c", options, name).stdout)).status == 0
    assert await fs.read_file(name) == (tmp_path / name).read_bytes()


HARD = {"type": tarfile.LNKTYPE}
DIRECTORY = {"type": tarfile.DIRTYPE, "mode": 0o700}


@pytest.mark.parametrize("options", ["-x", "-xP", "-x --overwrite"])
@pytest.mark.parametrize(
    "members",
    [
        [("../a", b"new")],
        [("x/../../a", b"new")],
        [("/home/user/work/a", b"new")],
        [("l", ".."), ("l/a", b"new"), ("l/d", DIRECTORY)],
        [("l", "../a"), ("l", b"new")],
        [("l", "/home/user/work"), ("l/new/x", b"new")],
        [("h", HARD | {"linkname": "../a"}), ("h", b"new")],
        [("l", ".."), ("h", HARD | {"linkname": "l/a"})],
        [("x", DIRECTORY), ("l", "x"), ("l/f", "../../a"), ("x/f", b"new")],
        [("x", DIRECTORY), ("l", "x"), ("l/y", DIRECTORY), ("l", ".."), ("l/a", b"new")],
        [("x", DIRECTORY), ("l", "x"), ("l/d", DIRECTORY), ("l", "..")],
        [("x", DIRECTORY), ("x", "../d")],
        [(".", "../d"), ("new", b"new")],
    ],
)
async def test_nothing_is_written_outside(twins, members, options):
    async def outside():
        return {name: stat for name, stat in (await twins.fs.scan(".")).items() if name != "e"}

    before = await outside()
    await twins.run("tar", *options.split(), "-C", "e", stdin=archive(*members))
    assert await outside() == before


async def test_links_inside_the_destination_are_followed(run, fs):
    assert (await run("tar", "x", stdin=archive(("x", DIRECTORY), ("l", "x"), ("l/f", b"in")))).status == 0
    assert await fs.read_file("x/f") == b"in"


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
async def test_a_short_archive_spares_the_old_file(twins, pack):
    data = pack(archive(("a", bytes(range(256)) * 4000)))
    result = await twins.run("tar", "x", stdin=data[: len(data) // 2])
    assert (result.status, "nexpected" in result.err) == (2, True)
    assert await twins.fs.read_file("a") == b"alpha\n"
    assert not [name for name in await twins.fs.list(".") if "partial" in name]


async def test_damage_anywhere_gives_a_clean_result(run):
    data = archive(("n" * 120, b"one"), ("é", "target"), format=tarfile.PAX_FORMAT)
    for position in range(0, 3600, 29):
        damaged = data[:position] + b"9" + data[position + 1 :]
        assert (await run("tar", "tv", stdin=damaged)).status in (0, 2)
        assert (await run("tar", "x", stdin=data[:position])).status in (0, 2)
