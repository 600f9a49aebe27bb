import asyncio
import errno
import sqlite3
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kernel.files import O_RDWR, WRITE
from kernel.store.checkpoints import Checkpoints
from kernel.store.database import FORMAT, UnreadableStore
from kernel.store.inode import CHUNK
from kernel.store.tree import split_digests
from system.cpython import cpython_host
from system.wiring import boot
from tests import trees


class Disk:
    """A workspace on a real database file, which can be closed and opened again."""

    def __init__(self, path):
        self.path = path
        self.reports = []
        self.open()

    def open(self):
        self.connection = sqlite3.connect(self.path)
        self.system = boot(cpython_host(self.reports.append), self.connection)
        self.connection.execute("PRAGMA synchronous = off")  # The browser tests cover flushes.
        self.task = self.system.init.fork(["test"])
        self.fs, self.workspace = self.task.fs, self.system.kernel.workspace
        self.checkpoints = Checkpoints(self.workspace)

    async def reopen(self):
        await self.system.shut_down()
        self.open()

    def count(self, table):
        return self.workspace.database.value(f"SELECT count(*) FROM {table}")

    def check_counts(self):
        rows = self.workspace.database.rows
        used = [
            digest for (digests,) in rows("SELECT digests FROM inodes") for digest in split_digests(digests)
        ]
        assert dict(rows("SELECT digest, uses FROM chunks")) == {
            digest: used.count(digest) for digest in used
        }
        assert self.count("blobs") == self.count("chunks")


@pytest.fixture
async def disk(tmp_path):
    disk = Disk(tmp_path / "workspace.db")
    yield disk
    await disk.system.shut_down()


def flatten(snapshot, prefix="/home/user"):
    flat = {}
    for name, (mode, contents, *_) in snapshot.items():
        is_directory = isinstance(contents, dict)
        flat[f"{prefix}/{name}"] = mode, None if is_directory else contents
        flat |= flatten(contents, f"{prefix}/{name}") if is_directory else {}
    return flat


_actions = st.tuples(
    st.sampled_from(["commit", "reopen", "checkpoint", "checkpoint", "restore", "delete", "author"]),
    st.integers(0, 9),
)


@given(st.lists(st.one_of(trees.changes, trees.changes, trees.links, _actions), min_size=20, max_size=50))
def test_checkpoints_and_reopening_agree_with_plain_copies(steps):
    async def play(path):
        disk, copies = Disk(path), {}
        for step in steps:
            now = await trees.snapshot(disk.fs, "/home/user")
            chosen = list(copies)[step[1] % len(copies)] if copies and isinstance(step[1], int) else None
            if step[0] == "commit":
                disk.workspace.commit()
            elif step[0] == "reopen":
                await disk.reopen()
                assert await trees.snapshot(disk.fs, "/home/user") == now
            elif step[0] == "author":
                disk.task.author = str(step[1] % 2)
            elif step[0] == "checkpoint":
                copies[disk.checkpoints.create()] = now
            elif step[0] == "restore" and chosen:
                copies[disk.checkpoints.restore(chosen)] = now
                assert await trees.snapshot(disk.fs, "/home/user") == copies[chosen]
            elif step[0] == "delete" and chosen:
                disk.checkpoints.delete(chosen)
                del copies[chosen]
            elif isinstance(step[1], str):
                await trees.apply(disk.fs, step)
        last = await trees.snapshot(disk.fs, "/home/user")
        await disk.reopen()
        assert await trees.snapshot(disk.fs, "/home/user") == last
        for checkpoint, copy in copies.items():
            assert await trees.snapshot(disk.fs, f"#checkpoint/{checkpoint.id}/home/user") == copy
            differing = {path for path, _ in flatten(copy).items() ^ flatten(last).items()}
            assert {
                change.path for change in disk.checkpoints.diff(disk.checkpoints.view(checkpoint))
            } == differing
        disk.check_counts()
        await disk.system.shut_down()

    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(play(Path(scratch, "workspace.db")))


async def test_times_modes_and_links_last(disk):
    await disk.fs.write_file("a", b"x", 0o751)
    await disk.fs.link("a", "b")
    await disk.fs.utime("a", 1, 1_700_000_000_123_456_789)
    await disk.reopen()
    a, b = await disk.fs.stat("a"), await disk.fs.stat("b")
    assert a.same_file(b)
    assert (a.mode & 0o777, a.nlink, a.atime, a.mtime) == (0o751, 2, 1, 1_700_000_000_123_456_789)


async def test_changes_are_committed_unasked(disk):
    await disk.fs.write_file("a", b"x")
    while disk.workspace.main.tree.dirty:
        await asyncio.sleep(0.05)
    assert disk.count("chunks") == 2  # This, and the target of /bin.


async def test_equal_contents_are_stored_once_and_freed_with_their_last_user(disk):
    disk.workspace.commit()
    before = disk.count("blobs")
    for name in "ab":
        await disk.fs.write_file(name, b"x" * CHUNK * 3)
        disk.workspace.commit()
    assert disk.count("blobs") == before + 1
    checkpoint = disk.checkpoints.create()
    for name in "ab":
        await disk.fs.unlink(name)
    disk.workspace.commit()
    assert disk.count("blobs") == before + 1
    disk.checkpoints.delete(checkpoint)
    assert disk.count("blobs") == before


async def test_a_large_removal_is_collected_a_little_at_a_time(disk, monkeypatch):
    await disk.fs.write_file("big", b"".join(number.to_bytes(2) * (CHUNK // 2) for number in range(100)))
    disk.workspace.commit()
    monkeypatch.setattr("kernel.store.workspace.COMMIT_DELAY", 0)
    monkeypatch.setattr("kernel.store.chunks.monotonic", (tick * 0.06 for tick in range(999)).__next__)
    await disk.fs.unlink("big")
    disk.workspace.commit()
    assert 1 < disk.count("blobs") < 100
    while disk.count("blobs") > 1 or disk.workspace.database.value("PRAGMA page_count") > 600:
        await asyncio.sleep(0.01)
    disk.check_counts()


async def test_a_removed_file_can_be_read_while_it_is_open(disk):
    await disk.fs.write_file("a", b"kept")
    await disk.reopen()
    with await disk.fs.open("a", O_RDWR) as file:
        await disk.fs.unlink("a")
        disk.workspace.commit()
        assert await file.read() == b"kept"


async def test_a_large_file_does_not_stay_in_memory(disk):
    with await disk.fs.open("big", WRITE) as file:
        for number in range(100):
            await file.write(bytes([number]) * CHUNK)
    assert max(inode.resident() for inode in disk.workspace.main.tree.inodes.values()) < 64 * CHUNK


async def test_the_work_of_a_checkpoint_follows_what_changed(disk):
    async def steps_for_one_edit():
        first = disk.checkpoints.create()
        await disk.fs.write_file("d/0", b"%d" % first.id)
        steps = []
        disk.connection.set_progress_handler(lambda: steps.append(None), 10)
        second = disk.checkpoints.create()
        assert [change.path for change in disk.checkpoints.diff(disk.checkpoints.view(first))] == [
            "/home/user/d/0"
        ]
        disk.checkpoints.restore(first)
        disk.checkpoints.fork(second, f"fork{first.id}")
        return len(steps)

    await disk.fs.mkdir("d")
    await disk.fs.write_file("d/0", b"")
    few = await steps_for_one_edit()
    for number in range(1, 3000):
        await disk.fs.write_file(f"d/{number}", b"%d" % number)
    assert await steps_for_one_edit() < 2 * few


async def test_a_fork_lasts_and_stays_apart(disk):
    await disk.fs.write_file("a", b"base")
    checkpoint = disk.checkpoints.create()
    fork = disk.checkpoints.fork(checkpoint, "try")
    disk.checkpoints.delete(checkpoint)
    await disk.fs.write_file("a", b"main")
    await disk.fs.write_file("#fork/try/home/user/b", b"fork")
    await disk.reopen()
    assert await disk.fs.read_file("#fork/try/home/user/a") == b"base"
    assert await disk.fs.read_file("#fork/try/home/user/b") == b"fork"
    assert list(await disk.fs.list(".")) == ["a"]
    fork = disk.checkpoints.forks()["try"]
    assert [change.path for change in disk.checkpoints.diff(fork)] == ["/home/user/a", "/home/user/b"]
    disk.checkpoints.delete_fork(fork)
    disk.check_counts()
    assert disk.count("blobs") == 2


async def test_each_change_records_its_author(disk):
    disk.checkpoints.create()
    for author, name in (("agent", "a"), ("", "b"), ("agent", "c")):
        disk.task.author = author
        await disk.fs.write_file(name, b"")
    work = [disk.checkpoints.diff(*views) for views in disk.checkpoints.work_of("agent")]
    assert [change.path for changes in work for change in changes] == ["/home/user/a", "/home/user/c"]


async def test_a_full_disk_loses_nothing(disk):
    disk.workspace.commit()
    disk.connection.execute("PRAGMA max_page_count = 30")
    disk.task.author = "agent"
    await disk.fs.write_file("small", b"kept")
    await disk.fs.write_file("big", bytes(range(256)) * 1000)
    with pytest.raises(OSError) as caught:
        disk.workspace.commit()
    assert caught.value.errno == errno.ENOSPC
    while not disk.reports:
        await asyncio.sleep(0.05)
    assert "No space left" in disk.reports[0]
    disk.task.author = ""
    await disk.fs.unlink("big")
    await disk.reopen()
    assert await disk.fs.read_file("small") == b"kept"
    disk.check_counts()


@pytest.mark.parametrize("harm", ["newer", "foreign", "damaged"])
async def test_a_database_that_cannot_be_read_is_left_untouched(tmp_path, harm):
    disk = Disk(tmp_path / "workspace.db")
    disk.connection.execute(
        f"PRAGMA {f'user_version = {FORMAT + 1}' if harm == 'newer' else 'application_id = 1'}"
    )
    await disk.system.shut_down()
    if harm == "damaged":
        disk.path.write_bytes(b"nonsense" + disk.path.read_bytes()[8:])
    before = disk.path.read_bytes()
    with pytest.raises(
        UnreadableStore, match={"newer": "newer", "foreign": "not made", "damaged": "cannot"}[harm]
    ):
        disk.open()
    disk.connection.close()
    assert disk.path.read_bytes() == before
