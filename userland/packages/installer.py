"""Joins the steps of an installation: resolve, download, then change the environment."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from packaging.specifiers import SpecifierSet

from userland.packages.build import Builder
from userland.packages.console import Console
from userland.packages.environment import Environment
from userland.packages.errors import PackageError
from userland.packages.fetcher import Fetcher, for_each
from userland.packages.finder import Finder
from userland.packages.installed import Distribution, installed_in
from userland.packages.release import Release
from userland.packages.requests import Order
from userland.packages.resolver import Pick, Resolver, Strategy
from userland.packages.sources import Sources
from userland.packages.supply import Supply
from userland.packages.transaction import changing

MAX_BUILD_DEPTH = 4


@dataclass(frozen=True, slots=True)
class Plan:
    releases: list[Release]
    """Those to install, by name. Each has its wheel."""
    requested: frozenset[str]


@dataclass(frozen=True, slots=True)
class Installer:
    console: Console
    fetcher: Fetcher
    sources: Sources
    build_in: Environment | None = None
    """Where source is built, if not in an environment of its own."""
    build_settings: Mapping[str, str | list[str]] | None = None
    building: tuple[str, ...] = ()
    """The builds that are waiting for this installation."""

    async def plan(self, order: Order, installed: Mapping[str, Distribution], strategy: Strategy) -> Plan:
        console = self.console
        finder = Finder(console.task, console, self.fetcher, self.sources)
        builder = Builder(console, self._provide, self.build_in, self.build_settings)
        is_hashed = not self.building and (self.sources.require_hashes or bool(order.hashes))
        supply = Supply(console, self.fetcher, builder, order.hashes if is_hashed else None)
        resolver = Resolver(console, finder, supply, order, installed, strategy)
        picks = sorted(await resolver.resolve(), key=resolver.identify)
        for pick in picks:
            await self._remark(pick, finder, order)
        releases = [pick.release for pick in picks if not pick.extras and not pick.release.installed]
        await for_each(releases, supply.wheel)
        return Plan(releases, frozenset(resolver.requested))

    async def _remark(self, pick: Pick, finder: Finder, order: Order) -> None:
        release, console = pick.release, self.console
        if pick.extras:
            for extra in sorted(pick.extras - (release.metadata.extras if release.metadata else set())):
                await console.warn(f"{release} does not provide the extra '{extra}'")
        elif release.installed:
            where = release.installed.site
            await console.say(f"Requirement already satisfied: {release.name} in {where} ({release.version})")
        elif release.link and release.link.yanked is not None:
            await console.warn(
                f"{release} is a yanked version: {release.link.yanked or 'no reason was given'}"
            )
        elif release.link:
            for request in (request for request in order.requests if request.name == release.name):
                specifier = request.specifier & order.constraints.get(request.name, SpecifierSet())
                newest = finder.newest_foreign(request.name, specifier)
                if newest and newest > release.version:
                    await console.warn(
                        f"{release.name} {newest} has no wheel for WebAssembly; using {release.version}"
                    )

    async def apply(self, plan: Plan, environment: Environment) -> list[Distribution]:
        """Gives the distributions that were replaced."""
        async with changing(self.console.task, environment) as transaction:
            present = await installed_in(self.console.task, environment)
            earlier = (present.get(release.name) for release in plan.releases)
            replaced = [old for old in earlier if old and old.site == environment.site]
            await transaction.remove(replaced, present.values())
            for release in plan.releases:
                assert release.wheel is not None
                notes = {"INSTALLER": b"pip\n"}
                notes |= {"REQUESTED": b""} if release.name in plan.requested else {}
                notes |= {"direct_url.json": json.dumps(release.origin).encode()} if release.origin else {}
                await transaction.add(release.wheel.members(environment, notes))
        return replaced

    async def _provide(self, environment: Environment, requirements: Sequence[str], title: str) -> None:
        """Install what the build of `title` needs."""
        if title in self.building or len(self.building) >= MAX_BUILD_DEPTH:
            raise PackageError(
                f"Each of these needs the next in order to be built: {', '.join([*self.building, title])}"
            )
        # A back end that had to be built would need a back end, so the wish for source stops here.
        sources = replace(self.sources, no_binary=set())
        inner = Installer(self.console.quieter(), self.fetcher, sources, building=(*self.building, title))
        order = Order(self.console.task, self.fetcher, sources)
        try:
            for text in requirements:
                order.add(text)
            plan = await inner.plan(order, await installed_in(self.console.task, environment), Strategy())
        except PackageError as failure:
            raise PackageError(f"Could not install what the build of {title} needs. {failure}") from None
        await inner.apply(plan, environment)
