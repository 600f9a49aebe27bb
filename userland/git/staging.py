"""Staging files from the work tree, and unstaging them."""

from collections.abc import Iterable

from userland.git.checkout import check_paths, drop_displaced
from userland.git.errors import GitError, Refusal
from userland.git.index import Index
from userland.git.objects import Entry, Files
from userland.git.pathspec import EVERYTHING, Pathspec
from userland.git.repository import Repository
from userland.git.survey import Survey, survey
from userland.git.trees import differing_paths
from userland.git.worktree import Keep


async def read_untracked(
    repo: Repository, found: Survey, paths: Iterable[str], keep: Keep = "store"
) -> Files:
    """Entries for untracked paths of a survey. A nested repository becomes a submodule entry."""
    files = {}
    for listed in paths:
        path = listed.rstrip("/")
        stat = found.stats.get(path) or await repo.work.stat(path)
        entry = stat and await repo.work.entry(path, stat, None, keep)
        if not entry:
            raise Refusal(f"'{listed}' does not have a commit checked out\nfatal: adding files failed", 128)
        files[path] = entry
    check_paths(files)
    return files


def record(index: Index, found: Survey, changes: dict[str, Entry | None]) -> None:
    """Put what a survey saw in the index, which is not saved."""
    for path, entry in changes.items():
        index.put(path, entry, found.stats.get(path))
    drop_displaced(index, (path for path, entry in changes.items() if entry))


async def stage(
    repo: Repository, index: Index, pathspec: Pathspec = EVERYTHING, untracked: bool = True
) -> None:
    """As `git add -A`, or without `untracked` as `git add -u`. The index is not saved."""
    found = await survey(repo, index, pathspec, untracked=untracked, keep="store")
    record(index, found, {**found.changed, **await read_untracked(repo, found, found.untracked)})


def unstage(index: Index, source: Files, pathspec: Pathspec = EVERYTHING) -> None:
    """Make the matching entries of the index as in `source`. The index is not saved."""
    paths = pathspec.select(
        differing_paths(index.staged(), source) | index.conflicts.keys() | index.flags.keys()
    )
    changes = {path: source.get(path) for path in paths}
    check_paths(changes)
    for path, entry in changes.items():
        index.put(path, entry)
    drop_displaced(index, (path for path in paths if path in source))


def require_matches(pathspec: Pathspec, known: Iterable[str]) -> None:
    if unmatched := pathspec.unmatched(known):
        lines = (f"pathspec '{item.text}' did not match any file(s) known to git" for item in unmatched)
        raise Refusal("\nerror: ".join(lines))


def require_any_match(pathspec: Pathspec, known: Iterable[str]) -> None:
    """As `require_matches`, in the words of `git add` and `git rm`."""
    for item in pathspec.unmatched(known):
        raise GitError(f"pathspec '{item.text}' did not match any files")
