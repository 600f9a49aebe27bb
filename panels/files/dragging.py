"""Drag and drop in the file tree: rows move between folders, and files from the computer are uploaded."""

from collections.abc import Awaitable, Callable, Sequence

from app.dom import Js
from app.panel import Panel
from panels.files.tree import Tree
from panels.files.tree_view import TreeView

ROWS = "application/x-pinion-rows"


class Dragging:
    def __init__(
        self,
        panel: Panel,
        tree: Tree,
        view: TreeView,
        move: Callable[[Sequence[str], str], Awaitable[None]],
        upload: Callable[[Js, str], object],
    ) -> None:
        self._root = panel.root
        self._tree = tree
        self._view = view
        self._move = move
        self._upload = upload
        self._dragged: list[str] = []
        self._marked: Js = None
        panel.scope.listen(view.element, "dragstart", self._on_start)
        panel.scope.listen(panel.root, "dragover", self._on_over)
        panel.scope.listen(panel.root, "dragleave", lambda _: self._mark(None))
        panel.scope.listen(panel.root, "drop", self._on_drop)

    def _on_start(self, event: Js) -> None:
        if row := self._view.row_at(event):
            is_selected = row.path in self._tree.selected
            self._dragged = [each.path for each in self._tree.chosen()] if is_selected else [row.path]
            event.dataTransfer.setData(ROWS, "")
            event.dataTransfer.effectAllowed = "move"

    def _target(self, event: Js) -> str | None:
        """The folder that a drop would go to, if what is being dragged is for this panel."""
        if not {ROWS, "Files"}.intersection(event.dataTransfer.types):
            return None
        event.preventDefault()
        event.stopPropagation()
        return self._tree.folder_of(self._view.row_at(event))

    def _on_over(self, event: Js) -> None:
        if folder := self._target(event):
            self._mark(self._root if folder == self._tree.root else self._view.element_of(folder))

    def _on_drop(self, event: Js) -> object:
        self._mark(None)
        if not (folder := self._target(event)):
            return None
        if not event.dataTransfer.types.includes(ROWS):
            return self._upload(event.dataTransfer, folder)
        dragged, self._dragged = self._dragged, []
        return self._move(dragged, folder)

    def _mark(self, element: Js) -> None:
        if self._marked:
            self._marked.classList.remove("drop-target")
        self._marked = element
        if element:
            element.classList.add("drop-target")
