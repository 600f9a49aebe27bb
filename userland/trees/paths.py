"""Path names as text, taken apart as POSIX's basename and dirname do: final slashes do not count."""


def base_name(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2] or path[:1]


def directory_name(path: str) -> str:
    head, slash, _ = path.rstrip("/").rpartition("/")
    return head.rstrip("/") or ("/" if slash or path.startswith("/") else ".")


def join(directory: str, name: str) -> str:
    """`name` under `directory`, even if it starts with a slash."""
    return f"{directory.rstrip('/')}/{name.lstrip('/')}"


def lineage(path: str) -> list[str]:
    """Each leading part of a path, shortest first: `a`, `a/b`, `a/b/c`."""
    names = path.split("/")
    return ["/".join(names[:count]) for count, name in enumerate(names, 1) if name]


def temporary_beside(path: str) -> str:
    """An unused name in the same directory, for building what a rename will then put in place."""
    from os import urandom

    return join(directory_name(path), f".partial-{urandom(6).hex()}")
