"""Changes to several files, each under a heading that folds: for a push, an undo, or a fork."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import htpy as h

from app.components import count, diff_view, icon
from app.paths import abbreviated, is_within
from system.protocol.agent import FileStep

MOST_FILES = 300
# Files are unfolded until this many lines show.
OPEN_LINES = 600
NOTES = {
    "create": "created",
    "delete": "deleted",
    "merge": "merged with your edits",
    "keep": "left as it is: you changed it since",
}
_BOOKKEEPING = re.compile(r"/(\.git|__pycache__|\.pytest_cache)(/|$)|^/var/lib/pinion/")


@dataclass(frozen=True)
class FileChange:
    path: str
    note: str
    diff: str


def split_patch(text: str) -> tuple[str, list[FileChange]]:
    """What comes before git's diff, and then each file's part of it."""
    summary, *parts = re.split(r"^diff --git ", text, flags=re.MULTILINE)
    changes = []
    for part in parts:
        header, mark, hunks = part.partition("\n@@")
        names, *lines = header.rstrip("\n").split("\n")
        old, new = names[2 : len(names) // 2], names[len(names) // 2 + 3 :]
        notes = [line for line in lines if not line.startswith(("index ", "--- ", "+++ "))]
        note = ", ".join(notes).replace("file mode 100644", "file")
        changes.append(FileChange(new if old == new else names, note, mark[1:] + hunks))
    return summary.strip("\n"), changes


def steps_view(steps: Sequence[FileStep], project: str) -> h.Node:
    """Git's own records, caches and installed packages are only counted."""
    shown = [step for step in steps if not _BOOKKEEPING.search(step.path)]
    folders = {step.path.rpartition("/")[0] for step in steps}
    changes = [
        FileChange(relative(step.path, project), NOTES.get(step.action, ""), step.diff)
        for step in shown
        if step.path not in folders
    ]
    git = [step for step in steps if "/.git/" in step.path]
    others = len(steps) - len(shown) - len(git)
    kept = any(step.action == "keep" for step in git)
    notes = [
        git and kept and "Git’s branches and index stay as they are, since they have changed again.",
        git and not kept and "Git’s branches and index change to match. Nothing changes on a remote.",
        others and f"Also {count(others, 'file')} of caches and installed packages.",
    ]
    return [changes_view(changes), [h.p(".muted")[note] for note in notes if note]]


def relative(path: str, project: str) -> str:
    return path.removeprefix(project.rstrip("/") + "/") if is_within(path, project) else abbreviated(path)


def changes_view(changes: Sequence[FileChange]) -> h.Node:
    room, files = OPEN_LINES, []
    for change in changes[:MOST_FILES]:
        heading = h.summary[
            icon("chevron-right"),
            h.code(".clipped", title=change.path)[change.path],
            change.note and h.span(".muted")[change.note],
            h.span(".spacer"),
            tally(change.diff),
        ]
        body = patch_view(change.diff) if change.diff else h.p(".muted")["No text to compare."]
        files.append(h.details(".card.changed-file", open=bool(change.diff) and room > 0)[heading, body])
        room -= change.diff.count("\n")
    more = (
        len(changes) > MOST_FILES and h.p(".muted")[f"And {count(len(changes) - MOST_FILES, 'more file')}."]
    )
    return files and h.div(".changed-files")[files, more]


def patch_view(diff: str) -> h.Element:
    return diff_view(diff.rstrip("\n").split("\n"))


def tally(diff: str) -> h.Node:
    hunks = diff if diff.startswith("@@") else diff.partition("\n@@")[2]
    added, removed = hunks.count("\n+"), hunks.count("\n-")
    parts = [added > 0 and h.ins[f"+{added:,}"], removed > 0 and h.del_[f"-{removed:,}"]]
    return any(parts) and h.span(".tally")[parts]
