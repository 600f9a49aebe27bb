"""The dialog in which a preset is edited."""

from collections.abc import Callable

import htpy as h

from app.components import button
from app.dom import Js, fill
from app.errors import UserError
from app.presets import Preset
from app.workbench import Workbench
from panels.runner.form import form_fields, from_texts, json_field, texts


class PresetEditor:
    def __init__(self, workbench: Workbench, preset: Preset, save: Callable[[Preset], object]) -> None:
        self._workbench = workbench
        self._preset = preset
        self._save = save
        self._view = "form"

    async def run(self, title: str) -> Preset | None:
        views = [button("Form", "view", value="form"), button("JSON", "view", value="json")]
        content = h.form(novalidate=True)[
            h.div(".row")[h.h2[title], h.span(".spacer"), views],
            h.div(".preset-fields"),
            h.p(".problem", role="alert"),
            h.div(".row")[button("Cancel", "answer"), button("Save", "save", kind="primary", type="submit")],
        ]
        with self._workbench.dialogs.modal(
            h.dialog(".dialog.preset-editor", aria_label=title)[content]
        ) as modal:
            self._modal = modal
            modal.scope.actions(modal.element, {"view": self._switch})
            modal.scope.listen(modal.element, "submit", self._on_submit)
            self._draw()
            return self._preset if await modal.answer else None

    def _draw(self) -> None:
        element = self._modal.element
        fields = form_fields if self._view == "form" else json_field
        fill(element.querySelector(".preset-fields"), fields(self._preset))
        for view in element.querySelectorAll("[data-action=view]"):
            view.setAttribute("aria-pressed", str(view.value == self._view).lower())
        element.querySelector(".input").focus()

    def _take(self, then: Callable[[Preset], object]) -> bool:
        """Read what is typed and pass it on. If either fails, say why."""
        element, problem = self._modal.element, ""

        def typed(name: str) -> str:
            return str(element.querySelector(f"[name=preset-{name}]").value)

        try:
            if self._view == "form":
                self._preset = from_texts({name: typed(name) for name in texts(self._preset)}, self._preset)
            else:
                self._preset = Preset.from_json(typed("json"))
            then(self._preset)
        except UserError as error:
            problem = str(error)
        element.querySelector(".problem").textContent = problem
        return not problem

    def _switch(self, chosen: Js) -> None:
        # A form has no way to show a choice that is not one of its own.
        if self._take(Preset.check_choices):
            self._view = chosen.value
            self._draw()

    def _on_submit(self, event: Js) -> None:
        event.preventDefault()
        if self._take(self._save):
            self._modal.finish("saved")
