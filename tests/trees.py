"""Snapshots of a tree of files, and random changes to one, for comparing two file systems."""

import errno
import os
import stat

from hypothesis import strategies as st

from kernel.files import APPEND, O_CREAT, O_EXCL, O_RDWR, O_WRONLY
from kernel.store.inode import CHUNK

names = st.sampled_from(["a", "b", "é\udcff"])
paths = st.sampled_from([1, 1, 2, 2, 3]).flatmap(lambda depth: st.tuples(*[names] * depth)).map("/".join)
untidy_paths = st.one_of(
    paths, paths, paths.map(lambda p: p + "/"), st.builds("{}/../{}".format, paths, names)
)
sizes = st.sampled_from([0, 1, 5, CHUNK - 1, CHUNK, CHUNK + 1, 2 * CHUNK + 3])
contents = st.builds(lambda byte, size: bytes([byte]) * size, st.integers(0, 3), sizes)
changes = st.one_of(
    st.tuples(st.sampled_from(["mkdir", "mkdir", "rmdir", "unlink"]), paths),
    st.tuples(st.just("mkdir"), names),
    st.tuples(st.sampled_from(["write_file", "append", "create"]), paths, contents),
    st.tuples(st.just("write_at"), paths, sizes, contents),
    st.tuples(st.just("truncate"), paths, sizes),
    st.tuples(st.just("rename"), paths, paths),
    st.tuples(st.just("symlink"), paths, paths),
    st.tuples(st.just("chmod"), paths, st.sampled_from([0o700, 0o755])),
)
links = st.tuples(st.just("link"), paths, paths)
questions = st.tuples(st.sampled_from(["read_file", "readlink", "list", "realpath"]), untidy_paths)
_FLAGS = {"append": APPEND, "create": O_WRONLY | O_CREAT | O_EXCL, "write_at": O_RDWR, "truncate": O_RDWR}


async def apply(fs, operation):
    """What an operation gives in Pinion: its result, or the name of its errno."""
    name, path, *rest = operation
    try:
        if name == "realpath":
            return os.path.relpath(await fs.realpath(path), await fs.realpath("."))
        if name not in _FLAGS:
            result = await getattr(fs, name)(path, *rest)
            return list(result) if name == "list" else result
        with await fs.open(path, _FLAGS[name]) as file:
            if name == "write_at":
                file.seek(rest[0])
            return file.truncate(*rest) if name == "truncate" else await file.write(rest[-1])
    except OSError as failure:
        return errno.errorcode[failure.errno]


def apply_on_linux(operation):
    """The same, in this process's directory."""
    name, path, *rest = operation
    flags = {
        "write_file": os.O_WRONLY | os.O_CREAT | os.O_TRUNC,
        "append": os.O_WRONLY | os.O_CREAT | os.O_APPEND,
        "create": os.O_WRONLY | os.O_CREAT | os.O_EXCL,
    }
    try:
        if name == "realpath":
            os.stat(path)
            return os.path.relpath(os.path.realpath(path))
        if name == "list":
            return sorted(os.listdir(path))
        if name == "read_file":
            with open(path, "rb") as file:
                return file.read()
        if name not in _FLAGS and name != "write_file":
            return (
                os.link(path, *rest, follow_symlinks=False)
                if name == "link"
                else getattr(os, name)(path, *rest)
            )
        with open(os.open(path, flags.get(name, os.O_RDWR), 0o666), "wb", buffering=0) as file:
            if name == "write_at":
                file.seek(rest[0])
            file.truncate(*rest) if name == "truncate" else file.write(rest[-1])
    except OSError as failure:
        return errno.errorcode[failure.errno]


async def snapshot(fs, root, count_links=True):
    found = {}
    for name, attributes in (await fs.scan(root)).items():
        path = f"{root}/{name}"
        if attributes.is_dir:
            found[name] = attributes.mode, await snapshot(fs, path, count_links)
        else:
            data = await (fs.readlink(path) if attributes.is_link else fs.read_file(path))
            found[name] = attributes.mode, data, count_links and attributes.nlink
    return found


def snapshot_on_linux(root, count_links=True):
    found = {}
    for entry in os.scandir(root):
        attributes = entry.stat(follow_symlinks=False)
        if stat.S_ISDIR(attributes.st_mode):
            found[entry.name] = attributes.st_mode, snapshot_on_linux(entry.path, count_links)
        elif entry.is_symlink():
            found[entry.name] = (
                attributes.st_mode,
                os.readlink(entry.path),
                count_links and attributes.st_nlink,
            )
        else:
            with open(entry.path, "rb") as file:
                found[entry.name] = attributes.st_mode, file.read(), count_links and attributes.st_nlink
    return found
