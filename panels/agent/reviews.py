"""The dialogs of the Agent panel that show something before it is done: undo, redo, secret files and caps."""

from typing import Literal

import htpy as h

from app.components import field, notice
from app.dialogs import Choice
from app.dom import Js
from app.errors import UserError
from app.workbench import Workbench
from panels.agent.chat import Chat
from panels.agent.diffs import relative, steps_view
from system.protocol.agent import ChangeFiles, GrantSecret
from system.protocol.client import CallError

_EXPLANATIONS = {
    "undo": "This takes back the latest turn that changed files, and spares your own edits. It can be redone.",
    "redo": "This brings back what you last undid.",
}


async def revert(workbench: Workbench, chat: Chat, action: Literal["undo", "redo"]) -> None:
    about, verb = chat.about, action.capitalize()
    try:
        steps = await workbench.kernel.call(ChangeFiles(about.id, action))
    except CallError as error:
        workbench.notices.toast(str(error))
        return
    body = h.div(".agent-review")[h.p[_EXPLANATIONS[action]], steps_view(steps, about.cwd)]
    while await workbench.dialogs.choose(f"{verb} these changes?", body, Choice(verb, "primary"), wide=True):
        shown, steps = steps, await workbench.kernel.call(ChangeFiles(about.id, action))
        if steps == shown:
            await workbench.kernel.call(ChangeFiles(about.id, action, apply=True))
            await chat.reload()
            return
        stale = notice("warning", "The files have changed since you looked. This is how it stands now.")
        body = h.div(".agent-review.boxed")[stale, steps_view(steps, about.cwd)]


async def grant_secrets(workbench: Workbench, chat: Chat) -> None:
    paths = list(chat.secrets)
    chosen: list[str] = []
    explanation = (
        "These look like secrets, so no tool or program of the agent can open them."
        " What you grant is readable for the rest of this conversation, and may be sent to the model."
    )
    boxes = [
        h.label(".choice")[h.input(type="checkbox", name=f"file-{n}"), h.code[relative(path, chat.about.cwd)]]
        for n, path in enumerate(paths)
    ]

    def collect(controls: Js) -> None:
        chosen.extend(path for n, path in enumerate(paths) if controls.namedItem(f"file-{n}").checked)
        if not chosen:
            raise UserError("Tick the files that the agent may read.")

    if await workbench.dialogs.fill_in(
        "Hidden files", [h.p[explanation], h.div(".field")[boxes]], "Grant", collect
    ):
        for path in chosen:
            await workbench.kernel.call(GrantSecret(chat.about.id, path))
        await chat.reload()


async def edit_caps(workbench: Workbench) -> None:
    accounts = workbench.settings.accounts
    services = accounts.services
    unpriced = "Where the service reports no cost, a turn pauses after 10 million tokens."
    fields = [
        h.p[
            "A turn pauses at either cap, and Continue gives it as much again. They apply from the next turn."
        ],
        field(
            "Steps",
            "steps",
            "A step is one reply of the model.",
            type="number",
            min=1,
            value=services.max_steps,
        ),
        field(
            "US dollars",
            "dollars",
            unpriced,
            type="number",
            min=0,
            step="any",
            value=f"{services.max_dollars:g}",
        ),
    ]

    def save(controls: Js) -> None:
        steps, dollars = float(controls.steps.value or 0), float(controls.dollars.value or 0)
        if not (steps >= 1 and steps.is_integer() and dollars > 0):
            raise UserError("The steps must be a whole number, and both must be more than zero.")
        accounts.update(max_steps=int(steps), max_dollars=dollars)

    await workbench.dialogs.fill_in("Caps for each turn", fields, "Save", save)
