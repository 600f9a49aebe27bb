"""What a section of Settings is, and the pieces that sections share."""

import htpy as h

from app.components import Tone, notice
from app.dom import Js, fill
from app.panel import Panel


class Section:
    """One titled part of the panel. Its listeners and tasks go through `scope`, as a panel's do."""

    # Names it for `workbench.ask("settings", "show", ID)`, and is its element's `data-section`.
    id: str
    title: str

    def __init__(self, root: Js, panel: Panel) -> None:
        self.root = root
        self.scope = panel.scope
        self.workbench = panel.workbench

    def start(self) -> None:
        """Draw the section into `root`, which is below its heading."""
        raise NotImplementedError

    def find(self, selector: str) -> Js:
        return self.root.querySelector(selector)

    def say(self, tone: Tone, message: str) -> None:
        """Put a notice in the section's `.boxed` element."""
        fill(self.find(".boxed"), notice(tone, message))
        self.find(".boxed").scrollIntoView(block="nearest")


def radio(name: str, value: str, label: str, checked: bool = False) -> h.Element:
    return h.label(".choice")[h.input(type="radio", name=name, value=value, checked=checked), label]


def keeping(lasting: bool) -> h.Element:
    """The choice `keep`, of `browser` or `tab`."""
    choices = (
        radio("keep", "browser", "In this browser", lasting),
        radio("keep", "tab", "For this tab only", not lasting),
    )
    return h.fieldset(".field")[h.legend["Keep keys"], h.div[choices]]
