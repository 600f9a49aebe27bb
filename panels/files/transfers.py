"""Starts uploads and downloads, shows their progress, and says how they ended."""

import asyncio
import posixpath
import secrets
from collections.abc import Awaitable, Callable, Sequence

import htpy as h

from app.components import count
from app.dialogs import Choice
from app.dom import Js, create
from app.panel import Panel
from app.paths import HOME, abbreviated, is_archive
from panels.files import upload
from panels.files.operations import name_list
from panels.files.progress import ProgressBar
from panels.files.spool import KEPT_SECONDS, Spool, remove_old_spools
from panels.files.tree import Row
from system.protocol.documents import Unpack
from system.protocol.files import MakeDirectory, Remove

KEEP, UNPACK = Choice("Upload as it is"), Choice("Unpack", "primary")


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
        panel.scope.spawn(remove_old_spools())

    def pick(self, folder: str, whole_folder: bool) -> None:
        self._picked_for = folder
        self._pickers[whole_folder].click()

    def upload_dropped(self, data: Js, folder: str) -> Awaitable[None]:
        return self._receive(upload.dropped(data), folder)

    async def download(self, rows: Sequence[Row]) -> None:
        from panels.files import download

        kernel, first = self._workbench.kernel, rows[0]
        with ProgressBar(self._panel.root, "Downloading", self._workbench.notices) as progress:
            if len(rows) == 1 and not first.is_folder:
                progress.begin(1, first.entry.size)
                async with Spool(first.entry.name, first.entry.size) as spool:
                    async for block in download.blocks(kernel, first.path, progress.advance):
                        await spool.write(block)
            else:
                base = posixpath.commonpath([posixpath.dirname(row.path) for row in rows])
                name = (first.entry.name if len(rows) == 1 else posixpath.basename(base) or "files") + ".zip"
                entries = await download.walk(kernel, {row.path: row.entry for row in rows})
                sizes = [entry.size for entry in entries.values() if entry.kind == "file" and not entry.link]
                progress.begin(len(sizes), sum(sizes))
                async with Spool(name, sum(sizes)) as spool:
                    await download.write_zip(kernel, entries, base, spool.write, progress.advance)
        if spool.is_on_disk:
            await asyncio.sleep(KEPT_SECONDS)
            await remove_old_spools()

    async def unpack(self, archives: Sequence[str], folder: str) -> None:
        with ProgressBar(self._panel.root, "Unpacking", self._workbench.notices) as progress:
            progress.begin(len(archives), 0)
            for archive in archives:
                path = await self._workbench.kernel.call(Unpack(archive, folder))
                progress.advance(1, 0)
                self._workbench.notices.toast(f"Unpacked to {abbreviated(path)}.", "success")
                self._reveal(path)

    def _on_picked(self, event: Js) -> Awaitable[None]:
        selection = upload.picked(list(event.target.files))
        event.target.value = ""
        return self._receive(selection, self._picked_for or self._panel.slot.state.get("root", HOME))

    async def _receive(self, source: Awaitable[upload.Selection], folder: str) -> None:
        with ProgressBar(self._panel.root, "Reading", self._workbench.notices):
            selection = await source
        names = [file.path for file in selection.files]
        answer: str | None = KEEP.label
        if names and not selection.empty_folders and all(is_archive(n) and "/" not in n for n in names):
            body = [f"The files go into a new folder in {abbreviated(folder)}.", name_list(names)]
            question = f"Unpack {count(len(names), 'archive')}?"
            answer = await self._workbench.dialogs.choose(question, body, KEEP, UNPACK)
        if answer == UNPACK.label:
            await self._upload_and_unpack(selection, folder)
        elif answer and (written := await self._upload(selection, folder)) is not None:
            message = f"Uploaded {count(written, 'file')} to {abbreviated(folder)}."
            self._workbench.notices.toast(message, "success")
            for path in [*names, *selection.empty_folders][:1]:
                self._reveal(posixpath.join(folder, path.partition("/")[0]))

    async def _upload(self, selection: upload.Selection, folder: str) -> int | None:
        with ProgressBar(self._panel.root, "Uploading", self._workbench.notices) as progress:
            return await upload.upload(self._workbench, selection, folder, progress)

    async def _upload_and_unpack(self, selection: upload.Selection, folder: str) -> None:
        staging = f"/var/tmp/archives-{secrets.token_hex(4)}"
        await self._workbench.kernel.call(MakeDirectory(staging))
        try:
            await self._upload(selection, staging)
            await self.unpack([f"{staging}/{file.path}" for file in selection.files], folder)
        finally:
            await self._workbench.kernel.call(Remove(staging))
