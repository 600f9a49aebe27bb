"""From what a user names to a pinned manifest, and from that to files."""

from __future__ import annotations

from dataclasses import replace
from importlib.resources import files
from urllib.parse import urljoin, urlsplit

from kernel.task import Task
from userland.packages.errors import PackageError
from userland.packages.fetcher import Fetcher
from userland.packages.locations import is_local, url_of
from userland.pkg.manifest import Manifest, Source, hash_of, parse_manifest, verify
from userland.pkg.npm import Registry
from userland.pkg.unpack import file_name, is_archive, unpack
from userland.progress import ProgressBar

TIMEOUT, RETRIES = 30, 3


def catalogue() -> dict[str, Manifest]:
    """Each `NAME.json`, whose `files` name others beside it."""
    folder = files("userland.pkg").joinpath("catalogue")
    entries = {}
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if entry.name.endswith(".json"):
            manifest = parse_manifest(entry.read_bytes(), entry.name)
            texts = {path: folder.joinpath(name).read_text("utf-8") for path, name in manifest.files.items()}
            entries[manifest.name] = replace(manifest, files=texts)
    return entries


class Installer:
    def __init__(self, task: Task, registry: str) -> None:
        self._task = task
        self._fetcher = Fetcher(task, TIMEOUT, RETRIES)
        self._registry = Registry(self._fetcher, registry)
        self._held: dict[str, bytes] = {}
        """What was downloaded to learn its hash."""

    async def manifest(self, what: str, expected: str | None) -> Manifest:
        """`expected` is the hash of the thing named: the file, the manifest or the npm package itself."""
        if what.startswith("npm:"):
            manifest = await self._registry.manifest(what.removeprefix("npm:"))
            first, *rest = manifest.sources
            return replace(manifest, sources=[replace(first, hash=expected or first.hash), *rest])
        if "/" not in what and (entry := catalogue().get(what)):
            if expected:
                raise PackageError(f"{what} is in the catalogue, which has its hashes")
            return entry
        if urlsplit(what).scheme in ("http", "https"):
            return await self._from_address(what, expected)
        if not await self._task.fs.try_stat(what):
            raise PackageError(
                f"{what} is not a file, nor in `pkg list --available`; for npm, write npm:{what}"
            )
        return await self._from_address(url_of(what, self._task.cwd), expected)

    async def _from_address(self, url: str, expected: str | None) -> Manifest:
        data, name = await self._download(url), file_name(url)
        if expected:
            verify(data, expected, url)
        if name.endswith(".json"):
            manifest = parse_manifest(data, url)
            sources = [replace(each, url=each.url and urljoin(url, each.url)) for each in manifest.sources]
            if not is_local(url) and any(each.url and is_local(each.url) for each in sources):
                raise PackageError(f"{url} names a local file as a source")
            return replace(manifest, sources=sources)
        self._held[url] = data
        stem, digest = name.partition(".")[0], hash_of(data)
        commands = {} if is_archive(url) else {stem: name}
        return Manifest(stem, digest.partition(":")[2][:12], sources=[Source(url, hash=digest)], bin=commands)

    async def fill(self, manifest: Manifest, root: str) -> None:
        for source in manifest.sources:
            url = source.url or (await self._registry.release(source.npm)).url
            if source.npm and is_local(url):
                raise PackageError(f"the registry names a local file for {source}")
            data = self._held.pop(url, None) or await self._download(url)
            verify(data, source.hash, str(source))
            await unpack(self._task, source, data, root)

    async def _download(self, url: str) -> bytes:
        bar = ProgressBar(self._task)
        try:
            return (await self._fetcher.get(url, bar=bar)).data
        finally:
            await bar.erase()
