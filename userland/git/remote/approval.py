"""Asks a supervised task's user before a push, showing what would leave the tab."""

from collections.abc import Sequence

from kernel.network import Crossing
from kernel.text import decode
from userland.git.diff.options import DiffOptions
from userland.git.diff.output import render, select_changes
from userland.git.objects import NULL_ID, Commit
from userland.git.refs import short_name
from userland.git.remote.addresses import Remote
from userland.git.remote.transport import Update
from userland.git.repository import Repository
from userland.git.trees import differing_files

_MAX_COMMITS = 100
_MAX_FILES = 1000
_MAX_DIFF = 200_000


def list_commits(commits: Sequence[Commit]) -> str:
    """They come parents first, and are shown newest first."""
    lines = [f"{commit.id[:7]} {commit.subject[:200]}\n" for commit in reversed(commits[-_MAX_COMMITS:])]
    return "".join(lines) + f"... and {len(commits) - _MAX_COMMITS} earlier commits\n" * (
        len(commits) > _MAX_COMMITS
    )


async def approves_push(
    repo: Repository, remote: Remote, updates: Sequence[Update], commits: Sequence[Commit]
) -> bool:
    lines = [f"To {remote.shown}"]
    for update in updates:
        what = (
            "DELETED"
            if update.deletes
            else "FORCED, dropping commits"
            if update.forced
            else "new" * (update.old == NULL_ID)
        )
        lines += [f"{short_name(update.name)}: {what}"] * bool(what)
    parts = ["\n".join([*lines, list_commits(commits)])]
    for update in updates:
        kind, tip = ("", "") if update.deletes else await repo.objects.peel(update.new)
        if kind == "commit":
            room = _MAX_DIFF - sum(map(len, parts))
            parts.append(await describe_changes(repo, await _base(repo, update, tip, commits), tip, room))
        elif kind:
            parts.append(f"{short_name(update.name)} is a {kind}, {tip}\n")
    subject = " ".join([remote.label, *(short_name(update.name) for update in updates)])
    return await repo.task.network.permits(Crossing("push", subject, "\n".join(filter(None, parts))))


async def _base(repo: Repository, update: Update, tip: str, commits: Sequence[Commit]) -> str | None:
    """What the ref holds now or, for a new one, the commit from which it branches off."""
    if await repo.objects.has(update.old) and (old := await repo.objects.peel(update.old))[0] == "commit":
        return old[1]
    parents = {commit.id: commit.parents for commit in commits}
    base: str | None = tip
    while base in parents:
        base = next(iter(parents[base]), None)
    return base


async def describe_changes(repo: Repository, base: str | None, tip: str, room: int = _MAX_DIFF) -> str:
    """A diffstat and a unified diff, cut to about `room` characters."""
    sides = await differing_files(repo.objects, await repo.tree_of(base), await repo.tree_of(tip))
    options = DiffOptions({"patch"})
    changes = await select_changes(repo, *sides, options)
    text = decode(await render(repo, changes[:_MAX_FILES], DiffOptions({"stat"})))
    text += f" ... and {len(changes) - _MAX_FILES} more files\n" * (len(changes) > _MAX_FILES)
    text += "\n" * bool(text)
    for number, change in enumerate(changes):
        text += (await render(repo, [change], options)).decode(errors="replace")
        if len(text) > room:
            shown = text[: max(room, 0)].rpartition("\n")[0]
            return f"{shown}\n[The diff is cut here, in file {number + 1} of {len(changes)}.]\n"
    return text
