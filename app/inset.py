"""A panel that is shown inside another, with no tab of its own."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from app.panel import Slot, State

if TYPE_CHECKING:
    from app.workbench import Workbench


class Inset(Slot):
    """Put `root` into the outer panel, then await `started`. It is not saved with the layout."""

    def __init__(
        self, outer: Slot, kind: str, state: State, workbench: "Workbench", changed: Callable[[], None]
    ) -> None:
        super().__init__(f"{outer.id}/{kind}", workbench.grid.kinds[kind], state, workbench, changed)
        self.api = outer.api
        outer.scope.defer(self.close)

    def label(self, title: str | None = None) -> None:
        pass

    def close(self) -> None:
        super().close()
        self.root.remove()
