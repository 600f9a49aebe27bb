"""Runs the same commands on the same files here and with the real tools, and compares all that they do."""

import os
import re
import shlex
import stat

import pytest

SECOND = 10**9
LONG_AGO = 1_500_000_000 * SECOND
TREE = {
    "a": b"alpha\n",
    "b.txt": b"beta beta\n",
    "empty": b"",
    "run.sh": b"#!/bin/sh\n",
    "two words": b"x" * 5000,
    ".hidden": b"h",
    "d": None,
    "d/one.c": b"one\n",
    "d/sub": None,
    "d/sub/two.c": b"two two\n",
    "d/up": "../a",
    "e": None,
    "to-a": "a",
    "to-d": "d",
    "broken": "nowhere",
}
"""Bytes are files, text is a link's target, and None is a directory. Each is a day newer than the last."""


class Twins:
    def __init__(self, fs, run, real, root):
        self.fs, self.run, self.real, self.root = fs, run, real, root

    async def plant(self, tree):
        for name, content in tree.items():
            path, mode = self.root / name, 0o755 if content is None or name.endswith(".sh") else 0o644
            if isinstance(content, str):
                await self.fs.symlink(content, name)
                path.symlink_to(content)
                continue
            await (self.fs.mkdir(name) if content is None else self.fs.write_file(name, content))
            path.mkdir() if content is None else path.write_bytes(content)
            await self.fs.chmod(name, mode)
            path.chmod(mode)
        for day, name in enumerate(tree):
            time = LONG_AGO + day * 86400 * SECOND
            await self.fs.utime(name, time, time, follow=False)
            os.utime(self.root / name, ns=(time, time), follow_symlinks=False)

    async def check(self, commands, stdin=b"", ordered=True, messages=True):
        """`commands` are separated by ` && `, though all of them are run."""
        for command in commands.split(" && "):
            argv = shlex.split(command)
            ours, theirs = await self.run(*argv, stdin=stdin), self.real(*argv, stdin=stdin)
            told = [self._told(result, ordered, messages) for result in (ours, theirs)]
            assert told[0] == told[1], f"{command}\nours: {told[0]}\nreal: {told[1]}"
        ours, theirs = await self._ours(""), self._theirs()
        differing = {name for name in ours | theirs if ours.get(name) != theirs.get(name)}
        assert not differing, [
            f"{name}: {ours.get(name)!s:.150} != {theirs.get(name)!s:.150}" for name in differing
        ]

    def _told(self, result, ordered, messages):
        out, err = (text.replace(str(self.root), "/home/user/work") for text in (result.out, result.err))
        out, err = (text.replace("root", "user") for text in (out, err))
        return out if ordered else sorted(out.split("\n")), err if messages else bool(err), result.status

    async def _ours(self, prefix):
        found = {}
        for name, info in (await self.fs.scan(prefix or ".")).items():
            path, content = prefix + name, None
            if info.is_dir:
                found |= await self._ours(path + "/")
            elif info.is_file or info.is_link:
                content = await (self.fs.read_file if info.is_file else self.fs.readlink)(path)
            found[path] = _summary(info.mode, info.nlink, info.mtime, content)
        return found

    def _theirs(self):
        found = {}
        for directory, directories, files in os.walk(self.root):
            for path in (self.root / directory / name for name in directories + files):
                info = path.lstat()
                content = (
                    os.readlink(path) if path.is_symlink() else path.read_bytes() if path.is_file() else None
                )
                found[str(path.relative_to(self.root))] = _summary(
                    info.st_mode, info.st_nlink, info.st_mtime_ns, content
                )
        return found


def _summary(mode, links, mtime, content):
    old = mtime < LONG_AGO + 10**8 * SECOND
    return stat.filemode(mode), stat.S_ISDIR(mode) or links, mtime if old else "recent", content


@pytest.fixture
async def twins(fs, run, real, tmp_path):
    await fs.mkdir("work")
    await fs.chdir("work")
    pair = Twins(fs, run, real, tmp_path)
    await pair.plant(TREE)
    return pair


def cases(text):
    """Parametrizes a test with one `command` for each line; a line that starts with `&&` goes on."""
    text = re.sub(r"\n *&&", " &&", text)
    return pytest.mark.parametrize("command", [line.strip() for line in text.strip().split("\n")])
