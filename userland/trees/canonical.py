"""Absolute names without links, for files that need not exist."""

import errno
from typing import Literal

from kernel.errors import error
from kernel.filesystem import MAX_LINKS
from kernel.task import Task

Existing = Literal["all", "parents", "none"]
"""How much of a path has to exist."""


async def canonical(task: Task, path: str, existing: Existing = "parents", links: bool = True) -> str:
    """Resolve `.`, `..` and, with `links`, symbolic links."""
    if not path:
        raise error(errno.ENOENT)
    done = "" if path[0] == "/" else task.cwd.rstrip("/")
    rest = path.split("/")[::-1]
    followed = 0
    while rest:
        name = rest.pop()
        if name == "..":
            done = done.rpartition("/")[0]
        if name in ("", ".", ".."):
            continue
        parent, done = done, f"{done}/{name}"
        try:
            stat = await task.fs.stat(done, follow=not links)
            if stat.is_link:
                followed += 1
                if followed > MAX_LINKS:
                    raise error(errno.ELOOP)
                target = await task.fs.readlink(done)
                done = "" if target[0] == "/" else parent
                rest += target.split("/")[::-1]
            elif rest and not stat.is_dir:
                raise error(errno.ENOTDIR)
        except OSError as failure:
            # Without `links`, only the whole name is looked up, and that may be missing.
            may_be_missing = not any(rest) or (not links and ".." not in rest)
            absent = failure.errno == errno.ENOENT and may_be_missing
            if existing == "all" or (existing == "parents" and not absent):
                raise
    return done or "/"
