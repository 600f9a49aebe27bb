"""The quick calls on a folder see the same namespace as the ordinary ones."""

import errno
import os
import random
from pathlib import Path

import pytest

from kernel.binding import bind
from kernel.drivers.folder import ABSENT
from kernel.files import WRITE


async def test_a_directory_that_has_moved_or_closed_is_walked_to_again(fs):
    await fs.makedirs("a/b")
    await fs.write_file("a/b/f", b"1")
    assert fs.read_now("a/b/f") == b"1"
    await fs.chmod("a", 0)
    assert fs.read_now("a/b/f") is None
    await fs.chmod("a", 0o700)
    await fs.rename("a", "c")
    assert fs.stat_now("a/b/f") is None
    assert fs.stat_now("c/b/g") is ABSENT


async def test_a_bind_hides_the_name_under_it(task, fs):
    await fs.write_file("under", b"hidden")
    await fs.write_file("over", b"shown")
    await bind(task, "over", "under")
    assert await fs.read_file("over") == await fs.read_file("under") == b"shown"
    assert fs.read_now("under") is None


async def test_a_read_only_bind_refuses_every_change(task, fs):
    await fs.makedirs("a")
    await fs.write_file("a/f", b"1")
    await bind(task, "a", "a", access="ro")
    assert fs.read_now("a/f") == b"1"
    assert not fs.write_now("a/f", b"2", append=True)
    for change in (
        lambda: fs.write_file("a/f", b"2"),
        lambda: fs.open("a/g", WRITE),
        lambda: fs.mkdir("a/d"),
        lambda: fs.unlink("a/f"),
        lambda: fs.rename("a/f", "a/g"),
    ):
        with pytest.raises(OSError) as failure:
            await change()
        assert failure.value.errno == errno.EROFS


async def test_roundabout_paths_lead_where_they_do_on_linux(fs, tmp_path):
    rng, top = random.Random(1), tmp_path / "1/2/3/4/5/6"
    await fs.makedirs("1/2/3/4/5/6")
    await fs.chdir("1/2/3/4/5/6")
    for name in ("a/b", "b/a/a"):
        await fs.makedirs(name)
        (top / name).mkdir(parents=True)
    for name in ("f", "a/f", "a/b/f", "b/f", "b/a/f", "../f"):
        await fs.write_file(name, name.encode())
        (top / name).write_text(name)
    await fs.symlink("a/b", "link")
    (top / "link").symlink_to("a/b")
    steps = ["a", "a", "b", "b", "link", "f", ".", "..", "..", ""]
    paths = ["./" + "/".join([*rng.choices(steps, k=rng.randrange(6)), "f"]) for _ in range(600)]
    for old, new in (("a/b", "a/a"), ("b", "c"), ("a", "b")):
        for path in paths:
            expected = Path(f"{top}/{path}").read_bytes() if os.path.isfile(f"{top}/{path}") else None
            assert fs.read_now(path) in (None, expected), path
            assert (await fs.try_stat(path) and await fs.read_file(path)) == expected, path
        await fs.rename(old, new)
        (top / old).rename(top / new)


async def test_a_roundabout_path_keeps_to_the_binds(task, fs):
    await fs.makedirs("open")
    await fs.makedirs("closed")
    await fs.write_file("closed/f", b"1")
    await bind(task, "closed", "closed", access="ro")
    for path in ("open/../closed/f", "closed/./f", "closed/../closed//f"):
        assert fs.read_now(path) == b"1"
        assert not fs.write_now(path, b"2")
