"""The section of Settings that chooses where `pip` looks."""

import htpy as h

from app.components import button, field
from app.dom import Js, fill
from app.errors import UserError
from panels.settings import entries
from panels.settings.section import Section


class Packages(Section):
    id, title = "packages", "Packages"

    def start(self) -> None:
        index = self.workbench.settings.accounts.services.package_index
        hint = "Where pip looks, for you and for the agent. It must allow this site’s origin (CORS)."
        entry = field("Package index", "index", type="url", value=index, placeholder="PyPI")
        row = h.div(".beside")[entry, button("Use this index", "save-index", type="submit")]
        fill(self.root, h.form(novalidate=True)[h.p(".muted")[hint], row, h.div(".boxed")])
        self.scope.listen(self.root, "submit", self._save)

    def _save(self, event: Js) -> None:
        event.preventDefault()
        try:
            index = entries.address(self.find("input").value, "The index", "https://example.org/simple")
            self.workbench.settings.accounts.update(package_index=index)
        except UserError as error:
            self.say("error", f"Not saved. {error}")
            return
        self.say("success", f"Saved. pip will use {index or 'PyPI'}.")
