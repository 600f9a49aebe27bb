"""Starts uploads and downloads, shows their progress, and says how they ended."""

import posixpath
from collections.abc import Awaitable, Callable, Sequence

import htpy as h

from app.components import count
from app.dom import Js, create, make_blob, save_blob
from app.panel import Panel
from app.paths import HOME, abbreviated
from panels.files import upload
from panels.files.progress import ProgressBar
from panels.files.tree import Row


class Transfers:
    def __init__(self, panel: Panel, reveal: Callable[[str], None]) -> None:
        self._panel = panel
        self._workbench = panel.workbench
        self._reveal = reveal
        self._picked_for = ""
        self._pickers = {
            whole_folder: create(
                h.input(type="file", hidden=True, multiple=True, webkitdirectory=whole_folder)
            )
            for whole_folder in (False, True)
        }
        for picker in self._pickers.values():
            panel.root.append(picker)
            panel.scope.listen(picker, "change", self._on_picked)

    def pick(self, folder: str, whole_folder: bool) -> None:
        self._picked_for = folder
        self._pickers[whole_folder].click()

    def upload_dropped(self, data: Js, folder: str) -> Awaitable[None]:
        return self._upload(upload.dropped(data), folder)

    async def download(self, rows: Sequence[Row]) -> None:
        from panels.files import download

        kernel, first = self._workbench.kernel, rows[0]
        parts: list[Js] = []
        with ProgressBar(self._panel.root, "Downloading", self._workbench.notices) as progress:
            if len(rows) == 1 and not first.is_folder:
                name = first.entry.name
                progress.begin(1, first.entry.size)
                parts += [
                    make_blob([block])
                    async for block in download.blocks(kernel, first.path, progress.advance)
                ]
            else:
                base = posixpath.commonpath([posixpath.dirname(row.path) for row in rows])
                name = (first.entry.name if len(rows) == 1 else posixpath.basename(base) or "files") + ".zip"
                entries = await download.walk(kernel, {row.path: row.entry for row in rows})
                sizes = [entry.size for entry in entries.values() if entry.kind == "file" and not entry.link]
                progress.begin(len(sizes), sum(sizes))
                await download.write_zip(
                    kernel, entries, base, lambda block: parts.append(make_blob([block])), progress.advance
                )
        save_blob(name, make_blob(parts))

    def _on_picked(self, event: Js) -> Awaitable[None]:
        selection = upload.picked(list(event.target.files))
        event.target.value = ""
        return self._upload(selection, self._picked_for or self._panel.slot.state.get("root", HOME))

    async def _upload(self, source: Awaitable[upload.Selection], folder: str) -> None:
        with ProgressBar(self._panel.root, "Uploading", self._workbench.notices) as progress:
            selection = await source
            written = await upload.upload(self._workbench, selection, folder, progress)
        if written is not None:
            self._workbench.notices.toast(
                f"Uploaded {count(written, 'file')} to {abbreviated(folder)}.", "success"
            )
            for path in [*(file.path for file in selection.files), *selection.empty_folders][:1]:
                self._reveal(posixpath.join(folder, path.partition("/")[0]))
