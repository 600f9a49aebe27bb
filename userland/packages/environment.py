"""Where a Python keeps its packages: the user's base directory, or a virtual environment."""

from __future__ import annotations

import posixpath
import re
from dataclasses import dataclass
from shlex import quote

from kernel.runtimes import HEAD, search
from kernel.task import Task
from kernel.text import decode, encode
from userland.packages.errors import PackageError

PYTHON = "/usr/bin/python"
PYTHON_VERSION = "3.14.2"
SHORT_VERSION = PYTHON_VERSION.rpartition(".")[0]
SITE = f"lib/python{SHORT_VERSION}/site-packages"
_ADDED_SITE = re.compile(r"""import site; *site\.addsitedir\((['"])(.*)\1\)""")


def absolute(task: Task, path: str) -> str:
    return posixpath.normpath(posixpath.join(task.cwd, path))


@dataclass(frozen=True, slots=True)
class Environment:
    prefix: str
    """Everything that is installed goes below it."""
    library: str = SITE
    """Where modules go, relative to `prefix`."""
    python: str = PYTHON
    also_sees: tuple[str, ...] = ()
    """Other directories of packages, which are imported from but never changed."""

    @property
    def site(self) -> str:
        return posixpath.normpath(f"{self.prefix}/{self.library}")

    @property
    def is_virtual(self) -> bool:
        return self.python != PYTHON

    def shebang(self) -> bytes:
        line = encode(f"#!{self.python}\n")
        if len(line) < HEAD and len(line.split()) == 1:
            return line
        # A #! line cannot hold this path. The shell runs the second line; to Python it starts a string.
        return encode(f"#!/bin/sh\n'''exec' {quote(self.python)} \"$0\" \"$@\"\n' '''\n")

    async def sites(self, task: Task) -> list[str]:
        """The directories on this Python's path that may hold packages, in order."""
        found = [self.site]
        names = await task.fs.list(self.site) if await task.fs.try_stat(self.site) else {}
        for name in (name for name in names if name.endswith(".pth")):
            for line in decode(await task.fs.read_file(f"{self.site}/{name}")).splitlines():
                if added := _ADDED_SITE.fullmatch(line):
                    found.append(added[2])
                elif line.startswith("/"):
                    found.append(line.rstrip())
        return list(dict.fromkeys([*found, *self.also_sees]))


def user_environment(task: Task) -> Environment:
    return Environment(absolute(task, task.env.get("PYTHONUSERBASE") or task.env.get("HOME", "") + "/.local"))


async def environment_of(task: Task, python: str) -> Environment:
    """As CPython does, look for pyvenv.cfg beside the interpreter and one level up, following no link."""
    stat = await task.fs.try_stat(python)
    path = (
        f"{python}/bin/python" if stat and stat.is_dir else await search(task, python, task.env.get("PATH"))
    )
    if path is None or not await task.fs.try_stat(path):
        raise PackageError(f"Could not locate Python interpreter {python}")
    path = absolute(task, path)
    scripts = posixpath.dirname(path)
    prefix, user = posixpath.dirname(scripts), user_environment(task)
    for settings in (f"{scripts}/pyvenv.cfg", f"{prefix}/pyvenv.cfg"):
        if await task.fs.try_stat(settings):
            text = decode(await task.fs.read_file(settings))
            shared = re.search(r"(?im)^\s*include-system-site-packages\s*=\s*true\s*$", text)
            return Environment(prefix, SITE, path, tuple(await user.sites(task)) if shared else ())
    return user
