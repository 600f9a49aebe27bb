"""Gets a release's metadata and its wheel: downloads, checks hashes, and builds what comes as source."""

from __future__ import annotations

import hashlib
import posixpath
from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qs

from packaging.utils import parse_wheel_filename

from kernel.text import decode
from userland.packages import target
from userland.packages.build import Builder, run_step, scratch_directory, unpack_source
from userland.packages.console import Console
from userland.packages.environment import PYTHON_VERSION
from userland.packages.errors import PackageError
from userland.packages.fetcher import Fetcher, NotFound
from userland.packages.links import Link, link_to
from userland.packages.locations import is_local, path_of, shown, without_password
from userland.packages.metadata import Metadata
from userland.packages.release import Release
from userland.packages.requests import Request
from userland.packages.wheel import Wheel
from userland.sizes import human_size


class Supply:
    def __init__(
        self,
        console: Console,
        fetcher: Fetcher,
        builder: Builder,
        hashes: Mapping[str, frozenset[str]] | None,
    ) -> None:
        """`hashes` are the user's, by name or URL. Unless it is `None`, every file must have one."""
        self._console = console
        self._fetcher = fetcher
        self._builder = builder
        self._hashes = hashes

    async def describe(self, release: Release) -> None:
        """Set its `metadata`, or its `problem`."""
        link = release.link
        assert link is not None
        if link.metadata is not None and not release.is_source:
            try:
                data = (await self._fetcher.get(link.url + ".metadata")).data
                _check_listed(f"{link.filename}.metadata", data, link.metadata)
                release.metadata = Metadata(data, link.filename)
            except NotFound:
                pass
        release.metadata = release.metadata or (await self.wheel(release)).metadata
        release.problem = _mismatch(release, release.metadata) or _unusable(release.metadata)

    async def wheel(self, release: Release) -> Wheel:
        if release.wheel is None:
            assert release.link is not None
            data = await self._download(release.link, release.name)
            try:
                release.wheel = await self._wheel_from(release.link, data, str(release))
            except PackageError as failure:
                if not release.compiled:
                    raise
                raise PackageError(
                    f"{failure}\n{release} has compiled code. There is no wheel of it for WebAssembly "
                    f"({target.PLATFORM})."
                ) from None
            if release.metadata and (mismatch := _mismatch(release, release.wheel.metadata)):
                raise PackageError(mismatch)
        return release.wheel

    async def direct(self, request: Request) -> Release:
        """The release at a path or an address."""
        url, _, fragment = request.url.partition("#")
        inner = parse_qs(fragment).get("subdirectory", [""])[0]
        origin: dict[str, Any] = {"url": without_password(url), **({"subdirectory": inner} if inner else {})}
        stat = await self._console.task.fs.try_stat(path_of(url)) if is_local(url) else None
        is_directory = stat is not None and stat.is_dir
        if request.editable and not is_directory:
            raise PackageError(f"{request.text} is not a directory, which an editable requirement must be")
        if (is_directory or url.startswith("git+")) and self._hashes is not None:
            raise PackageError(f"Hashes are required, and {request.text} is not a file that could have one")
        await self._console.say(f"{'Processing' if is_local(url) else 'Collecting'} {request.text}")
        if is_directory:
            wheel = await self._builder.build(
                posixpath.join(path_of(url), inner), request.text, request.editable
            )
            origin["dir_info"] = {"editable": True} if request.editable else {}
        elif url.startswith("git+"):
            wheel = await self._from_git(url.removeprefix("git+"), inner, origin)
        else:
            link = link_to(request.url)
            data = await self._download(link, request.url)
            wheel = await self._wheel_from(link, data, link.filename, inner)
            origin["archive_info"] = {"hashes": {"sha256": hashlib.sha256(data).hexdigest()}}
        metadata = wheel.metadata
        if request.name not in ("", metadata.name):
            raise PackageError(f"{shown(url)} holds {metadata}, not {request.name}")
        if problem := _unusable(metadata):
            raise PackageError(problem)
        return Release(metadata.name, metadata.version, origin=origin, metadata=metadata, wheel=wheel)

    async def _from_git(self, url: str, inner: str, origin: dict[str, Any]) -> Wheel:
        path = path_of(url)
        url, _, revision = url.rpartition("@") if "@" in path else (url, "", "")
        if revision.startswith("-"):
            raise PackageError(f"{revision!r} is not a revision")
        async with scratch_directory(self._console.task) as scratch:
            what, source = f"Cloning {shown(url)}", f"{scratch}/source"
            await run_step(self._console, what, ["/usr/bin/git", "clone", "-q", "--", url, source], scratch)
            await run_step(
                self._console,
                what,
                ["/usr/bin/git", "checkout", "-q", "--detach", revision or "HEAD"],
                source,
            )
            commit = decode(await self._console.task.fs.read_file(f"{source}/.git/HEAD")).strip()
            origin |= {"url": without_password(url), "vcs_info": {"vcs": "git", "commit_id": commit}}
            return await self._builder.build(f"{source}/{inner}", shown(url))

    async def _wheel_from(self, link: Link, data: bytes, title: str, inner: str = "") -> Wheel:
        if link.filename.endswith(".whl"):
            _check_platform(link.filename)
            libraries = {library.filename: await self._download(library) for library in link.libraries}
            return Wheel(link.filename, data, libraries)
        async with scratch_directory(self._console.task) as scratch:
            source = await unpack_source(self._console, link.filename, data, scratch)
            return await self._builder.build(f"{source}/{inner}".rstrip("/"), title)

    async def _download(self, link: Link, key: str | None = None) -> bytes:
        """`key` is that of the user's hashes for it."""
        data = (await self._fetcher.get(link.url, bar=self._console.bar)).data
        if not is_local(link.url):
            await self._console.say(f"  Downloaded {link.filename} ({human_size(len(data), 1000)}B)")
        _check_listed(link.filename, data, link.hashes)
        if self._hashes is not None and key is not None:
            in_address = {f"{name}:{digest}" for name, digest in link.hashes.items() if key == link.href}
            _check_wanted(link.filename, data, self._hashes.get(key, frozenset(in_address)))
        return data


def _check_platform(filename: str) -> None:
    try:
        tags = parse_wheel_filename(filename)[3]
    except ValueError as failure:
        raise PackageError(str(failure)) from None
    if not target.rank(tags):
        raise PackageError(
            f"{filename} is not a supported wheel on this platform. "
            f"Wheels here are pure Python, or built for {target.PLATFORM}."
        )


def _check_listed(filename: str, data: bytes, hashes: Mapping[str, str]) -> None:
    for name, digest in hashes.items():
        _check_wanted(filename, data, frozenset([f"{name}:{digest.lower()}"]))


def _check_wanted(filename: str, data: bytes, wanted: frozenset[str]) -> None:
    names = {entry.partition(":")[0] for entry in wanted} or {"sha256"}
    actual = {f"{name}:{hashlib.new(name, data).hexdigest()}" for name in names}
    if not wanted:
        raise PackageError(f"Hashes are required, and {filename} has none. Pin it, with --hash={min(actual)}")
    if not actual & wanted:
        lines = [
            *(f"Expected {entry}" for entry in sorted(wanted)),
            *(f"     Got {e}" for e in sorted(actual)),
        ]
        raise PackageError(
            "\n    ".join([f"{filename} does not match its hash. It may have been altered.", *lines])
        )


def _mismatch(release: Release, metadata: Metadata) -> str:
    same = (metadata.name, metadata.version) == (release.name, release.version)
    return "" if same else f"The file for {release} holds {metadata}."


def _unusable(metadata: Metadata) -> str:
    if not target.supports(wanted := metadata.field("Requires-Python")):
        return f"{metadata} requires Python {wanted}, and this is {PYTHON_VERSION}."
    try:
        metadata.requires()
    except PackageError as failure:
        return str(failure)
    return ""
