"""Shows the tour, or a workspace file that it follows as it changes."""

import posixpath
from functools import partial

import htpy as h

from app import documents
from app.components import Command, notice, tool
from app.dom import Js, chord, create, fill, js, js_value, site_url
from app.errors import UserError
from app.notices import explain
from app.palette import Offer, Palette
from app.panel import Panel
from app.paths import HOME, MARKDOWN, abbreviated
from panels.deck.slides import Slide, parse_deck
from system.protocol.client import CallError

TOUR = "static/slides.md"
LARGEST_DECK = 1_000_000
SLIDE_WIDTH, SLIDE_HEIGHT = 1280, 720
REVEAL_OPTIONS = {
    "embedded": True,
    "width": SLIDE_WIDTH,
    "height": SLIDE_HEIGHT,
    "margin": 0.02,
    "minScale": 0.05,
    "maxScale": 8,
    "center": False,
    "controls": False,
    "transition": "fade",
    "transitionSpeed": "fast",
    # Reveal.js would listen to the whole window: its keys, its address and its messages.
    "keyboard": False,
    "respondToHashChanges": False,
    "postMessage": False,
    "focusBodyOnPageVisibilityChange": False,
    "scrollActivationWidth": 0,
}


class DeckPanel(Panel):
    # Set once reveal.js is ready.
    _reveal: Js = None

    async def start(self) -> None:
        self._slides: list[Slide] = []
        self._text = ""
        fill(self.root, _skeleton())
        self._stage = self.find(".deck-stage")
        self._buttons = {
            "choose": self._choose_file,
            "previous": lambda: self._reveal.prev(),
            "next": lambda: self._reveal.next(),
            "overview": lambda: self._reveal.toggleOverview(),
            "notes": self._toggle_notes,
            "full-screen": self._toggle_full_screen,
        }
        self.scope.actions(self.root, {name: partial(self._press, name) for name in self._buttons})
        self.scope.listen(self.root, "keydown", self._on_key)
        self.scope.listen(self.root, "click", self._on_click)
        for event in ("slidechanged", "overviewshown", "overviewhidden"):
            self.scope.listen(self._stage, event, lambda _: self._show_position())

        self._fill(await self._read())
        reveal = self.slot.libraries["reveal"].Reveal.new(self.find(".reveal"), js_value(REVEAL_OPTIONS))
        await reveal.initialize()
        self._reveal = reveal
        self.scope.defer(lambda: reveal.destroy())
        observer = js.ResizeObserver.new(self.scope.callback(lambda *_: reveal.layout()))
        observer.observe(self._stage)
        self.scope.defer(lambda: observer.disconnect())
        if self._path:
            self.scope.spawn(self.workbench.files.follow(self._path, self._reload))
        await self._settle()

    @property
    def _path(self) -> str:
        return str(self.slot.state.get("path") or "")

    def focus(self) -> None:
        self._stage.focus()

    def commands(self) -> list[Command]:
        return [
            Command("Present a File…", self._choose_file, "folder-open"),
            Command("Full Screen", self._toggle_full_screen, "maximize", "F"),
            Command("Overview", self._buttons["overview"], "layout-grid", "O"),
            Command("Speaker Notes", self._toggle_notes, "sticky-note", "S"),
        ]

    def _press(self, name: str, _: Js) -> object:
        return self._buttons[name]() if self._reveal else None

    async def _read(self) -> str:
        if self._path:
            return (await self.workbench.files.read(self._path, LARGEST_DECK)).data.decode(errors="replace")
        response = await js.fetch(site_url(TOUR))
        if not response.ok:
            raise UserError(f"Could not load the tour: the site answered {response.status}.")
        return str(await response.text())

    async def _reload(self) -> None:
        try:
            text = await self._read()
        except CallError as error:
            fill(self.find(".deck-problem"), notice("warning", explain(error)))
            return
        if text != self._text or self.find(".deck-problem .notice"):
            self._fill(text)
            self._reveal.sync()
            await self._settle()

    def _fill(self, text: str) -> None:
        self._text = text
        deck = parse_deck(text)
        self._slides = deck.slides or [
            Slide("<p>This file is empty. Separate slides with a line of ---.</p>", "")
        ]
        sections = [create(h.section[h.div(".slide.prose")]) for _ in self._slides]
        for section, slide in zip(sections, self._slides, strict=True):
            section.firstChild.append(documents.clean(self.slot.libraries["purify"], slide.html))
        self.find(".slides").replaceChildren(*sections)
        self.find(".deck-title").textContent = deck.title or abbreviated(self._path)
        unreadable = "This file is not all UTF-8. What could not be read shows as \ufffd."
        fill(self.find(".deck-problem"), "\ufffd" in text and notice("warning", unreadable))

    async def _settle(self) -> None:
        """Go back to the slide that was showing, then add images and colours."""
        self._reveal.slide(min(int(self.slot.state.get("slide", 0)), len(self._slides) - 1))
        self._show_position()
        await documents.complete(self._stage, self.workbench, self._path or f"{HOME}/")
        self._show_position()

    def _show_position(self) -> None:
        if not self._reveal:
            return
        index = self._reveal.getIndices().h
        self.slot.remember(slide=index)
        self.find(".deck-position").textContent = f"{index + 1} / {len(self._slides)}"
        content = self._reveal.getCurrentSlide().firstChild
        self.find(".deck-overflow").hidden = content.scrollHeight <= content.clientHeight + 1
        self.find("[data-action=overview]").ariaPressed = str(self._reveal.isOverview()).lower()
        notes = self._slides[index].notes or "<p>This slide has no notes.</p>"
        self.find(".deck-notes").replaceChildren(documents.clean(self.slot.libraries["purify"], notes))

    def _toggle_notes(self) -> None:
        notes = self.find(".deck-notes")
        notes.hidden = not notes.hidden
        self.find("[data-action=notes]").ariaPressed = str(not notes.hidden).lower()

    async def _toggle_full_screen(self) -> None:
        if js.document.fullscreenElement:
            await js.document.exitFullscreen()
        else:
            await self._stage.requestFullscreen()
            self.focus()

    async def _choose_file(self) -> None:
        present = Offer(
            "Find a Markdown file to present",
            lambda path: self.workbench.grid.show("deck", path=path),
            extensions=MARKDOWN,
        )
        await Palette(self.workbench, present).run("")

    def _on_click(self, event: Js) -> object:
        return documents.follow_link(event, self.workbench, posixpath.dirname(self._path) or HOME)

    def _on_key(self, event: Js) -> object:
        reveal, pressed = self._reveal, chord(event)
        if not reveal or (pressed in (" ", "Enter") and event.target.closest("button, a, summary")):
            return None
        handlers = {
            **dict.fromkeys(("ArrowRight", "ArrowDown", "PageDown", " ", "N"), self._buttons["next"]),
            **dict.fromkeys(("ArrowLeft", "ArrowUp", "PageUp", "Shift+ ", "P"), self._buttons["previous"]),
            **dict.fromkeys(("Escape", "Enter"), lambda: reveal.toggleOverview(False)),
            "Home": lambda: reveal.slide(0),
            "End": lambda: reveal.slide(len(self._slides) - 1),
            "O": self._buttons["overview"],
            "S": self._toggle_notes,
            "F": self._toggle_full_screen,
        }
        if pressed not in handlers:
            return None
        event.preventDefault()
        return handlers[pressed]()


def _skeleton() -> h.Node:
    toolbar = h.div(".toolbar")[
        h.span(".deck-title.clipped.muted"),
        h.span(".spacer"),
        h.span(".deck-overflow", hidden=True)["This slide overflows"],
        tool("Previous slide", "previous", "chevron-left"),
        h.span(".deck-position", aria_live="polite"),
        tool("Next slide", "next", "chevron-right"),
        tool("Overview (O)", "overview", "layout-grid", aria_pressed="false"),
        tool("Speaker notes (S)", "notes", "sticky-note", aria_pressed="false"),
        tool("Full screen (F)", "full-screen", "maximize"),
        tool("Present a file", "choose", "folder-open"),
    ]
    stage = h.div(".deck-stage", tabindex="0", role="group", aria_label="Slides")[
        h.div(".reveal")[h.div(".slides")]
    ]
    notes = h.div(".deck-notes.prose", hidden=True, tabindex="0", role="note", aria_label="Speaker notes")
    return [toolbar, h.div(".deck-problem"), stage, notes]
