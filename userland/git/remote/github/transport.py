"""GitHub as a remote: decides how much to fetch, and takes a push through its steps."""

import math
from collections.abc import Sequence
from itertools import takewhile

from userland.git.errors import GitError, Refusal
from userland.git.index import Index
from userland.git.objects import NULL_ID, Commit, Files
from userland.git.refs import HEADS, REMOTES, TAGS, LogEntry, short_name
from userland.git.remote.addresses import Remote
from userland.git.remote.github.api import Api, ApiError, Unreachable, understanding
from userland.git.remote.github.download import Download
from userland.git.remote.github.lazy import Source, promise_files
from userland.git.remote.github.refs import RemoteRefs
from userland.git.remote.promisor import deepens, promisor_for
from userland.git.remote.requests import Progress
from userland.git.remote.transport import PUSHED, WHOLE_HISTORY, Listing, Update
from userland.git.repository import Repository
from userland.git.tracking import origin_of

LAG = 60
"""For this many seconds after a ref has advanced, a read that gives its former value is taken to be stale."""
_MAX_SPARE_REQUESTS = 200


def _is_news(entry: LogEntry) -> bool:
    return entry.message == PUSHED or entry.message.endswith(": fast-forward")


class GitHub:
    def __init__(self, repo: Repository, remote: Remote, api: Api, quiet: bool) -> None:
        self._repo = repo
        self._remote = remote
        self._api = api
        self._quiet = quiet
        self._refs = RemoteRefs(api)
        self._download = Download(repo, api, quiet)
        self._listed: set[str] = set()
        self._large = False

    async def list_refs(self, patterns: Sequence[str], pushing: bool = False) -> Listing:
        objects, everything = self._repo.objects, "refs/" in patterns
        if pushing and not self._api.has_token:
            raise GitError(f"pushing to '{self._api.url}' needs a GitHub token: add one in Settings")
        with understanding():
            listing = await self._refs.read(patterns)
            tags = {
                name: id for name, id in listing.refs.items() if id in self._refs.annotated and not pushing
            }
            listing.peeled = {
                name: (await objects.peel(id))[1] for name, id in tags.items() if await objects.has(id)
            }
            if len(listing.peeled) < len(tags):
                await self._refs.peel(listing, 10_000 if everything else 100)
            if pushing and len(listing.refs) == 1:
                [(name, id)] = listing.refs.items()
                if not await objects.has(id) and await self._refs.is_seed(name, id):
                    listing.refs.clear()
        await self._correct(listing, patterns)
        self._listed = set(listing.refs.values())
        if listing.head in listing.refs:
            listing.refs = {"HEAD": listing.refs[listing.head or ""], **listing.refs}
        return listing

    async def _correct(self, listing: Listing, patterns: Sequence[str]) -> None:
        """Trust what was pushed or fetched just now over a read that shows the time before it."""
        repo, remote = self._repo, self._remote.name or ""
        if f"remote.{remote}.pushurl" in repo.config or len(repo.config.all(f"remote.{remote}.url")) > 1:
            return  # The log may tell of a push that went somewhere else.
        recently = repo.task.kernel.now() // 10**9 - LAG
        for tracked, latest in (await repo.refs.all(f"{REMOTES}{remote}/") if remote else {}).items():
            name = (origin_of(repo, tracked) or ("", ""))[1]
            listed = listing.refs.get(name, NULL_ID)
            if listed == latest or not any(
                name == p or (p[-1] == "/" and name.startswith(p)) for p in patterns
            ):
                continue
            moves = takewhile(
                lambda entry: _is_news(entry) and entry.who.time > recently, await repo.refs.log(tracked)
            )
            if any(entry.old == listed for entry in moves):
                listing.refs[name] = latest
                await repo.session.warn(
                    f"warning: GitHub's answer about '{short_name(name)}' is stale: it had {latest[:7]} "
                    "moments ago, which is used instead"
                )

    # Fetching

    @property
    def _lazy(self) -> bool:
        return self._repo.config.flag(f"remote.{self._remote.name}.promisor")

    async def fetch(self, wanted: Sequence[str], spare: Sequence[str], depth: int | None) -> None:
        repo, download = self._repo, self._download
        spare = [
            id
            for id in dict.fromkeys(spare)
            if id not in wanted and (depth or not await repo.objects.has(id))
        ]
        with understanding():
            tips = await self._commits_of(wanted)
            finished = await download.gather(tips, depth, math.inf if depth else 1)
            little = len(download.commits) + len(spare) <= (20 if self._api.has_token else 5)
            first = tips and tips[0] in download.commits and not await repo.refs.all("refs/")
            self._large = bool(first and await download.is_large(tips[0]))
            if not self._lazy and (self._large or not (finished and little)):
                await self._become_lazy(depth)
            if self._lazy:
                spare = await self._affordable(spare)
            others = await self._commits_of(spare)
            if not depth:
                await download.glimpse([id for id in others if not await repo.objects.has(id)])
            bounded = self._lazy and deepens(repo, self._remote.name) and not depth
            if not await download.gather(tips + others, depth, 0 if bounded else math.inf) and not bounded:
                raise GitError(
                    f"GitHub does not have all of the history that was asked of {self._api.project}"
                )
            await download.save(self._lazy)

    async def promise(self, index: Index, commit: str, directory: str) -> tuple[Files, str | None]:
        """For a clone into `directory`: the files that it must write, and the source of any that are promised."""
        repo, api = self._repo, self._api
        if not (self._large and self._lazy):
            return await repo.files_of(commit), None
        with understanding():
            await self._download.trees([(await repo.objects.commit(commit)).tree], lazy=True)
        source, sizes = Source(api.base, api.project, commit, directory), self._download.blobs.sizes
        return await promise_files(repo, index, await repo.files_of(commit), sizes, source), str(source)

    async def _commits_of(self, ids: Sequence[str]) -> list[str]:
        """Tags among `ids` are gathered on the way."""
        objects, annotated = self._repo.objects, self._refs.annotated
        tags = [id for id in ids if id in annotated and not await objects.has(id)]
        return [id for id in ids if id not in annotated] + await self._download.tags(tags)

    async def _affordable(self, spare: list[str]) -> list[str]:
        """As many as leave most of the hour's requests for work."""
        budget, chosen = min(self._api.remaining // 3, _MAX_SPARE_REQUESTS), []
        for id in spare:
            cost = 0 if id in self._download.commits else 2 if id in self._refs.annotated else 1
            if cost <= budget:
                budget -= cost
                chosen.append(id)
        return chosen

    async def _become_lazy(self, depth: int | None) -> None:
        """Record that this remote supplies what is missing. Where that cannot be done, everything is fetched."""
        repo, name = self._repo, self._remote.name
        if name is None or repo.config.choice(f"remote.{name}.promisor") == "false":
            return
        deepen = str(depth == WHOLE_HISTORY or not (depth or repo.objects.shallow)).lower()
        settings = {"promisor": "true", "partialclonefilter": "blob:none", "deepen": deepen}
        try:
            await repo.set_config({f"remote.{name}.{key}": value for key, value in settings.items()})
        except Refusal:
            return
        repo.objects.promisor = repo.objects.promisor or promisor_for(repo, name)

    async def supply(self, ids: list[str], kind: str) -> None:
        objects, download = self._repo.objects, self._download
        with understanding():
            for each in [kind] if kind else ["commit", "blob", "tree", "tag"]:
                if not (ids := [id for id in ids if not await objects.has(id)]):
                    break
                if each == "blob":
                    await download.blobs.fetch(ids, reversed(objects.commits_read()))
                elif each == "tree":
                    await download.trees(ids, lazy=True)
                else:
                    tips = ids if each == "commit" else await download.tags(ids)
                    await download.gather(tips, None if deepens(self._repo, self._remote.name) else 1, 0)
                    await download.save(lazy=True)

    # Pushing

    async def holds(self, commit: str) -> bool:
        with understanding():
            return commit in self._listed or await self._api.find(f"/git/commits/{commit}") is not None

    async def push(self, updates: Sequence[Update], commits: Sequence[Commit], atomic: bool) -> None:
        with understanding():
            try:
                renamed = await self._upload(updates, commits)
            except ApiError as failure:
                branches = [update.name for update in updates if update.name.startswith(HEADS)]
                if failure.code != 409 or "empty" not in failure.reason:
                    raise
                if not branches:
                    raise GitError(
                        "GitHub's API needs a branch in a repository before it takes tags"
                    ) from None
                default = HEADS + (await self._api.about())["default_branch"]
                await self._refs.seed(default if default in branches else branches[0])
                renamed = await self._upload(updates, commits)
            for update in updates:
                await self._reconcile(update, renamed.get(update.new))
            try:
                if atomic and len(updates) > 1:
                    await self._refs.swap(updates)
                else:
                    for update in updates:
                        await self._refs.move(update)
            except Unreachable as failure:
                advice = "hint: The push may have arrived. Pushing again is safe, and repeats nothing."
                raise GitError(f"{failure}\n{advice}") from None

    async def _upload(self, updates: Sequence[Update], commits: Sequence[Commit]) -> dict[str, str]:
        from userland.git.remote.github.upload import Upload

        upload = Upload(self._repo, self._api)
        progress = Progress(self._repo.task, "Writing commits", len(commits), self._quiet)
        for commit in commits:
            await upload.commit(commit)
            await progress.advance()
        for update in updates:
            if not update.deletes:
                await upload.tag(update.new)
        await self._repo.objects.flush()
        return upload.renamed

    async def _reconcile(self, update: Update, theirs: str | None) -> None:
        """Take over GitHub's ids before its ref moves, so that no interruption can leave two copies of a commit."""
        if theirs is None:
            return
        refs, ours, update.new = self._repo.refs, update.new, theirs
        note = f"warning: GitHub stored {ours[:7]} as {theirs[:7]}, with the same files"
        if update.source.startswith((HEADS, TAGS, "HEAD")) and await refs.get(update.source) == ours:
            await refs.set(update.source, theirs, "push: take GitHub's id", expected=ours)
            note += f"; '{short_name(update.source)}' now points there"
        await self._repo.session.warn(note)
