"""Puts the Source Control panel together: picks a repository, draws it, and passes clicks on."""

import asyncio
import posixpath
import re
from functools import partial
from typing import Any

import htpy as h

from app.components import Command, button, count, empty_state, icon, notice, tool
from app.dialogs import Choice
from app.dom import Js, chord, fill, shortcut
from app.panel import Panel
from app.paths import HOME, abbreviated
from app.repositories import follow_repositories
from panels.source_control.actions import ADDRESS_LABEL, PROJECT, Actions, address_of
from panels.source_control.lists import (
    CONFLICTS,
    ROWS_AT_FIRST,
    changes_view,
    groups_of,
    history_view,
    key_of,
)
from panels.source_control.runner import Runner
from system.protocol.files import ListDirectory
from system.protocol.git import ChangedFile, CommitSummary, ReadCommit, ReadHistory, RepositoryState

COMMITS_AT_FIRST = 10


class SourceControl(Panel):
    async def start(self) -> None:
        self._states: list[RepositoryState] | None = None
        self._runner = Runner(self.workbench.kernel, self._draw)
        self._following: asyncio.Task[None] | None = None
        self._history: list[CommitSummary] = []
        self._history_of: tuple[str, str, int] | None = None
        self._opened: dict[str, list[ChangedFile]] = {}
        self._rows, self._commits = ROWS_AT_FIRST, COMMITS_AT_FIRST
        fill(self.root, _skeleton())
        self._message = self.find("textarea")
        self._message.value = self.slot.state.get("message", "")
        self.scope.listen(self._message, "input", lambda _: self._on_typing())
        self.scope.listen(self._message, "keydown", self._on_key)
        self._listen()
        self._follow()

    def _listen(self) -> None:
        menu = self.workbench.dialogs.menu_below
        self.scope.actions(
            self.root,
            {
                "repositories": lambda anchor: menu(anchor, self._repository_commands()),
                "branches": lambda anchor: menu(anchor, self._actions.branch_commands()),
                "more": lambda anchor: menu(anchor, self.commands()),
                "clone": lambda _: self._ask_to_clone(),
                "open-folder": lambda _: self._open_folder(),
                "pull": lambda _: self._actions.pull(),
                "push": lambda _: self._actions.push(),
                "commit": lambda _: self._commit(),
                "abort": lambda _: self._actions.abort(),
                "author": lambda _: self._actions.set_author(),
                "stage": lambda element: self._actions.stage(self._files_at(element)),
                "unstage": lambda element: self._actions.unstage(self._files_at(element)),
                "discard": lambda element: self._actions.discard(self._files_at(element)),
                "compare": self._compare,
                "open-commit": self._toggle_commit,
                "more-files": lambda _: self._show_more(rows=500),
                "more-history": lambda _: self._show_more(commits=50),
                "stop": lambda _: self._runner.stop(),
                "dismiss": lambda _: self._runner.dismiss(),
            },
        )

    def receive(self, request: str, value: Any = None) -> None:
        if request == "offer-clone":
            self.scope.spawn(self._offer_clone(value))
        elif request == "clone":
            self.scope.spawn(self._ask_to_clone())

    def commands(self) -> list[Command]:
        general = [
            Command("Clone a Repository…", self._ask_to_clone, "download"),
            Command("Open or Create a Repository…", self._open_folder, "folder-open"),
        ]
        if self._state is None:
            return general
        actions = self._actions
        return [
            Command("Fetch", actions.fetch, "refresh-cw"),
            Command("Pull", actions.pull, "arrow-down"),
            Command("Push", actions.push, "arrow-up"),
            Command("New Branch…", actions.new_branch, "git-branch"),
            Command("Undo the Last Discard", actions.undo_discard, "undo-2"),
            Command("Set Name and Email…", actions.set_author, "pencil"),
            Command(
                "Show in Files", partial(self.workbench.ask, "files", "show-folder", self._folder), "files"
            ),
            *general,
        ]

    # Which repository

    @property
    def _state(self) -> RepositoryState | None:
        states = self._states or []
        chosen = self.slot.state.get("folder")
        return next((state for state in states if state.folder == chosen), next(iter(states), None))

    @property
    def _folder(self) -> str:
        return self._state.folder if self._state else ""

    @property
    def _actions(self) -> Actions:
        return Actions(self.workbench, self._runner, self._state or RepositoryState(""))

    def _follow(self) -> None:
        if self._following:
            self._following.cancel()
        folders = list(dict.fromkeys([self.slot.state.get("folder", HOME), HOME]))
        self._following = self.scope.spawn(
            follow_repositories(self.workbench.kernel, folders, self._on_states)
        )

    def _on_states(self, states: list[RepositoryState]) -> None:
        self._states = states
        if states and "folder" not in self.slot.state:
            self.slot.remember(
                folder=self._folder
            )  # A repository that appears later must not take its place.
        self._draw()

    def _choose(self, folder: str) -> None:
        self.slot.remember(folder=folder)
        self._follow()
        self._draw()

    def _repository_commands(self) -> list[Command | None]:
        return [
            Command(
                posixpath.basename(state.folder),
                partial(self._choose, state.folder),
                "check" if state is self._state else "",
                detail=abbreviated(state.folder),
            )
            for state in self._states or []
        ] + [None, *self.commands()[-2:]]

    async def _open_folder(self) -> None:
        if not (folder := await self.workbench.ask_for_folder("Open or create a repository", "Open", HOME)):
            return
        if ".git" not in {entry.name for entry in await self.workbench.kernel.call(ListDirectory(folder))}:
            question = f"{abbreviated(folder)} is not the top of a repository yet."
            if not await self.workbench.dialogs.choose(
                "Create a repository?", question, Choice("Create", "primary")
            ):
                return
            await self._runner.attempt(
                "Creating", partial(self._runner.git, folder, "init", "-q", "-b", "main")
            )
        self._choose(folder)

    async def _ask_to_clone(self) -> None:
        async def check(text: str) -> str | None:
            return None if "/" in text.strip() else "Give an address, or a name such as octocat/Hello-World."

        if text := await self.workbench.dialogs.ask("Clone a repository", ADDRESS_LABEL, "Clone", check):
            await self._clone(address_of(text), await self._free_folder(text.strip()))

    async def _offer_clone(self, project: str) -> None:
        """For a link, which anybody may have written: nothing is fetched before the user agrees."""
        if not PROJECT.fullmatch(project):
            self.workbench.notices.toast("The link’s “repo” must have the form OWNER/NAME.", "warning")
            return
        folder = await self._free_folder(project)
        body = h.p[
            "Copy ",
            h.strong[project],
            " from GitHub into ",
            h.code[abbreviated(folder)],
            ". Nothing in it is run.",
        ]
        if await self.workbench.dialogs.choose("Clone this repository?", body, Choice("Clone", "primary")):
            await self._clone(address_of(project), folder)

    async def _free_folder(self, address: str) -> str:
        name = re.split("[/:]", address.rstrip("/").removesuffix(".git"))[-1].lstrip(".") or "repository"
        taken = {entry.name for entry in await self.workbench.kernel.call(ListDirectory(HOME))}
        names = [name, *(f"{name}-{number}" for number in range(2, len(taken) + 3))]
        return f"{HOME}/{next(name for name in names if name not in taken)}"

    async def _clone(self, address: str, folder: str) -> None:
        if await self._runner.attempt(
            "Cloning", partial(self._runner.git, HOME, "clone", "--", address, folder)
        ):
            self._choose(folder)
            show = Command("Show in Files", partial(self.workbench.ask, "files", "show-folder", folder))
            self.workbench.notices.toast(f"Cloned into {abbreviated(folder)}.", "success", show)

    # Files and commits

    def _files_at(self, element: Js) -> list[ChangedFile]:
        """The file of the row that holds `element`, or all of its group."""
        group, row = element.closest("[data-group]").dataset.group, element.closest("[data-file]")
        files = (groups_of(self._state or RepositoryState("")) | self._opened)[group]
        return [file for file in files if not row or key_of(file) == row.dataset.file]

    async def _compare(self, element: Js) -> None:
        [file], group = self._files_at(element), element.closest("[data-group]").dataset.group
        grid, path = self.workbench.grid, f"{self._folder}/{file.path}".rstrip("/")
        if group == CONFLICTS:
            await self.workbench.open_file(path)
            return
        state = {"path": path, "folder": self._folder, "side": group, "source": file.source}
        if slot := grid.find("diff"):
            slot.restart(**state)
        await grid.activate(slot or grid.add("diff", dict(state)))

    async def _toggle_commit(self, element: Js) -> None:
        id = element.closest("[data-group]").dataset.group

        async def read() -> None:
            self._opened[id] = await self.workbench.kernel.call(
                ReadCommit(self._folder, id), self._runner.hear
            )

        if self._opened.pop(id, None) is None:
            await self._runner.attempt("Reading the commit", read)
        self._draw()

    def _show_more(self, rows: int = 0, commits: int = 0) -> None:
        self._rows, self._commits = self._rows + rows, self._commits + commits
        self._draw()

    async def _read_history(self, wanted: tuple[str, str, int]) -> None:
        commits = await self.workbench.kernel.call(ReadHistory(wanted[0], wanted[2]))
        if wanted == self._history_of:
            self._history = commits
            self._draw()

    def _on_typing(self) -> None:
        self.slot.remember(message=self._message.value)
        self.workbench.morph(self.find(".commit-buttons"), self._commit_buttons())

    def _on_key(self, event: Js) -> object:
        if chord(event) != shortcut("Mod+Enter") or self.find("[data-action=commit]").disabled:
            return None
        event.preventDefault()
        return self._commit()

    async def _commit(self) -> None:
        message = self._message.value
        if await self._actions.commit(message) and self._message.value == message:
            self._message.value = ""
            self._on_typing()

    # Drawing

    def _draw(self) -> None:
        morph, state = self.workbench.morph, self._state
        wanted = (state.folder, state.head, self._commits) if state and state.head else None
        if wanted != self._history_of:
            if not (wanted and self._history_of and wanted[0] == self._history_of[0]):
                self._history, self._opened = [], {}
            self._history_of = wanted
            if wanted:
                self.scope.spawn(self._read_history(wanted))
        morph(self.find(".bars"), self._bars(state) if state else None)
        morph(self.find(".activity"), self._runner.view())
        morph(self.find(".commit-buttons"), self._commit_buttons())
        morph(self.find(".lists"), self._lists(state))
        self.find(".commit-box").hidden = state is None or bool(state.problem)
        self._message.hidden = bool(state and state.operation == "rebase")

    def _bars(self, state: RepositoryState) -> h.Node:
        def picker(action: str, label: str, symbol: str, text: str) -> h.Element:
            named = {
                "data-action": action,
                "aria-haspopup": "menu",
                "aria-label": f"{label}: {text}",
                "title": text,
            }
            return h.button(".picker", named)[icon(symbol), h.span(".clipped")[text], icon("chevron-down")]

        def sync(label: str, symbol: str, number: int, possible: object) -> h.Element:
            named = {
                "data-action": label.lower(),
                "aria-label": f"{label} {count(number, 'commit')}" if number else label,
                "title": f"{label} {state.upstream}".strip(),
            }
            return h.button(".tool.sync", named, disabled=self._runner.busy or not possible)[
                icon(symbol), number or None
            ]

        first = h.div(".toolbar")[
            picker("repositories", "Repository", "folder-git-2", posixpath.basename(state.folder)),
            h.span(".spacer"),
            tool("More actions", "more", "ellipsis", aria_haspopup="menu"),
        ]
        second = h.div(".toolbar")[
            picker("branches", "Branch", "git-branch", state.branch or state.head[:7]),
            h.span(".spacer"),
            sync("Pull", "arrow-down", state.behind, state.remotes and state.branch),
            sync("Push", "arrow-up", state.ahead, state.head and state.branch),
        ]
        return [first, not state.problem and second]

    def _commit_buttons(self) -> h.Node:
        if (state := self._state) is None:
            return None
        if state.operation:
            label, ready = f"Finish the {state.operation}", not state.conflicts
        else:
            label = "Commit all" if state.unstaged and not state.staged else "Commit"
            ready = bool(
                (state.staged or state.unstaged) and self._message.value.strip() and not state.conflicts
            )
        return [
            button(label, "commit", "check", "primary", disabled=self._runner.busy or not ready),
            state.operation and button("Abort", "abort"),
            not state.author and h.button(".link", data_action="author")["Set your name and email"],
        ]

    def _lists(self, state: RepositoryState | None) -> h.Node:
        if state is None:
            buttons = button("Clone", "clone", "download", "primary"), button("Open or create", "open-folder")
            text = "Clone one from GitHub or another host, or track a folder that is here."
            return self._states is not None and empty_state("git-branch", "No repository yet", text, buttons)
        if state.problem:
            return notice("error", f"Cannot read this repository: {state.problem}")
        more = len(self._history) >= self._commits
        return [
            changes_view(self.slot.id, state, self._rows),
            history_view(self.slot.id, self._history, self._opened, more, self._rows),
        ]


def _skeleton() -> h.Node:
    hint = f"Message ({shortcut('Mod+Enter').replace('Meta+', '⌘')} commits)"
    message = h.textarea(".input", rows=2, aria_label="Commit message", placeholder=hint)
    composer = h.div(".commit-box", hidden=True)[message, h.div(".commit-buttons.row")]
    return [h.div(".bars"), composer, h.div(".activity"), h.div(".lists.scroller")]
