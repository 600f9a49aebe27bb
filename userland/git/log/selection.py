"""Which commits the options and operands of `git log` and its kin mean, and in what order."""

from __future__ import annotations

from collections.abc import Callable
from typing import Self

from userland.git.dates import read_date
from userland.git.diff.options import DiffOptions
from userland.git.diff.output import select_changes
from userland.git.errors import GitError
from userland.git.history import SLOP, Walk, topological
from userland.git.mailmap import Mailmap, read_mailmap
from userland.git.objects import Commit
from userland.git.pathspec import EVERYTHING, Pathspec
from userland.git.refs import HEADS, REMOTES, TAGS
from userland.git.repository import Repository
from userland.git.revisions import NOT, Range, all_tips, matcher, require_head, split_operands
from userland.git.subcommand import Args
from userland.git.trees import differing_files

SELECTION_OPTIONS = """
    -n, --max-count=NUMBER  stop after this many commits; also -NUMBER
    --skip=NUMBER  leave out this many first
    --since=DATE, --after=DATE  only commits after DATE
    --until=DATE, --before=DATE  only commits before DATE
    --author=PATTERN  only commits whose author matches
    --committer=PATTERN  only commits whose committer matches
    --grep=PATTERN  only commits whose message matches
    --all-match  the message must match every --grep
    --invert-grep  the message must not match
    -i, --regexp-ignore-case  patterns ignore case
    -E, --extended-regexp  patterns are extended regular expressions
    -F, --fixed-strings  patterns are plain text
    -P, --perl-regexp  patterns are Perl's
    --merges  only merges
    --no-merges  no merges
    --min-parents=NUMBER  only commits with at least this many parents
    --max-parents=NUMBER  only commits with at most this many parents
    --first-parent  follow only the first parent of a merge
    --full-history  with paths, follow every parent of a merge
    --ancestry-path  only descendants of the excluded commits
    --simplify-by-decoration  only commits that a ref is on, and the first
    --no-walk  only the commits that are named
    --all  start from every ref
    --branches  start from every branch
    --tags  start from every tag
    --remotes  start from every remote branch
    --not  exclude the revisions that follow
    --topo-order  keep each line of history together
    --date-order  newest first, but no parent before its children
    --reverse  oldest first
    --left-right  mark which side of A...B a commit is on
    --parents  show each commit's parents
"""
_SETS = {"--all": "refs/", "--branches": HEADS, "--tags": TAGS, "--remotes": REMOTES}
SYNTAXES = {"extended-regexp": "EXTENDED", "fixed-strings": "FIXED", "perl-regexp": "PERL"}


def keep_places(words: list[str]) -> list[str]:
    """`--not` applies to what follows it, so it and the sets of refs are kept among the operands."""
    return [NOT if word == "--not" else f"{NOT}{word}" if word in _SETS else word for word in words]


async def read_operands(repo: Repository, args: Args, default_head: bool = True) -> tuple[Range, Pathspec]:
    words = []
    for word in args.before:
        words += await all_tips(repo, _SETS[word[1:]]) if word[:1] == NOT and word[1:] in _SETS else [word]
    revisions, paths = await split_operands(repo, words, args.after)
    if default_head and not (revisions.include or revisions.exclude) and words == args.before:
        revisions.include.append(await require_head(repo))
    return revisions, repo.pathspec(paths)


def _time(repo: Repository, args: Args, key: str) -> int | None:
    return read_date(args.get(key, ""), repo.task.kernel.now(), repo.task.env)[0] if key in args else None


def _tests(repo: Repository, args: Args) -> list[Callable[[Commit], bool]]:
    syntax = SYNTAXES.get(args.last_of(*SYNTAXES) or "", "BASIC")
    authors, committers, messages = (
        [matcher(pattern, syntax, "regexp-ignore-case" in args) for pattern in args.all(key)]
        for key in ("author", "committer", "grep")
    )
    since, until = _time(repo, args, "since"), _time(repo, args, "until")
    fewest = args.number("min-parents", 2 * ("merges" in args))
    most = args.number("max-parents", 1 if "no-merges" in args else -1)
    combine = all if "all-match" in args else any
    tests: list[tuple[object, Callable[[Commit], bool]]] = [
        (authors, lambda c: any(test(c.author.person) for test in authors)),
        (committers, lambda c: any(test(c.committer.person) for test in committers)),
        (messages, lambda c: combine(test(c.message) for test in messages) != ("invert-grep" in args)),
        (since is not None, lambda c: c.committer.time >= (since or 0)),
        (until is not None, lambda c: c.committer.time <= (until or 0)),
        (fewest, lambda c: len(c.parents) >= fewest),
        (most >= 0, lambda c: len(c.parents) <= most or c.id in repo.objects.shallow),
    ]
    return [test for wanted, test in tests if wanted]


class Selection:
    """`async for commit in selection`. History is read only as far as is needed, unless it must be sorted."""

    def __init__(
        self,
        repo: Repository,
        args: Args,
        revisions: Range,
        pathspec: Pathspec,
        diff: DiffOptions | None = None,
    ) -> None:
        self._repo, self._args, self._pathspec = repo, args, pathspec
        self._follows = "follow" in args
        if self._follows and len(pathspec.items) != 1:
            raise GitError("--follow requires exactly one pathspec")
        limit = EVERYTHING if self._follows else pathspec
        self._walk = Walk(
            repo.objects,
            revisions.include,
            revisions.exclude,
            limit,
            "first-parent" in args,
            "full-history" in args,
        )
        self._revisions = revisions
        self._since = _time(repo, args, "since")
        self._too_old = 0
        self._mailmap: Mailmap | None = None
        self._tests = _tests(repo, args)
        self._diff = (
            diff if diff and (diff.statuses or diff.pickaxe is not None or diff.grep is not None) else None
        )
        self._skip, self._left = args.number("skip", 0), args.number("max-count", -1)
        self._sorted: list[Commit] | None = None
        self._relevant: dict[str, Commit] = {}
        self._reversed: list[Commit] | None = None
        self._paths: dict[str, Pathspec] = {}

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Commit:
        if "reverse" in self._args:
            if self._reversed is None:
                self._reversed = []
                while commit := await self._next():
                    self._reversed.append(commit)
            commit = self._reversed.pop() if self._reversed else None
        else:
            commit = await self._next()
        if commit is None:
            raise StopAsyncIteration
        return commit

    def paths_for(self, commit: Commit) -> Pathspec:
        """With `--follow`, the names that the file had then."""
        return self._paths.get(commit.id, self._pathspec)

    def graph_parents(self, commit: Commit) -> list[str]:
        """The nearest ancestors that are shown."""
        parents = self._nearest(commit.id)
        return [id for id in parents if self._passes(self._relevant[id])]

    def _passes(self, commit: Commit) -> bool:
        return all(test(self._mailmap.commit(commit) if self._mailmap else commit) for test in self._tests)

    def _nearest(self, id: str) -> tuple[str, ...]:
        found = []
        for parent in self._walk.followed[id]:
            while parent not in self._relevant and self._walk.followed.get(parent):
                parent = self._walk.followed[parent][0]
            found += [parent] if parent in self._relevant else []
        return tuple(dict.fromkeys(found))

    async def _next(self) -> Commit | None:
        while self._left and (commit := await self._candidate()):
            if self._follows and not await self._follow(commit):
                continue
            if self._mailmap is None:
                self._mailmap = await read_mailmap(self._repo)
            if self._passes(commit) and await self._has_wanted_changes(commit):
                self._skip -= 1
                if self._skip < 0:
                    self._left -= 1
                    return commit
        return None

    async def _candidate(self) -> Commit | None:
        order = self._args.last_of("topo-order", "date-order") or self._args.last_of("graph")
        if not (order or self._args.last_of("no-walk", "ancestry-path", "simplify-by-decoration")):
            commit = await anext(self._walk, None)
            old = commit and self._since is not None and commit.committer.time < self._since
            self._too_old = self._too_old + 1 if old else 0
            return commit if self._too_old <= SLOP else None
        if self._sorted is None and "no-walk" in self._args and not (self._revisions.exclude or order):
            named = [await self._repo.objects.commit(id) for id in dict.fromkeys(self._revisions.include)]
            self._sorted = sorted(named, key=lambda commit: -commit.committer.time)[::-1]
        if self._sorted is None:
            commits = await (self._descendants() if "ancestry-path" in self._args else self._walk.all())
            if "simplify-by-decoration" in self._args:
                commits = await self._decorated(commits)
            self._relevant = {commit.id: commit for commit in commits}
            parents = {commit.id: self._nearest(commit.id) for commit in commits}
            self._sorted = topological(commits, parents, order in ("date-order", None))[::-1]
        return self._sorted.pop() if self._sorted else None

    async def _decorated(self, commits: list[Commit]) -> list[Commit]:
        """Those, and the merges without which the lines between them could not be drawn."""
        tips, reach = set(await all_tips(self._repo)), dict[str, frozenset[str]]()
        for commit in reversed(topological(commits, self._walk.followed)):
            sides = {reach.get(parent, frozenset()): parent for parent in self._walk.followed[commit.id]}
            needed = [side for side in sides if not any(side < other for other in sides)]
            self._walk.followed[commit.id] = tuple(sides[side] for side in needed)
            if commit.id in tips or len(needed) != 1:
                tips.add(commit.id)
                needed = [frozenset([commit.id]).union(*needed)]
            reach[commit.id] = needed[0]
        return [commit for commit in commits if commit.id in tips]

    async def _descendants(self) -> list[Commit]:
        commits, reached = await self._walk.all(), set(self._revisions.exclude)
        passed = [await self._repo.objects.commit(id) for id in self._walk.followed]
        for commit in reversed(topological(passed, self._walk.followed)):
            if not reached.isdisjoint(commit.parents):
                reached.add(commit.id)
        return [commit for commit in commits if commit.id in reached]

    async def _trees(self, commit: Commit) -> tuple[str, str]:
        """A merge counts as no change."""
        parents = await self._repo.objects.parents(commit)
        if len(parents) > 1 and "first-parent" not in self._args:
            return commit.tree, commit.tree
        return await self._repo.tree_of(parents[0] if parents else None), commit.tree

    async def _has_wanted_changes(self, commit: Commit) -> bool:
        if self._diff is None:
            return True
        old, new = await differing_files(
            self._repo.objects, *await self._trees(commit), self.paths_for(commit)
        )
        return bool(await select_changes(self._repo, old, new, self._diff))

    async def _follow(self, commit: Commit) -> bool:
        trees, path = await self._trees(commit), self._pathspec.items[0].path
        old, new = await differing_files(self._repo.objects, *trees, self._pathspec)
        self._paths[commit.id] = self._pathspec
        if path in new and not old:
            before, after = await differing_files(self._repo.objects, *trees)
            removed = {name: entry for name, entry in before.items() if name not in after}
            for change in await select_changes(self._repo, removed, new, DiffOptions()):
                if change.source:
                    self._paths[commit.id] = Pathspec([path, change.source], literal=True)
                    self._pathspec = Pathspec([change.source], literal=True)
        return bool(old or new)
