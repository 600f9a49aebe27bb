"""git describe."""

from userland.git.errors import GitError
from userland.git.history import Walk
from userland.git.refs import TAGS
from userland.git.repository import Repository
from userland.git.revisions import lookup
from userland.git.status import read_status
from userland.git.subcommand import Args, Subcommand
from userland.glob import fnmatch

_OPTIONS = """
    --tags  use tags without a message too
    --all  use any ref
    --match=PATTERN  use only tags that match
    --exclude=PATTERN  use no tags that match
    --exact-match  fail unless a tag is on the commit itself
    --first-parent  follow only the first parent of a merge
    --long  give the distance and the id even on a tag
    --abbrev=DIGITS  the length of the id; with 0, give only the tag
    --always  give the id if there is no tag
    --dirty[=MARK]  add MARK, by default -dirty, if there are local changes
"""
_CANDIDATES = 10


@Subcommand("describe", "[OPTION]... [COMMIT]...", _OPTIONS)
async def describe(repo: Repository, args: Args) -> int:
    if "dirty" in args and args.operands:
        raise GitError("option '--dirty' and commit-ishes cannot be used together")
    names = await _names(repo, args)
    dirty = "dirty" in args and (await read_status(repo, untracked="no")).codes()
    for word in args.operands or ["HEAD"]:
        if not (id := await lookup(repo, word, "commit")):
            raise GitError(f"Not a valid object name {word}")
        repo.session.print(
            await _describe(repo, args, names, id) + (args.get("dirty", "-dirty") if dirty else "")
        )
    return 0


async def _names(repo: Repository, args: Args) -> dict[str, str]:
    """The best name of each commit that has any: a tag with a message, and the newest of those."""
    ranked = []
    for ref, id in (await repo.refs.all("refs/" if "all" in args else TAGS)).items():
        name, commit = ref.removeprefix(TAGS), (await repo.objects.peel(id))[1]
        wanted = any(fnmatch(name, pattern) for pattern in args.all("match") or ["*"])
        if wanted and not any(fnmatch(name, pattern) for pattern in args.all("exclude")):
            tagger = (await repo.objects.tag(id)).tagger if commit != id else None
            if commit != id or args.last_of("tags", "all"):
                rank = commit != id, ref.startswith(TAGS), tagger.time if tagger else 0
                ranked.append((rank, commit, ref.removeprefix("refs/") if "all" in args else name))
    ranked.sort(key=lambda row: row[0], reverse=True)
    return {commit: name for _, commit, name in reversed(ranked)}


async def _describe(repo: Repository, args: Args, names: dict[str, str], id: str) -> str:
    digits, first_parent = args.number("abbrev", -1), "first-parent" in args
    short = await repo.abbreviate(id, None if digits < 0 else digits or 40)
    candidates = [id] if id in names else []
    if names and not candidates and "exact-match" not in args:
        async for commit in Walk(repo.objects, [id], first_parent=first_parent):
            candidates += [commit.id] if commit.id in names else []
            if len(candidates) == min(_CANDIDATES, len(names)):
                break
    if not candidates:
        if "always" in args and "exact-match" not in args:
            return short
        if "exact-match" in args:
            raise GitError(f"no tag exactly matches '{id}'")
        raise GitError(f"No tags can describe '{id}'.\nTry --always, or --tags, or create some tags.")
    distances = {
        tag: len(await Walk(repo.objects, [id], [tag], first_parent=first_parent).all()) for tag in candidates
    }
    best = min(distances, key=distances.__getitem__)
    return (
        f"{names[best]}-{distances[best]}-g{short}"
        if digits and (best != id or "long" in args)
        else names[best]
    )
