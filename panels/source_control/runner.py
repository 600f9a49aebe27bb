"""Runs git for the panel, one operation at a time, and keeps what there is to show about it."""

import asyncio
import re
from collections.abc import Awaitable, Callable

import htpy as h

from app.components import Tone, button, notice, spinner, tool
from app.files import Caller
from system.protocol.client import CallError
from system.protocol.frames import Failure
from system.protocol.git import RunGit
from system.protocol.shell import Output

_NOISE = re.compile(
    r"(?m)^(?:hint: (?!The push|If the host|To save)|To |From | [ *+] |Cloning into |Auto-merging ).*\n?"
)


def last_line(output: Output) -> str:
    """The progress line or countdown that a terminal would be showing."""
    return re.split(r"[\r\n]", output.data.decode(errors="replace").replace("\x1b[K", "").rstrip("\n"))[-1]


def readable(data: bytes) -> str:
    """Git's words, less progress lines and the advice that is about typing commands."""
    text = re.sub(r"\r[^\r\n]*\x1b\[K|\r[^\r\n]*\n\x1b\[K", "", data.decode(errors="replace"))
    return re.sub(
        r"(?m)^(?:fatal|error|warning|hint): (.)", lambda m: m[1].upper(), _NOISE.sub("", text)
    ).strip()


class Runner:
    def __init__(self, kernel: Caller, changed: Callable[[], None]) -> None:
        self._kernel = kernel
        self._changed = changed
        self._turn = asyncio.Lock()
        self._running: asyncio.Task[object] | None = None
        self._title = self._progress = ""
        self._outcome: h.Node = None

    @property
    def busy(self) -> bool:
        return self._running is not None

    async def git(self, folder: str, *words: str, stdin: str = "") -> str:
        """For use within `attempt`. Gives standard output."""
        done = await self._kernel.call(
            RunGit(folder, list(words), stdin.encode(errors="surrogateescape")), self.hear
        )
        if done.status:
            raise CallError(Failure(readable(done.stdout + done.stderr) or f"git {words[0]} failed."))
        if re.search(rb"(?m)^(?:warning:|hint: To save|Applying autostash)", done.stderr):
            self._outcome = _dismissible("warning", readable(done.stderr))
        return done.stdout.decode(errors="replace")

    def hear(self, output: Output) -> None:
        self._progress = last_line(output) if b"\r" in output.data else ""
        self._changed()

    async def attempt(self, title: str, work: Callable[[], Awaitable[object]]) -> bool:
        """Tells whether the work was done. Why it was not stays on show."""
        async with self._turn:
            self._title, self._progress, self._outcome = title, "", None
            self._running = running = asyncio.ensure_future(work())
            self._changed()
            try:
                await asyncio.wait([running])
                if not running.cancelled():
                    running.result()
                return not running.cancelled()
            except CallError as error:
                self._outcome = _failure(str(error))
                return False
            finally:
                running.cancel()
                self._running = None
                self._changed()

    def stop(self) -> None:
        if self._running:
            self._running.cancel()

    def dismiss(self) -> None:
        self._outcome = None
        self._changed()

    def view(self) -> h.Node:
        if not self.busy:
            return self._outcome
        text = h.p[f"{self._title}…", self._progress and h.span(".muted")[f" {self._progress}"]]
        return h.div(".notice.info.working", role="status")[spinner(), text, tool("Stop", "stop", "square")]


def _dismissible(tone: Tone, message: str, *buttons: h.Node) -> h.Node:
    return notice(tone, message, buttons, tool("Dismiss", "dismiss", "x"))


def _failure(message: str) -> h.Node:
    if re.search(r"\[rejected\].*\((?:fetch first|non-fast-forward)\)", message):
        advice = "The remote has commits that you lack, so nothing was pushed. Pull, then push again."
        return _dismissible("warning", advice, button("Pull", "pull"))
    if "CONFLICT" in message:
        return _dismissible(
            "warning", "Both sides changed the same lines. Edit the files below, then stage them."
        )
    settings = "token" in message and button("Settings", "show-panel", value="settings")
    return _dismissible("error", message, settings)
