"""A press that is held on a button, which on a touch screen stands for a right click."""

import asyncio
from collections.abc import Callable

from app.dom import Js
from app.scope import Scope

HOLD_SECONDS = 0.45


class LongPress:
    def __init__(self, scope: Scope, root: Js, selector: str, handler: Callable[[Js], object]) -> None:
        self._scope = scope
        self._selector = selector
        self._handler = handler
        self._timer: asyncio.TimerHandle | None = None
        self._held = False
        scope.listen(root, "pointerdown", self._on_down, capture=True)
        scope.listen(root, "click", self._on_click, capture=True)
        for ending in ("pointerup", "pointercancel", "dragstart", "contextmenu"):
            scope.listen(root, ending, self._cancel, capture=True)

    def _on_down(self, event: Js) -> None:
        self._cancel()
        self._held = False
        if event.button == 0 and (pressed := event.target.closest(self._selector)):
            self._timer = asyncio.get_event_loop().call_later(HOLD_SECONDS, self._fire, pressed)

    def _fire(self, pressed: Js) -> None:
        if pressed.matches(":hover, :active"):
            self._held = True
            self._scope.call(self._handler, pressed)

    def _cancel(self, *_: object) -> None:
        if self._timer:
            self._timer.cancel()

    def _on_click(self, event: Js) -> None:
        # A click from the keyboard has no `detail`.
        if self._held and event.detail:
            event.stopPropagation()
        self._held = False
