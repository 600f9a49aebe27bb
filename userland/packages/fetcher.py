"""Reads index pages and files, from the network through the gate or from the task's own files."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from kernel.files import check_gathered
from kernel.network import Policy, origin_of
from kernel.task import Task
from userland.packages.addresses import defaults
from userland.packages.errors import PackageError
from userland.packages.locations import is_local, path_of, shown
from userland.progress import ProgressBar

if TYPE_CHECKING:
    import httpx

T = TypeVar("T")
AT_ONCE = 6
_PASSING_STATUSES = (429, 500, 502, 503, 504)


class NotFound(PackageError):
    """There is nothing at this address."""


@dataclass(frozen=True, slots=True)
class Fetched:
    data: bytes
    url: str
    """Where it was in the end, which is what its links are relative to."""
    content_type: str = ""


class _Passing(Exception):
    """A failure that another try may not meet."""


class Fetcher:
    def __init__(self, task: Task, timeout: float, retries: int) -> None:
        self._task = task
        self._timeout = timeout
        self._retries = retries

    async def get(self, url: str, accept: str = "*/*", bar: ProgressBar | None = None) -> Fetched:
        if not is_local(url):
            return await asyncio.ensure_future(self._persist(url, accept, bar))
        try:
            return Fetched(await self._task.fs.read_file(path_of(url)), url)
        except (FileNotFoundError, NotADirectoryError):
            raise NotFound(f"{shown(url)} does not exist") from None

    def _client(self, url: str) -> httpx.AsyncClient:
        policy, gate = self._task.network, self._task.kernel.gate
        index, usual = policy.services.get("packages"), defaults()
        if (
            index
            and index.url == usual.index
            and policy.origins is not None
            and origin_of(url) == usual.files
        ):
            return gate.client(Policy(frozenset([usual.files])))
        return gate.client(policy, "packages")

    async def _persist(self, url: str, accept: str, bar: ProgressBar | None) -> Fetched:
        import httpx

        attempt = 0
        while True:
            try:
                return await self._request(url, accept, bar)
            except (_Passing, httpx.ReadError, httpx.RemoteProtocolError, httpx.TimeoutException) as failure:
                if attempt >= self._retries:
                    why = str(failure) or "the server stopped answering"
                    raise PackageError(f"Could not fetch {shown(url)}: {why}") from None
            except (httpx.HTTPError, httpx.InvalidURL, ValueError) as failure:
                raise PackageError(f"Could not fetch {shown(url)}: {failure}") from None
            await asyncio.sleep(min(0.25 * 2**attempt, 8))
            attempt += 1

    async def _request(self, url: str, accept: str, bar: ProgressBar | None) -> Fetched:
        request = self._client(url).stream("GET", url, headers={"Accept": accept}, timeout=self._timeout)
        async with request as response:
            answer = f"the server answered {response.status_code} {response.reason_phrase}".rstrip()
            if response.status_code in _PASSING_STATUSES:
                raise _Passing(answer)
            if not response.is_success:
                kind = NotFound if response.status_code in (404, 410) else PackageError
                raise kind(f"Could not fetch {shown(url)}: {answer}")
            data = bytearray()
            with (bar or ProgressBar(self._task, wanted=False)).showing(response.headers) as advance:
                async for block in response.aiter_bytes():
                    data += block
                    check_gathered(len(data))
                    await advance(len(block))
            final = response.extensions.get("url") or str(response.url)
            moved = shown(final) != shown(url)  # If not, keep the password for the page's relative links.
            return Fetched(bytes(data), final if moved else url, response.headers.get("content-type", ""))


async def for_each(items: Iterable[T], work: Callable[[T], Awaitable[object]]) -> None:
    """Do `work` on several items at once. The first failure stops the rest."""
    remaining = iter(items)

    async def take_turns() -> None:
        for item in remaining:
            await work(item)

    workers = [asyncio.ensure_future(take_turns()) for _ in range(AT_ONCE)]
    try:
        await asyncio.gather(*workers)
    finally:
        for worker in workers:
            worker.cancel()
