"""Lists the presets, finds out which are installed, and installs and launches them on terminals."""

import asyncio
import shlex
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import htpy as h

from app.components import Command, Tone, button, icon, spinner, tool
from app.dialogs import Choice
from app.dom import Js, fill
from app.inset import Inset
from app.panel import Panel, State
from app.paths import HOME, abbreviated, resolved
from app.presets import BUILT_IN, UNTRIED, Preset, Presets, from_home
from app.words import join_words
from panels.runner.editor import PresetEditor
from system.protocol.shell import Exec

BUILT_IN_NAMES = tuple(preset.name for preset in BUILT_IN)


class Runner(Panel):
    async def start(self) -> None:
        self._presets = Presets(self.workbench.storage, self.workbench.notices.report)
        # Where each preset's program was found, or "" if it was not.
        self._found: dict[str, str] = {}
        self._inset: Inset | None = None
        self._ended = asyncio.Event()
        bar = h.div(".toolbar")[
            h.span(".clipped.muted")["Other agents, on your model, with a stand-in for your key"],
            h.span(".spacer"),
            tool("Look again for installed programs", "detect", "refresh-cw"),
            tool("New preset", "new", "plus"),
        ]
        job = h.section(".job", aria_label="Output", hidden=True)[h.div(".toolbar"), h.div(".job-screen")]
        fill(self.root, [bar, h.div(".scroller.presets-scroller")[h.div(".presets")], job])
        by_name = {"install": self._install, "launch-preset": self._launch, "launch-here": self._launch_here}
        self.scope.actions(
            self.root,
            {
                **{action: lambda row, act=act: act(self._named(row)) for action, act in by_name.items()},
                "edit": lambda row: self._edit(self._named(row), row.value),
                "more": self._offer_more,
                "detect": lambda _: self._detect(),
                "new": lambda _: self._edit(Preset("", "")),
                "close-job": lambda _: self._close_job(),
            },
        )
        self.scope.follow(self.workbench.settings.changed, self._draw)
        self.scope.subscribe(
            self.slot.api.onDidVisibilityChange, lambda now: now.isVisible and self._detect()
        )
        self._draw()
        self.scope.spawn(self._detect())

    def receive(self, request: str, value: Any = None) -> None:
        if request == "new":
            self.scope.spawn(self._edit(Preset("", "", interface=value)))

    def commands(self) -> list[Command]:
        launches = [
            Command(f"Launch {name}", partial(self._launch, each), "play") for name, each in self._all()
        ]
        return [Command("New Preset…", partial(self._edit, Preset("", "")), "plus"), *launches]

    async def may_close(self) -> bool:
        return await self._may_end_job()

    def _all(self) -> list[tuple[str, Preset]]:
        return list(self._presets.all().items())

    def _named(self, control: Js) -> Preset:
        return self._presets.all()[control.value]

    async def _detect(self) -> None:
        for name, preset in self._all():
            program = shlex.quote(from_home(preset.detect or preset.program))
            directory = shlex.quote(resolved(preset.directory, HOME))
            # With a runtime named, a file need not be executable.
            by_path = f"[[ {program} == */* && -f {program} ]] && printf %s {program}"
            found = await self.workbench.kernel.call(
                Exec(f"(cd {directory}; type -P -- {program} || {{ {by_path}; }})")
            )
            self._found[name] = found.stdout.decode(errors="replace").strip()
        self._draw()

    async def _edit(self, preset: Preset, replacing: str = "") -> None:
        editor = PresetEditor(self.workbench, preset, lambda edited: self._presets.save(edited, replacing))
        if await editor.run(f"Edit {replacing}" if replacing else "New preset"):
            await self._detect()

    async def _offer_more(self, anchor: Js) -> None:
        preset = self._named(anchor)
        commands = [
            Command("Duplicate…", partial(self._edit, replace(preset, name=f"{preset.name} copy")), "copy")
        ]
        if preset.installer:
            commands.append(Command("Install Again", partial(self._install, preset), "download"))
        if preset.name not in BUILT_IN_NAMES:
            commands.append(Command("Delete…", partial(self._remove, preset, "Delete"), "trash-2"))
        elif preset not in BUILT_IN:
            commands.append(Command("Reset…", partial(self._remove, preset, "Reset"), "rotate-ccw"))
        await self.workbench.dialogs.menu_below(anchor, commands)

    async def _remove(self, preset: Preset, verb: str) -> None:
        explanation = "What you wrote in this preset is lost. The program stays installed."
        if await self.workbench.dialogs.choose(f"{verb} {preset.name}?", explanation, Choice(verb, "danger")):
            self._presets.remove(preset.name)
            await self._detect()

    async def _install(self, preset: Preset) -> None:
        arguments = preset.install or await self._ask_source(preset)
        if not arguments:
            return
        argv = [preset.installer, "install", *arguments]
        state = {"job": join_words(argv), "argv": argv, "cwd": resolved(preset.directory, HOME)}
        if await self._run_here(state) == 0 and not preset.install:
            self._presets.save(replace(preset, install=arguments), preset.name)
        await self._detect()

    async def _ask_source(self, preset: Preset) -> list[str]:
        async def check(typed: str) -> str | None:
            return None if typed.strip() and not typed.strip().startswith("-") else "Say what to install."

        label = "Address of its program" if preset.installer == "pkg" else "Package"
        source = await self.workbench.dialogs.ask(f"Install {preset.name}", label, "Install", check)
        naming = ["--name", preset.program] if preset.installer == "pkg" else []
        return [source.strip(), *naming] if source else []

    async def _launch(self, preset: Preset) -> None:
        workbench = self.workbench
        if preset.interface == "acp":
            await workbench.ask("agent", "use-agent", preset.name)
        else:
            workbench.launcher.due.add(preset.name)
            await workbench.grid.activate(workbench.grid.add("terminal", _terminal_state(preset)))

    async def _launch_here(self, preset: Preset) -> None:
        await self._run_here(_terminal_state(preset))

    async def _run_here(self, state: State) -> int | None:
        """Run a job on the panel's own terminal. Gives its exit status, if it gets as far as having one."""
        if not await self._close_job():
            return None
        ended = self._ended = asyncio.Event()

        def changed() -> None:
            if state.get("ended"):
                ended.set()
            self._draw()

        self.workbench.launcher.due.add(state["job"])
        self._inset = inset = Inset(self.slot, "terminal", state, self.workbench, changed)
        self.find(".job-screen").append(inset.root)
        self._draw()
        if terminal := await inset.started():
            terminal.focus()
            await ended.wait()
        return state.get("status")

    async def _may_end_job(self) -> bool:
        if not self._inset or self._inset.state.get("ended"):
            return True
        stop = Choice("Stop it", "danger")
        return bool(
            await self.workbench.dialogs.choose("A program is running here", self._inset.state["job"], stop)
        )

    async def _close_job(self) -> bool:
        if not await self._may_end_job():
            return False
        if self._inset:
            self._inset.close()
            self._inset = None
            self._ended.set()
            self._draw()
        return True

    def _draw(self) -> None:
        morph = self.workbench.morph
        morph(self.find(".presets"), [_card(preset, self._found.get(name)) for name, preset in self._all()])
        self.find(".job").hidden = self._inset is None
        if self._inset:
            morph(self.find(".job > .toolbar"), _job_bar(self._inset.state))


def _terminal_state(preset: Preset) -> State:
    tab = {"tab_title": preset.name, "tab_icon": "rocket"}
    return {
        "job": preset.name,
        "program": asdict(preset.launch()),
        "cwd": resolved(preset.directory, HOME),
        **tab,
    }


def _badge(text: str, tone: Tone | None = None, title: str | None = None) -> h.Element:
    return h.span(class_=["badge", tone], title=title)[text]


def _card(preset: Preset, found: str | None) -> h.Element:
    name, in_terminal = preset.name, preset.interface == "terminal"
    badges = [
        found is not None and (_badge("installed", "success", found) if found else _badge("not installed")),
        name in UNTRIED
        and _badge("untried", "warning", "This preset has not been run with the real program."),
        not in_terminal and _badge("ACP", "info"),
        name in BUILT_IN_NAMES and preset not in BUILT_IN and _badge("edited", "info"),
    ]
    if found == "" and preset.installer:
        actions: h.Node = button("Install", "install", "download", "primary", value=name)
    else:
        actions = [
            button("Launch", "launch-preset", "play", "primary", value=name, disabled=not found),
            in_terminal and button("Launch here", "launch-here", value=name, disabled=not found),
        ]
    untried = name in UNTRIED and " This preset has not been tried with the real binary."
    return h.article(".preset", aria_label=name)[
        h.div(".row")[h.h2[name], badges],
        h.p(".muted")[preset.description, untried],
        h.code(".clipped")[
            f"{abbreviated(resolved(preset.directory, HOME))} $ ", join_words(preset.launch().argv)
        ],
        h.div(".row")[
            actions,
            h.span(".spacer"),
            tool(f"Edit {name}", "edit", "pencil", value=name),
            tool(f"More for {name}", "more", "ellipsis", value=name, aria_haspopup="menu"),
        ],
    ]


def _job_bar(state: State) -> h.Node:
    status, installing = state.get("status"), "argv" in state
    if not state.get("ended"):
        verdict: h.Node = [spinner(), "Installing" if installing else "Running"]
    elif status == 0:
        verdict = [icon("circle-check", "success"), "Installed" if installing else "Finished"]
    else:
        verdict = [
            icon("circle-alert", "error"),
            "Did not finish" if status is None else f"Failed with status {status}",
        ]
    return [
        h.span(".verdict", role="status")[verdict],
        h.code(".clipped.muted")[state["job"]],
        h.span(".spacer"),
        tool("Close the output", "close-job", "x"),
    ]
