"""What the commands show of a file beyond its `Stat`: its owner, its kind in words and its blocks."""

from stat import S_IFCHR, S_IFDIR, S_IFIFO, S_IFLNK, S_IFREG

from kernel.files import Stat

USER = "user"
USER_ID = 1000
"""The name and number of the one user, and of the one group."""
BLOCK_SIZE = 4096
NANOSECONDS = 1_000_000_000

_KINDS = {
    S_IFREG: "regular file",
    S_IFDIR: "directory",
    S_IFLNK: "symbolic link",
    S_IFIFO: "fifo",
    S_IFCHR: "character special file",
}


def describe(stat: Stat) -> str:
    return "regular empty file" if stat.is_file and not stat.size else _KINDS.get(stat.kind, "weird file")


def disk_usage(stat: Stat) -> int:
    """The bytes that a file would take on a usual Linux file system, in whole blocks."""
    if stat.is_dir:
        return BLOCK_SIZE
    return -(-stat.size // BLOCK_SIZE) * BLOCK_SIZE if stat.is_file else 0


def is_user(name: str) -> bool:
    return name in (USER, str(USER_ID), f"+{USER_ID}")
