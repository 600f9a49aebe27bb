"""Lays out the sections of Settings, with a row of links to them."""

from typing import Any

import htpy as h

from app.components import button
from app.dom import fill
from app.panel import Panel
from panels.settings.appearance import Appearance
from panels.settings.model import Model
from panels.settings.section import Section
from panels.settings.storage import Storage

SECTIONS: tuple[type[Section], ...] = (
    Model,
    Appearance,
    Storage,
)


class SettingsPanel(Panel):
    async def start(self) -> None:
        links = [button(kind.title, "show-section", value=kind.id) for kind in SECTIONS]
        sections = [
            h.section(data_section=kind.id, aria_label=kind.title)[h.h2[kind.title], h.div(".section-body")]
            for kind in SECTIONS
        ]
        contents = h.nav(".settings-links", aria_label="Sections of Settings")[links]
        fill(self.root, [contents, h.div(".scroller")[h.div(".settings")[sections]]])
        self.scope.actions(self.root, {"show-section": lambda link: self.receive("show", link.value)})
        for kind in SECTIONS:
            kind(self.find(f"[data-section={kind.id}] > .section-body"), self).start()

    def receive(self, request: str, value: Any = None) -> None:
        if request == "show":
            self.find(f"[data-section={value}]").scrollIntoView(block="start")
