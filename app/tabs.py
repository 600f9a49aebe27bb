"""What the user can do to the grid: the tabs' menus and keys, each group's buttons, and the empty grid."""

from functools import partial

import htpy as h

from app.components import Command, button, empty_state, tool
from app.dialogs import Dialogs
from app.dom import Js, chord, create, js_value
from app.grid import Grid
from app.panel import Slot
from app.placement import Placement
from app.scope import Scope

MOVES = (
    ("left", "Move Left", "columns-2"),
    ("right", "Move Right", "columns-2"),
    ("top", "Move Up", "rows-2"),
    ("bottom", "Move Down", "rows-2"),
)


class Tabs:
    def __init__(self, grid: Grid, dialogs: Dialogs, scope: Scope) -> None:
        self._grid = grid
        self._dialogs = dialogs
        self._scope = scope

    def mount(self, element: Js, library: Js) -> None:
        scope, grid = self._scope, self._grid
        nothing = scope.callback(lambda *_: None)

        def part(node: h.Node) -> Js:
            return js_value({"element": create(node), "init": nothing, "dispose": nothing})

        factories = {
            "createRightHeaderActionComponent": scope.callback(lambda group: part(_group_tools(group.id))),
            "createWatermarkComponent": scope.callback(lambda: part(self._launcher())),
        }
        grid.mount(element, library, factories)
        scope.actions(
            element,
            {
                "close-tab": lambda cross: grid.close(grid.slots[cross.parentElement.dataset.slot]),
                "launch": lambda chosen: grid.show(chosen.value),
                "add-terminal": lambda chosen: self._add_to_group("terminal", chosen.value),
                "maximize": lambda chosen: _toggle_maximized(grid.api.getGroup(chosen.value).api),
            },
        )
        scope.listen(element, "contextmenu", self._on_context_menu)
        scope.listen(element, "keydown", self._on_key, capture=True)
        scope.listen(element, "auxclick", self._on_middle_click)
        scope.listen(element, "click", self._on_click)

    def commands(self, slot: Slot) -> list[Command]:
        api = slot.api
        moves = [Command(title, partial(self._move, slot, side), symbol) for side, title, symbol in MOVES]
        float_panel = partial(self._grid.api.addFloatingGroup, self._grid.api.getPanel(slot.id))
        return [
            Command("Close", partial(self._grid.close, slot), "x"),
            Command("Close Others in Group", partial(self._close_others, slot)),
            Command(
                "Restore" if api.isMaximized() else "Maximise", partial(_toggle_maximized, api), "maximize-2"
            ),
            *moves,
            Command("Float", lambda: float_panel(width=640, height=400), "picture-in-picture-2"),
        ]

    async def next_group(self, step: int) -> None:
        groups = [group for group in self._grid.api.groups if group.activePanel]
        if groups:
            here = next((index for index, group in enumerate(groups) if group.api.isActive), 0)
            await self._grid.activate(self._grid.slots[groups[(here + step) % len(groups)].activePanel.id])

    def _launcher(self) -> h.Element:
        kinds = [kind for kind in self._grid.kinds.values() if kind.launchable]
        buttons = [button(kind.title, "launch", kind.icon, value=kind.id) for kind in kinds]
        return h.div(".watermark")[empty_state("layout-grid", "Nothing is open", "Choose a panel.", buttons)]

    async def _add_to_group(self, kind: str, group: str) -> None:
        await self._grid.activate(self._grid.add(kind, {}, Placement("within", group)))

    async def _move(self, slot: Slot, side: str) -> None:
        group = slot.api.group
        if group.panels.length > 1 and slot.api.location.type == "grid":
            slot.api.moveTo(group=group, position=side)
        else:
            slot.api.group.api.moveTo(position=side)
        await self._grid.activate(slot)

    async def _close_others(self, slot: Slot) -> None:
        for panel in list(slot.api.group.panels):
            if panel.id != slot.id:
                await self._grid.close(self._grid.slots[panel.id])

    def _slot_at(self, event: Js) -> Slot | None:
        tab = event.target.closest("[data-tab-panel-id]")
        return self._grid.slots.get(tab.dataset.tabPanelId) if tab else None

    def _on_context_menu(self, event: Js) -> object:
        if slot := self._slot_at(event):
            commands = self.commands(slot)
        elif plus := event.target.closest("[data-action=add-terminal]"):
            commands = [
                Command(kind.title, partial(self._open_in_group, kind.id, plus.value), kind.icon)
                for kind in self._grid.kinds.values()
                if kind.launchable
            ]
        else:
            return None
        event.preventDefault()
        return self._dialogs.menu(event.clientX, event.clientY, commands)

    async def _open_in_group(self, kind: str, group: str) -> None:
        slot = self._grid.find(kind)
        if slot is None or self._grid.kinds[kind].several:
            await self._add_to_group(kind, group)
        else:
            if slot.api.group.id != group:
                slot.api.moveTo(group=self._grid.api.getGroup(group))
            await self._grid.activate(slot)

    def _on_key(self, event: Js) -> object:
        slot = self._slot_at(event)
        if slot and chord(event) in ("Delete", "Backspace"):
            # Dockview would close the panel without asking it.
            event.stopPropagation()
            return self._grid.close(slot)
        return self._grid.activate(slot) if slot and chord(event) == "Enter" else None

    def _on_middle_click(self, event: Js) -> object:
        return self._grid.close(slot) if event.button == 1 and (slot := self._slot_at(event)) else None

    def _on_click(self, event: Js) -> object:
        slot = self._slot_at(event)
        return self._grid.activate(slot) if slot and not event.target.closest(".tab-close") else None


def _group_tools(group: str) -> h.Element:
    return h.div(".group-tools")[
        tool("New terminal (right-click for other panels)", "add-terminal", "plus", value=group),
        tool("Maximise or restore", "maximize", "maximize-2", value=group),
    ]


def _toggle_maximized(api: Js) -> None:
    if api.isMaximized():
        api.exitMaximized()
    else:
        api.maximize()
