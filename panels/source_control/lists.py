"""The markup of the panel's lists: changed files in their groups, and history."""

import posixpath
from collections.abc import Mapping, Sequence

import htpy as h

from app.components import button, count, icon, tool
from app.paths import file_icon
from app.repositories import STATUS_NAMES, status_mark
from system.protocol.git import STAGED, UNSTAGED, ChangedFile, CommitSummary, RepositoryState

CONFLICTS = "conflicts"
ROWS_AT_FIRST = 100
# For each group: its title, and its tools as a verb, an action and an icon.
_GROUPS = {
    CONFLICTS: ("Conflicts", [("Stage", "stage", "plus")]),
    STAGED: ("Staged", [("Unstage", "unstage", "minus")]),
    UNSTAGED: ("Changes", [("Discard", "discard", "undo-2"), ("Stage", "stage", "plus")]),
}


def groups_of(state: RepositoryState) -> dict[str, list[ChangedFile]]:
    return {CONFLICTS: state.conflicts, STAGED: state.staged, UNSTAGED: state.unstaged}


def key_of(file: ChangedFile) -> str:
    """Any name survives the trip through an attribute in this form."""
    return file.path.encode(errors="surrogateescape").hex()


def _file_row(prefix: str, group: str, file: ChangedFile) -> h.Element:
    folder, name = posixpath.split(file.path.rstrip("/"))
    label = f"{file.path}, {STATUS_NAMES[file.status]}"
    opener = h.button(".option", data_action="compare", title=label)[
        icon("folder" if file.path.endswith("/") else file_icon(name)),
        h.span(class_=["clipped", "name", {"gone": file.status == "D"}])[name],
        h.span(".clipped.muted.place")[folder],
        h.span(".unseen")[STATUS_NAMES[file.status]],
    ]
    tools = [
        tool(f"{verb} {file.path}", action, symbol)
        for verb, action, symbol in _GROUPS.get(group, ("", []))[1]
    ]
    # An element stays with its file as rows shift, so a click never lands on another file.
    identity = {"id": f"{prefix}-{group}-{key_of(file)}", "data-file": key_of(file)}
    return h.li(".change", identity)[opener, h.span(".tools")[tools], status_mark(file.status)]


def _file_list(prefix: str, group: str, files: Sequence[ChangedFile], shown: int) -> h.Node:
    rest = len(files) - shown
    return [
        h.ul[(_file_row(prefix, group, file) for file in files[:shown])],
        rest > 0 and button(f"Show more of the {rest:,} left", "more-files", kind="more"),
    ]


def changes_view(prefix: str, state: RepositoryState, shown: int) -> h.Node:
    sections: list[h.Node] = []
    for group, files in groups_of(state).items():
        title, tools = _GROUPS[group]
        if files:
            heading = h.div(".group-title")[
                h.h2[title, h.span(".change-count")[f"{len(files):,}"]],
                (tool(f"{verb} all", action, symbol) for verb, action, symbol in tools),
            ]
            section = h.section(id=f"{prefix}-{group}", data_group=group, aria_label=title)
            sections.append(section[heading, _file_list(prefix, group, files, shown)])
    omitted = state.omitted and h.p(".aside")[f"{count(state.omitted, 'more change')} cannot be listed here."]
    return [sections or h.p(".aside")["Nothing has changed."], omitted or None]


def history_view(
    prefix: str,
    commits: Sequence[CommitSummary],
    opened: Mapping[str, list[ChangedFile]],
    more: bool,
    shown: int,
) -> h.Node:
    rows = [
        h.li(id=f"{prefix}-{commit.id}", data_group=commit.id)[
            h.button(
                ".option.commit", data_action="open-commit", aria_expanded=str(commit.id in opened).lower()
            )[
                icon("git-commit-horizontal"),
                h.span(".clipped", title=commit.subject)[commit.subject],
                h.span(".clipped.muted")[f"{commit.id[:7]} · {commit.author} · {commit.when}"],
            ],
            commit.id in opened and _file_list(prefix, commit.id, opened[commit.id], shown),
        ]
        for commit in commits
    ]
    heading = h.div(".group-title")[h.h2["History"]]
    older = more and button("Show older commits", "more-history", kind="more")
    return (
        rows
        and h.section(".history", id=f"{prefix}-history", aria_label="History")[heading, h.ul[rows], older]
    )
