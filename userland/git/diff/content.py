"""One changed file's two versions, compared line by line."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from userland.diff.changes import Change, split_lines
from userland.diff.hunks import DELETE, INSERT, KEEP, Hunk, make_hunks
from userland.diff.merge import is_binary
from userland.git.diff.changes import FileChange, contents
from userland.git.diff.lines import diff_lines
from userland.git.diff.options import DiffOptions
from userland.git.repository import Repository

starts_function = re.compile(rb"[A-Za-z_$]").match


@dataclass
class Compared:
    change: FileChange
    old_data: bytes
    new_data: bytes
    binary: bool
    old: Sequence[bytes] = ()
    new: Sequence[bytes] = ()
    hunks: list[Hunk] = field(default_factory=list)

    def lines(self, marker: bytes) -> Iterator[bytes]:
        return (line for hunk in self.hunks for kind, lines in hunk.runs if kind == marker for line in lines)

    def count(self, marker: bytes) -> int:
        return sum(len(lines) for hunk in self.hunks for kind, lines in hunk.runs if kind == marker)


async def compare_contents(repo: Repository, change: FileChange, options: DiffOptions) -> Compared:
    if change.old and change.new and change.old.id == change.new.id:
        return Compared(change, b"", b"", False)
    old_data, new_data = await contents(repo, change.old), await contents(repo, change.new)
    setting = (await repo.attributes.of(change.path)).get("diff")
    binary = setting is False or (setting is not True and (is_binary(old_data) or is_binary(new_data)))
    if binary and not options.as_text:
        return Compared(change, old_data, new_data, True)
    old, new = split_lines(old_data), split_lines(new_data)
    if old and new:
        changes = await diff_lines(repo.task, old, new, options.algorithm, options.key)
    else:
        changes = [Change(0, len(old), 0, len(new))] if old or new else []

    def trivial(edit: Change) -> bool:
        if not options.ignore_blank_lines:
            return False
        touched = b"".join([*old[edit.old_start : edit.old_end], *new[edit.new_start : edit.new_end]])
        return not touched.strip(None if options.key else b"\n")

    hunks = list(make_hunks(old, new, changes, options.context, trivial))
    if options.whole_functions:
        hunks = list(_whole_functions(old, new, changes, options.context))
    _finish(hunks, old, new)
    return Compared(change, old_data, new_data, False, old, new, hunks)


def _finish(hunks: list[Hunk], old: Sequence[bytes], new: Sequence[bytes]) -> None:
    """Name each hunk's function, and take its context from the new side, as white space may differ."""
    searched, heading = 0, b""
    for hunk in hunks:
        above = (old[at] for at in range(hunk.old_start - 1, searched - 1, -1))
        hunk.heading = heading = next(filter(starts_function, above), heading)[:80].rstrip()
        searched, position = hunk.old_start, hunk.new_start
        for at, (marker, lines) in enumerate(hunk.runs):
            if marker == KEEP:
                hunk.runs[at] = KEEP, new[position : position + len(lines)]
            position += 0 if marker == DELETE else len(lines)


def _whole_functions(
    old: Sequence[bytes], new: Sequence[bytes], changes: list[Change], context: int
) -> Iterator[Hunk]:
    groups: list[tuple[int, int, list[Change]]] = []
    for change in changes:
        start, end = min(change.old_start, len(old) - 1), change.old_end
        while start > 0 and not starts_function(old[start]):
            start -= 1
        while start > 0 and old[start - 1].strip() and not starts_function(old[start - 1]):
            start -= 1
        while end < len(old) and not starts_function(old[end]):
            end += 1
        while 0 < end < len(old) and not old[end - 1].strip():
            end -= 1
        start, end = max(0, min(start, change.old_start - context)), max(end, change.old_end + context)
        if groups and start <= groups[-1][1]:
            groups[-1] = groups[-1][0], end, [*groups[-1][2], change]
        else:
            groups.append((start, end, [change]))
    for position, end, group in groups:
        hunk = Hunk(position, group[0].new_start - group[0].old_start + position)
        for change in group:
            hunk.runs += (
                (KEEP, old[position : change.old_start]),
                (DELETE, old[change.old_start : change.old_end]),
            )
            hunk.runs.append((INSERT, new[change.new_start : change.new_end]))
            position = change.old_end
        hunk.runs = [run for run in [*hunk.runs, (KEEP, old[position:end])] if run[1]]
        yield hunk
