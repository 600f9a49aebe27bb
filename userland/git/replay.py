"""Applying one commit's change, or its reverse, on top of the index: the step of cherry-pick, revert and rebase."""

from hashlib import sha1

from kernel.text import encode
from userland.diff.hunks import KEEP
from userland.diff.merge import Favour
from userland.git.diff.content import compare_contents
from userland.git.diff.options import DiffOptions
from userland.git.diff.output import select_changes
from userland.git.index import Index
from userland.git.merge import TreeMerge, apply_merge, merge_files
from userland.git.objects import Commit
from userland.git.repository import Repository
from userland.git.trees import differing_files


async def replay(
    repo: Repository,
    index: Index,
    commit: Commit,
    parent: str | None,
    *,
    reverse: bool = False,
    favour: Favour = "",
    quiet: bool = False,
) -> TreeMerge:
    """Merge the change from `parent` to `commit` into the index and the work tree. Nothing is committed."""
    label = f"{await repo.abbreviate(commit.id)} ({commit.subject})"
    sides = [(await repo.files_of(parent), f"parent of {label}"), (await repo.files_of(commit.id), label)]
    (base, base_label), (theirs, their_label) = sides[::-1] if reverse else sides
    merged = await merge_files(
        repo, base, dict(index.staged()), theirs, (base_label, "HEAD", their_label), favour
    )
    await apply_merge(repo, index, merged, quiet)
    return merged


async def already_applied(repo: Repository, commits: list[Commit], upstream: list[Commit]) -> set[str]:
    """Those of `commits` whose patch one of `upstream` has too, white space and line numbers apart."""
    by_paths: dict[frozenset[str], list[Commit]] = {}
    subjects = {commit.subject for commit in commits}
    for commit in upstream if commits else ():
        # In a lazy clone each tree costs a request. A copy under another subject is dropped later, as empty.
        if len(commit.parents) < 2 and (commit.subject in subjects or not repo.objects.promisor):
            by_paths.setdefault(await _paths(repo, commit), []).append(commit)
    found = set()
    for commit in commits if by_paths else ():
        paths = await _paths(repo, commit)
        others = [await _patch_id(repo, other) for other in by_paths.get(paths, ()) if paths]
        if others and await _patch_id(repo, commit) in others:
            found.add(commit.id)
    return found


async def _parent_tree(repo: Repository, commit: Commit) -> str:
    return await repo.tree_of(next(iter(await repo.objects.parents(commit)), None))


async def _paths(repo: Repository, commit: Commit) -> frozenset[str]:
    old, new = await differing_files(repo.objects, await _parent_tree(repo, commit), commit.tree)
    return frozenset(old.keys() | new.keys())


async def _patch_id(repo: Repository, commit: Commit) -> bytes:
    digest, options = sha1(), DiffOptions(similarity=None)
    old, new = await differing_files(repo.objects, await _parent_tree(repo, commit), commit.tree)
    for change in await select_changes(repo, old, new, options):
        compared = await compare_contents(repo, change, options)
        digest.update(
            encode(f"{change.path} {change.old and change.old.mode} {change.new and change.new.mode}")
        )
        if compared.binary:
            digest.update(compared.old_data + b"\0" + compared.new_data)
        for marker, lines in (run for hunk in compared.hunks for run in hunk.runs):
            digest.update(
                b"".join(b"".join([b"" if marker == KEEP else marker, *line.split()]) for line in lines)
            )
    return digest.digest()
