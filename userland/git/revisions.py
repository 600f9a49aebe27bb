"""The syntax of revisions and ranges, as gitrevisions(7) gives it."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from userland.git.dates import read_date
from userland.git.errors import GitError, UnknownRevision
from userland.git.history import Walk, merge_bases
from userland.git.objects import NULL_ID, is_id
from userland.git.pathspec import from_top
from userland.git.refs import HEADS, short_name
from userland.git.repository import Repository
from userland.git.tracking import upstream_of
from userland.git.trees import entry_at

_STEP = r"\^\{([^}]*)\}|([~^])([0-9]{0,9})"
_REVISION = re.compile(rf"((?:[^~^:{{]|\{{[^}}]*\}})+)((?:{_STEP})*)(?::(?P<path>.*))?", re.DOTALL)


async def lookup(repo: Repository, text: str, kind: str = "") -> str | None:
    """The id of the object that `text` names. With `kind`, of what that leads to, such as a tag's commit."""
    id = await _object(repo, text)
    return await _peel(repo, id, kind) if id and kind else id


async def resolve(repo: Repository, text: str, kind: str = "commit") -> str:
    """As `lookup`, for a revision that must exist."""
    if id := await lookup(repo, text, kind):
        return id
    raise UnknownRevision(text)


async def full_ref_name(repo: Repository, text: str) -> str | None:
    """The ref that `text` names, which may be `@{upstream}` or `@{-1}`."""
    if found := re.fullmatch(r"(?i)(.*)@\{(?:u|upstream|push)\}", text):
        branch = await repo.branch() if found[1] in ("", "HEAD", "@") else found[1]
        if branch is None:
            raise GitError("HEAD does not point to a branch")
        if not (upstream := upstream_of(repo, branch)):
            raise GitError(f"no upstream configured for branch '{branch}'")
        return upstream
    return await repo.refs.expand("HEAD" if text == "@" else await expand_previous(repo, text))


async def expand_previous(repo: Repository, text: str) -> str:
    """For `-` and `@{-N}`, the branch or commit that was checked out then; otherwise `text`."""
    if found := re.fullmatch(r"-|@\{-([1-9][0-9]{0,8})\}", text):
        moves = (
            re.match(r"checkout: moving from (\S+) to ", entry.message)
            for entry in await repo.refs.log("HEAD")
        )
        names = [move[1] for move in moves if move]
        return next(iter(names[int(found[1] or 1) - 1 :]), text)
    return text


def matcher(pattern: str, syntax: str = "EXTENDED", ignore_case: bool = False) -> Callable[[str], bool]:
    """A test of whether a user's regular expression matches within any line of a text."""
    from userland import regex

    try:
        flags = regex.MULTILINE | (regex.IGNORE_CASE if ignore_case else 0)
        return regex.compile(pattern, regex.Syntax[syntax], flags).test
    except regex.RegexError as failure:
        raise GitError(f"command line, '{pattern}': {failure}") from None


async def all_tips(repo: Repository, prefix: str = "refs/") -> list[str]:
    """The commits that the refs under `prefix` lead to; for all refs, HEAD too."""
    named = [id for name, id in (await repo.refs.all(prefix)).items() if not name.startswith("refs/replace/")]
    ids = [*named, await repo.head() if prefix == "refs/" else None]
    peeled = [await repo.objects.peel(id) for id in ids if id]
    return [id for kind, id in peeled if kind == "commit"]


async def _object(repo: Repository, text: str) -> str | None:
    if text.startswith(":/"):
        return await _search(repo, await all_tips(repo), text[2:])
    if found := re.fullmatch(r":(?:([0-3]):)?(.+)", text, re.DOTALL):
        index, path, stage = await repo.index(), _path(repo, found[2]), int(found[1] or 0)
        entry = index.conflicts.get(path, (None, None, None))[stage - 1] if stage else index.files.get(path)
        return entry.id if entry else None
    if not (found := _REVISION.fullmatch(text)):
        return None
    id = await _name(repo, found[1])
    for braced, sign, digits in re.findall(_STEP, found[2]):
        if id and sign:
            id = await _ancestor(repo, id, sign, int(digits or 1))
        elif id and braced.startswith("/"):
            id = await _search(repo, [await resolve(repo, id)], braced[1:])
        elif id:
            id = await _peel(repo, id, braced)
    if id and found["path"] is not None and (id := await _peel(repo, id, "tree")):
        entry = await entry_at(repo.objects, id, _path(repo, found["path"]))
        return entry.id if entry else None
    return id


def _path(repo: Repository, text: str) -> str:
    return from_top(text, repo.prefix, repo.work.top) if text.startswith(("./", "../")) else text


async def _name(repo: Repository, name: str) -> str | None:
    if is_id(name.lower()):
        return name.lower()
    if ref := await full_ref_name(repo, name):
        return await repo.refs.get(ref)
    if found := re.fullmatch(r"(.*)@\{([^-].*)\}", name):
        ref = await full_ref_name(repo, found[1]) if found[1] else (await repo.refs.follow("HEAD"))[0]
        return await _from_log(repo, ref, found[2]) if ref else None
    if found := re.fullmatch(r"(?:.+-g)?([0-9a-f]{4,40})", (await expand_previous(repo, name)).lower()):
        ids = await repo.objects.starting_with(found[1])
        if len(ids) > 1:
            ids = {id for id in ids if (await repo.objects.peel(id))[0] == "commit"}
            if len(ids) != 1:
                raise GitError(f"short object ID {name} is ambiguous")
        return next(iter(ids), None)
    return None


async def _from_log(repo: Repository, ref: str, which: str) -> str | None:
    log = await repo.refs.log(ref)
    if not log:
        return None
    if not re.fullmatch("[0-9]{1,8}", which):
        time = read_date(which, repo.task.kernel.now(), repo.task.env)[0]
        return next((entry.new for entry in log if entry.who.time <= time), log[-1].new)
    ids = [entry.new for entry in log] + [log[-1].old] * (log[-1].old != NULL_ID)
    if int(which) >= len(ids):
        raise GitError(f"log for '{short_name(ref)}' only has {len(log)} entries")
    return ids[int(which)]


async def _ancestor(repo: Repository, start: str, sign: str, number: int) -> str | None:
    id = await _peel(repo, start, "commit")
    steps, place = (number, 0) if sign == "~" else (min(number, 1), number - 1)
    for _ in range(steps):
        if id is None:
            break
        parents = await repo.objects.parents(await repo.objects.commit(id))
        id = parents[place] if place < len(parents) else None
    return id


async def _peel(repo: Repository, id: str, wanted: str) -> str | None:
    if not repo.objects.promisor and not await repo.objects.find(id):
        return None
    if wanted in ("tag", "object"):
        return id if wanted in ("object", (await repo.objects.read(id))[0]) else None
    kind, id = await repo.objects.peel(id)
    if (kind, wanted) == ("commit", "tree"):
        return await repo.tree_of(id)
    return id if wanted in ("", kind) else None


async def _search(repo: Repository, tips: list[str], pattern: str) -> str | None:
    matches = matcher(pattern)
    async for commit in Walk(repo.objects, tips):
        if matches(commit.message):
            return commit.id
    return None


@dataclass
class Range:
    """What a list of revisions adds up to."""

    include: list[str] = field(default_factory=list)
    exclude: list[str] = field(default_factory=list)
    left: list[str] = field(default_factory=list)
    """The first ends of symmetric differences."""

    async def add(self, repo: Repository, text: str, negated: bool = False, kind: str = "commit") -> bool:
        """Take in one word, if it is a revision or a range."""
        wanted, unwanted = (self.exclude, self.include) if negated else (self.include, self.exclude)
        if found := re.fullmatch(r"(.*?)(\.\.\.?)(.*)", text):
            one, other = (
                await lookup(repo, found[1] or "HEAD", "commit"),
                await lookup(repo, found[3] or "HEAD", "commit"),
            )
            if one and other and text != "..":
                symmetric = found[2] == "..."
                unwanted += await merge_bases(repo.objects, one, other) if symmetric else [one]
                wanted += [one, other] if symmetric else [other]
                self.left += [one] if symmetric else []
                return True
        if (found := re.fullmatch(r"(.+)\^([!@-])", text)) and (id := await lookup(repo, found[1], "commit")):
            parents = await repo.objects.parents(await repo.objects.commit(id))
            wanted += parents if found[2] == "@" else [id]
            unwanted += {"@": (), "!": parents, "-": parents[:1]}[found[2]]
            return True
        if id := await lookup(repo, text.removeprefix("^"), kind):
            (unwanted if text.startswith("^") else wanted).append(id)
        return id is not None


NOT = "^"
"""Stands for `--not` among the operands, where its place matters."""


async def split_operands(
    repo: Repository, before: list[str], after: list[str] | None, kind: str = "commit"
) -> tuple[Range, list[str]]:
    """The revisions that a command line starts with, and the paths that follow them."""
    revisions, negated = Range(), False
    for at, word in enumerate(before):
        if word == NOT:
            negated = not negated
        elif not await revisions.add(repo, word, negated, kind):
            if after is not None:
                raise GitError(f"bad revision '{word}'")
            await require_paths(repo, before[at:])
            return revisions, before[at:]
    return revisions, after or []


async def require_paths(repo: Repository, words: list[str]) -> None:
    """Without `--`, a path must exist, so that a mistyped revision is not taken for one."""
    for word in words:
        if not re.search(r"\A:[/!^(]|[*?\[]", word) and not await repo.task.fs.try_stat(word, follow=False):
            if found := re.fullmatch(r"([^:]*):(.+)", word):
                if not found[1] or await lookup(repo, found[1]):
                    raise GitError(f"path '{found[2]}' does not exist in '{found[1] or 'the index'}'")
                raise GitError(f"invalid object name '{found[1]}'.")
            raise GitError(f"bad object {word}") if is_id(word) else UnknownRevision(word)


async def require_head(repo: Repository) -> str:
    if head := await repo.head():
        return head
    branch = (await repo.refs.target("HEAD") or "").removeprefix(HEADS)
    raise GitError(f"your current branch '{branch}' does not have any commits yet")
