"""The Run buttons of code blocks. The code runs in a throw-away copy of the workspace."""

import asyncio
import codecs
import re

import htpy as h

from app.components import button
from app.dom import Js, create
from app.panel import Panel
from system.protocol.documents import TryCode
from system.protocol.shell import Output

LANGUAGES = {
    **dict.fromkeys(("bash", "sh", "shell"), "bash"),
    **dict.fromkeys(("python", "py", "python3"), "python"),
}
SHOWN_CHARACTERS = 20_000
# A flood of output waits this long for each piece, which leaves the page free.
DRAWING_REST = 0.03
ESCAPES = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")


def add_run_buttons(root: Js) -> None:
    for code in root.querySelectorAll(':not(.norun) > pre > code[class^="language-"]'):
        if language := LANGUAGES.get(code.className.removeprefix("language-").lower()):
            block, holder = code.parentElement, create(h.div(".runnable")[_button(language, False)])
            block.replaceWith(holder)
            holder.prepend(block)


def _button(language: str, is_running: bool) -> h.Element:
    hint = "Its changes to files are thrown away, and it has no network"
    label, symbol = ("Stop", "square") if is_running else ("Run", "play")
    return button(label, "run", symbol, value=language, title=None if is_running else hint)


class Runner:
    """Runs one block at a time."""

    def __init__(self, panel: Panel, folder: str) -> None:
        self._panel = panel
        self._folder = folder
        self._pressed: Js = None
        self._running: asyncio.Task[None] | None = None

    def press(self, pressed: Js) -> None:
        was_running = pressed == self._pressed
        self.stop()
        if not was_running:
            self._pressed = pressed
            self._label(pressed, True)
            self._running = self._panel.scope.spawn(self._run(pressed.parentElement, pressed.value))

    def stop(self) -> None:
        if self._running:
            self._running.cancel()
            self._label(self._pressed, False)
        self._running = self._pressed = None

    def stop_if_gone(self) -> None:
        if self._pressed and not self._pressed.isConnected:
            self.stop()

    def _label(self, pressed: Js, is_running: bool) -> None:
        pressed.innerHTML = create(_button(pressed.value, is_running)).innerHTML

    async def _run(self, holder: Js, language: str) -> None:
        if old := holder.querySelector(".run-output"):
            old.remove()
        output = create(h.pre(".run-output", tabindex="0", role="log", aria_label="Output"))
        holder.append(output)
        decoder, text = codecs.getincrementaldecoder("utf-8")("replace"), ""

        def show(more: str) -> None:
            nonlocal text
            text = (text + more[-SHOWN_CHARACTERS:])[-SHOWN_CHARACTERS:]
            output.textContent = ESCAPES.sub("", text)
            output.scrollTop = output.scrollHeight

        async def take(event: Output) -> None:
            show(decoder.decode(event.data))
            await asyncio.sleep(DRAWING_REST)

        ending = "[stopped]"
        try:
            request = TryCode(language, holder.querySelector("code").textContent, self._folder)
            status = await self._panel.workbench.kernel.call(request, take)
            ending = f"[exit status {status}]" if status else "" if text else "[no output]"
        finally:
            show("\n" * bool(ending and text and not text.endswith("\n")) + ending)
            if self._running is asyncio.current_task():
                self._label(self._pressed, False)
                self._running = self._pressed = None
