"""The programs installed under one prefix.

`lib/pkg/NAME` is a link to one complete installation, and each command in `bin` leads through it. Replacing that
link is therefore the whole of an upgrade, and what an interrupted one leaves behind is never in use.
"""

from __future__ import annotations

import posixpath
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from kernel.locks import Lock
from kernel.task import Task
from userland.packages.errors import PackageError
from userland.pkg.manifest import Manifest, check_name, parse_manifest
from userland.trees.remove import remove_tree

_STORE = "lib/pkg"
_VERSIONS = ".versions"


class Prefix:
    def __init__(self, task: Task, root: str) -> None:
        self._task, self._fs = task, task.fs
        self.bin = f"{root}/bin"
        self._store = f"{root}/{_STORE}"

    async def installed(self) -> dict[str, Manifest]:
        found = {}
        for name in await self._names(self._store):
            path = f"{self._store}/{name}/manifest.json"
            if await self._fs.try_stat(path):
                found[name] = parse_manifest(await self._fs.read_file(path), path)
        return found

    async def install(self, manifest: Manifest, fill: Callable[[str], Awaitable[None]]) -> None:
        """`fill` is given the directory to put the manifest's sources in."""
        name, fs = manifest.name, self._fs
        async with self._changing():
            for command in manifest.bin:
                await self._check_free(command, name)
            version = f"{_VERSIONS}/{name}-{secrets.token_hex(4)}"
            await self._build(manifest, f"{self._store}/{version}", fill)
            await fs.makedirs(self.bin)
            for command in manifest.bin:
                if await self._owner(command) is None:
                    await fs.symlink(await self._route(name, command), f"{self.bin}/{command}")
            await fs.symlink(version, f"{self._store}/{version}.link")
            await fs.rename(f"{self._store}/{version}.link", f"{self._store}/{name}")

    async def remove(self, name: str) -> None:
        if not await self._fs.try_stat(f"{self._store}/{check_name(name)}", follow=False):
            raise PackageError(f"{name} is not installed")
        async with self._changing():
            await self._fs.unlink(f"{self._store}/{name}")

    async def _build(
        self, manifest: Manifest, directory: str, fill: Callable[[str], Awaitable[None]]
    ) -> None:
        fs, root = self._fs, f"{directory}/files"
        await fs.makedirs(root)
        await fs.mkdir(f"{directory}/commands")
        await fill(root)
        for path, text in manifest.files.items():
            await fs.makedirs(posixpath.dirname(f"{root}/{path}"))
            await fs.write_file(f"{root}/{path}", text.encode(errors="replace"))
        for command, path in manifest.bin.items():
            if not ((stat := await fs.try_stat(f"{root}/{path}")) and stat.is_file):
                raise PackageError(f"{manifest.name} has no file {path} for the command {command}")
            await fs.chmod(f"{root}/{path}", 0o777 & ~self._task.umask)
            await fs.symlink(f"../files/{path}", f"{directory}/commands/{command}")
        await fs.write_file(f"{directory}/manifest.json", manifest.to_json())

    async def _route(self, name: str, command: str) -> str:
        """Relative, so that the prefix can be moved or bound elsewhere."""
        store, directory = await self._fs.realpath(self._store), await self._fs.realpath(self.bin)
        return f"{posixpath.relpath(store, directory)}/{name}/commands/{command}"

    async def _owner(self, command: str) -> str | None:
        """The package that a name in `bin` leads to: `""` for anything else, and `None` if it is free."""
        if not (stat := await self._fs.try_stat(f"{self.bin}/{command}", follow=False)):
            return None
        target = await self._fs.readlink(f"{self.bin}/{command}") if stat.is_link else ""
        name = posixpath.basename(target.removesuffix(f"/commands/{command}"))
        return name if target == await self._route(name, command) else ""

    async def _check_free(self, command: str, name: str) -> None:
        if (owner := await self._owner(command)) not in (None, name):
            whose = f"belongs to {owner}" if owner else "exists, and pkg did not put it there"
            raise PackageError(f"{self.bin}/{command} {whose}: remove it first")

    @asynccontextmanager
    async def _changing(self) -> AsyncIterator[None]:
        """One change at a time, and however it ends, what no package uses is cleared away."""
        task, locks = self._task, self._task.kernel.locks
        await self._fs.makedirs(f"{self._store}/{_VERSIONS}")
        stat = await self._fs.stat(self._store)
        await locks.take(Lock((stat.dev, stat.ino), task, task.pid, "exclusive", 0, 1), wait=True)
        try:
            await self._sweep()
            try:
                yield
            finally:
                await self._sweep()
        finally:
            locks.release(lambda lock: lock.owner is task)

    async def _sweep(self) -> None:
        fs = self._fs
        for command in await self._names(self.bin):
            if await self._owner(command) and not await fs.try_stat(f"{self.bin}/{command}"):
                await fs.unlink(f"{self.bin}/{command}")
        entries = await fs.scan(self._store)
        used = {await fs.readlink(f"{self._store}/{name}") for name, stat in entries.items() if stat.is_link}
        for version in await self._names(f"{self._store}/{_VERSIONS}"):
            if f"{_VERSIONS}/{version}" not in used:
                await remove_tree(self._task, f"{self._store}/{_VERSIONS}/{version}")

    async def _names(self, directory: str) -> list[str]:
        return list(await self._fs.list(directory)) if await self._fs.try_stat(directory) else []
