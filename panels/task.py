"""The Task panel: the status and the output of one task that runs without a terminal."""

import re

import htpy as h

from app.components import Command, byte_size, tool
from app.dom import fill, local_time
from app.files import KERNEL_GONE
from app.panel import Panel
from system.protocol.client import CallError
from system.protocol.workspace import FollowJob, JobNews, StopJob

# Colours and titles, and the parts of a line that a progress bar has drawn over.
UNSHOWN = re.compile(
    r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|^[^\n]*\r(?=[^\n])", re.MULTILINE
)
NEAR_END = 24


class TaskPanel(Panel):
    async def start(self) -> None:
        self._name = str(self.slot.state.get("task"))
        output = h.pre(
            ".task-output.scroller", tabindex="0", role="region", aria_label=f"Output of {self._name}"
        )
        fill(self.root, [h.div(".toolbar.task-bar"), output])
        self.scope.actions(self.root, {"run": lambda _: self._run(), "stop": lambda _: self._stop()})
        self._draw(JobNews(0))
        self.scope.spawn(self._follow())

    def commands(self) -> list[Command]:
        return [Command("Restart", self._run, "rotate-ccw"), Command("Stop", self._stop, "square")]

    async def _run(self) -> None:
        await self.workbench.launcher.run_task(self._name)

    async def _stop(self) -> None:
        await self.workbench.kernel.call(StopJob(self._name))

    async def _follow(self) -> None:
        while True:
            await self.workbench.kernel.ready()
            try:
                await self.workbench.kernel.call(FollowJob(self._name), self._draw)
            except CallError as error:
                if error.code != KERNEL_GONE:
                    raise

    def _draw(self, news: JobNews) -> None:
        running = bool(news.started_ms) and news.status is None
        if not news.started_ms:
            tone, state = "", "Not started"
        elif running:
            tone, state = "warning", "Running"
        else:
            tone, state = (
                ("error", f"Exited with status {news.status}") if news.status else ("success", "Finished")
            )
        definition = self.workbench.setups.current.task(self._name)
        bar = [
            h.span(role="status")[h.span(class_=["lamp", tone]), state],
            h.code(".clipped.muted")[definition.command.partition("\n")[0] if definition else ""],
            h.span(".muted.task-time")[
                f"Started {local_time(news.started_ms, date=False)}" if news.started_ms else ""
            ],
            tool("Restart", "run", "rotate-ccw") if news.started_ms else tool("Start", "run", "play"),
            tool("Stop", "stop", "square", disabled=not running),
        ]
        self.workbench.morph(self.find(".task-bar"), bar)
        output = self.find(".task-output")
        at_end = output.scrollHeight - output.scrollTop - output.clientHeight < NEAR_END
        earlier = f"[{byte_size(news.dropped)} of earlier output is not kept]\n" if news.dropped else ""
        output.textContent = earlier + UNSHOWN.sub("", news.output.decode(errors="replace"))
        if at_end:
            output.scrollTop = output.scrollHeight
