"""A dialog that edits one record. Its controls come from the descriptions of the record's fields."""

from collections.abc import Callable, Mapping
from dataclasses import MISSING, fields
from typing import Any, TypeVar

import htpy as h

from app.components import area_field, field, select_field
from app.dialogs import Dialogs
from app.dom import Js
from app.presets import read_variables, write_variables
from app.schema import About
from app.shapes import shaped

T = TypeVar("T")
# A field's ID comes from its name, and must differ from those of the panel behind the dialog.
PREFIX = "record-"
# For a field whose choices are known only now: each value with its label.
Choices = Mapping[str, Mapping[str, str]]


def checkbox(name: str, label: str, checked: bool, value: str = "on") -> h.Element:
    return h.label(".choice")[h.input(type="checkbox", name=name, value=value, checked=checked), label]


async def edit_record(
    dialogs: Dialogs,
    title: str,
    kind: type[T],
    values: Mapping[str, Any],
    accept: Callable[[T], None],
    choices: Choices | None = None,
    verb: str = "Save",
) -> None:
    """Ask until `accept` takes the record without a `UserError`, or the user gives up."""
    described = fields(kind)  # type: ignore[arg-type]
    defaults = {
        each.name: each.default_factory() if each.default_factory is not MISSING else each.default
        for each in described
    }
    shown = defaults | dict(values)
    controls = [
        _control(PREFIX + each.name, each.metadata["about"], shown[each.name], (choices or {}).get(each.name))
        for each in described
    ]

    def save(elements: Js) -> None:
        form = elements.item(0).form
        accept(shaped(kind, {name: _value(form, PREFIX + name, old) for name, old in shown.items()}))

    await dialogs.fill_in(title, controls, verb, save)


def _control(name: str, about: About, value: Any, choices: Mapping[str, str] | None) -> h.Node:
    choices = choices or about.choices
    if isinstance(value, bool):
        return checkbox(name, about.label, value)
    if isinstance(value, list):
        boxes = [checkbox(name, label, each in value, each) for each, label in (choices or {}).items()]
        return h.fieldset(".field")[
            h.legend[about.label], h.div[boxes] if boxes else h.p["There are none yet."]
        ]
    if choices:
        return select_field(about.label, name, choices, value)
    if about.lines or isinstance(value, dict):
        text = value if isinstance(value, str) else write_variables(value)
        return area_field(about.label, name, text, about.hint, rows=2)
    return field(about.label, name, about.hint, value=value, autocomplete="off")


def _value(form: Js, name: str, old: Any) -> Any:
    if isinstance(old, list):
        return [box.value for box in form.querySelectorAll(f"[name={name}]:checked")]
    control = form.querySelector(f"[name={name}]")
    if isinstance(old, bool):
        return control.checked
    if isinstance(old, str):
        return control.value
    # A value with a line break, which only JSON can give, lasts if the field is left alone.
    return old if control.value == write_variables(old) else read_variables(control.value)
