"""The section of Settings that orders the launcher, and chooses what opens at the start."""

import htpy as h

from app.components import tool
from app.dom import Js
from panels.settings.forms import checkbox
from panels.settings.lists import entry_row
from panels.settings.section import Section


class Startup(Section):
    id, title = "startup", "Panels"

    def start(self) -> None:
        self.scope.actions(
            self.root,
            {"up": lambda chosen: self._move(chosen, -1), "down": lambda chosen: self._move(chosen, 1)},
        )
        self.scope.listen(self.root, "change", self._on_change)
        self.scope.follow(self.workbench.setups.changed, self._draw)
        self._draw()

    def _draw(self) -> None:
        setup, kinds = self.workbench.setups.current, self.workbench.launcher.panels()
        rows = [
            entry_row(
                kind.icon,
                kind.title,
                "",
                h.label(".choice.muted")[
                    h.input(
                        type="checkbox",
                        name="startup",
                        value=kind.id,
                        checked=kind.id in setup.startup_panels,
                    ),
                    h.span(".unseen")[f"Open {kind.title} "],
                    "at start-up",
                ],
                tool(f"Move {kind.title} up", "up", "arrow-up", value=kind.id, disabled=kind is kinds[0]),
                tool(
                    f"Move {kind.title} down", "down", "arrow-down", value=kind.id, disabled=kind is kinds[-1]
                ),
            )
            for kind in kinds
        ]
        switches = h.div(".switches")[
            checkbox("restore_layout", "Bring back the last layout, if there is one", setup.restore_layout),
            checkbox("pet", "Show the pet, a dog that follows the agent’s work", setup.pet),
        ]
        about = h.p(".muted")[
            "Their order in the rail and in menus, and those that a new layout begins with."
        ]
        self.workbench.morph(self.root, [about, h.ul(".entries")[rows], switches])

    def _on_change(self, event: Js) -> None:
        if event.target.name == "startup":
            chosen = [box.value for box in self.root.querySelectorAll("[name=startup]:checked")]
            self.workbench.setups.update(startup_panels=chosen)
        else:
            self.workbench.setups.update(**{event.target.name: event.target.checked})

    def _move(self, chosen: Js, step: int) -> None:
        name, action = chosen.value, chosen.dataset.action
        order = [kind.id for kind in self.workbench.launcher.panels()]
        index = order.index(name)
        order.insert(index + step, order.pop(index))
        self.workbench.setups.update(launcher=order)
        usable = f'button[value="{name}"]:enabled'
        (self.find(f"{usable}[data-action={action}]") or self.find(usable)).focus()
