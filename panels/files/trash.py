"""Deleting, and taking it back."""

import posixpath
from collections.abc import Callable, Sequence

import htpy as h

from app.components import Command, button, count
from app.dialogs import Choice
from app.dom import Js, fill
from app.paths import abbreviated
from app.workbench import Workbench
from panels.files.info import moment
from panels.files.operations import name_list
from panels.files.tree import Row
from system.protocol.documents import (
    TRASH_DAYS,
    EmptyTrash,
    ListTrash,
    MoveToTrash,
    RestoreFromTrash,
    Trashed,
)
from system.protocol.files import Existing, Remove

MOST_SHOWN = 200


class Trash:
    def __init__(self, workbench: Workbench, reveal: Callable[[str], None]) -> None:
        self._workbench = workbench
        self._call = workbench.kernel.call
        self._reveal = reveal
        # What each deletion took, for `undo`.
        self.deletions: list[list[Trashed]] = []

    async def delete(self, rows: Sequence[Row]) -> None:
        """Stored files go to the trash at once. For the others, the user is asked."""
        paths = [row.path for row in rows]
        if moved := await self._call(MoveToTrash(paths)):
            self.deletions.append(moved)
            what = posixpath.basename(moved[0].path) if len(moved) == 1 else count(len(moved), "item")
            undo = Command("Undo", lambda: self._take_back(moved))
            self._workbench.notices.toast(f"Moved {what} to the trash.", "info", undo)
        if len(moved) < len(rows):
            left = set(await self._call(Existing(paths)))
            await self._delete_for_good([row for row in rows if row.path in left])

    async def undo(self) -> None:
        await self._take_back(self.deletions[-1])

    async def show(self) -> None:
        items = await self._call(ListTrash())
        buttons = button("Empty the trash", "answer", kind="danger", value="empty"), button("Close", "answer")
        explanation = h.p(".muted")[f"What you delete in Files is kept for at least {TRASH_DAYS} days."]
        content = h.form[h.h2["Trash"], explanation, h.div(".trash-list"), h.div(".row")[buttons]]
        with self._workbench.dialogs.modal(h.dialog(".dialog", aria_label="Trash")[content]) as modal:

            def draw() -> None:
                fill(modal.element.querySelector(".trash-list"), _listing(items))
                modal.element.querySelector("[value=empty]").hidden = not items
                modal.element.querySelector("button:not([hidden], [value=empty])").focus()

            async def restore(chosen: Js) -> None:
                await self._restore(chosen.value)
                items[:] = await self._call(ListTrash())
                draw()

            modal.scope.actions(modal.element, {"restore": restore})
            draw()
            answer = await modal.answer
        warning = f"{count(len(items), 'item')} will be gone for good."
        if answer and await self._workbench.dialogs.choose(
            "Empty the trash?", warning, Choice("Empty", "danger")
        ):
            await self._call(EmptyTrash())
            self.deletions.clear()

    async def _take_back(self, deletion: list[Trashed]) -> None:
        self.deletions = [each for each in self.deletions if each is not deletion]
        for item in list(deletion):
            await self._restore(item.key)

    async def _restore(self, key: str) -> None:
        self._reveal(await self._call(RestoreFromTrash(key)))
        for deletion in self.deletions:
            deletion[:] = [item for item in deletion if item.key != key]
        self.deletions = [each for each in self.deletions if each]

    async def _delete_for_good(self, rows: Sequence[Row]) -> None:
        names = [row.entry.name + "/" * (row.is_folder and not row.entry.link) for row in rows]
        folders = " A folder goes with everything in it." if any(name.endswith("/") for name in names) else ""
        body = [
            f"The trash cannot take files from here, so this cannot be undone.{folders}",
            name_list(names),
        ]
        question = f"Delete {count(len(rows), 'item')} for good?"
        if await self._workbench.dialogs.choose(question, body, Choice("Delete", "danger")):
            for row in rows:
                await self._call(Remove(row.path))


def _listing(items: Sequence[Trashed]) -> h.Node:
    def line(item: Trashed) -> h.Node:
        folder, name = posixpath.split(item.path)
        whence = h.span(".clipped.muted")[f"{abbreviated(folder)} · {moment(item.deleted_ms)}"]
        restore = button("Restore", "restore", value=item.key, aria_label=f"Restore {name}")
        return h.div[h.span(".clipped")[name], restore, whence]

    more = len(items) - MOST_SHOWN
    return (
        [map(line, items[:MOST_SHOWN]), more > 0 and h.p[f"and {more:,} older"]] if items else "It is empty."
    )
