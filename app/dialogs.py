"""Questions and menus, on the browser's modal `<dialog>`, which holds the focus and gives it back."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import htpy as h

from app.components import Command, button, command_label, field
from app.dom import Js, create, js
from app.errors import UserError
from app.scope import Scope

MENU_MARGIN = 6


@dataclass(frozen=True)
class Choice:
    label: str
    kind: str = ""


class Modal:
    """An open dialog, and the answer that it will give: None if it is dismissed."""

    def __init__(self, element: Js, scope: Scope) -> None:
        self.element = element
        self.scope = scope
        self.answer: asyncio.Future[str | None] = asyncio.get_event_loop().create_future()

    def finish(self, answer: str | None = None) -> None:
        if not self.answer.done():
            self.answer.set_result(answer)
            self.element.close()


class Dialogs:
    def __init__(self, report: Callable[[Exception], None]) -> None:
        self._report = report

    @contextmanager
    def modal(self, dialog: h.Element) -> Iterator[Modal]:
        modal = Modal(create(dialog), Scope(self._report))
        element, scope = modal.element, modal.scope
        scope.listen(element, "close", lambda _: modal.finish())
        # The content fills the dialog, so only a press on the backdrop has the dialog as its target.
        scope.listen(
            element, "pointerdown", lambda event: modal.finish() if event.target == element else None
        )
        scope.actions(element, {"answer": lambda chosen: modal.finish(chosen.getAttribute("value") or None)})
        (js.document.fullscreenElement or js.document.body).append(element)
        element.showModal()
        try:
            yield modal
        finally:
            scope.close()
            element.close()
            element.remove()

    async def choose(self, title: str, body: h.Node, *choices: Choice, wide: bool = False) -> str | None:
        """Ask a question, and return the label of the answer. Enter gives the primary one, or cancels."""
        has_primary = any(choice.kind == "primary" for choice in choices)
        buttons = [button("Cancel", "answer", autofocus=not has_primary)] + [
            button(each.label, "answer", kind=each.kind, value=each.label, autofocus=each.kind == "primary")
            for each in choices
        ]
        content = h.form[h.h2[title], h.div[body], h.div(".row")[buttons]]
        with self.modal(h.dialog(class_=["dialog", {"wide": wide}], aria_label=title)[content]) as modal:
            return await modal.answer

    async def ask(
        self,
        title: str,
        label: str,
        verb: str,
        attempt: Callable[[str], Awaitable[str | None]],
        value: str = "",
    ) -> str | None:
        """Ask for a line of text, until `attempt` does its work with it and returns no complaint."""
        content = h.form[
            h.h2[title],
            field(label, "answer", value=value, autocomplete="off", autofocus=True),
            h.p(".problem", role="alert"),
            h.div(".row")[button("Cancel", "answer"), button(verb, "submit", kind="primary", type="submit")],
        ]
        with self.modal(h.dialog(".dialog", aria_label=title)[content]) as modal:
            entry = modal.element.querySelector("input")

            trying = asyncio.Lock()

            async def try_answer(text: str) -> None:
                async with trying:
                    if complaint := await attempt(text):
                        modal.element.querySelector(".problem").textContent = complaint
                    else:
                        modal.finish(text)

            def submit(event: Js) -> object:
                event.preventDefault()
                return None if trying.locked() else try_answer(entry.value)

            modal.scope.listen(modal.element, "submit", submit)
            entry.select()
            if (extension := value.rfind(".")) > 0:
                entry.selectionEnd = extension
            return await modal.answer

    async def fill_in(self, title: str, fields: h.Node, verb: str, save: Callable[[Js], object]) -> bool:
        """Show a form until `save` takes its controls without raising `UserError`. False if it is cancelled."""
        buttons = button("Cancel", "answer"), button(verb, "submit", kind="primary", type="submit")
        content = h.form(novalidate=True)[
            h.h2[title], fields, h.p(".problem", role="alert"), h.div(".row")[buttons]
        ]
        with self.modal(h.dialog(".dialog", aria_label=title)[content]) as modal:

            def submit(event: Js) -> None:
                event.preventDefault()
                try:
                    save(event.target.elements)
                    modal.finish(verb)
                except UserError as error:
                    modal.element.querySelector(".problem").textContent = str(error)

            modal.scope.listen(modal.element, "submit", submit)
            return bool(await modal.answer)

    async def menu_below(self, anchor: Js, commands: Sequence[Command | None]) -> None:
        box = anchor.getBoundingClientRect()
        await self.menu(box.left, box.bottom + 2, commands)

    async def menu(self, x: float, y: float, commands: Sequence[Command | None]) -> None:
        """Offer `commands` at a point, with a line for each None, and run the one that is chosen."""
        items = [
            h.button(".option", role="menuitem", data_action="answer", value=str(index))[command_label(each)]
            if each
            else h.hr
            for index, each in enumerate(commands)
        ]
        with self.modal(h.dialog(".menu", aria_label="Menu")[h.div(role="menu")[items]]) as modal:
            element = modal.element
            left = min(x, js.innerWidth - element.offsetWidth - MENU_MARGIN)
            top = min(y, js.innerHeight - element.offsetHeight - MENU_MARGIN)
            element.style.cssText = f"left: {max(left, 0)}px; top: {max(top, 0)}px"
            modal.scope.listen(element, "keydown", lambda event: _move_in_menu(element, event))
            modal.scope.listen(element, "contextmenu", lambda event: event.preventDefault())
            answer = await modal.answer
        if answer is not None and (command := commands[int(answer)]):
            Scope(self._report).call(command.run)


def _move_in_menu(menu: Js, event: Js) -> None:
    move_among(list(menu.querySelectorAll("[role=menuitem]")), event)


def move_among(items: list[Js], event: Js) -> None:
    """Move the focus as the arrows, Home and End ask."""
    here = items.index(js.document.activeElement) if js.document.activeElement in items else -1
    targets = {"ArrowDown": here + 1, "ArrowUp": here - 1, "Home": 0, "End": -1}
    if event.key in targets:
        event.preventDefault()
        items[targets[event.key] % len(items)].focus()
