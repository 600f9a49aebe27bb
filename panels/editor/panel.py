"""Edits one file. It loses neither the user's unsaved text nor a change that was made on disk."""

import asyncio
import difflib
import posixpath
from typing import Any

import htpy as h

from app.components import Command, button, diff_view, empty_state, notice, tool
from app.dialogs import Choice
from app.dom import Js, chord, create, fill, js, shortcut
from app.drafts import Draft
from app.errors import UserError
from app.panel import Panel
from app.paths import MARKDOWN, TABLES, abbreviated, extension
from app.scope import Batched
from app.storage import DamagedDataError
from app.text_file import TextFile
from panels.editor.buffer import UTF_16, Buffer, Revision
from panels.editor.view import TextView, document_of
from system.protocol.client import CallError
from system.protocol.files import ABSENT

DRAFT_DELAY = 0.3
# Browsers give a site about five million characters of localStorage, and the layout needs some.
LONGEST_DRAFT = 4_000_000
# Every byte is a character in it, so what the user does not touch is saved as it was.
BYTE_ENCODING = "iso-8859-1"
OVERWRITE, RELOAD = Choice("Save mine over it", "danger"), Choice("Discard mine")


class Editor(Panel):
    async def start(self) -> None:
        self._path: str = self.slot.state["path"]
        self._view: TextView | None = None
        self._language = self._problem = self._draft_problem = ""
        self._drafting = Batched(self.scope, DRAFT_DELAY, self._keep_draft)
        self._drawing = Batched(self.scope, 0.03, self._draw)
        draft = self._load_draft()
        # A draft that this editor has never held is that of another tab.
        self._owns_draft = draft is not None
        encoding = draft.encoding if draft else self.slot.state.get("encoding", "utf-8")
        self._buffer = buffer = Buffer(self._path, self.workbench.kernel, encoding)
        try:
            await buffer.read()
        except CallError as error:
            if draft is None:
                raise
            self._problem = str(error)
        buffer.accept_disk()
        if draft is None and buffer.disk.is_binary:
            self._listen()
            fill(self.root, _not_text(buffer.encoding))
            return

        self._read_only = draft is None and buffer.disk.file is None
        shown = (
            TextFile(buffer.disk.content.decode(errors="replace"), "utf-8")
            if self._read_only
            else buffer.format
        )
        document = document_of(self.slot, shown.text)
        await asyncio.sleep(0)  # With a large file, reading and drawing each take a while.
        self._listen()
        fill(self.root, [h.div(".toolbar"), h.div(".editor-notice"), h.div(".editor-text")])
        self._view = view = TextView(
            self.slot,
            self.find(".editor-text"),
            document,
            shown.indentation,
            self._read_only,
            self._on_update,
        )
        if draft and draft.text != shown.text:
            buffer.resume(draft)
            view.replace(draft.text)
        elif draft:
            self._keep_draft()
        view.wrap(bool(self.slot.state.get("wrap")))
        view.go_to(int(self.slot.state.get("line", 1)))
        self.scope.defer(self._drafting.flush)
        self.scope.spawn(self._highlight(view))
        self._draw()

    def focus(self) -> None:
        (self._view or self.root).focus()

    def receive(self, request: str, value: Any = None) -> None:
        if request == "go-to-line" and self._view:
            self._view.go_to(value)
        elif request == "save":
            self.scope.spawn(self._save())

    def commands(self) -> list[Command]:
        if not (view := self._view):
            return []
        suffix = extension(self._path)
        return [
            Command("Save", self._save, "save", shortcut("Mod+S")),
            Command("Find and Replace", lambda: view.run("openSearchPanel"), "search", shortcut("Mod+F")),
            Command("Go to Line", lambda: view.run("gotoLine"), "", "Ctrl+G"),
            Command("Wrap Long Lines", self._switch_wrap, "text-wrap"),
            Command("Reveal in Files", lambda: self.workbench.ask("files", "reveal", self._path), "files"),
            *(
                [Command("Preview", lambda: self._show_beside("preview"), "eye")]
                if suffix in (*MARKDOWN, *TABLES)
                else []
            ),
            *(
                [Command("Present as Slides", lambda: self._show_beside("deck"), "presentation")]
                if suffix in MARKDOWN
                else []
            ),
            Command("Compare with the File on Disk", self._compare, "columns-2"),
            Command("Discard Unsaved Changes", self._discard, "rotate-ccw"),
        ]

    async def may_close(self) -> bool:
        if not self._modified:
            return True
        question = f"Save the changes to {self.slot.title}?"
        choices = Choice("Don’t save"), Choice("Save", "primary")
        answer = await self.workbench.dialogs.choose(question, "They will be lost if you do not.", *choices)
        if answer == "Save":
            await self._save()
            return not self._modified
        if answer:
            self._drop_draft()
        return bool(answer)

    @property
    def _modified(self) -> bool:
        return self._view is not None and self._view.modified

    def _listen(self) -> None:
        scope = self.scope
        scope.actions(
            self.root,
            {
                "save": lambda _: self._save(),
                "compare": lambda _: self._compare(),
                "discard": lambda _: self._discard(),
                "overwrite": lambda _: self._save(over=self._buffer.disk),
                "wrap": lambda _: self._switch_wrap(),
                "edit-bytes": lambda _: self.slot.restart(encoding=BYTE_ENCODING),
                "edit-utf-16": lambda _: self.slot.restart(encoding=UTF_16),
                "preview": lambda _: self._show_beside("preview"),
                "present": lambda _: self._show_beside("deck"),
            },
        )
        scope.listen(self.root, "keydown", self._on_key, capture=True)
        scope.listen(js.window, "beforeunload", self._before_leaving)
        scope.listen(js.document, "visibilitychange", self._drafting.flush)
        scope.spawn(self.workbench.files.follow(self._path, self._on_disk_change))

    async def _show_beside(self, kind: str) -> None:
        await self.workbench.grid.show_beside(self.slot, kind, path=self._path)

    async def _highlight(self, view: TextView) -> None:
        await asyncio.sleep(0)  # The text is drawn first.
        self._language = await view.highlight_as(posixpath.basename(self._path))
        self._draw()

    def _on_key(self, event: Js) -> object:
        pressed = chord(event)
        if pressed not in (shortcut("Mod+S"), "Ctrl+G") or not self._view:
            return None
        event.preventDefault()
        event.stopPropagation()
        return next(command.run() for command in self.commands() if command.keys == pressed)

    def _on_update(self, text_changed: bool) -> None:
        if text_changed:
            self._drafting.request()
        self._drawing.request()

    def _load_draft(self) -> Draft | None:
        try:
            return self.workbench.drafts.load(self._path)
        except DamagedDataError as error:
            self.workbench.notices.report(error)
            self.workbench.drafts.remove(self._path)
            return None

    def _drop_draft(self) -> None:
        self._drafting.cancel()
        if self._owns_draft:
            self._owns_draft = False
            self.workbench.drafts.remove(self._path)

    def _keep_draft(self) -> None:
        try:
            if self._view and self._modified:
                if self._view.length > LONGEST_DRAFT:
                    raise UserError("This much unsaved text does not fit in the browser’s storage.")
                self.workbench.drafts.save(self._path, self._buffer.draft(self._view.text))
                self._owns_draft = True
            else:
                self._drop_draft()
            self._draft_problem = ""
        except UserError as error:
            self._draft_problem = f"{error} Save this file, or a reload will lose your changes."
        self._drawing.request()

    def _before_leaving(self, event: Js) -> None:
        self._keep_draft()
        if self._draft_problem and self._modified:
            event.preventDefault()

    async def _on_disk_change(self) -> None:
        buffer, view = self._buffer, self._view
        async with buffer.busy:
            try:
                await buffer.read()
                self._problem = ""
            except CallError as error:
                self._problem = str(error)
        disk = buffer.disk
        if buffer.diverged and disk.version != ABSENT:
            is_same = view and disk.file and disk.file.text == view.text
            if is_same or not self._modified:
                self._take_disk()
        self._drawing.request()

    def _take_disk(self) -> None:
        disk, view = self._buffer.disk, self._view
        if view and disk.file and not self._read_only and not disk.is_binary:
            self._buffer.accept_disk()
            view.replace(disk.file.text)
            view.mark_saved(disk.file.text)
            self._keep_draft()
        else:
            self._drop_draft()
            self.slot.restart()

    async def _save(self, over: Revision | None = None) -> None:
        buffer, view = self._buffer, self._view
        if view is None or self._read_only:
            return
        async with buffer.busy:
            text, is_absent = view.text, buffer.disk.version == ABSENT
            if not (view.modified or is_absent or over):
                return
            if await buffer.save(text, over or (buffer.disk if is_absent else buffer.base)):
                view.mark_saved(text)
                self._keep_draft()
            else:
                self.workbench.notices.toast(
                    f"{self.slot.title} was not saved: it changed on disk.", "warning"
                )
        self._draw()

    async def _discard(self) -> None:
        question = f"Discard your changes to {self.slot.title}?"
        explanation = "The editor will show the file as it is on disk."
        if await self.workbench.dialogs.choose(question, explanation, Choice("Discard", "danger")):
            self._take_disk()

    async def _compare(self) -> None:
        assert self._view is not None
        disk = self._buffer.disk
        theirs = disk.file.text if disk.file else disk.content.decode(errors="replace")
        lines = list(difflib.unified_diff(theirs.split("\n"), self._view.text.split("\n"), lineterm=""))
        body = diff_view(lines) if lines else "They are the same."
        choices = (RELOAD, OVERWRITE) if lines else ()
        title = f"{self.slot.title}: on disk (−) and in the editor (+)"
        answer = await self.workbench.dialogs.choose(title, body, *choices, wide=True)
        if answer == OVERWRITE.label:
            await self._save(over=disk)
        elif answer:
            self._take_disk()

    def _switch_wrap(self) -> None:
        assert self._view is not None
        self.slot.remember(wrap=not self.slot.state.get("wrap"))
        self._view.wrap(self.slot.state["wrap"])
        self._draw()

    def _draw(self) -> None:
        if self._view is None:
            return
        line, column = self._view.cursor
        was_unsaved = self.slot.state.get("unsaved")
        self.slot.remember(line=line, unsaved=self._modified)
        if was_unsaved != self._modified:
            self.slot.label()
        self.workbench.morph(self.find(".toolbar"), self._toolbar(f"Ln {line}, Col {column}"))
        if finder := self.find(".cm-search"):
            if not finder.querySelector("output"):
                finder.querySelector("br, [name=close]").before(create(h.output))
            finder.querySelector("output").textContent = self._view.matches()
        self.workbench.morph(self.find(".editor-notice"), self._notice())

    def _toolbar(self, position: str) -> h.Node:
        file, suffix = self._buffer.format, extension(self._path)
        facts = (
            [position]
            if self._read_only
            else [position, file.encoding_name, file.ending_name, self._language]
        )
        return [
            h.span(".clipped.muted", title=self._path)[abbreviated(self._path)],
            h.span(".spacer"),
            h.span(".editor-facts")[(h.span[fact] for fact in facts)],
            suffix in (*MARKDOWN, *TABLES) and tool("Preview", "preview", "eye"),
            suffix in MARKDOWN and tool("Present as slides", "present", "presentation"),
            tool(
                "Wrap long lines",
                "wrap",
                "text-wrap",
                aria_pressed=str(bool(self.slot.state.get("wrap"))).lower(),
            ),
            tool("Save", "save", "save", disabled=not self._modified),
        ]

    def _notice(self) -> h.Node:
        if self._read_only:
            message = "This file is not valid UTF-8, so it is read-only here."
            return notice("warning", message, button("Edit as ISO-8859-1", "edit-bytes"))
        if self._problem or self._draft_problem:
            return notice("error", self._problem or self._draft_problem)
        if self._buffer.disk.version == ABSENT:
            return notice(
                "warning", "This file is not on disk. Saving will create it.", button("Save", "save")
            )
        if self._buffer.diverged:
            answers = ("Compare", "compare"), (RELOAD.label, "discard"), (OVERWRITE.label, "overwrite")
            message = "This file changed on disk while you had unsaved changes."
            return notice("warning", message, [button(label, action) for label, action in answers])
        return None


def _not_text(encoding: str) -> h.Element:
    show = button("Show the bytes", "preview")
    if encoding == UTF_16:
        why = "Only little-endian UTF-16 with a byte-order mark, as Windows saves it, can be edited."
        return empty_state("file", "This is not such UTF-16 text", why, show)
    why = "It holds NUL bytes, as binary files and UTF-16 text do."
    return empty_state("file", "This is not UTF-8 text", why, button("Edit as UTF-16", "edit-utf-16"), show)
