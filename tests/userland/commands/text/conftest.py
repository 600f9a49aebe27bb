"""Comparing a text command with the real one, whether its input comes whole or a few bytes at a time."""

import shlex

import pytest

from kernel.files import BytesFile, Capture
from kernel.runtimes import launch
from kernel.text import encode


class Trickle(BytesFile):
    def try_read(self, size=3):
        return super().try_read(min(size, 3))


@pytest.fixture
def agrees(task, run, real, tmp_path):
    """`await agrees("sort -n", data, a=...)`: output, status and the files left behind all match."""

    async def agrees(line, stdin=b"", **files):
        argv = shlex.split(line)
        stdin = encode(stdin) if isinstance(stdin, str) else stdin
        before = set(await task.fs.list(".")) - {path.name for path in tmp_path.iterdir()}
        theirs, ours = real(*argv, stdin=stdin, files=files), await run(*argv, stdin=stdin, files=files)
        assert (ours.stdout, ours.status) == (theirs.stdout, theirs.status), (stdin[:200], ours.err)
        assert bool(ours.stderr) == bool(theirs.stderr), (ours.err, theirs.err)
        left = {name: await task.fs.read_file(name) for name in await task.fs.list(".") if name not in before}
        assert left == {path.name: path.read_bytes() for path in tmp_path.iterdir()}
        if 0 < len(stdin) < 1000:
            with Capture() as output:
                child = await launch(task, argv, fds={0: Trickle(stdin), 1: output})
                assert (await child.wait(), output.value()) == (theirs.status, theirs.stdout)
        return ours

    return agrees


@pytest.fixture
def awkward():
    """Inputs that break careless tools."""
    return [
        b"",
        b"\n",
        b"no newline",
        "one two\n\n\n\n\tté\tx,y:z\r\n  100% a,b,,c\n日本 \n".encode() + b"\xff\0\x01 end",
    ]
