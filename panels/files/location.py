"""The bar that says where the Files panel is: a breadcrumb, which turns into a field to type a path in."""

import posixpath
from collections.abc import Callable

import htpy as h

from app.components import tool
from app.dom import Js
from app.panel import Panel
from app.paths import HOME, abbreviated, resolved
from system.protocol.client import CallError
from system.protocol.files import ListDirectory, StatFile

MOST_SUGGESTIONS = 100


def folder_name(folder: str) -> str:
    return "Home" if folder == HOME else posixpath.basename(folder) or "Root"


def ancestry(folder: str) -> list[str]:
    """The folders from the top, or from home, down to `folder`."""
    folders = [folder]
    while folders[0] not in ("/", HOME):
        folders.insert(0, posixpath.dirname(folders[0]))
    return folders


class Location:
    def __init__(self, panel: Panel, go: Callable[[str], None], reveal: Callable[[str], None]) -> None:
        self._panel = panel
        self._go = go
        self._reveal = reveal
        self._folder = ""
        self._trail, self._field = panel.find(".files-trail"), panel.find(".files-path")
        scope = panel.scope
        scope.actions(
            self._trail,
            {
                "go": lambda crumb: go(ancestry(self._folder)[int(crumb.value)]),
                "type-path": lambda _: self.edit(),
            },
        )
        scope.listen(self._field, "keydown", self._on_key)
        scope.listen(self._field, "input", lambda _: self._suggest())
        scope.listen(self._field, "blur", lambda _: self._show_field(False))

    @staticmethod
    def skeleton(identifier: str) -> h.Node:
        options: dict[str, h.Attribute] = {
            "hidden": True,
            "spellcheck": "false",
            "autocapitalize": "off",
            "list": identifier,
        }
        field = h.input(".input.files-path", options, aria_label="Path")
        return h.div(".toolbar.files-location")[h.div(".files-trail"), field, h.datalist(id=identifier)]

    def draw(self, folder: str, is_favourite: bool) -> None:
        self._folder = folder
        crumbs: list[h.Node] = []
        for number, each in enumerate(ancestry(folder)):
            crumb = h.button(".clipped", data_action="go", value=str(number), title=each)[folder_name(each)]
            crumbs += ["/" if number else None, crumb]
        trail = [
            tool("Up one folder", "up", "arrow-up", disabled=folder == "/"),
            h.div(".crumbs", data_action="type-path")[crumbs],
            tool("Type a path", "type-path", "pencil"),
            tool("Favourite folder", "favourite", "star", aria_pressed=str(is_favourite).lower()),
        ]
        self._panel.workbench.morph(self._trail, trail)

    def edit(self) -> None:
        self._show_field(True)
        self._field.value = abbreviated(self._folder).rstrip("/") + "/"
        self._field.focus()
        self._field.select()

    def _show_field(self, shown: bool) -> None:
        self._field.hidden, self._trail.hidden = not shown, shown

    def _on_key(self, event: Js) -> object:
        key = getattr(event, "key", "")  # Choosing a suggestion sends an event without one.
        if key == "Escape":
            self._panel.focus()
        return self._enter(resolved(self._field.value, self._folder)) if key == "Enter" else None

    async def _enter(self, path: str) -> None:
        workbench = self._panel.workbench
        is_folder = (await workbench.kernel.call(StatFile(path))).kind == "directory"
        self._go(path if is_folder else posixpath.dirname(path))
        if not is_folder:
            self._reveal(path)
            await workbench.open_file(path)

    async def _suggest(self) -> None:
        typed = self._field.value
        start = typed[: typed.rfind("/") + 1]
        try:
            entries = await self._panel.workbench.kernel.call(ListDirectory(resolved(start, self._folder)))
        except CallError:
            entries = []  # Half a path need not exist.
        paths = [start + entry.name + "/" * (entry.kind == "directory") for entry in entries]
        options = [h.option(value=path) for path in paths if path.startswith(typed)][:MOST_SUGGESTIONS]
        if typed == self._field.value:
            self._panel.workbench.morph(self._field.list, options)
