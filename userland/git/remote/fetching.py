"""One fetch: choosing refs, getting their history, moving the local refs, and telling what happened."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from userland.git.errors import GitError
from userland.git.history import is_ancestor
from userland.git.objects import NULL_ID, is_id
from userland.git.refs import HEADS, REMOTES, TAGS, is_ref_name, short_name
from userland.git.remote.addresses import Remote, connect
from userland.git.remote.refspecs import Refspec, find_in
from userland.git.remote.transport import Listing, Transport
from userland.git.repository import Repository
from userland.git.tracking import tracking_ref
from userland.versions import version_key

SUMMARY_WIDTH = 17
_NOUNS = {HEADS: "branch", TAGS: "tag", REMOTES: "remote-tracking branch"}


@dataclass(slots=True)
class FetchOptions:
    depth: int | None = None
    tags: bool | None = None
    """All of them, none, or by default those that point into what is fetched."""
    prune: bool = False
    force: bool = False
    append: bool = False
    dry_run: bool = False
    quiet: bool = False
    verbose: bool = False
    move_current: bool = False
    """Whether the branch that is checked out may be a destination."""
    merge: Sequence[str] = ()
    """With no refspec given, the remote's refs that `git pull` will merge."""
    action: str = "fetch"


@dataclass(slots=True)
class Wish:
    source: str
    id: str
    destination: str | None
    force: bool = False
    merge: bool = False
    required: bool = False
    noted: bool = True
    """It has a line in FETCH_HEAD."""


@dataclass(slots=True)
class Fetched:
    wishes: list[Wish]
    rows: list[tuple[str, str, str, str, str]] = field(default_factory=list)
    """For the user: a flag, a summary, the two names, and a remark."""

    @property
    def status(self) -> int:
        return int(any(row[0] == "!" for row in self.rows))


def _noun(name: str) -> str:
    return next((noun for prefix, noun in _NOUNS.items() if name.startswith(prefix)), "")


def _local_name(text: str | None) -> str | None:
    if not text or text.startswith("refs/"):
        return text or None
    return f"refs/{text}" if text.startswith(("heads/", "tags/", "remotes/")) else HEADS + text


def wishes_for(specs: Sequence[Refspec], listing: Listing) -> list[Wish]:
    wishes = []
    for spec in (spec for spec in specs if not spec.excludes):
        if spec.is_pattern:
            names = sorted(filter(spec.matches, listing.refs))
            wishes += [Wish(name, listing.refs[name], spec.map(name), spec.force) for name in names]
        elif found := find_in(listing.refs, spec.source or "HEAD") or [spec.source] * bool(
            is_id(spec.source)
        ):
            id = listing.refs.get(found[0], found[0])
            wishes.append(Wish(found[0], id, _local_name(spec.destination), spec.force, required=True))
        else:
            raise GitError(f"couldn't find remote ref {spec.source or 'HEAD'}")
    return [
        wish
        for wish in wishes
        if not any(spec.excludes and spec.matches(wish.source) for spec in specs)
        and (
            wish.destination is None
            or (wish.destination.startswith("refs/") and is_ref_name(wish.destination))
        )
    ]


async def download(
    repo: Repository, transport: Transport, wishes: list[Wish], depth: int | None, quiet: bool
) -> list[Wish]:
    """Get the objects, and give the wishes that were met: branches and the latest tags have priority."""
    tags = sorted((w for w in wishes if w.source.startswith(TAGS)), key=lambda w: version_key(w.source))
    spare = [wish for wish in wishes if not wish.source.startswith(TAGS)] + tags[::-1]
    await transport.fetch(
        list(dict.fromkeys(wish.id for wish in wishes if wish.required)), [wish.id for wish in spare], depth
    )
    met = [wish for wish in wishes if await repo.objects.has(wish.id)]
    left = [wish for wish in wishes if not await repo.objects.has(wish.id)]
    if needed := [wish for wish in left if wish.required]:
        raise GitError(f"the remote does not have {needed[0].source}")
    if left and not quiet:
        example = "tag " * left[0].source.startswith(TAGS) + short_name(left[0].source)
        await repo.session.warn(
            f"hint: To save requests, {len(left)} of the branches and tags were left out.\n"
            f"hint: Fetch again for more of them, or ask for one, as in 'git fetch origin {example}'."
        )
    return met


async def followed_tags(repo: Repository, listing: Listing, wishes: Sequence[Wish]) -> list[Wish]:
    """The remote's tags that are new here and point at something that is here."""
    taken = {wish.destination for wish in wishes} | (await repo.refs.all(TAGS)).keys()
    return [
        Wish(name, id, name)
        for name, id in sorted(listing.refs.items())
        if name.startswith(TAGS)
        and name not in taken
        and await repo.objects.has(listing.peeled.get(name, id))
    ]


class Fetch:
    def __init__(self, repo: Repository, remote: Remote, options: FetchOptions) -> None:
        self._repo = repo
        self._remote = remote
        self._options = options
        self._url = remote.shown.rstrip("/").removesuffix(".git") or remote.shown

    async def run(self, given: Sequence[Refspec]) -> Fetched:
        repo, options, name = self._repo, self._options, self._remote.name
        configured = [Refspec.parse(text) for text in repo.config.all(f"remote.{name}.fetch")] if name else []
        specs = list(given or configured or [Refspec(ref) for ref in options.merge or ["HEAD"]])
        follows = options.tags is None and any(spec.destination for spec in specs)
        extra = [Refspec(TAGS + "*", TAGS + "*")] * bool(options.tags)
        patterns = [pattern for spec in specs + extra for pattern in spec.patterns()]
        transport = await connect(repo, self._remote, options.quiet)
        listing = await transport.list_refs([*patterns, *options.merge, *[TAGS] * follows])
        wishes = await self._choose(specs, listing, explicit=bool(given) or not configured)
        wishes += [
            w for w in wishes_for(extra, listing) if w.destination not in {w.destination for w in wishes}
        ]
        result = Fetched(await download(repo, transport, wishes, options.depth, options.quiet))
        if follows and (tags := await followed_tags(repo, listing, wishes)):
            result.wishes += await download(repo, transport, tags, None, options.quiet)
        if options.prune:
            await self._prune(specs, listing, result)
        for wish in sorted(result.wishes, key=lambda wish: not wish.merge):
            await self._apply(wish, result)
        await self._note(result.wishes)
        await self._report(result)
        return result

    async def _choose(self, specs: list[Refspec], listing: Listing, explicit: bool) -> list[Wish]:
        repo, name, merge = self._repo, self._remote.name, self._options.merge
        wishes = wishes_for(specs, listing)
        if explicit:
            for wish in list(wishes):
                wish.merge = wish.required
                tracked = name and tracking_ref(repo, name, wish.source)
                if tracked and tracked != wish.destination:
                    wishes.append(Wish(wish.source, wish.id, tracked, force=True, noted=False))
        else:
            uncovered = (set(merge) & listing.refs.keys()) - {wish.source for wish in wishes}
            wishes += [Wish(ref, listing.refs[ref], None) for ref in sorted(uncovered)]
            for wish in wishes:
                wish.merge = wish.source in merge
                wish.required = wish.required or wish.merge or wish.source == listing.head
        current = None if repo.bare or self._options.move_current else await repo.refs.target("HEAD")
        if current and any(wish.destination == current for wish in wishes):
            raise GitError(f"refusing to fetch into branch '{current}' checked out at '{repo.work.top}'")
        return wishes

    async def _prune(self, specs: list[Refspec], listing: Listing, result: Fetched) -> None:
        refs = self._repo.refs
        for name in await refs.all():
            sources = [source for spec in specs if spec.is_pattern and (source := spec.unmap(name))]
            if sources and listing.refs.keys().isdisjoint(sources) and not await refs.target(name):
                result.rows.append(("-", "[deleted]", "(none)", short_name(name), ""))
                if not self._options.dry_run:
                    await refs.delete(name)

    async def _apply(self, wish: Wish, result: Fetched) -> None:
        repo, options, source = self._repo, self._options, short_name(wish.source)
        if not _noun(wish.source):
            source = wish.source
        if wish.destination is None:
            result.rows.append(("*", _noun(wish.source) or "branch", source, "FETCH_HEAD", ""))
            return
        old = await repo.refs.get(wish.destination)
        flag, summary, remark, reason = await self._judge(wish, old)
        if reason and not options.dry_run:
            try:
                await repo.refs.set(
                    wish.destination, wish.id, f"{options.action}: {reason}", expected=old or NULL_ID
                )
            except GitError as failure:
                await repo.session.warn(f"error: {failure}")
                flag, remark = "!", "unable to update local ref"
        if flag != "=" or options.verbose:
            result.rows.append((flag, summary, source, short_name(wish.destination), remark))

    async def _judge(self, wish: Wish, old: str | None) -> tuple[str, str, str, str]:
        """A row's flag, summary and remark, and the reason for the ref's log if it is to move."""
        repo, force = self._repo, wish.force or self._options.force
        if old == wish.id:
            return "=", "[up to date]", "", ""
        if old is None:
            noun = {"branch": "branch", "tag": "tag"}.get(_noun(wish.source), "ref")
            return "*", f"[new {noun}]", "", f"storing {noun.replace('branch', 'head')}"
        if (wish.destination or "").startswith(TAGS):
            return (
                ("t", "[tag update]", "", "updating tag")
                if force
                else ("!", "[rejected]", "would clobber existing tag", "")
            )
        ends = await repo.abbreviate(old), await repo.abbreviate(wish.id)
        if await advances(repo, old, wish.id):
            return " ", "..".join(ends), "", "fast-forward"
        return (
            ("+", "...".join(ends), "forced update", "forced-update")
            if force
            else ("!", "[rejected]", "non-fast-forward", "")
        )

    async def _note(self, wishes: list[Wish]) -> None:
        lines = []
        for wish in sorted((wish for wish in wishes if wish.noted), key=lambda wish: not wish.merge):
            noun = _noun(wish.source)
            what = f"{noun} '{short_name(wish.source)}' of " if noun else f"'{wish.source}' of "
            lines.append(
                f"{wish.id}\t{'' if wish.merge else 'not-for-merge'}\t{what * (wish.source != 'HEAD')}{self._url}\n"
            )
        if not self._options.dry_run:
            save = self._repo.directory.append if self._options.append else self._repo.directory.write
            await save("FETCH_HEAD", "".join(lines))

    async def _report(self, result: Fetched) -> None:
        if self._options.quiet or not result.rows:
            return
        room = self._repo.session.columns - SUMMARY_WIDTH - 8
        width = max(
            10,
            *(
                len(source) if len(source + local) < room and local != "FETCH_HEAD" else 0
                for _, _, source, local, _ in result.rows
            ),
        )
        lines = [
            f" {flag} {summary:{SUMMARY_WIDTH}} {source:{width}} -> {local}{remark and f'  ({remark})'}"
            for flag, summary, source, local, remark in result.rows
        ]
        await self._repo.session.warn("\n".join([f"From {self._url}", *lines]))


async def advances(repo: Repository, old: str, new: str) -> bool:
    """Whether moving a ref from `old` to `new` is a fast-forward."""
    (old_kind, old), (new_kind, new) = await repo.objects.peel(old), await repo.objects.peel(new)
    return old_kind == new_kind == "commit" and await is_ancestor(repo.objects, old, new)
