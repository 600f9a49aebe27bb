"""What `git status` knows, as records."""

from __future__ import annotations

from dataclasses import dataclass

from userland.git.diff.changes import FileChange, compare, configured_similarity
from userland.git.index import INTENT_TO_ADD, Index, Stages
from userland.git.objects import Files
from userland.git.paths import in_order
from userland.git.pathspec import EVERYTHING, Pathspec
from userland.git.repository import Repository
from userland.git.survey import Survey, survey

CONFLICTS = {
    (True, False, False): ("DD", "both deleted"),
    (False, True, False): ("AU", "added by us"),
    (True, True, False): ("UD", "deleted by them"),
    (False, False, True): ("UA", "added by them"),
    (True, False, True): ("DU", "deleted by us"),
    (False, True, True): ("AA", "both added"),
    (True, True, True): ("UU", "both modified"),
}


def conflict_kind(stages: Stages) -> tuple[str, str]:
    """Its two letters, and its words."""
    return CONFLICTS[bool(stages[0]), bool(stages[1]), bool(stages[2])]


@dataclass
class Status:
    """Paths are from the top of the work tree, in order. A directory's ends in a slash."""

    branch: str | None
    head: str | None
    staged: list[FileChange]
    unstaged: list[FileChange]
    conflicts: dict[str, Stages]
    untracked: list[str]
    ignored: list[str]

    def codes(self) -> dict[str, str]:
        """The two letters of `git status --short` for each tracked path that has changed."""
        codes = {change.path: change.status + " " for change in self.staged}
        for change in self.unstaged:
            codes[change.path] = codes.get(change.path, " ")[0] + change.status
        codes.update((path, conflict_kind(stages)[0]) for path, stages in self.conflicts.items())
        return {path: codes[path] for path in in_order(codes)}


def merged_part(files: Files, index: Index, pathspec: Pathspec) -> Files:
    """Those of `files` that match, and are not in conflict."""
    if pathspec.everything and not index.conflicts:
        return files
    return {path: files[path] for path in pathspec.select(files) if path not in index.conflicts}


def unstaged_sides(index: Index, found: Survey) -> tuple[Files, Files]:
    """The index's and the work tree's versions of the files that differ, apart from conflicts."""
    paths = [path for path in found.changed if path in index.files]
    intended = {path for path in paths if index.flags.get(path, 0) & INTENT_TO_ADD and found.changed[path]}
    before = {path: index.files[path] for path in paths if path not in intended}
    return before, {path: entry for path in paths if (entry := found.changed[path])}


async def read_status(
    repo: Repository,
    pathspec: Pathspec = EVERYTHING,
    untracked: str = "normal",
    *,
    ignored: bool = False,
    renames: bool = True,
    index: Index | None = None,
) -> Status:
    """`untracked` is `no`, `normal` (whole directories as one) or `all`. An `index` that is given is not saved."""
    own_index = index is None
    index = index or await repo.index()
    found = await survey(
        repo, index, pathspec, untracked=untracked != "no", enter_ignored=ignored and untracked == "all"
    )
    head, staged = await repo.head(), list[FileChange]()
    if index.tree != (tree := await repo.tree_of(head)):
        committed = merged_part(await repo.files_of(head, pathspec), index, pathspec)
        similarity = configured_similarity(repo, "status") if renames else None
        staged = await compare(repo, committed, merged_part(index.staged(), index, pathspec), similarity)
        if head and pathspec.everything and committed == index.files and not index.conflicts:
            index.note_tree(tree)
    if own_index and repo.task.env.get("GIT_OPTIONAL_LOCKS") != "0":
        await index.save_refreshed()
    others, hidden = found.untracked, found.ignored if ignored else []
    if untracked == "normal":
        others, hidden = found.collapsed(others), found.collapsed(hidden, others)
        others = [path for path in others if path.rstrip("/") not in index]
    conflicts = {path: index.conflicts[path] for path in in_order(pathspec.select(index.conflicts))}
    before, after = unstaged_sides(index, found)
    unstaged = await compare(repo, before, after, None)
    return Status(await repo.branch(), head, staged, unstaged, conflicts, others, hidden)
