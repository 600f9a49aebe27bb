"""Works out which file a patch is for."""

import re

from kernel.filesystem import FileSystem
from userland.diff.parse import FilePatch


def stripped(name: str | None, count: int | None) -> str | None:
    """The name less `count` leading directories, or less all of them; `None` if it has too few."""
    if name is None:
        return None
    parts = re.split("/+", name, maxsplit=min(count or 0, len(name))) if count != 0 else [name]
    return (parts[-1] or None) if count is None or len(parts) > count else None


def is_dangerous(name: str) -> bool:
    return name.startswith("/") or ".." in name.split("/")


def strip_names(patch: FilePatch, count: int | None) -> list[str]:
    """Shortens the patch's names. Those that lead out of the working directory are dropped, and returned."""
    names = [stripped(name, count) for name in (patch.old.name, patch.new.name, patch.index_name)]
    patch.old.name, patch.new.name, patch.index_name = (
        None if is_dangerous(name or "") else name for name in names
    )
    return list(dict.fromkeys(name for name in names if name and is_dangerous(name)))


async def choose_file(fs: FileSystem, patch: FilePatch) -> str | None:
    """The simplest name that exists; or of all, if the patch makes or removes a file."""
    if patch.transfer:
        return (
            patch.old.name
            if patch.old.name and patch.new.name and await fs.try_stat(patch.old.name)
            else None
        )
    names = [name for name in (patch.old.name, patch.new.name) if name] or list(
        filter(None, [patch.index_name])
    )
    names.sort(key=lambda name: (name.count("/"), len(name.rpartition("/")[2]), len(name)))
    for name in names:
        if await fs.try_stat(name, follow=False):
            return name
    return names[0] if names and (starts_empty(patch) or patch.new.absent) else None


def starts_empty(patch: FilePatch) -> bool:
    return patch.old.absent or bool(patch.hunks and patch.hunks[0].old_start == 0 and not patch.hunks[0].old)


async def stays_inside(fs: FileSystem, name: str) -> bool:
    """Whether no symbolic link among the name's directories leads out of the working directory."""
    directory = name.rpartition("/")[0]
    while directory and not await fs.try_stat(directory):
        directory = directory.rpartition("/")[0]
    top = (await fs.realpath(".")).rstrip("/") + "/"
    return not directory or (await fs.realpath(directory) + "/").startswith(top)
