"""Fetches what a lazy clone lacks, when a command first needs it."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from userland.git.errors import GitError

if TYPE_CHECKING:
    from userland.git.remote.transport import Transport
    from userland.git.repository import Repository


def promisor_for(repo: Repository, remote: str) -> Promises:
    """One serves all of a repository's lazy remotes."""
    return Promises(repo)


def deepens(repo: Repository, remote: str | None) -> bool:
    """False after a clone with `--depth`, whose history is meant to end."""
    return repo.config.flag(f"remote.{remote}.deepen")


class Promises:
    """Made for every command in a lazy clone, so it imports nothing until it is used."""

    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self._transports: dict[str, Transport] = {}

    async def fetch(self, ids: list[str], kind: str) -> None:
        await self._get(ids, lambda transport, missing: transport.supply(missing, kind), self._remotes())

    async def deepen(self, id: str) -> None:
        repo = self._repo
        if remotes := [name for name in self._remotes() if deepens(repo, name)]:
            parents = list((await repo.objects.commit(id)).parents)
            await self._get(parents, lambda transport, missing: transport.supply(missing, "commit"), remotes)
            if id in repo.objects.shallow and all([await repo.objects.has(parent) for parent in parents]):
                await repo.objects.set_shallow(repo.objects.shallow - {id})

    def _remotes(self) -> list[str]:
        config = self._repo.config
        return [name for name in config.subsections("remote") if config.flag(f"remote.{name}.promisor")]

    async def _get(
        self, ids: list[str], ask: Callable[[Transport, list[str]], Awaitable[None]], remotes: list[str]
    ) -> None:
        from userland.git.remote.addresses import connect, remotes_for

        repo, failure = self._repo, None
        for name in remotes:
            if not (ids := [id for id in ids if not await repo.objects.has(id)]):
                return
            try:
                if name not in self._transports:
                    remote = remotes_for(repo.config, name)[0]
                    self._transports[name] = await connect(repo, remote, quiet=repo.session.paged)
                await ask(self._transports[name], ids)
            except GitError as problem:
                failure = GitError(f"this needs history or files that are still on '{name}': {problem}")
        if failure and not all([await repo.objects.has(id) for id in ids]):
            raise failure
