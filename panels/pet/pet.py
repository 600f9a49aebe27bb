"""Places the dog, moves it, and keeps its pose in step with the agent."""

import asyncio

import htpy as h

from app.dom import Js, create, js, load_style
from app.errors import UserError
from app.files import KERNEL_GONE
from app.scope import Scope
from app.storage import Record
from app.workbench import Workbench
from panels.pet.drawing import DOG
from system.protocol.client import CallError
from system.protocol.runtime import AgentActivity, FollowAgents

SAYINGS = {"idle": "", "working": "Working…", "waiting": "Needs you", "done": "Done", "petted": "Woof!"}
LABEL = "The pet. Shift+Enter or a right click talks to the agent, and the arrow keys move it."
STEPS = {"ArrowLeft": (24, 0), "ArrowRight": (-24, 0), "ArrowUp": (0, 24), "ArrowDown": (0, -24)}
DRAG_DISTANCE = 4
PETTED_SECONDS = 1.2
# From the right and the bottom, clear of the agent's Send button.
FIRST_PLACE = (24, 150)


class Pet:
    def __init__(self, workbench: Workbench, scope: Scope) -> None:
        self._workbench = workbench
        self._scope = scope
        self._record = Record(workbench.storage, "pet", "the pet’s place")
        self._mood = "idle"
        self._grip: tuple[float, float, float, float] | None = None
        self._dragged = False

    async def start(self) -> None:
        await load_style("static/css/pet.css")
        scope = self._scope
        self._root = create(
            h.aside(".pet", aria_label="Pet")[h.p(role="status"), h.button(aria_label=LABEL)[DOG]]
        )
        js.document.querySelector("#app").append(self._root)
        scope.defer(lambda: self._root.remove())
        self._place(*self._stored_place())
        dog = self._root.querySelector("button")
        scope.listen(dog, "pointerdown", self._on_down)
        scope.listen(dog, "pointermove", self._on_move)
        scope.listen(dog, "lostpointercapture", self._on_release)
        scope.listen(dog, "click", self._on_click)
        scope.listen(dog, "contextmenu", self._chat)
        scope.listen(dog, "keydown", self._on_key)
        scope.listen(js.window, "resize", lambda _: self._place(*self._stored_place()))
        while True:
            await self._workbench.kernel.ready()
            self._mood = "idle"
            try:
                await self._workbench.kernel.call(FollowAgents(), self._on_activity)
            except CallError as error:
                if error.code != KERNEL_GONE:
                    raise

    def _on_activity(self, activity: AgentActivity) -> None:
        finished = activity.state == "idle" and self._mood != "idle"
        self._mood = "done" if finished else activity.state
        self._pose(self._mood)

    def _pose(self, pose: str) -> None:
        self._root.dataset.pose = pose
        self._root.querySelector("p").textContent = SAYINGS[pose]

    async def _on_click(self, _: Js) -> None:
        if self._dragged:
            self._dragged = False
        elif self._mood == "waiting":
            await self._workbench.grid.show("agent")
        else:
            self._mood = "idle" if self._mood == "done" else self._mood
            self._pose("petted")
            await asyncio.sleep(PETTED_SECONDS)
            self._pose(self._mood)

    def _chat(self, event: Js) -> object:
        event.preventDefault()
        return self._workbench.grid.show("agent")

    def _on_key(self, event: Js) -> object:
        if step := STEPS.get(event.key):
            event.preventDefault()
            self._place(self._right + step[0], self._bottom + step[1])
            self._remember()
        return self._chat(event) if event.key == "Enter" and event.shiftKey else None

    def _on_down(self, event: Js) -> None:
        if event.button == 0:
            self._grip, self._dragged = (event.clientX, event.clientY, self._right, self._bottom), False
            event.currentTarget.setPointerCapture(event.pointerId)

    def _on_move(self, event: Js) -> None:
        if self._grip:
            x, y, right, bottom = self._grip
            self._dragged |= abs(event.clientX - x) + abs(event.clientY - y) > DRAG_DISTANCE
            if self._dragged:
                self._place(right + x - event.clientX, bottom + y - event.clientY)

    def _on_release(self, _: Js) -> None:
        self._grip = None
        if self._dragged:
            self._remember()

    def _place(self, right: float, bottom: float) -> None:
        self._right = max(0, min(right, js.innerWidth - self._root.offsetWidth))
        self._bottom = max(0, min(bottom, js.innerHeight - self._root.offsetHeight))
        self._root.style.cssText = f"right: {self._right}px; bottom: {self._bottom}px"

    def _remember(self) -> None:
        self._record.save({"right": self._right, "bottom": self._bottom})

    def _stored_place(self) -> tuple[float, float]:
        try:
            stored = self._record.load() or {}
            return float(stored["right"]), float(stored["bottom"])
        except (UserError, KeyError, TypeError, ValueError):
            return FIRST_PLACE
