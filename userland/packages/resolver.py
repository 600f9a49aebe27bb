"""Chooses a version of everything that is needed, with resolvelib.

resolvelib cannot await, and not every browser can suspend it. So the likely pages and metadata are fetched
first, several at a time, and when it asks for anything else, that is fetched and it starts again.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from packaging.specifiers import SpecifierSet
from resolvelib import AbstractProvider, BaseReporter, ResolutionImpossible, ResolutionTooDeep
from resolvelib import Resolver as Search
from resolvelib.structs import RequirementInformation

from kernel.blocking import Wait, run_blocking
from userland.packages.console import Console
from userland.packages.errors import PackageError, Pending, settle
from userland.packages.fetcher import for_each
from userland.packages.finder import Finder
from userland.packages.installed import Distribution
from userland.packages.locations import is_local
from userland.packages.metadata import BUILT_IN
from userland.packages.release import Release
from userland.packages.requests import Order, Request
from userland.packages.supply import Supply

MAX_ROUNDS = 20_000


@dataclass(frozen=True, slots=True)
class Need:
    request: Request
    release: Release | None = None
    """The only one that will do."""


@dataclass(frozen=True, slots=True)
class Pick:
    """With extras, it stands for what they add, and needs the plain pick of the same release."""

    release: Release
    extras: frozenset[str]


@dataclass(frozen=True, slots=True)
class Strategy:
    upgrade: bool = False
    eager: bool = False
    """Upgrade dependencies too, even if what is installed would do."""
    dependencies: bool = True


Cause = RequirementInformation[Need, Pick]


class Resolver(AbstractProvider[Need, Pick, str]):
    def __init__(
        self,
        console: Console,
        finder: Finder,
        supply: Supply,
        order: Order,
        installed: Mapping[str, Distribution],
        strategy: Strategy,
    ) -> None:
        self._console = console
        self._finder = finder
        self._supply = supply
        self._order = order
        self._strategy = strategy
        self._installed = {
            name: Release(name, each.metadata.version, installed=each, metadata=each.metadata)
            for name, each in installed.items()
        }
        self._direct: dict[str, Release] = {}
        """By URL."""
        self._given: dict[str, Release] = {}
        """By name, the releases that the user gave by path or address."""
        self._needs: dict[Pick, list[Need]] = {}
        self._eager_to_build = False
        self._pause: Callable[[], None] = lambda: None
        self.requested: dict[str, int] = {}
        """The names that the user asked for, each with its place."""

    async def resolve(self) -> list[Pick]:
        roots: list[Need] = []
        for request in (request for request in self._order.requests if request.name != BUILT_IN):
            needs = await settle(partial(self._needs_for, request))
            if release := needs[0].release:
                self._given.setdefault(release.name, release)
            self.requested.setdefault(needs[0].request.name, len(self.requested))
            roots += needs
        await self._look_ahead(roots)
        while True:
            try:
                return await run_blocking(self._console.task, lambda wait: self._search(roots, wait))
            except Pending as pending:
                await pending.load()
            except ResolutionTooDeep:
                raise PackageError(
                    "These requirements allow too many combinations. Add lower bounds."
                ) from None
            except ResolutionImpossible as failure:
                if self._eager_to_build:
                    raise PackageError(await settle(partial(self._explain, failure.causes))) from None
                self._eager_to_build = True

    def _search(self, roots: list[Need], wait: Wait) -> list[Pick]:
        task = self._console.task
        self._pause = lambda: wait(task.pause()) if task.due() else None
        return list(Search(self, BaseReporter()).resolve(roots, MAX_ROUNDS).mapping.values())

    async def _look_ahead(self, needs: list[Need]) -> None:
        """Fetch what the search will ask for if its first choices hold. Failures are left for it to meet."""
        seen: set[str] = set()
        chosen: dict[str, Release | None] = {}
        following: list[Need] = []

        async def visit(name: str) -> None:
            own = [need for need in needs if need.request.name == name]
            try:
                if name not in chosen:
                    chosen[name] = await settle(lambda: next(self._releases(own), None))
                if (release := chosen[name]) is None or (release.is_source and not release.metadata):
                    return
                if not release.metadata:
                    await self._supply.describe(release)
                for extras in {need.request.extras for need in own}:
                    following.extend(self.get_dependencies(Pick(release, extras)))
            except (PackageError, Pending):
                pass

        while needs := [need for need in needs if self.identify(need) not in seen]:
            seen.update(map(self.identify, needs))
            names = {need.request.name: need for need in reversed(needs) if need.request.name not in chosen}
            for name, need in reversed(names.items()):
                if not need.release and name not in self._installed and name not in self._given:
                    await self._console.say(f"Collecting {need.request.text}")
            await for_each(dict.fromkeys(need.request.name for need in needs), visit)
            needs, following = sorted(following, key=self.identify), []

    def _needs_for(self, request: Request) -> list[Need]:
        release = None
        if request.url:
            if request.url not in self._direct:
                raise Pending(lambda: self._fetch_direct(request))
            release = self._direct[request.url]
            request = replace(request, name=release.name)
        plain = [Need(replace(request, extras=frozenset()), release)]
        return [*plain, Need(request, release)] if request.extras else plain

    async def _fetch_direct(self, request: Request) -> None:
        self._direct[request.url] = await self._supply.direct(request)

    def _specifier(self, needs: Sequence[Need]) -> SpecifierSet:
        specifier = self._order.constraints.get(needs[0].request.name, SpecifierSet())
        for need in needs:
            specifier &= need.request.specifier
        return specifier

    def _releases(self, needs: Sequence[Need]) -> Iterator[Release]:
        """Those that meet all of `needs`, best first. The index is not asked while an installed one will do."""
        name, specifier = needs[0].request.name, self._specifier(needs)
        exact = {need.release for need in needs} | {self._given.get(name)}
        if releases := [release for release in exact if release]:
            if len(releases) == 1 and specifier.contains(releases[0].version, True):
                yield releases[0]
            return
        installed = self._installed.get(name)
        if installed and not specifier.contains(installed.version, True):
            installed = None
        waiting = installed
        if installed and not (self._strategy.upgrade and (self._strategy.eager or name in self.requested)):
            waiting = None
            yield installed
        hashes = self._order.hashes.get(name, ())
        for release in self._finder.releases(name, specifier, hashes, self._eager_to_build):
            if waiting and release.version <= waiting.version:
                yield waiting
                waiting = None
            if not (installed and release.version == installed.version):
                yield release
        if waiting:
            yield waiting

    def _explain(self, causes: Iterable[Cause]) -> str:
        causes = list(causes)
        for cause in causes:
            request = cause.requirement.request
            alone = request.name not in self._order.constraints and request.name not in self._given
            if alone and not next(self._releases([cause.requirement]), None):
                wanted = request.text + (f" (from {cause.parent.release})" if cause.parent else "")
                versions = ", ".join(map(str, self._finder.versions(request.name)[-20:])) or "none"
                lines = [
                    f"Could not find a version that satisfies the requirement {wanted} (from versions: {versions})",
                    *self._finder.why_none(request.name, request.specifier),
                    f"ERROR: No matching distribution found for {request.text}",
                ]
                return "\n".join(lines)
        lines = [
            f"{f'{parent.release} depends on' if parent else 'The user requested'} {need.request.text}"
            for need, parent in causes
        ]
        for name in {cause.requirement.request.name for cause in causes} & self._order.constraints.keys():
            lines.append(f"The user requested (constraint) {name}{self._order.constraints[name]}")
        heading = "These requirements have conflicting dependencies (ResolutionImpossible):"
        return "\n    ".join([heading, *list(dict.fromkeys(lines))[:20]])

    # What resolvelib asks

    def identify(self, requirement_or_candidate: Need | Pick) -> str:
        item = requirement_or_candidate
        name, extras = (
            (item.request.name, item.request.extras)
            if isinstance(item, Need)
            else (item.release.name, item.extras)
        )
        return f"{name}[{','.join(sorted(extras))}]" if extras else name

    def get_preference(
        self,
        identifier: str,
        resolutions: Mapping[str, Pick],
        candidates: Mapping[str, Iterator[Pick]],
        information: Mapping[str, Iterator[Cause]],
        backtrack_causes: Sequence[Cause],
    ) -> Any:
        """Settle first what leaves no choice, then what caused a conflict, then the user's own, in order."""
        name, needs = identifier.partition("[")[0], [cause.requirement for cause in information[identifier]]
        is_fixed = any(need.release or "==" in str(need.request.specifier) for need in needs)
        is_cause = any(
            name in (need.request.name, parent and parent.release.name) for need, parent in backtrack_causes
        )
        return not is_fixed, not is_cause, self.requested.get(name, len(self.requested)), identifier

    def find_matches(
        self,
        identifier: str,
        requirements: Mapping[str, Iterator[Need]],
        incompatibilities: Mapping[str, Iterator[Pick]],
    ) -> Callable[[], Iterator[Pick]]:
        self._pause()
        needs, excluded = list(requirements[identifier]), set(incompatibilities[identifier])
        if not needs:
            return lambda: iter(())
        name, extras = needs[0].request.name, needs[0].request.extras
        if extras and name in requirements:
            needs += requirements[name]
        return lambda: (
            pick for each in self._releases(needs) if (pick := Pick(each, extras)) not in excluded
        )

    def is_satisfied_by(self, requirement: Need, candidate: Pick) -> bool:
        if requirement.release:
            return requirement.release is candidate.release
        return requirement.request.specifier.contains(candidate.release.version, True)

    def get_dependencies(self, candidate: Pick) -> list[Need]:
        release = candidate.release
        if release.metadata is None:
            raise Pending(lambda: self._supply.describe(release))
        if candidate not in self._needs:
            needs = (
                [Need(Request(f"{release.name}=={release.version}", release.name), release)]
                if candidate.extras
                else []
            )
            for requirement in (
                release.metadata.requires(candidate.extras) if self._strategy.dependencies else ()
            ):
                request = Request.of(requirement, self._console.task.cwd)
                if request.url and release.installed and request.name in self._installed:
                    request = replace(request, url="")
                elif is_local(request.url) and release.link:
                    raise PackageError(
                        f"{release} comes from an index, so it may not depend on {request.text}"
                    )
                needs += self._needs_for(request)
            self._needs[candidate] = needs
        return self._needs[candidate]
