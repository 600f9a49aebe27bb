"""Reads lists of files: an index's pages as JSON (PEP 691) or HTML (PEP 503), and Pyodide's lock file."""

from __future__ import annotations

import hashlib
import posixpath
from collections.abc import Mapping
from dataclasses import dataclass, field
from html.parser import HTMLParser
from typing import Any
from urllib.parse import parse_qsl, urljoin

from packaging.utils import canonicalize_name

from kernel import safe_json
from kernel.text import decode
from userland.packages.errors import PackageError
from userland.packages.fetcher import Fetched
from userland.packages.locations import is_local, path_of, shown

ACCEPT = "application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html;q=0.2, text/html;q=0.1"
HASHES = frozenset(name for name in hashlib.algorithms_guaranteed if not name.startswith("shake"))
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError)


@dataclass(frozen=True, slots=True)
class Link:
    filename: str
    base: str
    href: str
    """Joined to `base` only when it is needed, since a page may list thousands."""
    hashes: Mapping[str, str] = field(default_factory=dict)
    requires_python: str = ""
    yanked: str | None = None
    """The reason, which may be empty, if it is yanked."""
    metadata: Mapping[str, str] | None = None
    """The hashes of its metadata, if that is served on its own (PEP 658)."""
    libraries: tuple[Link, ...] = ()
    """Zip files of shared libraries that Pyodide keeps apart from this wheel."""

    @property
    def url(self) -> str:
        try:
            url = urljoin(self.base, self.href).partition("#")[0]
        except ValueError as failure:
            raise PackageError(
                f"{shown(self.base)} has an invalid link for {self.filename}: {failure}"
            ) from None
        if is_local(url) and not is_local(self.base):
            raise PackageError(f"{shown(self.base)} links to the local file {shown(url)}")
        return url


def link_to(url: str) -> Link:
    return Link(posixpath.basename(path_of(url)), url, url, _hashes(url.partition("#")[2]))


def _hashes(text: str) -> dict[str, str]:
    return {name: digest for name, digest in parse_qsl(text) if name in HASHES}


def _known(hashes: Mapping[str, Any]) -> dict[str, str]:
    return {name: str(digest) for name, digest in hashes.items() if name in HASHES}


def links_on(page: Fetched) -> list[Link]:
    try:
        if "json" in page.content_type:
            return [_from_json(entry, page.url) for entry in safe_json.loads(decode(page.data))["files"]]
        anchors = _Anchors(page.url)
        anchors.feed(decode(page.data))
        return anchors.links
    except _MALFORMED:
        raise PackageError(f"{shown(page.url)} is not a page of a package index") from None


def _from_json(entry: Mapping[str, Any], base: str) -> Link:
    yanked, metadata = entry.get("yanked"), entry.get("core-metadata", entry.get("dist-info-metadata"))
    return Link(
        str(entry["filename"]),
        base,
        str(entry["url"]),
        _known(entry.get("hashes", {})),
        str(entry.get("requires-python") or ""),
        "" if yanked is True else str(yanked) if yanked else None,
        {} if metadata is True else _known(metadata) if metadata else None,
    )


class _Anchors(HTMLParser):
    def __init__(self, base: str) -> None:
        super().__init__()
        self._base = base
        self.links: list[Link] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        href = given.get("href")
        if tag == "base" and href and not is_local(href):
            self._base = urljoin(self._base, href)
        elif tag == "a" and href:
            metadata = given.get("data-core-metadata", given.get("data-dist-info-metadata"))
            link = Link(
                posixpath.basename(path_of(href)),
                self._base,
                href,
                _hashes(href.partition("#")[2]),
                given.get("data-requires-python", ""),
                given.get("data-yanked"),
                None if metadata in (None, "false") else _hashes(metadata or ""),
            )
            self.links.append(link)


def links_in_lock(page: Fetched) -> dict[str, Link]:
    """The wheels of Pyodide's distribution, by canonical name."""

    def link(entry: Mapping[str, Any], libraries: tuple[Link, ...] = ()) -> Link:
        href = str(entry["file_name"])
        return Link(posixpath.basename(href), page.url, href, _known(entry), libraries=libraries)

    def libraries(entry: Mapping[str, Any]) -> tuple[Link, ...]:
        names = list(entry["depends"])
        for name in names:
            if name in shared:
                names += (more for more in shared[name]["depends"] if more not in names)
        return tuple(link(shared[name]) for name in names if name in shared)

    try:
        entries = safe_json.loads(decode(page.data))["packages"]
        shared = {name: entry for name, entry in entries.items() if entry["package_type"] == "shared_library"}
        return {
            canonicalize_name(name): link(entry, libraries(entry))
            for name, entry in entries.items()
            if entry["package_type"] == "package"
        }
    except _MALFORMED:
        raise PackageError(f"{shown(page.url)} is not Pyodide's lock file") from None
