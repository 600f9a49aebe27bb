"""Turns an npm package, with all that it depends on, into a manifest."""

from __future__ import annotations

import posixpath
import re
from collections import deque
from dataclasses import dataclass
from typing import Any

from kernel import safe_json
from userland.packages.errors import PackageError
from userland.packages.fetcher import Fetcher, NotFound
from userland.pkg.manifest import Manifest, Source
from userland.pkg.semver import newest

MAX_PACKAGES = 2000
_SPECIFIER = re.compile(r"((?:@\w[\w.-]*/)?\w[\w.-]*)(?:@(.*))?", re.ASCII)
_ABBREVIATED = "application/vnd.npm.install-v1+json, application/json;q=0.8"


@dataclass(frozen=True, slots=True)
class Release:
    name: str
    version: str
    url: str
    hash: str
    needs: dict[str, str]
    bin: dict[str, str]


def split_specifier(text: str) -> tuple[str, str]:
    if not (match := _SPECIFIER.fullmatch(text)):
        raise PackageError(f"{text!r} is not the name of an npm package")
    return match[1], match[2] or "latest"


class Registry:
    def __init__(self, fetcher: Fetcher, url: str) -> None:
        self._fetcher = fetcher
        self._url = url.rstrip("/")
        self._documents: dict[str, bytes] = {}
        self._releases: dict[str, Release] = {}

    async def release(self, specifier: str) -> Release:
        """The newest release that `NAME[@RANGE or TAG]` allows."""
        if specifier not in self._releases:
            name, wanted = split_specifier(specifier)
            if ":" in wanted or "/" in wanted:
                raise PackageError(f"{specifier}: only versions from the registry can be installed")
            document = await self._document(name)
            try:
                release = _choose(name, wanted, safe_json.loads(document.decode()))
            except (ValueError, LookupError, TypeError, AttributeError):
                raise PackageError(f"the registry's answer for {name} cannot be read") from None
            self._releases[specifier] = self._releases[f"{name}@{release.version}"] = release
        return self._releases[specifier]

    async def _document(self, name: str) -> bytes:
        if not self._url:
            raise PackageError("no npm registry is known: give --registry, or set NPM_CONFIG_REGISTRY")
        if name not in self._documents:
            try:
                fetched = await self._fetcher.get(f"{self._url}/{name.replace('/', '%2f')}", _ABBREVIATED)
            except NotFound:
                raise PackageError(f"the registry has no package {name}") from None
            self._documents[name] = fetched.data
        return self._documents[name]

    async def manifest(self, specifier: str) -> Manifest:
        """Each dependency goes at the top of node_modules, unless another version is in the way."""
        root = await self.release(specifier)
        top = f"node_modules/{root.name}"
        placed = {top: root}
        pending = deque([top])
        while pending:
            directory = pending.popleft()
            for alias, wanted in placed[directory].needs.items():
                needed = (
                    wanted.removeprefix("npm:") if wanted.startswith("npm:") else f"{alias}@{wanted or '*'}"
                )
                release, visible = await self.release(needed), _visible(placed, directory, alias)
                if visible == release:
                    continue
                if len(placed) == MAX_PACKAGES:
                    raise PackageError(f"{root.name} needs more than {MAX_PACKAGES} packages")
                place = f"{directory}/node_modules/{alias}" if visible else f"node_modules/{alias}"
                placed[place] = release
                pending.append(place)
        sources = [Source(npm=f"{r.name}@{r.version}", hash=r.hash, into=into) for into, r in placed.items()]
        commands = {command: posixpath.normpath(f"{top}/{path}") for command, path in root.bin.items()}
        return Manifest(root.name.lstrip("@").replace("/", "-"), root.version, sources=sources, bin=commands)


def _visible(placed: dict[str, Release], directory: str, name: str) -> Release | None:
    """What `require(name)` would find from `directory`."""
    while directory:
        if found := placed.get(f"{directory}/node_modules/{name}"):
            return found
        directory = directory.rpartition("/node_modules/")[0]
    return placed.get(f"node_modules/{name}")


def _choose(name: str, wanted: str, document: dict[str, Any]) -> Release:
    versions, tags = document["versions"], document.get("dist-tags", {})
    try:
        latest = [tags["latest"]] if "latest" in tags else []
        version = tags.get(wanted) or newest(latest, wanted) or newest(versions, wanted)
    except ValueError:
        raise PackageError(f"{name} has no tag {wanted!r}, and that is not a range of versions") from None
    if version is None:
        raise PackageError(f"no version of {name} matches {wanted}")
    record = versions[version]
    optional = {*record.get("optionalDependencies", ())}
    optional |= {
        peer for peer, meta in record.get("peerDependenciesMeta", {}).items() if meta.get("optional")
    }
    peers = {peer: span for peer, span in record.get("peerDependencies", {}).items() if peer not in optional}
    needs = peers | record.get("dependencies", {})
    commands = record.get("bin") or {}
    commands = {name.rpartition("/")[2]: commands} if isinstance(commands, str) else commands
    dist = record["dist"]
    return Release(
        name,
        str(version),
        str(dist["tarball"]),
        dist["integrity"].split()[0] if dist.get("integrity") else f"sha1:{dist['shasum']}",
        {
            need: str(span)
            for need, span in needs.items()
            if need not in record.get("optionalDependencies", ())
        },
        {command: str(path) for command, path in commands.items()},
    )
