"""Shows one file's two versions side by side."""

import posixpath

import htpy as h

from app.components import count, empty_state, notice, tool
from app.dom import fill
from app.files import KERNEL_GONE
from app.panel import Panel
from panels.source_control.runner import last_line
from system.protocol.client import CallError
from system.protocol.git import STAGED, UNSTAGED, DiffRow, FileDiff, ReadDiff
from system.protocol.shell import Output

_SIDES = {UNSTAGED: ("Staged", "Working copy"), STAGED: ("Last commit", "Staged")}


class Diff(Panel):
    async def start(self) -> None:
        state, scope = self.slot.state, self.scope
        path = posixpath.relpath(state["path"], state["folder"])
        self._request = ReadDiff(state["folder"], path, state["side"], state["source"])
        self._titles = _SIDES.get(state["side"], ("Before", f"Commit {state['side'][:7]}"))
        self._shown: FileDiff | None = None
        toolbar = h.div(".toolbar")[
            h.span(".clipped")[path], h.span(".spacer"), tool("Open the file", "open", "pencil")
        ]
        fill(
            self.root,
            [toolbar, h.div(".comparison.scroller", tabindex="0", role="region", aria_label="Comparison")],
        )
        scope.actions(self.root, {"open": lambda _: self.workbench.open_file(state["path"])})
        if state["side"] in _SIDES:
            for watched in (state["path"], f"{state['folder']}/.git/index"):
                scope.spawn(self.workbench.files.follow(watched, self._refresh))
        else:
            scope.spawn(self._refresh())

    def _hear(self, output: Output) -> None:
        self._shown = None
        fill(self.find(".comparison"), notice("info", last_line(output) or "Fetching…"))

    async def _refresh(self) -> None:
        try:
            diff = await self.workbench.kernel.call(self._request, self._hear)
        except CallError as error:
            if error.code != KERNEL_GONE:
                self._shown = None
                fill(self.find(".comparison"), empty_state("circle-alert", "Cannot compare", str(error)))
            return
        if diff != self._shown:
            self._shown = diff
            head = h.thead[h.tr[(h.th(colspan=2, scope="colgroup")[title] for title in self._titles)]]
            table = h.table[h.colgroup[[h.col(".numbers"), h.col] * 2], head, h.tbody[map(_row, diff.rows)]]
            fill(
                self.find(".comparison"),
                [[notice("info", note) for note in diff.notes], bool(diff.rows) and table],
            )


def _row(row: DiffRow) -> h.Element:
    if row.skipped:
        return h.tr[h.td(".skipped", colspan=4)[count(row.skipped, "unchanged line")]]
    paired = row.changed and row.old_number and row.new_number
    start = len(posixpath.commonprefix([row.old, row.new])) if paired else 0
    end = len(posixpath.commonprefix([row.old[start:][::-1], row.new[start:][::-1]])) if paired else 0
    cells = []
    for number, text, kind, mark in (
        (row.old_number, row.old, "removed", h.del_),
        (row.new_number, row.new, "added", h.ins),
    ):
        style = "absent" if not number else kind if row.changed else None
        cut = len(text) - end
        content: h.Node = [text[:start], mark[text[start:cut]], text[cut:]] if start or end else text
        cells += [h.td(class_=["number", style])[number or None], h.td(class_=["line", style])[content]]
    return h.tr[cells]
