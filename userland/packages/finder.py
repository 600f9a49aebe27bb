"""Lists the releases of a project that could work here, best first, and explains why there are none."""

from __future__ import annotations

import asyncio
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name, parse_sdist_filename, parse_wheel_filename
from packaging.version import Version

from kernel.task import Task
from userland.packages import target
from userland.packages.console import Console
from userland.packages.environment import PYTHON_VERSION
from userland.packages.errors import PackageError, Pending
from userland.packages.fetcher import Fetcher, NotFound
from userland.packages.links import ACCEPT, Link, link_to, links_in_lock, links_on
from userland.packages.locations import is_local, path_of, shown, url_of
from userland.packages.release import Release
from userland.packages.sources import Sources


@dataclass(slots=True)
class Project:
    releases: list[Release] = field(default_factory=list)
    foreign: set[Version] = field(default_factory=set)
    """The versions that have wheels for other platforms."""
    other_python: dict[Version, str] = field(default_factory=dict)
    """The versions that exclude this Python, with what they ask for."""
    asked_pyodide: bool = False


class Finder:
    """Its plain methods raise `Pending` for pages that it has not read."""

    def __init__(self, task: Task, console: Console, fetcher: Fetcher, sources: Sources) -> None:
        self._task = task
        self._console = console
        self._fetcher = fetcher
        self._sources = sources
        self._projects: dict[str, Project | PackageError] = {}
        self._loose_links: list[Link] | None = None
        self._pyodide_links: dict[str, Link] | None = None
        self._shared_pages = asyncio.Lock()

    def releases(
        self, name: str, specifier: SpecifierSet, hashes: Collection[str] = (), eager_to_build: bool = False
    ) -> list[Release]:
        """One for each version that matches.

        Compiled code seldom builds here, so for such a project wheels of any age come before source. If it has
        a wheel at all, its source is offered only with `eager_to_build`: it is better to find other versions
        of whatever needs it.
        """
        project = self._project(name)
        matching = self._matching(project, specifier, hashes)
        compiled = self._sources.takes(name, wheel=True) and self.newest_foreign(name, specifier) is not None
        if (compiled or not matching) and self._sources.pyodide and not project.asked_pyodide:
            raise Pending(lambda: self._ask_pyodide(name, project))
        if compiled or self._sources.prefer_binary:
            matching.sort(key=lambda release: release.is_source)
        if compiled and not eager_to_build and not all(release.is_source for release in project.releases):
            return [release for release in matching if not release.is_source]
        for release in matching:
            release.compiled = compiled and release.is_source
        return matching

    def _matching(self, project: Project, specifier: SpecifierSet, hashes: Collection[str]) -> list[Release]:
        usable = [release for release in project.releases if not release.problem]
        is_pinned = any(part.operator in ("==", "===") and "*" not in part.version for part in specifier)
        usable = [release for release in usable if is_pinned or not _is_yanked(release)]
        versions = set(specifier.filter({release.version for release in usable}, self._sources.pre or None))
        usable = [release for release in usable if release.version in versions]
        # Should no file have a wanted hash, the download will say which hash it has.
        usable = [release for release in usable if _may_have(release, hashes)] or usable
        usable = [release for release in usable if not _is_yanked(release)] or usable
        usable.sort(key=lambda release: (release.version, release.fit), reverse=True)
        return list({release.version: release for release in reversed(usable)}.values())[::-1]

    def newest_foreign(self, name: str, specifier: SpecifierSet) -> Version | None:
        """The newest match that has wheels only for other platforms, unless one as new has a wheel for this."""
        project = self._project(name)
        newest = max(specifier.filter(project.foreign), default=None)
        ours = (release.version for release in project.releases if not release.is_source)
        return None if newest and any(version >= newest for version in specifier.filter(ours)) else newest

    def versions(self, name: str) -> list[Version]:
        return sorted(
            {release.version for release in self._project(name).releases if not _is_yanked(release)}
        )

    def why_none(self, name: str, specifier: SpecifierSet) -> list[str]:
        """Reasons, beyond the list of versions, for which nothing matches."""
        project, sources = self._project(name), self._sources
        reasons = []
        if not sources.indexes and not sources.no_index:
            reasons.append(
                "No package index is set up here. Give one with --index-url, or files with --find-links."
            )
        if version := max(specifier.filter(project.other_python), default=None):
            wanted = project.other_python[version]
            reasons.append(f"{name} {version} requires Python {wanted}, and this is {PYTHON_VERSION}.")
        if version := self.newest_foreign(name, specifier):
            reasons.append(
                f"{name} {version} has compiled code, and no wheel for WebAssembly ({target.PLATFORM})."
            )
        for release in project.releases:
            if specifier.contains(release.version, True) and (release.problem or _is_yanked(release)):
                reasons.append(release.problem or f"{release} is yanked: only an exact version selects it.")
        return list(dict.fromkeys(reasons))

    def _project(self, name: str) -> Project:
        project = self._projects.get(name)
        if project is None:
            raise Pending(lambda: self._load(name))
        if isinstance(project, PackageError):
            raise project
        return project

    async def _load(self, name: str) -> None:
        try:
            links = list(await self._loose())
            for index in self._sources.indexes:
                page = f"{index}/{name}/index.html" if is_local(index) else f"{index}/{name}/"
                try:
                    links += links_on(await self._fetcher.get(page, ACCEPT))
                except NotFound:
                    pass
            project = Project()
            await self._add(name, project, links)
            self._projects[name] = project
        except PackageError as failure:
            hint = f"\nCheck the name {name!r} too: a browser may be barred from reading “not found”."
            self._projects[name] = PackageError(f"{failure}{hint}") if "CORS" in str(failure) else failure

    async def _loose(self) -> list[Link]:
        async with self._shared_pages:
            if self._loose_links is None:
                self._loose_links = [link for url in self._sources.find_links for link in await self._at(url)]
        return self._loose_links

    async def _at(self, url: str) -> list[Link]:
        if is_local(url):
            stat = await self._task.fs.try_stat(path_of(url))
            if stat is None:
                await self._console.warn(f"Location '{shown(url)}' is ignored: it does not exist.")
                return []
            if stat.is_dir:
                return [
                    link_to(url_of(name, path_of(url))) for name in await self._task.fs.list(path_of(url))
                ]
        if path_of(url).endswith((".whl", ".tar.gz", ".zip")):
            return [link_to(url)]
        return links_on(await self._fetcher.get(url, "text/html"))

    async def _ask_pyodide(self, name: str, project: Project) -> None:
        async with self._shared_pages:
            if self._pyodide_links is None:
                try:
                    lock = await self._fetcher.get(f"{self._sources.pyodide}/pyodide-lock.json")
                    self._pyodide_links = links_in_lock(lock)
                except PackageError as failure:
                    self._pyodide_links = {}
                    await self._console.warn(f"Going on without Pyodide's packages. {failure}")
        if name in self._pyodide_links and not project.asked_pyodide:
            await self._add(name, project, [self._pyodide_links[name]])
        project.asked_pyodide = True

    async def _add(self, name: str, project: Project, links: Iterable[Link]) -> None:
        for link in links:
            if self._task.due():
                await self._task.pause()
            is_wheel = link.filename.endswith(".whl")
            try:
                if is_wheel:
                    found, version, build, tags = parse_wheel_filename(link.filename)
                else:
                    (found, version), build, tags = parse_sdist_filename(link.filename), (), frozenset()
            except ValueError:  # An egg, an installer, or a version from before there were rules for them.
                continue
            if canonicalize_name(found) != name or "/" in link.filename:
                continue
            rank = target.rank(tags)
            if not target.supports(link.requires_python):
                project.other_python[version] = link.requires_python
            elif is_wheel and not rank:
                if all(tag.platform != "any" for tag in tags):
                    project.foreign.add(version)
            elif self._sources.takes(name, is_wheel):
                project.releases.append(Release(name, version, link, (rank, build)))


def _is_yanked(release: Release) -> bool:
    return release.link is not None and release.link.yanked is not None


def _may_have(release: Release, hashes: Collection[str]) -> bool:
    listed = release.link.hashes if release.link else {}
    return not hashes or not listed or any(f"{name}:{digest}" in hashes for name, digest in listed.items())
