"""One version of one project, in one file or already installed."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from packaging.version import Version

from userland.packages.installed import Distribution
from userland.packages.links import Link
from userland.packages.metadata import Metadata
from userland.packages.wheel import Wheel


@dataclass(slots=True, eq=False)
class Release:
    name: str
    version: Version
    link: Link | None = None
    fit: tuple[int, tuple[()] | tuple[int, str]] = (0, ())
    """Orders the files of one version: the rank of a wheel's tags, 0 for source, and then its build number."""
    installed: Distribution | None = None
    origin: Mapping[str, Any] | None = None
    """For direct_url.json, if it was asked for by path or address."""
    metadata: Metadata | None = None
    wheel: Wheel | None = None
    problem: str = ""
    """Why it cannot be used, as its metadata turned out to show."""
    compiled: bool = False
    """It is the source of a project whose wheels hold code for other platforms."""

    @property
    def is_source(self) -> bool:
        return self.link is not None and not self.fit[0]

    def __str__(self) -> str:
        return f"{self.name} {self.version}"
