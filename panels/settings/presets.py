"""The section of Settings that lists presets, applies one, and saves the present setup as one."""

import htpy as h

from app.components import button, tool
from app.dialogs import Choice
from app.dom import js
from app.web_storage import WebStorage
from panels.settings.forms import edit_record
from panels.settings.lists import entry_row
from panels.settings.preset_library import BUILT_IN, Preset, PresetLibrary, PresetName
from panels.settings.section import Section

ABOUT = "Setups to start a workspace from, or to apply to this one. They hold no files."


def preset_library() -> PresetLibrary:
    # No workspace has the empty ID.
    return PresetLibrary(WebStorage(js.localStorage, ""))


class Presets(Section):
    id, title = "presets", "Presets"

    def start(self) -> None:
        self._library = preset_library()
        actions = {
            "use-preset": lambda chosen: self._use(self._library.all()[chosen.value]),
            "remove-preset": lambda chosen: self._remove(chosen.value),
            "save-preset": lambda _: self._save(),
        }
        self.scope.actions(self.root, actions)
        self.scope.call(self._draw)

    def _draw(self) -> None:
        rows = [
            entry_row(
                "boxes",
                name,
                preset.description,
                preset not in BUILT_IN and tool(f"Remove {name}", "remove-preset", "trash-2", value=name),
                button("Apply", "use-preset", value=name, aria_label=f"Apply {name}"),
            )
            for name, preset in self._library.all().items()
        ]
        save = h.div("#save-preset")[button("Save this setup as a preset", "save-preset", "save")]
        self.workbench.morph(self.root, [h.p(".muted")[ABOUT], h.ul(".entries")[rows], save])

    async def _use(self, preset: Preset) -> None:
        why = "It replaces this workspace’s profiles, tasks, groups, binds, panels and network grants. Files stay."
        if await self.workbench.dialogs.choose(
            f"Apply {preset.name}?", why, Choice("Replace the setup", "danger")
        ):
            self.workbench.setups.save(preset.setup)
            self.workbench.notices.toast(f"Applied {preset.name}.", "success")

    async def _remove(self, name: str) -> None:
        why = "Workspaces that were made from it stay as they are."
        if await self.workbench.dialogs.choose(f"Remove {name}?", why, Choice("Remove", "danger")):
            self._library.remove(name)
            self._draw()
            self.find("[data-action=save-preset]").focus()

    async def _save(self) -> None:
        def accept(named: PresetName) -> None:
            self._library.add(Preset(named.name, named.description, self.workbench.setups.current))
            self._draw()

        await edit_record(self.workbench.dialogs, "Save a preset", PresetName, {}, accept)
