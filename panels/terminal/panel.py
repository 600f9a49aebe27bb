"""Joins xterm.js to a shell, and starts another when that one ends or its kernel does."""

import asyncio
import secrets
from typing import Any
from urllib.parse import unquote

import htpy as h

from app.components import Command, spinner
from app.dom import Js, chord, fill, is_apple, js, js_value
from app.errors import UserError
from app.files import KERNEL_GONE
from app.panel import Panel, title_for
from app.paths import HOME
from app.scope import Batched
from panels.terminal import appearance
from panels.terminal.key_row import KeyRow
from panels.terminal.links import Links
from panels.terminal.search import Search
from system.protocol.client import CallError
from system.protocol.shell import Output, ResizeTerminal, TerminalInput

PROMPT_MARK = "pinion:prompt"
# With more than this waiting to be drawn, the program waits too. It bounds the delay of Ctrl-C.
MOST_UNDRAWN = 1 << 17
# xterm.js lets the page breathe only between writes.
SLICE = 1 << 12
LONGEST_TITLE = 200
# What a program that was cut short may have left on: colours, mouse reports, paste marks, no cursor.
RESET_MODES = "\x1b[0m\x1b[?1;1000;1002;1003;1006;2004l\x1b[?25h"
LEAVE_FULL_SCREEN = "\x1b[?1049l"


class Terminal(Panel):
    async def start(self) -> None:
        scope, library = self.scope, self.slot.libraries["xterm"]
        self._key = ""
        self._typed_ahead = bytearray()
        self._prompted = False
        self._undrawn = 0
        self._drawn = asyncio.Event()
        self._enter: asyncio.Event | None = None
        self._on_drawn = scope.callback(self._drawn.set)
        subject = self.slot.state.get("job", "the shell")
        waiting = h.p(".terminal-waiting", role="status")[spinner(), f"Starting {subject}"]
        fill(self.root, [h.div(".terminal-screen"), waiting])

        self._xterm = xterm = library.Terminal.new(js_value(appearance.options(self.root)))
        scope.defer(lambda: xterm.dispose())
        self._fit = library.FitAddon.new()
        for addon in (self._fit, library.Unicode11Addon.new()):
            xterm.loadAddon(addon)
        xterm.unicode.activeVersion = "11"
        self._key_row = KeyRow(self, xterm)
        xterm.open(self.find(".terminal-screen"))
        self._fit_to_panel()
        self._search = Search(self, xterm, library)
        Links(self, xterm, library)
        self._listen()
        scope.spawn(self._run_shells())

    def focus(self) -> None:
        self._xterm.focus()

    def receive(self, request: str, value: Any = None) -> None:
        if request == "type":
            self._send(value.encode())

    def commands(self) -> list[Command]:
        return [
            Command("Find", self._search.open, "search", "Meta+F" if is_apple() else "Ctrl+Shift+F"),
            Command("Copy", self._copy, "copy", "Meta+C" if is_apple() else "Ctrl+Shift+C"),
            Command("Select All", lambda: self._xterm.selectAll()),
            Command("Clear", lambda: self._xterm.clear(), "eraser"),
            Command("Restart the Shell", self.slot.restart, "rotate-ccw"),
            Command("Switch Screen Reader Mode", self._switch_screen_reader),
        ]

    def _listen(self) -> None:
        scope, xterm = self.scope, self._xterm
        name = title_for(self.slot.kind, self.slot.state)
        self._shortcuts = {command.keys: command for command in self.commands() if command.keys}
        scope.subscribe(
            xterm.onData, lambda text, *_: self._send(self._key_row.modified(text).encode(errors="replace"))
        )
        scope.subscribe(xterm.onBinary, lambda text, *_: self._send(text.encode("latin-1")))
        scope.subscribe(
            xterm.onTitleChange,
            lambda title, *_: self.slot.label(f"{name}: {title[:LONGEST_TITLE]}" if title else name),
        )
        scope.subscribe(xterm.onResize, self._on_resize)
        xterm.attachCustomKeyEventHandler(scope.callback(self._is_for_shell))
        xterm.parser.registerOscHandler(7, scope.callback(self._on_directory))
        xterm.parser.registerOscHandler(133, scope.callback(self._on_prompt))
        observer = js.ResizeObserver.new(scope.callback(Batched(scope, 0.03, self._fit_to_panel).request))
        observer.observe(self.find(".terminal-screen"))
        scope.defer(lambda: observer.disconnect())
        scope.follow(self.workbench.settings.changed, lambda: appearance.apply_theme(xterm, self.root))

    async def _run_shells(self) -> None:
        state, due = self.slot.state, self.workbench.launcher.due
        task = state.get("task") or state.get("job")
        subject, again = (
            ("It" if "job" in state else "The task", "to run it again")
            if task
            else ("The shell", "for a new one")
        )
        if task and task not in due:
            await self._wait_for_enter(f"Press Enter to run {task}.")
        due.discard(task)
        while True:
            self.slot.remember(ended=False, status=None)
            try:
                state["status"] = await self._run_once()
                ending = f"{subject} exited with status {state['status']}."
            except (CallError, UserError) as error:
                ending = f"{subject} failed: {str(error).rstrip('.')}."
                if not task and isinstance(error, CallError) and error.code == KERNEL_GONE:
                    self._say("The kernel stopped, and this shell with it. A new one starts when it is back.")
                    continue
            self.slot.remember(ended=True)
            await self._wait_for_enter(f"{ending} Press Enter {again}.")

    async def _run_once(self) -> int:
        kernel, xterm = self.workbench.kernel, self._xterm
        await kernel.ready()
        self._key = secrets.token_hex(8)
        try:
            request = self.workbench.launcher.terminal_for(self.slot.state, self._key, xterm.rows, xterm.cols)
            # A command may be silent for long, unlike a shell.
            self.find(".terminal-waiting").hidden |= request.needs_cwd and not request.program
            asyncio.get_running_loop().call_soon(self._send, b"")
            return await kernel.call(request, self._on_output)
        finally:
            self._key = ""

    async def _wait_for_enter(self, message: str) -> None:
        self._say(message)
        self._enter = asyncio.Event()
        await self._enter.wait()
        self._enter = None

    def _say(self, message: str) -> None:
        self.find(".terminal-waiting").hidden = True
        leave = LEAVE_FULL_SCREEN if self._xterm.buffer.active.type == "alternate" else ""
        self._xterm.write(f"{leave}{RESET_MODES}\r\n\x1b[90m[{message}]\x1b[0m\r\n")

    async def _on_output(self, output: Output) -> None:
        if self._undrawn == 0:
            self.find(".terminal-waiting").hidden = True
        self._undrawn += len(output.data)
        data = js_value(output.data)
        for start in range(0, len(output.data), SLICE):
            self._xterm.write(data.subarray(start, start + SLICE))
        if self._undrawn < MOST_UNDRAWN:
            return
        self._drawn.clear()
        self._xterm.write("\0", self._on_drawn)  # A terminal ignores NUL.
        await self._drawn.wait()
        self._undrawn = 0

    def _send(self, data: bytes) -> None:
        if self._enter:
            if b"\r" in data:
                self._enter.set()
            return
        self._typed_ahead += data
        if self._key and self._typed_ahead:
            self.workbench.kernel.post(TerminalInput(self._key, bytes(self._typed_ahead)))
            self._typed_ahead.clear()

    def _fit_to_panel(self) -> None:
        if self.slot.api.isVisible and self.root.clientWidth and self.root.clientHeight:
            self._fit.fit()

    def _on_resize(self, size: Js, *_: object) -> None:
        if self._key:
            self.workbench.kernel.post(ResizeTerminal(self._key, size.rows, size.cols))

    def _on_directory(self, url: str) -> bool:
        directory = unquote("/" + url.removeprefix("file://").partition("/")[2], errors="surrogateescape")
        if url.startswith("file://") and directory != self.slot.state.get("cwd", HOME):
            self.slot.remember(cwd=directory)
        return True

    def _on_prompt(self, mark: str) -> bool:
        if mark == "B" and not self._prompted:
            self._prompted = True
            if not js.performance.getEntriesByName(PROMPT_MARK).length:
                js.performance.mark(PROMPT_MARK)
            self.scope.spawn(appearance.use_graphics_card(self._xterm, self.scope))
        return True

    def _is_for_shell(self, event: Js) -> bool:
        if event.type != "keydown" or not (event.ctrlKey or event.metaKey):
            return True
        pressed = chord(event)
        if pressed == "Ctrl+C" and self._xterm.hasSelection() and not is_apple():
            pressed = "Ctrl+Shift+C"
        if command := self._shortcuts.get(pressed):
            event.preventDefault()
            self.scope.call(command.run)
            return False
        # The browser pastes, and xterm.js takes the text from that event.
        return is_apple() or pressed not in ("Ctrl+V", "Ctrl+Shift+V")

    async def _copy(self) -> None:
        if text := self._xterm.getSelection():
            # With the selection gone, the next Ctrl-C interrupts.
            self._xterm.clearSelection()
            await js.navigator.clipboard.writeText(text)

    def _switch_screen_reader(self) -> None:
        self._xterm.options.screenReaderMode = not self._xterm.options.screenReaderMode
