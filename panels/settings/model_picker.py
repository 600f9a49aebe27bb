"""A dialog that searches the service's list of models."""

from collections.abc import Awaitable

import htpy as h

from app.components import button, count, notice, spinner
from app.dialogs import Modal, move_among
from app.dom import Js, fill
from app.fuzzy import best_matches
from app.workbench import Workbench
from system.protocol.agent import ListedModel
from system.protocol.client import CallError

MOST_SHOWN = 100


async def pick_model(workbench: Workbench, listing: Awaitable[list[ListedModel]]) -> str | None:
    content = h.form[
        h.h2["Choose a model"],
        h.input(
            ".input", type="search", aria_label="Search the models", placeholder="Search", autofocus=True
        ),
        h.div(".model-list.boxed")[h.p(".row.muted")[spinner(), "Asking the service…"]],
        h.div(".row")[h.span(".spacer.muted", role="status"), button("Cancel", "answer")],
    ]
    with workbench.dialogs.modal(
        h.dialog(".dialog.model-picker", aria_label="Choose a model")[content]
    ) as modal:
        modal.scope.listen(modal.element, "submit", lambda event: _take_first(modal, event))
        modal.scope.listen(modal.element, "keydown", lambda event: _on_key(modal, event))
        modal.scope.spawn(_offer(modal, listing))
        return await modal.answer


async def _offer(modal: Modal, listing: Awaitable[list[ListedModel]]) -> None:
    box, holder = modal.element.querySelector("input"), modal.element.querySelector(".model-list")
    try:
        models = await listing
    except CallError as error:
        fill(holder, notice("error", str(error)))
        return
    names = [model.name for model in models]

    def search(_: object = None) -> None:
        found = best_matches(box.value, names, MOST_SHOWN)
        fill(holder, [_row(models[index]) for index in found])
        modal.element.querySelector(
            "[role=status]"
        ).textContent = f"{len(found)} of {count(len(names), 'model')}"

    modal.scope.listen(box, "input", search)
    search()


def _row(model: ListedModel) -> h.Element:
    facts = [f"{model.window:,} tokens"] if model.window else []
    if model.prices:
        facts.append(
            "${:,.2f} in, ${:,.2f} out per million".format(*model.prices) if any(model.prices) else "free"
        )
    return h.button(".option", type="button", data_action="answer", value=model.name)[
        h.span(".clipped")[model.name], h.span(".muted")[" · ".join(facts)]
    ]


def _take_first(modal: Modal, event: Js) -> None:
    event.preventDefault()
    if first := modal.element.querySelector(".option"):
        modal.finish(first.value)


def _on_key(modal: Modal, event: Js) -> None:
    if event.key.startswith("Arrow"):
        move_among(list(modal.element.querySelectorAll("input, .option")), event)
