"""Stashes: commits that hold the index, the work tree and perhaps untracked files."""

from userland.git.checkout import WouldOverwrite, reset_files, switch_files, write_files
from userland.git.committing import write_commit
from userland.git.errors import GitError, Refusal, Stop
from userland.git.index import Index
from userland.git.merge import apply_merge, merge_files
from userland.git.objects import NULL_ID, Files
from userland.git.paths import in_order
from userland.git.pathspec import EVERYTHING, Pathspec
from userland.git.refs import LogEntry
from userland.git.repository import Repository
from userland.git.staging import unstage
from userland.git.survey import survey
from userland.git.trees import write_tree

REF = "refs/stash"


async def create_stash(
    repo: Repository,
    index: Index,
    message: str = "",
    pathspec: Pathspec = EVERYTHING,
    untracked: Files | None = None,
    staged_only: bool = False,
) -> str | None:
    """Store the local changes, if there are any, leaving them in place."""
    if not (head := await repo.head()):
        raise Stop("You do not have the initial commit yet")
    if index.conflicts:
        for path in in_order(index.conflicts):
            repo.session.print(f"{path}: needs merge")
        raise Refusal("could not stash files that are in conflict")
    committed, staged = await repo.files_of(head), index.staged()
    present = (
        staged if staged_only else (await survey(repo, index, pathspec, keep="store")).applied_to(staged)
    )
    # A file that was only taken out of the index would be overwritten by the reset that follows.
    for path in () if staged_only else pathspec.select(committed.keys() - staged.keys()):
        if (stat := await repo.work.stat(path)) and (
            entry := await repo.work.entry(path, stat, None, "store")
        ):
            present[path] = entry
    paths = pathspec.select({*committed, *staged, *present})
    if not untracked and all(committed.get(path) == staged.get(path) == present.get(path) for path in paths):
        return None
    branch = await repo.branch() or "(no branch)"
    base = f"{branch}: {await repo.describe(head)}"

    async def store(files: Files, parents: list[str], text: str) -> str:
        return await write_commit(repo, await write_tree(repo.objects, files), parents, text, unsigned=True)

    parents = [head, await store(staged, [head], f"index on {base}\n")]
    if untracked:
        parents.append(await store(untracked, [], f"untracked files on {base}\n"))
    return await store(present, parents, f"On {branch}: {message}" if message else f"WIP on {base}")


async def apply_stash(repo: Repository, id: str, with_index: bool = False, quiet: bool = False) -> bool:
    """Tells whether it applied without conflicts."""
    index, parents = await repo.index(), (await repo.objects.commit(id)).parents
    if index.conflicts:
        raise Refusal("cannot apply a stash in the middle of a merge")
    base, ours, labels = (
        await repo.files_of(parents[0]),
        dict(index.staged()),
        ("Stash base", "Updated upstream", "Stashed changes"),
    )
    untracked = await repo.files_of(parents[2]) if parents[2:] else {}
    for path in untracked:
        if await repo.work.stat(path) or await repo.work.obstacle(path):
            raise WouldOverwrite(f"could not restore untracked files from stash: {path} already exists")
    staged = (
        await merge_files(repo, base, ours, await repo.files_of(parents[1]), labels) if with_index else None
    )
    if staged and staged.conflicts:
        raise Refusal("conflicts in index. Try without --index.")
    theirs = await repo.files_of(id)
    merged = await merge_files(repo, base, ours, theirs, labels)
    if theirs == base:
        repo.session.print("Already up to date.")
    await apply_merge(repo, index, merged, quiet)
    if not merged.conflicts:
        unstage(index, staged.files if staged else merged.files | ours)
        await index.save()
    await write_files(repo, index, untracked, stage=False)
    return not merged.conflicts


async def drop_stash(repo: Repository, number: int) -> None:
    entries = await repo.refs.log(REF)
    del entries[number]
    if not entries:
        await repo.refs.delete(REF)
        return
    olds = [entry.new for entry in entries[1:]] + [NULL_ID]
    await repo.refs.set(REF, entries[0].new)
    await repo.refs.replace_log(
        REF, [LogEntry(old, e.new, e.who, e.message) for old, e in zip(olds, entries, strict=True)]
    )


async def remove_staged(repo: Repository, index: Index) -> None:
    """Take the staged changes out of the index and the work tree."""
    await switch_files(repo, index, dict(index.staged()), await repo.files_of(await repo.head()), "stash")


async def begin_autostash(repo: Repository, record: str) -> None:
    """Set local changes aside, noting where in the file `record` of `.git`."""
    index, head = await repo.index(), await repo.head()
    if head and (id := await create_stash(repo, index, "autostash")):
        await repo.objects.flush()
        await repo.directory.write(record, id + "\n")
        repo.session.print(f"Created autostash: {await repo.abbreviate(id)}")
        await reset_files(repo, index, await repo.files_of(head))


async def end_autostash(repo: Repository, record: str, apply: bool = True) -> None:
    if not (id := (await repo.directory.text(record)).strip()):
        return
    # It is in the list of stashes before anything can go wrong.
    await repo.refs.set(REF, id, "autostash")
    await repo.directory.remove(record)
    try:
        applied = apply and await apply_stash(repo, id, quiet=True)
    except GitError:
        applied = False
    if applied:
        await drop_stash(repo, 0)
    why = "Applying autostash resulted in conflicts.\n" if apply else ""
    advice = (
        'Your changes are safe in the stash.\nYou can run "git stash pop" or "git stash drop" at any time.'
    )
    await repo.session.warn("Applied autostash." if applied else why + advice)
