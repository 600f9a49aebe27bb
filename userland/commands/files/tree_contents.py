"""Gathering the files that `tree` is to draw."""

from __future__ import annotations

from dataclasses import dataclass, field
from stat import S_IFDIR, S_IFLNK

from kernel.files import Stat
from kernel.task import Task
from kernel.text import decode
from userland.glob import fnmatch
from userland.ignore import Ignore, parse_rules
from userland.options import Arguments, CommandError
from userland.trees.walk import Entry, Walk


@dataclass(slots=True)
class Branch:
    entry: Entry
    size: int = 0
    children: list[Branch] = field(default_factory=list)
    target: str = ""
    reached: Stat | None = None
    note: str = ""
    ignore: Ignore = field(default_factory=Ignore)

    @property
    def is_dir(self) -> bool:
        return (self.reached or self.entry.stat).is_dir


class Gatherer:
    def __init__(self, task: Task, args: Arguments) -> None:
        self._fs = task.fs
        self._args = args
        self._only, self._without = (
            "|".join(args.all(key)).split("|") if key in args else [] for key in "PI"
        )
        self._levels = _positive(args.get("L"), "Invalid level, must be greater than 0.")
        self._limit = _positive(args.get("filelimit"), "Invalid limit, must be greater than 0.")
        self.failed = False

    async def gather(self, name: str) -> Branch:
        walk, top = (
            Walk(self._fs, "always" if "l" in self._args else "roots"),
            Branch(Entry(name, name, 0, 0, Stat(0))),
        )
        try:
            entries = await walk.start(name)
        except OSError:
            self.failed, top.note = True, "error opening dir"
            return top
        above = [top]
        for entry in entries:
            if entry.leaving:
                branch = above.pop()
            else:
                branch = Branch(entry, entry.stat.size, ignore=above[-1].ignore)
                if entry.kind == S_IFLNK or ("l" in self._args and await self._is_link(entry)):
                    branch.target, branch.reached = (
                        await self._fs.readlink(entry.path),
                        await self._fs.try_stat(entry.path),
                    )
                if entry.depth and not self._wanted(branch):
                    continue
                if not (entry.depth or branch.is_dir):
                    branch.note = "error opening dir"
                if entry.kind == S_IFDIR and entry.depth < self._levels and await self._enter(walk, branch):
                    above.append(branch)
                    continue
            if not ("prune" in self._args and entry.depth and entry.kind == S_IFDIR and not branch.children):
                above[-1].children.append(branch)
                above[-1].size += branch.size if "du" in self._args else 0
        return top.children[0]

    async def _is_link(self, entry: Entry) -> bool:
        return bool(entry.depth) and (await self._fs.stat(entry.path, follow=False)).is_link

    async def _enter(self, walk: Walk, branch: Branch) -> bool:
        if walk.loop(branch.entry):
            branch.note = "recursive, not followed"
            return False
        try:
            entries = await walk.enter(branch.entry)
        except OSError:
            self.failed, branch.note = True, "error opening dir"
            return False
        if "gitignore" in self._args:
            for entry in entries:
                if entry.name == ".gitignore" and entry.stat.is_file:
                    rules = parse_rules(decode(await self._fs.read_file(entry.path)))
                    branch.ignore = branch.ignore.below(branch.entry.path, rules)
        if "a" not in self._args:
            entries[:] = [entry for entry in entries if entry.name[0] != "."]
        if len(entries) > self._limit:
            branch.note = f"{len(entries)} entries exceeds filelimit, not opening dir"
            entries.clear()
        return True

    def _wanted(self, branch: Branch) -> bool:
        if self._matches(branch, self._without) or branch.ignore.ignores(branch.entry.path, branch.is_dir):
            return False
        return branch.is_dir or (
            "d" not in self._args and (not self._only or self._matches(branch, self._only))
        )

    def _matches(self, branch: Branch, patterns: list[str]) -> bool:
        ignore_case = "ignore-case" in self._args
        return any(
            fnmatch(
                branch.entry.name,
                pattern.removesuffix("/") if branch.is_dir else pattern,
                ignore_case=ignore_case,
            )
            for pattern in patterns
        )


def _positive(text: str | None, complaint: str) -> int:
    if text is not None and not (text.isascii() and text.isdigit() and len(text) < 10 and int(text)):
        raise CommandError(complaint)
    return int(text or 1 << 30)
