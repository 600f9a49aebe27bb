"""One pass over the work tree: what differs from the index, what is untracked and what is ignored."""

from __future__ import annotations

from dataclasses import dataclass, field

from kernel.files import Stat
from userland.git.index import ASSUME_UNCHANGED, INTENT_TO_ADD, SKIP_WORK_TREE, Index
from userland.git.objects import GITLINK, Entry, Files
from userland.git.paths import ancestors, directories_of, in_order
from userland.git.pathspec import EVERYTHING, Pathspec
from userland.git.repository import Repository
from userland.git.worktree import Keep


@dataclass
class Survey:
    pathspec: Pathspec
    tracked_directories: set[str]
    changed: dict[str, Entry | None] = field(default_factory=dict)
    """What the work tree has for paths of the index that differ or are in conflict; `None` if they are gone."""
    untracked: list[str] = field(default_factory=list)
    """Files, and nested repositories with a slash at the end."""
    ignored: list[str] = field(default_factory=list)
    """Files, and directories with a slash at the end."""
    empty: list[str] = field(default_factory=list)
    """Untracked directories with nothing in them, with a slash at the end."""
    stats: dict[str, Stat] = field(default_factory=dict)

    def applied_to(self, files: Files) -> Files:
        """`files` as the work tree has them."""
        return {path: entry for path, entry in (files | self.changed).items() if entry}

    def collapsed(self, paths: list[str], apart_from: list[str] | None = None) -> list[str]:
        """Whole untracked directories in the place of their contents, unless they hold any of `apart_from`."""
        mixed = self.tracked_directories | directories_of(apart_from or ())

        def outermost(path: str) -> str:
            whole = (
                above for above in ancestors(path) if above not in mixed and self.pathspec.matches(above)
            )
            return next((above + "/" for above in whole), path)

        return in_order(set(map(outermost, paths)))


async def survey(
    repo: Repository,
    index: Index,
    pathspec: Pathspec = EVERYTHING,
    *,
    untracked: bool = False,
    enter_ignored: bool = False,
    keep: Keep = "hash",
) -> Survey:
    """Files found to match their entries are noted in `index`, which is not saved."""
    found = Survey(pathspec, directories_of([*index.files, *index.conflicts]))
    surveyor = _Surveyor(repo, index, found, untracked, enter_ignored, keep)
    await surveyor.run()
    found.untracked, found.ignored = in_order(found.untracked), in_order(found.ignored)
    return found


class _Surveyor:
    def __init__(
        self, repo: Repository, index: Index, found: Survey, untracked: bool, enter_ignored: bool, keep: Keep
    ) -> None:
        self._repo, self._work, self._index, self._found = repo, repo.work, index, found
        self._untracked, self._enter_ignored, self._keep = untracked, enter_ignored, keep
        self._unseen = set(found.pathspec.select([*index.files, *index.conflicts]))
        self._waiting = [("", False)]

    async def run(self) -> None:
        flags = self._index.flags
        self._unseen -= {path for path in flags if flags[path] & (ASSUME_UNCHANGED | SKIP_WORK_TREE)}
        while self._waiting:
            directory, ignored = self._waiting.pop()
            try:
                entries = await self._repo.task.fs.scan(f"{self._work.top}/{directory}".rstrip("/") or "/")
            except PermissionError as failure:
                await self._repo.session.warn(
                    f"warning: could not open directory '{directory}/': {failure.strerror}"
                )
                self._unseen = {path for path in self._unseen if not path.startswith(directory + "/")}
                continue
            await self._visit(directory, entries, ignored)
        self._found.changed.update(dict.fromkeys(self._unseen))

    async def _visit(self, directory: str, entries: dict[str, Stat], ignored: bool) -> None:
        found, index, unseen = self._found, self._index, self._unseen
        prefix = directory and directory + "/"
        if directory and directory not in found.tracked_directories and (not entries or ".git" in entries):
            if found.pathspec.matches(directory):
                (found.empty if not entries else found.ignored if ignored else found.untracked).append(prefix)
            return
        for name, stat in entries.items():
            path = prefix + name
            if path in unseen:
                unseen.remove(path)
                if index.is_fresh(path, stat) and not stat.is_dir and path not in index.flags:
                    continue
                if await self._compare(path, stat) or not stat.is_dir:
                    continue
            elif path in index or name == ".git":
                continue
            if self._untracked:
                hidden = ignored or (await self._work.ignores_in(directory)).ignores(path, stat.is_dir)
                self._other(path, stat, hidden)
            elif stat.is_dir and path in found.tracked_directories and found.pathspec.may_hold(path):
                self._waiting.append((path, False))

    async def _compare(self, path: str, stat: Stat) -> Entry | None:
        index = self._index
        staged = index.files.get(path)
        known = staged or index.conflicts[path][1]
        if stat.is_dir and not (known and known.mode == GITLINK):
            entry = None
        else:
            entry = await self._work.entry(path, stat, known, self._keep)
        if entry is None or entry != staged or index.flags.get(path, 0) & INTENT_TO_ADD:
            self._found.changed[path], self._found.stats[path] = entry, stat
        elif not stat.is_dir:
            index.note(path, stat)
        return entry

    def _other(self, path: str, stat: Stat, ignored: bool) -> None:
        found = self._found
        if not stat.is_dir:
            if (stat.is_file or stat.is_link) and found.pathspec.matches(path):
                (found.ignored if ignored else found.untracked).append(path)
                found.stats[path] = stat
        elif found.pathspec.may_hold(path):
            if not ignored or self._enter_ignored or path in found.tracked_directories:
                self._waiting.append((path, ignored))
            elif found.pathspec.matches(path):
                found.ignored.append(path + "/")
