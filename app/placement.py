"""Chooses where in the grid a new panel goes."""

from collections.abc import Mapping
from dataclasses import dataclass

from app.registry import Area

SIDEBAR_WIDTH = 260
ASIDE_SHARE = 0.34
BOTTOM_SHARE = 0.4

# With no group of its own area, a panel opens beside the first of these that exists.
NEIGHBOURS = {
    Area.MAIN: ((Area.BOTTOM, "above"), (Area.RIGHT, "left"), (Area.LEFT, "right")),
    Area.BOTTOM: ((Area.MAIN, "below"), (Area.RIGHT, "left"), (Area.LEFT, "right")),
    Area.LEFT: (),
    Area.RIGHT: (),
}


@dataclass(frozen=True)
class Placement:
    # Dockview's word: "within", "left", "right", "above" or "below".
    direction: str
    # The group that `direction` starts from, or None for the whole grid.
    group: str | None = None


def place(area: Area, groups: Mapping[Area, str]) -> Placement:
    """Place a panel of `area`, given the most recently used group of each area that has one."""
    if area in groups:
        return Placement("within", groups[area])
    for neighbour, direction in NEIGHBOURS[area]:
        if neighbour in groups:
            return Placement(direction, groups[neighbour])
    return Placement("left" if area is Area.LEFT else "right")


def preferred_size(area: Area, width: float, height: float) -> dict[str, float]:
    """The size that a group of `area` should have beside others, in a grid of this size."""
    sizes: dict[Area, dict[str, float]] = {
        Area.LEFT: {"width": SIDEBAR_WIDTH},
        Area.RIGHT: {"width": width * ASIDE_SHARE},
        Area.BOTTOM: {"height": height * BOTTOM_SHARE},
    }
    return sizes.get(area, {})
