"""Searches the text of the files below a folder, as the user types."""

import asyncio
import posixpath
from collections.abc import Callable
from itertools import groupby

import htpy as h

from app.components import count, icon, tool
from app.dialogs import move_among
from app.dom import Js, fill
from app.panel import Panel
from app.paths import abbreviated, file_icon
from system.protocol.client import CallError
from system.protocol.documents import Hit, Hits, SearchFiles

MOST_HITS = 1000
TYPING_PAUSE = 0.2
SWITCHES = {
    "match_case": ("Match case", "case-sensitive"),
    "whole_words": ("Whole words", "whole-word"),
    "regex": ("Regular expression", "regex"),
}


class Search:
    def __init__(self, panel: Panel, close: Callable[[], None]) -> None:
        self._panel = panel
        self._close = close
        self._element = element = panel.find(".files-search")
        self._folder = ""
        self._hits: list[Hit] = []
        self._switches = dict.fromkeys(SWITCHES, False)
        self._searching: asyncio.Task[None] | None = None
        fill(element, _skeleton())
        self._field, self._status = panel.find(".search-field input"), panel.find(".search-status")
        self._results = panel.find(".search-results")
        panel.scope.listen(self._field, "input", lambda _: self._begin())
        panel.scope.listen(element, "keydown", self._on_key)
        panel.scope.actions(element, {"switch": self._switch, "hit": self._open})

    def show(self, folder: str) -> None:
        self._folder = folder
        self._field.placeholder = f"Search in {abbreviated(folder)}"
        self._field.focus()
        self._field.select()
        self._begin()

    def _switch(self, button: Js) -> None:
        self._switches[button.value] ^= True
        button.ariaPressed = str(self._switches[button.value]).lower()
        self._begin()

    def _open(self, button: Js) -> object:
        hit = self._hits[int(button.value)]
        return self._panel.workbench.open_file(hit.path, hit.line)

    def _on_key(self, event: Js) -> None:
        in_field = event.target == self._field
        if event.key == "Escape":
            self._close()
        elif event.key == "Enter" and in_field:
            self._begin()
        elif event.key.startswith("Arrow") or not in_field:
            move_among([self._field, *self._results.querySelectorAll("button")], event)

    def _begin(self) -> None:
        if self._searching:
            self._searching.cancel()
        self._searching = self._panel.scope.spawn(self._search(self._field.value))

    async def _search(self, pattern: str) -> None:
        await asyncio.sleep(TYPING_PAUSE)
        self._hits = []
        self._results.replaceChildren()
        self._status.textContent = pattern and "Searching…"
        if not pattern:
            return
        try:
            request = SearchFiles(self._folder, pattern, MOST_HITS, **self._switches)
            is_cut = await self._panel.workbench.kernel.call(request, self._add)
        except CallError as error:
            self._status.textContent = str(error)
            return
        found = f"{count(len(self._hits), 'line')} in {count(len({hit.path for hit in self._hits}), 'file')}"
        nothing = "Nothing found. Binary and ignored files are not searched."
        self._status.textContent = f"The first {found}" if is_cut else found if self._hits else nothing

    def _add(self, found: Hits) -> None:
        nodes: list[h.Node] = []
        for path, hits in groupby(found.hits, lambda hit: hit.path):
            if not self._hits or self._hits[-1].path != path:
                folder, name = posixpath.split(posixpath.relpath(path, self._folder))
                label = h.span(".clipped")[name, " ", h.span(".muted")[folder]]
                nodes.append(h.h3(title=path)[icon(file_icon(path)), label])
            for hit in hits:
                text = h.span(".clipped")[hit.before, h.mark[hit.match], hit.after]
                button = h.button(".option", data_action="hit", value=str(len(self._hits)))
                nodes.append(button[h.span(".muted")[hit.line], text])
                self._hits.append(hit)
        self._results.insertAdjacentHTML("beforeend", str(h.fragment[nodes]))


def _skeleton() -> h.Node:
    field = h.input(".input", aria_label="Search in files", spellcheck="false", autocapitalize="off")
    switches = [
        tool(label, "switch", symbol, value=name, aria_pressed="false")
        for name, (label, symbol) in SWITCHES.items()
    ]
    return [
        h.div(".search-field")[field, switches],
        h.p(".search-status.muted", role="status"),
        h.div(".search-results.scroller"),
    ]
