"""#page: a name written to `path`, `url` or `panel` is shown in the page that the task belongs to."""

from __future__ import annotations

import errno
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from kernel.driver import Driver
from kernel.drivers.synthetic import Directory, status
from kernel.errors import error
from kernel.network import origin_of
from kernel.text import decode, encode

if TYPE_CHECKING:
    from kernel.task import Task


@dataclass(eq=False, slots=True)
class Page:
    client: Task
    panels: Sequence[str]
    show: Callable[[str, str, int], None]
    """Takes `file`, `folder`, `url` or `panel`, then which one, then a line or 0."""


class Pages:
    def __init__(self) -> None:
        self.open: list[Page] = []

    def driver(self) -> Driver:
        def panels(task: Task) -> bytes:
            return encode("".join(f"{name}\n" for name in self._page(task).panels))

        files = {
            "path": status(lambda _: b"", self._show_path),
            "url": status(lambda _: b"", self._show_url),
            "panel": status(panels, self._show_panel),
        }
        return Directory(files, "page")

    def _page(self, task: Task) -> Page:
        """A script that came through `window.pinion` has no page of its own, and gets the latest."""
        if not self.open:
            raise error(errno.ENXIO, "There is no page here to show it in")
        lineage = list(task.lineage())
        return next((page for page in self.open if page.client in lineage), self.open[-1])

    async def _show_path(self, task: Task, data: bytes) -> None:
        page, path, line = self._page(task), _name(data), 0
        if not await task.fs.try_stat(path) and (place := re.fullmatch(r"(.+?):(\d{1,9})(:\d+)?", path)):
            path, line = place[1], int(place[2])
        stat, whole = await task.fs.stat(path), await task.fs.realpath(path)
        seen = await page.client.fs.try_stat(whole)
        # Otherwise the editor would show, and save over, another file of the same name.
        if not seen or (seen.dev, seen.ino) != (stat.dev, stat.ino):
            raise error(errno.EXDEV, "It is behind a bind that the page does not have")
        page.show("folder" if stat.is_dir else "file", whole, line)

    def _show_url(self, task: Task, data: bytes) -> None:
        try:
            origin_of(_name(data))
        except ValueError:
            raise error(errno.EINVAL, "Only http:// and https:// addresses can be opened") from None
        self._page(task).show("url", _name(data), 0)

    def _show_panel(self, task: Task, data: bytes) -> None:
        page = self._page(task)
        if _name(data) not in page.panels:
            raise error(errno.ENOENT, f"No such panel; there are {', '.join(page.panels)}")
        page.show("panel", _name(data), 0)


def _name(data: bytes) -> str:
    return decode(data).removesuffix("\n")
