"""Shows one view of the kernel at a time, and asks for it again each second while it is visible."""

import asyncio
from contextlib import suppress
from functools import partial

import htpy as h
from markupsafe import Markup

from app.components import Command, button, notice
from app.dialogs import Choice
from app.dom import fill, js
from app.panel import Panel
from panels.runtime import tables
from panels.runtime.overview import overview
from system.protocol import runtime as wire
from system.protocol.client import CallError

REFRESH_SECONDS = 1
SIGKILL, SIGTERM = 9, 15
VIEWS = {
    "tasks": "Tasks",
    "mounts": "Mounts",
    "network": "Network",
    "checkpoints": "Checkpoints",
    "system": "System",
}


class Runtime(Panel):
    async def start(self) -> None:
        self._pid: int | None = None
        self._drawn = ""
        self._stale = asyncio.Event()
        views = h.div(".runtime-views", role="group", aria_label="Views")
        fill(self.root, [views, h.div(".scroller", tabindex="0", role="region", aria_label="Runtime")])
        launcher = self.workbench.launcher
        actions = {
            "view": lambda chosen: self._show(chosen.value),
            "namespace": lambda chosen: self._show("mounts", int(chosen.value)),
            "terminate": lambda chosen: self._act(wire.SignalTask(int(chosen.value), SIGTERM)),
            "kill": lambda chosen: self._act(wire.SignalTask(int(chosen.value), SIGKILL)),
            "show-job": lambda chosen: launcher.show_job(chosen.value),
            "clear": lambda _: self._act(wire.ListRequests(clear=True)),
            "checkpoint": lambda _: self._create_checkpoint(),
            "restore": lambda chosen: self._restore(int(chosen.value)),
            "forget": lambda chosen: self._forget(int(chosen.value)),
        }
        self.scope.actions(self.root, actions)
        self.scope.subscribe(self.slot.api.onDidVisibilityChange, lambda _: self._stale.set())
        view = self.slot.state.get("view")
        self._show(view if view in VIEWS else "tasks")
        self.scope.spawn(self._keep_fresh())

    def commands(self) -> list[Command]:
        views = [Command(f"Show {title}", partial(self._show, view)) for view, title in VIEWS.items()]
        return [*views, Command("Create a Checkpoint…", self._create_checkpoint, "history")]

    def _show(self, view: str, pid: int | None = None) -> None:
        self._view, self._pid = view, pid
        self.slot.remember(view=view)
        buttons = (
            button(title, "view", value=each, aria_pressed="true" if each == view else "false")
            for each, title in VIEWS.items()
        )
        self.workbench.morph(self.find(".runtime-views"), buttons)
        self._stale.set()

    async def _keep_fresh(self) -> None:
        while True:
            self._stale.clear()
            if self.slot.api.isVisible and not js.document.hidden:
                await self._draw()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._stale.wait(), REFRESH_SECONDS)

    async def _draw(self) -> None:
        try:
            content = await self._content()
        except CallError as error:
            content = notice("warning", str(error))
        if (markup := str(h.fragment[content])) != self._drawn:
            body, had_focus = self.find(".scroller"), self.root.contains(js.document.activeElement)
            self.workbench.morph(body, Markup(markup))
            self._drawn = markup
            if had_focus and not self.root.contains(js.document.activeElement):
                body.focus()

    async def _content(self) -> h.Node:
        call = self.workbench.kernel.call
        if self._view == "tasks":
            names = [task.name for task in self.workbench.setups.current.tasks if not task.terminal]
            jobs = [button(name, "show-job", "list-checks", value=name) for name in names]
            return [
                _bar("The output of your tasks", jobs) if jobs else None,
                tables.tasks(await call(wire.ListTasks())),
            ]
        if self._view == "mounts":
            whose = f"The namespace of task {self._pid}" if self._pid else "The namespace that panels see"
            return [_bar(whose), tables.mounts(await call(wire.ListMounts(self._pid)))]
        if self._view == "network":
            bar = _bar("Recent requests. Headers, bodies and queries are not kept.", button("Clear", "clear"))
            return [bar, tables.requests(await call(wire.ListRequests()))]
        if self._view == "checkpoints":
            bar = _bar("Each covers every stored file.", button("Create a checkpoint", "checkpoint", "plus"))
            return [bar, tables.checkpoints(await call(wire.ListCheckpoints()))]
        return await overview(self.workbench.kernel)

    async def _act(self, request: wire.SignalTask | wire.ListRequests | wire.DeleteCheckpoint) -> None:
        await self.workbench.kernel.call(request)  # type: ignore[misc]
        self._stale.set()

    async def _create_checkpoint(self) -> None:
        async def create(label: str) -> None:
            await self.workbench.kernel.call(wire.CreateCheckpoint(label.strip()))

        if await self.workbench.dialogs.ask("Create a checkpoint", "Label", "Create", create) is not None:
            self._show("checkpoints")

    async def _restore(self, number: int) -> None:
        workbench = self.workbench
        if not (changes := await workbench.kernel.call(wire.PreviewRestore(number))):
            workbench.notices.toast(f"Nothing has changed since checkpoint {number}.")
        elif await workbench.dialogs.choose(
            f"Restore checkpoint {number}?", tables.restore_preview(changes), Choice("Restore", "danger")
        ):
            undo = await workbench.kernel.call(wire.RestoreCheckpoint(number))
            workbench.notices.toast(
                f"Restored. Checkpoint {undo} has the files as they were before.", "success"
            )
            self._stale.set()

    async def _forget(self, number: int) -> None:
        why = (
            "What only this checkpoint holds is lost, and an agent’s turn that began at it cannot be undone."
        )
        if await self.workbench.dialogs.choose(
            f"Delete checkpoint {number}?", why, Choice("Delete", "danger")
        ):
            await self._act(wire.DeleteCheckpoint(number))


def _bar(text: str, buttons: h.Node = None) -> h.Element:
    return h.div(".runtime-bar")[h.p(".muted")[text], buttons]
