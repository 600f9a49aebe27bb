"""The distributions that an environment holds."""

from __future__ import annotations

import csv
import posixpath
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from packaging.utils import canonicalize_name

from kernel import safe_json
from kernel.task import Task
from kernel.text import decode
from userland.packages.environment import Environment
from userland.packages.errors import PackageError
from userland.packages.locations import path_of
from userland.packages.metadata import Metadata, without_marker


@dataclass(frozen=True, slots=True)
class Distribution:
    site: str
    info: str
    """The path of its .dist-info directory."""
    metadata: Metadata
    origin: Mapping[str, Any]
    """Its direct_url.json, if it did not come from an index."""

    @property
    def editable_at(self) -> str | None:
        return path_of(self.origin["url"]) if self.origin.get("dir_info", {}).get("editable") else None

    async def files(self, task: Task) -> list[str]:
        """The absolute paths in its RECORD."""
        try:
            rows = list(csv.reader(decode(await task.fs.read_file(f"{self.info}/RECORD")).splitlines()))
        except (OSError, csv.Error):
            raise PackageError(
                f"The files of {self.metadata} are unknown: {self.info} has no readable RECORD. "
                "Remove that directory and install the package again."
            ) from None
        return [posixpath.normpath(posixpath.join(self.site, row[0])) for row in rows if row]


async def installed_in(task: Task, environment: Environment) -> dict[str, Distribution]:
    """By canonical name, in order. Of two with one name, the one that Python would import."""
    found: dict[str, Distribution] = {}
    for site in await environment.sites(task):
        stat = await task.fs.try_stat(site)
        for name in await task.fs.list(site) if stat and stat.is_dir else ():
            if name.endswith(".dist-info"):
                try:
                    distribution = await _read(task, site, f"{site}/{name}")
                    found.setdefault(distribution.metadata.name, distribution)
                except (OSError, ValueError, PackageError):
                    await task.warn(f"WARNING: Ignoring invalid distribution {site}/{name}")
    return dict(sorted(found.items()))


async def _read(task: Task, site: str, info: str) -> Distribution:
    metadata = Metadata(await task.fs.read_file(f"{info}/METADATA"), info)
    if not await task.fs.try_stat(f"{info}/direct_url.json"):
        return Distribution(site, info, metadata, {})
    match origin := safe_json.loads(decode(await task.fs.read_file(f"{info}/direct_url.json"))):
        case {"url": str()}:
            return Distribution(site, info, metadata, origin)
    raise ValueError(info)


@dataclass(frozen=True, slots=True)
class Breakage:
    names: tuple[str, str]
    """Who needs, and what is needed."""
    text: str


def breakages(installed: Mapping[str, Distribution]) -> Iterator[Breakage]:
    """The requirements that are not met, in the words of `pip check`."""
    for name, distribution in installed.items():
        who = f"{name} {distribution.metadata.version}"
        for requirement in distribution.metadata.requires():
            needed = canonicalize_name(requirement.name)
            if needed not in installed:
                yield Breakage((name, needed), f"{who} requires {needed}, which is not installed.")
            elif not requirement.specifier.contains(version := installed[needed].metadata.version, True):
                text = (
                    f"{who} has requirement {without_marker(requirement)}, but you have {needed} {version}."
                )
                yield Breakage((name, needed), text)
