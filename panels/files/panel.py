"""Puts the Files panel together: keeps the tree live, and offers what can be done to its rows."""

import asyncio
import posixpath
from functools import partial
from typing import Any

import htpy as h

from app.components import Command, button, empty_state, tool
from app.dom import Js, chord, fill, shortcut
from app.files import KERNEL_GONE, MISSING
from app.panel import Panel
from app.paths import HOME, MARKDOWN, TABLES, abbreviated, extension, is_within
from app.repositories import follow_repositories, statuses_by_path
from panels.files.dragging import Dragging
from panels.files.operations import Operations
from panels.files.transfers import Transfers
from panels.files.tree import Row, Tree
from panels.files.tree_view import TreeView
from system.protocol.client import CallError
from system.protocol.files import ListDirectory
from system.protocol.git import RepositoryState


class Files(Panel):
    async def start(self) -> None:
        state, scope = self.slot.state, self.scope
        self._tree = tree = Tree(state.get("root", HOME), state.get("expanded", ()))
        self._following: dict[str, asyncio.Task[None]] = {}
        self._problem = ""
        self._cut: list[str] = []
        fill(self.root, _skeleton())
        self._view = view = TreeView(self, tree, self._update, self.workbench.open_file)
        self._operations = Operations(self.workbench, self._reveal)
        self._transfers = Transfers(self, self._reveal)
        Dragging(self, tree, view, self._operations.move, self._transfers.upload_dropped)
        scope.actions(
            self.root,
            {
                "new-file": lambda _: self._operations.new_file(self._folder),
                "new-folder": lambda _: self._operations.new_folder(self._folder),
                "upload": lambda anchor: self.workbench.dialogs.menu_below(anchor, self._upload_commands()),
                "more": lambda anchor: self.workbench.dialogs.menu_below(anchor, self._menu()),
                "go": lambda crumb: self._set_root(self._crumbs()[int(crumb.value)]),
            },
        )
        scope.listen(view.element, "contextmenu", self._on_context_menu)
        scope.listen(view.element, "keydown", self._on_key)
        self._update()
        self._following_git = self._follow_git()

    def focus(self) -> None:
        self._view.element.focus()

    def receive(self, request: str, value: Any = None) -> None:
        if request == "upload-folder":
            self._transfers.pick(self._tree.root, whole_folder=True)
        elif request == "show-folder" and is_within(value, self._tree.root):
            self._tree.expanded.add(value)
            self._reveal(value)
        elif request == "show-folder":
            self._set_root(value)

    def commands(self) -> list[Command]:
        return [command for command in self._menu() if command]

    @property
    def _folder(self) -> str:
        return self._tree.folder_of(self._tree.row(self._tree.current))

    def _menu(self) -> list[Command | None]:
        operations, folder, rows = self._operations, self._folder, self._tree.chosen()
        grid = self.workbench.grid
        groups = [
            self._open_commands(rows[0]) if len(rows) == 1 else [],
            [
                Command("New File…", partial(operations.new_file, folder), "file-plus"),
                Command("New Folder…", partial(operations.new_folder, folder), "folder-plus"),
                *self._upload_commands(),
            ],
            [
                Command(
                    "Open a Terminal Here",
                    lambda: grid.activate(grid.add("terminal", {"cwd": folder})),
                    "square-terminal",
                ),
                Command(
                    "Start the Agent Here", partial(self.workbench.ask, "agent", "work-in", folder), "bot"
                ),
                Command("Go to Folder…", self._ask_root, "folder-open"),
            ],
            self._change_commands(rows),
        ]
        return [command for group in groups if group for command in (None, *group)][1:]

    def _upload_commands(self) -> list[Command]:
        pick = partial(self._transfers.pick, self._folder)
        return [
            Command("Upload Files…", partial(pick, whole_folder=False), "upload"),
            Command("Upload a Folder…", partial(pick, whole_folder=True), "folder-up"),
        ]

    def _open_commands(self, row: Row) -> list[Command]:
        if row.is_folder:
            return [Command("Show Only This Folder", partial(self._set_root, row.path), "folder")]
        show, suffix = partial(self.workbench.grid.show, path=row.path), extension(row.path)
        commands = [Command("Open", partial(self.workbench.open_file, row.path), "file")]
        if suffix in (*MARKDOWN, *TABLES):
            commands.append(Command("Preview", partial(show, "preview"), "eye"))
        if suffix in MARKDOWN:
            commands.append(Command("Present as Slides", partial(show, "deck"), "presentation"))
        return commands

    def _change_commands(self, rows: list[Row]) -> list[Command]:
        operations, paths = self._operations, [row.path for row in rows]
        commands = []
        if len(rows) == 1:
            commands.append(Command("Rename…", partial(operations.rename, paths[0]), "pencil", "F2"))
            commands.append(Command("Duplicate", partial(operations.duplicate, paths[0]), "copy"))
        if self._cut:
            commands.append(Command("Move Here", self._paste, "clipboard-paste", shortcut("Mod+V")))
        if rows:
            commands += [
                Command("Cut", partial(self._cut_paths, paths), "", shortcut("Mod+X")),
                Command("Copy Path", partial(operations.copy_paths, paths)),
                Command("Download", partial(self._transfers.download, rows), "download"),
                Command("Delete…", partial(operations.delete, rows), "trash-2", "Delete"),
            ]
        return commands

    def _cut_paths(self, paths: list[str]) -> None:
        self._cut = paths
        self.workbench.notices.toast("Select a folder, and choose Move Here.")

    async def _paste(self) -> None:
        paths, self._cut = self._cut, []
        await self._operations.move(paths, self._folder)

    def _on_key(self, event: Js) -> object:
        pressed = chord(event).replace("Meta+Backspace", "Delete")
        if pressed not in ("F2", "Delete", shortcut("Mod+X"), shortcut("Mod+V")):
            return None
        event.preventDefault()
        return next((command.run() for command in self.commands() if command.keys == pressed), None)

    def _on_context_menu(self, event: Js) -> object:
        event.preventDefault()
        x, y = event.clientX, event.clientY
        from_keyboard = event.button != 2 and event.target == self._view.element
        if from_keyboard and (element := self._view.element_of(self._tree.current)):
            box = element.getBoundingClientRect()
            x, y = box.left + box.height, box.bottom
        elif (row := self._view.row_at(event)) is None or row.path not in self._tree.selected:
            self._tree.select(row.path if row else "")
            self._update()
        return self.workbench.dialogs.menu(x, y, self._menu())

    async def _ask_root(self) -> None:
        if folder := await self.workbench.ask_for_folder("Go to folder", "Go", self._tree.root):
            self._set_root(folder)

    def _set_root(self, folder: str) -> None:
        self._problem = ""
        self._tree.root = folder
        self._tree.reveal("")
        self.slot.remember(root=folder)
        self._following_git.cancel()
        self._following_git = self._follow_git()
        self._update()
        self.focus()

    def _follow_git(self) -> asyncio.Task[None]:
        def mark(states: list[RepositoryState]) -> None:
            self._view.statuses = statuses_by_path(states)
            self._view.draw()

        return self.scope.spawn(follow_repositories(self.workbench.kernel, [self._tree.root], mark))

    def _reveal(self, path: str) -> None:
        self._tree.reveal(path)
        self._update()

    def _update(self) -> None:
        """Follow exactly the folders that are open, and draw."""
        tree = self._tree
        for folder in self._following.keys() - set(tree.open_folders):
            self._following.pop(folder).cancel()
        for folder in set(tree.open_folders) - self._following.keys():
            following = self.workbench.files.follow(folder, partial(self._list, folder))
            self._following[folder] = self.scope.spawn(following)
        self.slot.remember(expanded=sorted(tree.expanded))
        self._view.draw()
        self.workbench.morph(self.find(".crumbs"), self._crumb_buttons())
        self.workbench.morph(self.find(".files-empty"), self._emptiness())

    async def _list(self, folder: str) -> None:
        entries, problem = [], ""
        try:
            entries = await self.workbench.kernel.call(ListDirectory(folder))
        except CallError as error:
            if error.code == KERNEL_GONE:
                return
            problem = str(error)
            if folder != self._tree.root and error.code not in MISSING:
                self.workbench.notices.report(error)
        if folder == self._tree.root:
            self._problem = problem
        self._tree.set_listing(folder, entries)
        self._update()

    def _crumbs(self) -> list[str]:
        """The folders from the top, or from home, down to the tree's root."""
        folders = [self._tree.root]
        while folders[0] not in ("/", HOME):
            folders.insert(0, posixpath.dirname(folders[0]))
        return folders

    def _crumb_buttons(self) -> h.Node:
        crumbs: list[h.Node] = []
        for number, folder in enumerate(self._crumbs()):
            label = "Home" if folder == HOME else posixpath.basename(folder) or "Root"
            crumb = h.button(".clipped", data_action="go", value=str(number), title=folder)[label]
            crumbs += ["/" if number else None, crumb]
        return crumbs

    def _emptiness(self) -> h.Node:
        if self._problem:
            return empty_state("circle-alert", f"Cannot list {abbreviated(self._tree.root)}", self._problem)
        if not self._tree.is_empty:
            return None
        buttons = button("Upload", "upload", "upload"), button("New file", "new-file", "file-plus")
        return empty_state("folder-open", "This folder is empty", "Drop files or folders here.", buttons)


def _skeleton() -> h.Node:
    toolbar = h.div(".toolbar.files-bar")[
        h.div(".crumbs"),
        tool("New file", "new-file", "file-plus"),
        tool("New folder", "new-folder", "folder-plus"),
        tool("Upload", "upload", "upload", aria_haspopup="menu"),
        tool("More actions", "more", "ellipsis", aria_haspopup="menu"),
    ]
    tree = h.div(".tree.scroller", role="tree", tabindex="0", aria_label="Files", aria_multiselectable="true")
    return [toolbar, tree[h.div(".tree-rows", role="none")], h.div(".files-empty")]
