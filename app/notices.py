"""Tells the user what happened: toasts for events, banners for conditions that last."""

import asyncio
import traceback

import htpy as h
from pyodide.ffi import JsException

from app.components import Command, Tone, button, notice, tool
from app.dom import Js, create, js
from app.errors import UserError
from app.scope import Scope
from system.protocol.client import CallError

TOAST_SECONDS = 5
MOST_TOASTS = 4


def explain(error: BaseException) -> str:
    if isinstance(error, JsException):
        return str(error.message)
    if isinstance(error, UserError | CallError):
        return str(error)
    return f"Something went wrong in Pinion: {type(error).__name__}: {error}"


class Notices:
    def __init__(self, toasts: Js, banners: Js) -> None:
        self._toasts = toasts
        self._banners = banners
        self._shown: dict[str, Scope] = {}

    def report(self, error: BaseException) -> None:
        self.log(error)
        self.toast(explain(error), "error")

    def log(self, error: BaseException) -> None:
        """Leave the traceback of a bug in the console. The caller still has to tell the user."""
        if not isinstance(error, UserError | CallError | JsException):
            js.console.error("".join(traceback.format_exception(error)))

    def toast(self, message: str, tone: Tone = "info", *commands: Command) -> None:
        """Show `message`. Errors and warnings stay until they are dismissed or pushed out by later ones."""
        key = f"toast {message}"
        scope = self._show(key, self._toasts, tone, message, commands)
        if tone in ("info", "success"):
            scope.defer(asyncio.get_event_loop().call_later(TOAST_SECONDS, self.dismiss, key).cancel)
        for old in [key for key in self._shown if key.startswith("toast ")][:-MOST_TOASTS]:
            self.dismiss(old)

    def banner(self, key: str, tone: Tone, message: str, *commands: Command) -> None:
        """Show `message` above the grid, in place of the last banner with this `key`."""
        self._show(key, self._banners, tone, message, commands)

    def dismiss(self, key: str) -> None:
        if scope := self._shown.pop(key, None):
            scope.close()

    def _show(self, key: str, parent: Js, tone: Tone, message: str, commands: tuple[Command, ...]) -> Scope:
        def choose(chosen: Js) -> None:
            self.dismiss(key)
            Scope(self.report).call(commands[int(chosen.value)].run)

        self.dismiss(key)
        buttons: list[h.Node] = [button(each.title, "run", value=str(n)) for n, each in enumerate(commands)]
        element = create(notice(tone, message, buttons, tool("Dismiss", "dismiss", "x")))
        parent.append(element)
        scope = self._shown[key] = Scope(self.report)
        scope.defer(lambda: element.remove())
        scope.actions(element, {"dismiss": lambda _: self.dismiss(key), "run": choose})
        return scope
