"""One suite for every driver: each is asked to show the same small tree at /mnt/t."""

import asyncio
import contextlib
import errno
import io
import os
import tarfile
import tempfile
import zipfile
from stat import S_IFDIR, S_IFLNK, S_IFREG

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kernel import binding
from kernel.drivers.archive import archive
from kernel.drivers.synthetic import Directory, Link, inline
from kernel.drivers.tree import memory
from kernel.files import O_NOFOLLOW, WRITE
from kernel.store.checkpoints import Checkpoints
from system.cpython import cpython_host
from system.wiring import boot
from tests import trees

TEXT = b"one\ntwo\n\xff"


async def fill(fs, root):
    await fs.makedirs(f"{root}/d")
    await fs.write_file(f"{root}/d/file", TEXT)
    await fs.symlink("d", f"{root}/link")


async def bound(task, source, access="rw", prepare=fill):
    await prepare(task.fs, source)
    await binding.bind(task, source, "/mnt/t", access=access)


async def union(task, prepare=fill):
    await task.fs.mkdir("/tmp/empty")
    await binding.bind(task, "/tmp/empty", "/mnt/t", access="ro")
    await prepare(task.fs, "/home/user/t")
    await binding.bind(task, "/home/user/t", "/mnt/t", "after")


async def ramfs(task, prepare=fill):
    await binding.mount(task, {"": memory(task.kernel.now)}, "none", "/mnt/t")
    await prepare(task.fs, "/mnt/t")


async def from_history(task, fork, prepare=fill):
    await prepare(task.fs, "/home/user/t")
    store = Checkpoints(task.kernel.workspace)
    store.fork(store.create(), "f")
    await binding.bind(task, f"{'#fork/f' if fork else '#checkpoint/1'}/home/user/t", "/mnt/t")


async def tar(task):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as packed:
        file, link = tarfile.TarInfo("./d/file"), tarfile.TarInfo("../link")
        file.size, link.type, link.linkname = len(TEXT), tarfile.SYMTYPE, "d"
        packed.addfile(file, io.BytesIO(TEXT))
        packed.addfile(link)
    await binding.mount(task, {"": await archive(task, buffer.getvalue())}, "t.tgz", "/mnt/t")


async def zipped(task):
    buffer, link = io.BytesIO(), zipfile.ZipInfo("link")
    link.external_attr = (S_IFLNK | 0o777) << 16
    with zipfile.ZipFile(buffer, "w") as packed:
        packed.writestr("d/file", TEXT)
        packed.writestr(link, "d")
    await binding.mount(task, {"": await archive(task, buffer.getvalue())}, "t.zip", "/mnt/t")


async def synthetic(task):
    driver = Directory({"d": Directory({"file": inline(TEXT)}), "link": Link("d")})
    await binding.mount(task, {"": driver}, "none", "/mnt/t")


WRITABLE = {
    "store": lambda task, **how: bound(task, "/home/user/t", **how),
    "ramfs": ramfs,
    "union": union,
    "copy-on-write": lambda task, **how: bound(task, "/home/user/t", "cow", **how),
    "fork": lambda task, **how: from_history(task, True, **how),
}
READ_ONLY = {
    "read-only": lambda task: bound(task, "/home/user/t", "ro"),
    "checkpoint": lambda task: from_history(task, False),
    "tar": tar,
    "zip": zipped,
    "synthetic": synthetic,
}


async def fails(code, call):
    with pytest.raises(OSError) as caught:
        await call()
    assert errno.errorcode[caught.value.errno] == code


@pytest.mark.parametrize("driver", [*WRITABLE, *READ_ONLY])
async def test_reading(task, fs, driver):
    await (WRITABLE | READ_ONLY)[driver](task)
    await fs.chdir("/mnt/t")
    assert await fs.list(".") == {"d": S_IFDIR, "link": S_IFLNK}
    assert await fs.list("link") == {"file": S_IFREG}
    assert (await fs.scan("d"))["file"].size == len(TEXT)
    assert await fs.read_file("link/../link/./file") == TEXT
    assert await fs.readlink("link") == "d"
    assert await fs.realpath("link/file") == "/mnt/t/d/file"
    assert await fs.realpath("d/../..") == "/mnt"
    with await fs.open("d/file") as file:
        assert await file.read_until(b"\n") == b"one\n"
        assert await file.read(2) == b"tw"
        assert file.seek(-1, 2) == len(TEXT) - 1
        assert [await file.read(), await file.read()] == [b"\xff", b""]
        await fails("EBADF", lambda: file.write(b"x"))
    await fails("ENOENT", lambda: fs.stat("d/missing"))
    await fails("ENOTDIR", lambda: fs.stat("d/file/x"))
    await fails("ENOTDIR", lambda: fs.stat("d/file/"))
    await fails("ENOTDIR", lambda: fs.list("d/file"))
    await fails("EISDIR", lambda: fs.read_file("d"))
    await fails("EINVAL", lambda: fs.readlink("d/file"))
    await fails("ELOOP", lambda: fs.open("link", O_NOFOLLOW))
    await fails("EEXIST", lambda: fs.mkdir("d"))


@pytest.mark.parametrize("driver", READ_ONLY)
async def test_read_only_drivers_refuse_every_change(task, fs, driver):
    await READ_ONLY[driver](task)
    await fs.chdir("/mnt/t")
    for change in (
        lambda: fs.write_file("d/file", b""),
        lambda: fs.write_file("link/new", b""),
        lambda: fs.open("d/file", WRITE),
        lambda: fs.mkdir("new"),
        lambda: fs.symlink("d", "new"),
        lambda: fs.unlink("d/file"),
        lambda: fs.rename("d/file", "new"),
        lambda: fs.link("d/file", "new"),
        lambda: fs.chmod("d/file", 0),
    ):
        await fails("EROFS", change)
    assert await fs.read_file("d/file") == TEXT


@pytest.mark.parametrize("driver", WRITABLE)
async def test_modes_are_enforced(task, fs, driver):
    await WRITABLE[driver](task)
    await fs.chdir("/mnt/t")
    await fs.chmod("d/file", 0o400)
    await fails("EACCES", lambda: fs.write_file("d/file", b""))
    await fs.chmod("d/file", 0o200)
    await fails("EACCES", lambda: fs.read_file("d/file"))
    await fs.chmod("d", 0o500)
    await fails("EACCES", lambda: fs.unlink("d/file"))
    await fails("EACCES", lambda: fs.mkdir("d/new"))
    await fs.chmod("d", 0o600)
    await fails("EACCES", lambda: fs.stat("d/file"))
    assert list(await fs.list("d")) == ["file"]


@pytest.mark.parametrize("driver", WRITABLE)
async def test_a_watch_hears_of_changes(task, fs, driver):
    await WRITABLE[driver](task)
    near, far = asyncio.Queue(), asyncio.Queue()
    stop = await fs.watch("/mnt/t", near.put_nowait)
    await fs.watch("/mnt/t", far.put_nowait, recursive=True)
    await fs.write_file("/mnt/t/d/file", b"x")
    await fs.mkdir("/mnt/t/new")
    assert {"new"} <= await near.get() <= {"new", "d"}
    assert {"new", "d/file"} <= await far.get()
    stop()
    await fs.rmdir("/mnt/t/new")
    assert await far.get() == {"new"}
    assert near.empty()


@pytest.mark.parametrize("driver", WRITABLE)
@settings(max_examples=80)
@given(data=st.data())
def test_random_operations_behave_as_on_linux(driver, data):
    hard_links = driver != "copy-on-write"  # Copying up parts them, as overlayfs does.
    operations = st.one_of(trees.changes, trees.changes, trees.questions, *[trees.links] * hard_links)
    before = data.draw(st.lists(trees.changes, max_size=12))
    after = data.draw(st.lists(operations, min_size=10, max_size=30))

    async def compare():
        system = boot(cpython_host())
        task = system.init.fork(["test"])

        async def run(steps):
            for step in steps:
                assert await trees.apply(task.fs, step) == trees.apply_on_linux(step), step

        async def prepare(fs, root):
            await fs.makedirs(root)
            await fs.chdir(root)
            await run(before)

        await WRITABLE[driver](task, prepare=prepare)
        await task.fs.chdir("/mnt/t")
        await run(after)
        assert await trees.snapshot(task.fs, ".", hard_links) == trees.snapshot_on_linux(".", hard_links)
        await system.shut_down()

    umask = os.umask(0o022)
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        asyncio.run(compare())
    os.umask(umask)
