"""Moving between two drivers: /home/user and /tmp."""

import pytest

from userland.trees.move import move_tree


async def test_everything_arrives(run, task, fs):
    await run("ln", "d/f", "d/same", files={"d/f": "text"})
    await fs.symlink("f", "d/link")
    await fs.chmod("d/f", 0o751)
    before = await fs.scan("d")
    await move_tree(task, "d", "/tmp/moved")
    after = await fs.scan("/tmp/moved")
    assert not await fs.try_stat("d")
    assert [(one.mode, one.mtime, one.nlink) for one in after.values()] == [
        (one.mode, one.mtime, one.nlink) for one in before.values()
    ]


@pytest.mark.parametrize("obstacle", [["chmod", "0", "d/sub/secret"], ["mkdir", "/tmp/d/full"]])
async def test_a_failure_changes_nothing(run, fs, obstacle):
    await run("mkdir", "/tmp/d", files={"d/first": "1", "d/sub/secret": "2"})
    await run("chmod", "500", "d/sub")
    await run(*obstacle)
    before = (await run("find", "d", "/tmp")).out
    assert (await run("mv", "d", "/tmp")).status == 1
    assert (await run("find", "d", "/tmp")).out == before
