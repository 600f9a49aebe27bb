"""Draws a conversation's entries as they change, and stays at the end while the user is there."""

from collections.abc import Iterator
from contextlib import contextmanager

import htpy as h

from app.dom import Js, create
from app.highlighting import highlight_blocks
from app.panel import Panel
from panels.agent.cards import entry_view, is_expanded
from panels.agent.transcript import Reply, ToolCall, Transcript

# The log follows new text while it is scrolled to within this many pixels of its end.
FOLLOW_MARGIN = 60


def log_skeleton() -> h.Element:
    return h.div(".agent-log.scroller", tabindex="0", role="group", aria_label="Conversation")[
        h.div(".agent-intro"),
        h.div(".agent-entries.boxed"),
        h.div(".agent-pending"),
        h.p(".agent-status", role="status"),
    ]


class Log:
    def __init__(self, panel: Panel) -> None:
        self._panel = panel
        self._log, self._entries = panel.find(".agent-log"), panel.find(".agent-entries")
        self._drawn: Transcript | None = None
        panel.scope.actions(self._entries, {"toggle": self._toggle})

    def scroll_to_end(self) -> None:
        self._log.scrollTop = self._log.scrollHeight

    @contextmanager
    def drawing(self, transcript: Transcript) -> Iterator[None]:
        """Bring the entries up to date. Whatever else changes the log's height goes in the block."""
        log, elements, entries = self._log, self._entries, transcript.entries
        following = log.scrollHeight - log.scrollTop - log.clientHeight < FOLLOW_MARGIN
        if transcript is not self._drawn:
            self._drawn, following = transcript, True
            elements.replaceChildren()
            transcript.changed.update(range(len(entries)))
        while elements.childElementCount > len(entries):
            elements.lastChild.remove()
        elements.append(*(create(h.div) for _ in entries[elements.childElementCount :]))
        for index in sorted(transcript.changed):
            if index < len(entries):
                self._draw_entry(transcript, index)
        transcript.changed.clear()
        yield
        if following:
            self.scroll_to_end()

    def _draw_entry(self, transcript: Transcript, index: int) -> None:
        entry, element = transcript.entries[index], self._entries.children.item(index)
        is_last = index == len(transcript.entries) - 1
        self._panel.workbench.morph(element, entry_view(entry, index, is_last))
        if not (is_last and isinstance(entry, Reply)):
            self._panel.scope.spawn(highlight_blocks(element))

    def _toggle(self, heading: Js) -> None:
        assert self._drawn is not None
        entry = self._drawn.entries[index := int(heading.value)]
        if isinstance(entry, Reply | ToolCall):
            entry.expanded = not is_expanded(entry)
            self._draw_entry(self._drawn, index)
