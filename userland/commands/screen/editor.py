"""What nano's keys do."""

import asyncio
import re
from collections.abc import Callable
from functools import partial

from prompt_toolkit.document import Document
from prompt_toolkit.filters import has_focus
from prompt_toolkit.key_binding import KeyPressEvent
from prompt_toolkit.key_binding.bindings import scroll
from prompt_toolkit.key_binding.bindings.named_commands import get_by_name

from kernel.task import Task
from userland.commands.screen.draft import Draft
from userland.commands.screen.editor_layout import CANCEL, CHOICES, EDITING, HELP, EditorLayout, Preferences
from userland.screen.application import Screen
from userland.screen.console import Console, key_name

_KEEP_EVERY = 1.0
"""Seconds between copies of unsaved text."""
_UNDO_BUDGET = 32 << 20
"""Characters in all the earlier versions of the text that are remembered."""


class Editor:
    def __init__(self, task: Task, console: Console, draft: Draft, preferences: Preferences) -> None:
        self.task = task
        self.console = console
        self.draft = draft
        self.preferences = preferences
        self.view = EditorLayout(preferences, self._title)
        self.text = self.view.text
        self.screen = Screen(console, self.view.root, full_screen=True)
        self.clipboard = ""
        self.after_cut: Document | None = None
        self.sought = ""
        self.cancelled = False
        self.screen.key_processor.before_key_press += self._before_key
        self._bind()

    async def run(self, place: str) -> None:
        draft = self.draft
        self.text.reset(Document(draft.saved_text, 0))
        self._go_to(place or "1")
        self.view.message = "New File" if draft.on_disk is None else f"Read {self._lines()}"
        keeper = None
        try:
            if not self.preferences.read_only and not await self._offer_recovery():
                return
            keeper = asyncio.ensure_future(self._keep_regularly())
            await self.screen.interact()
            keeper.cancel()
            await draft.forget()
        except BaseException:
            if keeper:
                await draft.keep(self.text.text)
            raise
        finally:
            if keeper:
                keeper.cancel()
            if not self.console.closed:
                await self.screen.erase()

    def _bind(self) -> None:
        screen, text = self.screen, self.text
        editing, asking = has_focus(text), has_focus(self.view.answer)
        writable = editing & ~text.read_only
        for keys, action, when in (
            ("c-x, f2", self._leave, editing),
            ("c-s", self._save, writable),
            ("c-o, f3", self._save_as, writable),
            ("c-w, c-f, f6", self._find, editing),
            ("c-\\, escape r", self._replace, writable),
            ("c-_, escape g", self._ask_for_line, editing),
            ("c-g, f1", self._help, editing),
            ("c-z", self._suspend, editing),
        ):
            screen.bind(keys, action, when)
        simple: dict[str, Callable[[], object]] = {
            "c-k": partial(self._take, cut=True),
            "escape 6": partial(self._take, cut=False),
            "c-u": lambda: text.insert_text(self.clipboard),
            "escape a, c-^": lambda: (
                text.exit_selection() if text.selection_state else text.start_selection()
            ),
            "escape w": partial(self._find_again, forward=True),
            "escape q": partial(self._find_again, forward=False),
            "escape n": self.view.toggle_numbers,
            "escape \\, c-home": partial(self._go_to, "1"),
            "escape /, c-end": partial(self._go_to, "-1"),
            "c-c": self._show_position,
            "c-i": self._tab,
            "enter, c-j": lambda: text.newline(copy_margin=self.preferences.auto_indent),
            "up, c-p": text.cursor_up,
            "down, c-n": text.cursor_down,
            "c-l, c-r, c-t": lambda: None,
        }
        for keys, step in simple.items():
            screen.handle(keys, partial(_without_event, step), editing)
        screen.handle("left, c-b", partial(_move, -1), editing)
        screen.handle("right", partial(_move, 1), editing)
        screen.handle("c-v, pagedown", scroll.scroll_page_down, editing)
        screen.handle("c-y, pageup", scroll.scroll_page_up, editing)
        screen.keys.add("escape", "u", filter=editing)(get_by_name("undo"))
        screen.keys.add("escape", "e", filter=editing, save_before=lambda _: False)(lambda _: text.redo())
        screen.handle("enter, c-j, c-c", self._end_question, asking)

    def _title(self) -> str:
        state = (
            "View" if self.preferences.read_only else "Modified" * (self.text.text != self.draft.saved_text)
        )
        state = f"{'CRLF  ' * self.draft.crlf}{state}"
        return f"  nano{(self.draft.name or 'New Buffer').center(self.console.columns - 22)}{state:>14}"

    def _lines(self) -> str:
        text = self.text.text
        count = text.count("\n") + (text[-1:] not in ("", "\n"))
        return f"{count} line{'s' * (count != 1)}"

    def _before_key(self, _: object) -> None:
        self.view.message = ""
        versions = self.text._undo_stack
        del versions[: -max(_UNDO_BUDGET // (len(self.text.text) + 1), 8)]

    # Questions

    async def _ask(self, question: str, default: str = "") -> str | None:
        view = self.view
        view.question, view.hints = question, CANCEL
        view.answer.start(default)
        self.screen.layout.focus(view.answer)
        await self.screen.interact()
        self.screen.layout.focus(self.text)
        view.hints, view.message = EDITING, "Cancelled" * self.cancelled
        return None if self.cancelled else view.answer.text

    def _end_question(self, event: KeyPressEvent) -> None:
        self.cancelled = event.data == "\x03"
        self.screen.finish()

    async def _choose(self, question: str, letters: str = "yn") -> str | None:
        view = self.view
        view.question, view.hints = (
            question,
            (*((f" {key.upper()}", CHOICES[key]) for key in letters), *CANCEL),
        )
        view.answer.start()
        self.screen.layout.focus(view.answer)
        while (key := key_name(await self.screen.next_key()).lower()) not in (*letters, "c-c"):
            pass
        self.screen.layout.focus(self.text)
        view.hints, view.message = EDITING, "Cancelled" * (key == "c-c")
        return None if key == "c-c" else key

    # Files

    async def _offer_recovery(self) -> bool:
        recovered = await self.draft.recover()
        if recovered in (None, self.draft.saved_text):
            return True
        choice = await self._choose("This file has unsaved changes from before. Recover them?")
        if choice == "y":
            self.text.save_to_undo_stack()
            self.text.text = recovered or ""
        return choice is not None

    async def _keep_regularly(self) -> None:
        while True:
            await asyncio.sleep(_KEEP_EVERY)
            try:
                await self.draft.keep(self.text.text)
            except OSError as failure:
                self.view.message = f"Cannot keep a recovery copy: {failure.strerror}"
                await self.screen.draw()
                return

    async def _write(self, name: str | None) -> bool:
        if not name:
            return False
        try:
            present = await self.draft.read(name)
            if present is not None and (name != self.draft.name or present != self.draft.on_disk):
                problem = (
                    "The file has changed since it was read"
                    if name == self.draft.name
                    else "That file exists"
                )
                if await self._choose(f"{problem}. Overwrite it?") != "y":
                    return False
            await self.draft.save(name, self.text.text)
        except OSError as failure:
            self.view.message = f"Error writing {name}: {failure.strerror}"
            return False
        self.view.message = f"Wrote {self._lines()}"
        return True

    async def _save(self) -> bool:
        return await self._write(self.draft.name) if self.draft.name else await self._save_as()

    async def _save_as(self) -> bool:
        name = await self._ask("File Name to Write:", self.draft.name)
        return await self._write(name and re.sub("^~(?=/)", lambda _: self.task.env.get("HOME", "~"), name))

    async def _leave(self) -> None:
        choice = (
            "n" if self.text.text == self.draft.saved_text else await self._choose("Save modified buffer?")
        )
        if choice == "n" or (choice == "y" and await self._save_as()):
            self.screen.finish()

    async def _suspend(self) -> None:
        await self.screen.erase()
        await self.console.suspend()

    async def _help(self) -> None:
        await self.console.show(HELP.split("\n"))
        await self.console.key()
        await self.screen.erase()

    # Editing

    def _tab(self) -> None:
        stop, column = self.preferences.tab, self.text.document.cursor_position_col
        self.text.insert_text(" " * (stop - column % stop) if self.preferences.spaces_for_tab else "\t")

    def _take(self, cut: bool) -> None:
        """The region, or else the line; lines taken one after another gather on the clipboard."""
        text, document = self.text, self.text.document
        if text.selection_state:
            start, end = document.selection_range()
        else:
            start = text.cursor_position + document.get_start_of_line_position()
            end = min(text.cursor_position + document.get_end_of_line_position() + 1, len(text.text))
        rest = Document(text.text[:start] + text.text[end:], start) if cut else Document(text.text, end)
        text.document = rest
        text.exit_selection()
        if start < end:
            self.clipboard = self.clipboard * (document == self.after_cut) + document.text[start:end]
        self.after_cut = rest

    def _go_to(self, place: str) -> None:
        match = re.fullmatch(r"\s*(-?[0-9]{1,9})(?:[ ,:]+([0-9]{1,9}))?\s*", place)
        if not match:
            self.view.message = "Invalid line or column number"
            return
        document, line = self.text.document, int(match[1])
        row = max(line - 1 if line >= 0 else document.line_count + line, 0)
        column = len(document.text) if place == "-1" else int(match[2] or 1) - 1
        self.text.cursor_position = document.translate_row_col_to_index(row, max(column, 0))

    async def _ask_for_line(self) -> None:
        if place := await self._ask("Enter line number, column number:"):
            self._go_to(place)

    def _show_position(self) -> None:
        document = self.text.document
        row, column = document.cursor_position_row + 1, document.cursor_position_col + 1
        self.view.message = (
            f"line {row}/{document.line_count}, column {column}/{len(document.current_line) + 1}"
        )

    # Searching

    async def _ask_what(self, question: str) -> bool:
        answer = await self._ask(f"{question} [{self.sought[:20]}]:" if self.sought else f"{question}:")
        self.sought = answer or self.sought
        return answer is not None and bool(self.sought)

    def _pattern(self) -> re.Pattern[str]:
        """Case matters only to a search that has capitals."""
        return re.compile(re.escape(self.sought), re.IGNORECASE if self.sought == self.sought.lower() else 0)

    async def _find(self) -> None:
        if await self._ask_what("Search"):
            self._find_again(forward=True)

    def _find_again(self, forward: bool) -> None:
        here = self.text.cursor_position
        starts = [match.start() for match in self._pattern().finditer(self.text.text)] if self.sought else []
        if not starts:
            self.view.message = f'"{self.sought}" not found'
            return
        ahead = [start for start in starts if (start > here if forward else start < here)]
        self.view.message = "" if ahead else "Search Wrapped"
        self.text.cursor_position = (ahead or starts)[0 if forward else -1]

    async def _replace(self) -> None:
        if (
            not await self._ask_what("Search (to replace)")
            or (new := await self._ask("Replace with:")) is None
        ):
            return
        text, before = self.text, self.text.document
        spans = [match.span() for match in self._pattern().finditer(before.text)]
        spans.sort(key=lambda span: span[0] < before.cursor_position)
        chosen: list[tuple[int, int]] = []
        for index, (start, end) in enumerate(spans):
            shift = sum(len(new) - (last - first) for first, last in chosen if first < start)
            text.cursor_position = end + shift
            text.start_selection()
            text.cursor_position = start + shift
            choice = await self._choose("Replace this instance?", "yna")
            text.exit_selection()
            chosen += spans[index:] if choice == "a" else [(start, end)] if choice == "y" else []
            text.text = _replaced(before.text, chosen, new)
            if choice in (None, "a"):
                break
        count = f"Replaced {len(chosen)} occurrence{'s' * (len(chosen) != 1)}"
        self.view.message = count if spans else f'"{self.sought}" not found'


def _replaced(text: str, spans: list[tuple[int, int]], new: str) -> str:
    edges = [0, *(edge for span in sorted(spans) for edge in span), len(text)]
    return new.join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def _without_event(step: Callable[[], object], _: KeyPressEvent) -> None:
    step()


def _move(distance: int, event: KeyPressEvent) -> None:
    """Unlike prompt_toolkit's arrows, these pass from one line to the next."""
    text = event.current_buffer
    if text.selection_state and text.selection_state.shift_mode:
        text.exit_selection()
    text.cursor_position += distance
