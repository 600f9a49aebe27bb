"""Describes a git repository, its commits and its changes in the protocol's messages."""

from itertools import zip_longest

from kernel.task import Task
from system.protocol.git import (
    MOST_CHANGES,
    STAGED,
    UNSTAGED,
    ChangedFile,
    CommitSummary,
    DiffRow,
    FileDiff,
    RepositoryState,
)
from userland.diff.changes import Change, scan_changes, split_lines
from userland.diff.merge import is_binary
from userland.git.dates import show_date
from userland.git.diff.changes import FileChange, compare, contents
from userland.git.errors import GitError
from userland.git.history import Walk
from userland.git.objects import Entry
from userland.git.refs import HEADS, REMOTES, short_name
from userland.git.remote.addresses import remote_names
from userland.git.repository import Repository, open_repository
from userland.git.session import Session
from userland.git.status import read_status
from userland.git.tracking import standing
from userland.git.trees import differing_files, entry_at

_OPERATIONS = {
    "rebase-merge": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}
_CONTEXT = 3
_MAX_ROWS, _MAX_LINE, _MAX_FILE = 3000, 2000, 8 << 20


def _listed(changes: list[FileChange]) -> list[ChangedFile]:
    return [ChangedFile(change.path, change.status, change.source) for change in changes]


async def read_state(task: Task, folder: str) -> RepositoryState:
    """This runs unasked, so it neither uses the network nor writes the index under a running command."""
    task.env = {**task.env, "GIT_OPTIONAL_LOCKS": "0"}
    try:
        repo = await open_repository(Session(task), folder)
        repo.objects.promisor = None
        status = await read_status(repo, untracked="all")
        stand = await standing(repo, status.branch)
        remote_refs = [name for name in await repo.refs.all(REMOTES) if not name.endswith("/HEAD")]
        state = RepositoryState(
            folder,
            branch=status.branch or "",
            head=status.head or "",
            operation=next(
                iter([name for file, name in _OPERATIONS.items() if await repo.directory.has(file)]), ""
            ),
            author=repo.signature("author").person if "user.name" in repo.config else "",
            remotes=remote_names(repo.config),
            branches=[short_name(name) for name in await repo.refs.all(HEADS)],
            remote_branches=[short_name(name) for name in remote_refs],
        )
    except (GitError, OSError) as failure:
        return RepositoryState(folder, problem=str(failure))
    if stand and not stand.gone:
        state.upstream, state.ahead, state.behind = stand.upstream, stand.ahead, stand.behind
    unstaged = _listed(status.unstaged) + [ChangedFile(path, "?") for path in status.untracked]
    lists = [ChangedFile(path, "U") for path in status.conflicts], _listed(status.staged), unstaged
    state.conflicts, state.staged, state.unstaged = (files[:MOST_CHANGES] for files in lists)
    state.omitted = sum(max(len(files) - MOST_CHANGES, 0) for files in lists)
    return state


async def read_history(repo: Repository, count: int) -> list[CommitSummary]:
    head, task, found = await repo.head(), repo.task, []
    async for commit in Walk(repo.objects, [head] if head else []):
        when = show_date(commit.author, "relative", task.kernel.now(), task.env)
        found.append(CommitSummary(commit.id, commit.subject, commit.author.name, when))
        if len(found) >= count:
            break
    return found


async def _trees(repo: Repository, id: str) -> tuple[str, str]:
    commit = await repo.objects.commit(id)
    return await repo.tree_of(next(iter(await repo.objects.parents(commit)), None)), commit.tree


async def read_commit(repo: Repository, id: str) -> list[ChangedFile]:
    sides = await differing_files(repo.objects, *await _trees(repo, id))
    return _listed(await compare(repo, *sides))[:MOST_CHANGES]


async def _sides(repo: Repository, path: str, side: str, source: str) -> tuple[Entry | None, Entry | None]:
    objects = repo.objects
    if side not in (STAGED, UNSTAGED):
        old, new = await _trees(repo, side)
        return await entry_at(objects, old, source or path), await entry_at(objects, new, path)
    index = await repo.index()
    if side == STAGED:
        return await entry_at(
            objects, await repo.tree_of(await repo.head()), source or path
        ), index.files.get(path)
    ours = index.conflicts[path][1] if path in index.conflicts else index.files.get(path)
    return ours, await repo.work.current(index, path.rstrip("/"), "hold")


async def read_diff(repo: Repository, path: str, side: str, source: str) -> FileDiff:
    old, new = await _sides(repo, path, side, source)
    notes = [f"Renamed from {source}."] if source else []
    if old and new and old.mode != new.mode:
        notes.append(f"The mode changed from {old.mode:o} to {new.mode:o}.")
    before, after = await contents(repo, old), await contents(repo, new)
    if before == after:
        return FileDiff(
            [], notes or ["The file is empty." if bool(old) != bool(new) else "There are no changes."]
        )
    if is_binary(before) or is_binary(after) or max(len(before), len(after)) > _MAX_FILE:
        sizes = f"{len(before):,} bytes before, {len(after):,} after"
        return FileDiff([], [*notes, f"This file is binary, or too large to compare here: {sizes}."])
    lines, changes = (split_lines(before), split_lines(after)), []
    for change in scan_changes(*lines):
        changes += [change] if change else []
        if repo.task.due():
            await repo.task.pause()
    rows = _rows(*lines, changes)
    if len(rows) > _MAX_ROWS:
        notes.append(f"Only the first {_MAX_ROWS:,} rows are shown. “git diff” has the rest.")
    return FileDiff(rows[:_MAX_ROWS], notes)


def _text(line: bytes, changed: bool) -> str:
    """A change in nothing but the line's ending has to show."""
    text = line[:_MAX_LINE].decode(errors="replace").removesuffix("\n") + "…" * (len(line) > _MAX_LINE)
    return text.replace("\r", "␍" * changed) + " ⊘" * (changed and not line.endswith(b"\n"))


def _rows(old: list[bytes], new: list[bytes], changes: list[Change]) -> list[DiffRow]:
    rows: list[DiffRow] = []

    def add(olds: range, news: range, changed: bool) -> None:
        for left, right in zip_longest(olds[: _MAX_ROWS + 1], news[: _MAX_ROWS + 1], fillvalue=-1):
            texts = [
                _text(lines[at], changed) if at >= 0 else "" for lines, at in ((old, left), (new, right))
            ]
            rows.append(DiffRow(changed, left + 1, texts[0], right + 1, texts[1]))

    old_at = new_at = 0
    end = Change(len(old), len(old), len(new), len(new))
    for change in [*changes, end]:
        same = range(old_at, change.old_start), range(new_at, change.new_start)
        head, tail = _CONTEXT * bool(rows), _CONTEXT * (change is not end)
        if (skipped := len(same[0]) - head - tail) > 1:
            add(same[0][:head], same[1][:head], False)
            rows.append(DiffRow(False, skipped=skipped))
            same = same[0][head + skipped :], same[1][head + skipped :]
        add(*same, False)
        add(range(change.old_start, change.old_end), range(change.new_start, change.new_end), True)
        old_at, new_at = change.old_end, change.new_end
        if len(rows) > _MAX_ROWS:
            break
    return rows
