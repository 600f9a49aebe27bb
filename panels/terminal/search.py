"""Finds text in a terminal's screen and scrollback."""

import htpy as h

from app.components import tool
from app.dom import Js, chord, create, js_value
from app.panel import Panel

DECORATIONS = {
    "matchBorder": "#d29922",
    "activeMatchBackground": "#9e6a03",
    "matchOverviewRuler": "#d29922",
    "activeMatchColorOverviewRuler": "#d29922",
}


class Search:
    def __init__(self, panel: Panel, xterm: Js, library: Js) -> None:
        self._xterm = xterm
        self._addon = library.SearchAddon.new()
        xterm.loadAddon(self._addon)
        self._box = create(
            h.div(".terminal-search", hidden=True)[
                h.input(".input", aria_label="Find in the terminal", placeholder="Find", spellcheck="false"),
                h.output,
                tool("Previous match", "previous", "chevron-up"),
                tool("Next match", "next", "chevron-down"),
                tool("Close", "close", "x"),
            ]
        )
        panel.root.append(self._box)
        self._entry = self._box.firstElementChild
        scope = panel.scope
        scope.actions(
            self._box,
            {
                "previous": lambda _: self._find(),
                "next": lambda _: self._find(down=True),
                "close": self._close,
            },
        )
        scope.listen(self._entry, "input", lambda _: self._find(incremental=True))
        scope.listen(self._entry, "keydown", self._on_key)
        scope.subscribe(self._addon.onDidChangeResults, self._show_count)

    def open(self) -> None:
        self._box.hidden = False
        self._entry.focus()
        self._entry.select()

    def _find(self, down: bool = False, incremental: bool = False) -> None:
        find = self._addon.findNext if down else self._addon.findPrevious
        find(self._entry.value, js_value({"decorations": DECORATIONS, "incremental": incremental}))

    def _show_count(self, results: Js, *_: object) -> None:
        found = f"{results.resultIndex + 1 or '?'} of {results.resultCount}"
        self._box.querySelector("output").textContent = found if results.resultCount else "No match"

    def _on_key(self, event: Js) -> None:
        pressed = chord(event)
        if pressed == "Escape":
            self._close()
        elif pressed in ("Enter", "Shift+Enter"):
            self._find(down=pressed == "Shift+Enter")

    def _close(self, *_: object) -> None:
        self._box.hidden = True
        self._addon.clearDecorations()
        self._xterm.clearSelection()
        self._xterm.focus()
