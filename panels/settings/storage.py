"""The section of Settings that shows how much the browser stores, and asks it to keep that."""

import asyncio

import htpy as h

from app.components import button, byte_size
from app.dom import Js, fill, js
from panels.settings.section import Section

REFRESH_SECONDS = 3


class Storage(Section):
    id, title = "storage", "Storage"

    def start(self) -> None:
        self.scope.actions(self.root, {"protect": self._protect})
        self.scope.spawn(self._keep_fresh())

    async def _keep_fresh(self) -> None:
        while True:
            await self._draw()
            await asyncio.sleep(REFRESH_SECONDS)

    async def _draw(self) -> None:
        manager = getattr(js.navigator, "storage", None)
        if manager is None or not self.workbench.kernel.durable:
            fill(
                self.root,
                h.p(".muted")["This browser gives Pinion no storage. Export what you want to keep."],
            )
            return
        estimate, protected = await manager.estimate(), await manager.persisted()
        risk = "will not clear it by itself" if protected else "may clear it if the disk fills up"
        text = f"Pinion uses {byte_size(estimate.usage)} on this computer. The browser {risk}."
        protect = not protected and h.div[button("Ask the browser to keep it", "protect", "hard-drive")]
        self.workbench.morph(self.root, [h.p(".muted")[text], protect])

    async def _protect(self, _: Js) -> None:
        if await js.navigator.storage.persist():
            await self._draw()
        else:
            advice = "The browser declined. It may agree once this site is bookmarked or often visited."
            self.workbench.notices.toast(advice, "warning")
