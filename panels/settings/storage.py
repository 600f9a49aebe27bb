"""The section of Settings that shows how much the browser stores, and asks it to keep that."""

import htpy as h

from app.components import button, byte_size
from app.dom import Js, fill, js
from panels.settings.section import Section


class Storage(Section):
    id, title = "storage", "Storage"

    def start(self) -> None:
        self.scope.actions(self.root, {"protect": self._protect})
        self.scope.spawn(self._draw())

    async def _draw(self) -> None:
        manager = getattr(js.navigator, "storage", None)
        if manager is None:
            fill(self.root, h.p(".muted")["Without HTTPS, the browser says nothing about its storage."])
            return
        estimate, protected = await manager.estimate(), await manager.persisted()
        risk = "will not clear it by itself" if protected else "may clear it if the disk fills up"
        text = f"Pinion uses {byte_size(estimate.usage)} on this computer. The browser {risk}."
        protect = not protected and h.div[button("Ask the browser to keep it", "protect", "hard-drive")]
        fill(self.root, [h.p(".muted")[text], protect])

    async def _protect(self, _: Js) -> None:
        if await js.navigator.storage.persist():
            await self._draw()
        else:
            advice = "The browser declined. It may agree once this site is bookmarked or often visited."
            self.workbench.notices.toast(advice, "warning")
