"""Paths within a repository: their order, their safety, and how they are shown."""

import re
from collections.abc import Iterable, Iterator

from kernel.text import encode

# Windows and macOS read several other spellings as `.git`, and a folder on their disks may be mounted here.
_INVISIBLE = "[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]*"
_DOT_GIT = _INVISIBLE.join(["", r"\.", "g", "i", "t", ""])
_UNSAFE = re.compile(rf"/\.{{0,2}}/|[/\\](?:{_DOT_GIT}|git~1)[. ]*[/\\:]", re.IGNORECASE)
_ESCAPES = dict(zip(b'\a\b\t\n\v\f\r"\\', 'abtnvfr"\\', strict=True))


def is_safe(path: str) -> bool:
    """Whether a file written there is inside the work tree, and outside every `.git`."""
    return not _UNSAFE.search(f"/{path}/")


def in_order(paths: Iterable[str]) -> list[str]:
    """Sorted by their bytes."""
    ordered = sorted(paths)
    return ordered if "".join(ordered).isascii() else sorted(ordered, key=encode)


def ancestors(path: str) -> Iterator[str]:
    """The directories that lead to a path, outermost first."""
    end = 0
    while (end := path.find("/", end + 1)) > 0:
        yield path[:end]


def directories_of(paths: Iterable[str]) -> set[str]:
    parents = {path.rpartition("/")[0] for path in paths} - {""}
    return parents.union(*map(ancestors, parents))


def relative(path: str, prefix: str) -> str:
    """`path` as seen from the directory `prefix`, which is empty or ends in a slash."""
    climb = ""
    while not path.startswith(prefix):
        prefix, climb = prefix[: prefix.rfind("/", 0, -1) + 1], climb + "../"
    return climb + path[len(prefix) :] or "./"


def quote(path: str, ascii_only: bool = True) -> str:
    """In C's quotes, if it holds anything unusual."""
    unusual = r'[^ -~]|["\\]' if ascii_only else r'[\0-\x1f\x7f"\\]'
    escaped, count = re.subn(unusual, _escape, path)
    return f'"{escaped}"' if count else path


def _escape(found: re.Match[str]) -> str:
    return "".join("\\" + _ESCAPES.get(byte, f"{byte:03o}") for byte in encode(found[0]))
