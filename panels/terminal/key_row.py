"""The keys that a phone's keyboard lacks."""

import htpy as h

from app.components import button
from app.dom import Js, create
from app.panel import Panel

KEYS = (("Esc", "Escape", "\x1b"), ("Tab", "Tab", "\t"), ("|", "Pipe", "|"))
ARROWS = (("←", "Left", "D"), ("↓", "Down", "B"), ("↑", "Up", "A"), ("→", "Right", "C"))


class KeyRow:
    def __init__(self, panel: Panel, xterm: Js) -> None:
        self._xterm = xterm
        self._control_held = False
        row = create(
            h.div(".key-row", role="group", aria_label="Terminal keys")[
                button("Ctrl", "control", aria_pressed="false"),
                (button(label, "key", aria_label=name, value=text) for label, name, text in KEYS),
                (button(label, "arrow", aria_label=name, value=letter) for label, name, letter in ARROWS),
            ]
        )
        panel.root.append(row)
        self._control = row.firstElementChild
        handlers = {
            "control": lambda _: self._hold_control(not self._control_held),
            "key": lambda key: xterm.input(key.value),
            "arrow": self._press_arrow,
        }
        panel.scope.actions(row, handlers)
        # The focus stays in the terminal, or the keyboard would close.
        panel.scope.listen(row, "mousedown", lambda event: event.preventDefault())

    def modified(self, text: str) -> str:
        """What the user typed, after a press on Ctrl."""
        if not self._control_held:
            return text
        self._hold_control(False)
        return chr(ord(text) & 0x1F) if len(text) == 1 and "@" <= text <= "z" else text

    def _hold_control(self, held: bool) -> None:
        self._control_held = held
        self._control.ariaPressed = str(held).lower()

    def _press_arrow(self, key: Js) -> None:
        self._xterm.input(("\x1bO" if self._xterm.modes.applicationCursorKeysMode else "\x1b[") + key.value)
