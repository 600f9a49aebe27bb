"""A folder on the user's disk, through the File System Access API.

The browser writes a file beside the old one and swaps them on closing. Nothing here removes recursively,
so what the browser hides, such as links, makes a removal fail and is not lost.
"""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from stat import S_IFDIR, S_IFREG
from typing import Any

import js
from pyodide.ffi import JsException, to_js

from kernel.drivers.volumes.volume import BLOCK_BYTES, DIRECTORY, FILE, Block, Volume
from kernel.errors import error
from kernel.files import Stat
from kernel.task import Task
from system.protocol.loans import Loans

SWAP_SUFFIX = ".crswap"
_ERRORS = {
    "NotFoundError": errno.ENOENT,
    "TypeMismatchError": errno.ENOTDIR,
    "InvalidModificationError": errno.ENOTEMPTY,
    "NoModificationAllowedError": errno.EBUSY,
    "QuotaExceededError": errno.ENOSPC,
}


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except JsException as failure:
        if failure.name == "NotAllowedError":
            raise error(
                errno.EACCES, "The browser needs your leave again: press Reconnect in Files"
            ) from None
        if failure.name in _ERRORS:
            raise error(_ERRORS[failure.name]) from None
        raise error(errno.EIO, str(failure.message).rstrip(".")) from None


def _attributes(file: Any) -> Stat:
    return Stat(FILE, int(file.size), mtime=int(file.lastModified) * 10**6)


async def _replace(handle: Any, content: Any) -> None:
    stream = await handle.createWritable()
    await stream.write(content)  # A failure discards the stream, and leaves the file as it was.
    await stream.close()


class LocalFolder(Volume):
    name = "folder"
    writable = True
    poll_seconds = 2

    def __init__(self, root: Any) -> None:
        super().__init__(root.name)
        self._root = root

    async def stat(self, task: Task, path: str) -> Stat:
        """The root needs no leave, so that a folder stays mounted until it is reconnected."""
        if not path:
            return Stat(DIRECTORY)
        with _translated():
            parent, name = await self._parent(path)
            try:
                return _attributes(await (await parent.getFileHandle(name)).getFile())
            except JsException as failure:
                if failure.name != "TypeMismatchError":
                    raise
                return Stat(DIRECTORY)

    async def list(self, task: Task, path: str) -> dict[str, int]:
        with _translated():
            entries = await _entries(await self._directory(path))
        return {name: S_IFREG if handle.kind == "file" else S_IFDIR for name, handle in entries.items()}

    async def scan(self, task: Task, path: str) -> dict[str, Stat]:
        with _translated():
            entries = await _entries(await self._directory(path))
        asked = {name: handle.getFile() for name, handle in entries.items() if handle.kind == "file"}
        stats = {name: Stat(DIRECTORY) for name in entries if name not in asked}
        for name, file in asked.items():
            try:
                stats[name] = _attributes(await file)
            except JsException as failure:
                if failure.name != "NotFoundError":  # That one has gone since the listing.
                    stats[name] = Stat(FILE)
        return stats

    async def read(self, task: Task, path: str, offset: int) -> Block:
        with _translated():
            parent, name = await self._parent(path)
            file = await (await parent.getFileHandle(name)).getFile()
            data = (await file.slice(offset, offset + BLOCK_BYTES).arrayBuffer()).to_bytes()
        return Block(offset, data, offset + BLOCK_BYTES >= file.size)

    async def write(self, task: Task, path: str, data: bytes) -> None:
        with _translated():
            parent, name = await self._parent(path)
            await _replace(await parent.getFileHandle(name, create=True), to_js(data))

    async def make_directory(self, task: Task, path: str) -> None:
        with _translated():
            parent, name = await self._parent(path)
            await parent.getDirectoryHandle(name, create=True)

    async def remove(self, task: Task, path: str, directory: bool) -> None:
        with _translated():
            parent, name = await self._parent(path)
            await parent.removeEntry(name)

    async def move(self, task: Task, old: str, new: str, directory: bool) -> None:
        if directory:  # Browsers move only files.
            return await self.move_by_entries(task, old, new)
        with _translated():
            (source, name), (target, new_name) = await self._parent(old), await self._parent(new)
            handle = await source.getFileHandle(name)
            try:
                await handle.move(target, new_name)
            except JsException as failure:
                if failure.name not in ("NotSupportedError", "NotAllowedError"):
                    raise
                await _replace(await target.getFileHandle(new_name, create=True), await handle.getFile())
                await source.removeEntry(name)
        return None

    async def _directory(self, path: str) -> Any:
        handle = self._root
        for name in path.split("/")[1:]:
            handle = await handle.getDirectoryHandle(name)
        return handle

    async def _parent(self, path: str) -> tuple[Any, str]:
        parent, _, name = path.rpartition("/")
        return await self._directory(parent), name


async def _entries(directory: Any) -> dict[str, Any]:
    handles = await js.Array.fromAsync(directory.values())
    return {handle.name: handle for handle in handles if not handle.name.endswith(SWAP_SUFFIX)}


class PageLender:
    async def folder(self, name: str) -> Volume | None:
        with _translated():
            handle = await Loans(js).get(name)
        return LocalFolder(handle) if getattr(handle, "kind", None) == "directory" else None

    async def login(self, url: str) -> str | None:
        with _translated():
            header = await Loans(js).get(url)
        return header if isinstance(header, str) else None
