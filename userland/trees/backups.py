"""GNU's backups of files that are about to be replaced: `name~` and `name.~1~`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from kernel.filesystem import FileSystem
from userland.choices import choose
from userland.options import Arguments, Option
from userland.trees.paths import base_name, directory_name

OPTIONS = (
    Option(
        "-b, --backup[=CONTROL]", "back up each file that is replaced: none, numbered, existing or simple"
    ),
    Option("-S, --suffix=SUFFIX", "end the names of simple backups with SUFFIX, not ~"),
)
_METHODS = {
    "none": "none", "off": "none", "simple": "simple", "never": "simple",
    "existing": "existing", "nil": "existing", "numbered": "numbered", "t": "numbered",
}  # fmt: skip


@dataclass(frozen=True, slots=True)
class Backups:
    method: str
    suffix: str

    async def name(self, fs: FileSystem, path: str) -> str:
        path = path.rstrip("/")
        if self.method != "simple":
            numbered = re.compile(re.escape(base_name(path)) + r"\.~([1-9][0-9]*)~").fullmatch
            numbers = [int(match[1]) for match in map(numbered, await fs.list(directory_name(path))) if match]
            if numbers or self.method == "numbered":
                return f"{path}.~{max(numbers, default=0) + 1}~"
        return path + self.suffix

    async def make(self, fs: FileSystem, path: str) -> str:
        """Move `path` out of the way, and give its new name."""
        backup = await self.name(fs, path)
        await fs.rename(path, backup)
        return backup


def backups_from(args: Arguments, env: Mapping[str, str]) -> Backups | None:
    if "backup" not in args and "suffix" not in args:
        return None
    method = choose("backup type", args.get("backup") or env.get("VERSION_CONTROL") or "existing", _METHODS)
    suffix = args.get("suffix") or env.get("SIMPLE_BACKUP_SUFFIX") or "~"
    return None if method == "none" else Backups(method, "~" if "/" in suffix else suffix)
