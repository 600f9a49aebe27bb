"""All that a panel may use: the kernel, files, settings, notices, dialogs and the other panels."""

from collections.abc import Sequence

from app.configuration import Settings
from app.dialogs import Dialogs
from app.dom import Morpher
from app.drafts import Drafts
from app.files import Files
from app.grid import Grid
from app.kernel import Kernel
from app.notices import Notices
from app.paths import MEDIA_TYPES, extension, is_within
from app.registry import PanelType
from app.storage import Record, Storage
from system.protocol.files import Move


class Workbench:
    def __init__(
        self,
        kinds: Sequence[PanelType],
        kernel: Kernel,
        storage: Storage,
        settings: Settings,
        notices: Notices,
        morph: Morpher,
    ) -> None:
        self.kernel = kernel
        self.drafts = Drafts(storage)
        self.settings = settings
        self.notices = notices
        self.morph = morph
        self.files = Files(kernel)
        self.dialogs = Dialogs(notices.report)
        self.grid = Grid(
            self, {kind.id: kind for kind in kinds}, Record(storage, "layout", "the saved layout")
        )

    async def open_file(self, path: str, line: int | None = None) -> None:
        """Show the file at `path` in the panel that suits it."""
        self.settings.note_recent(path)
        panel = await self.grid.show("preview" if extension(path) in MEDIA_TYPES else "editor", path=path)
        if panel and line:
            panel.receive("go-to-line", line)

    async def show_folder(self, path: str) -> None:
        if panel := await self.grid.show("files"):
            panel.receive("show-folder", path)

    async def move(self, source: str, target: str) -> None:
        """Rename a file or a folder. Its panels, its unsaved text and its place in the recent files follow."""

        def renamed(path: str) -> str:
            return target + path.removeprefix(source) if is_within(path, source) else path

        await self.kernel.call(Move(source, target))
        slots = [slot for slot in self.grid.slots.values() if is_within(slot.state.get("path") or "", source)]
        for slot in slots:
            slot.restart(path=renamed(slot.state["path"]))
        # A panel stores its unsaved text as it stops, and does not start again before this returns.
        for path in self.drafts.paths():
            if is_within(path, source):
                self.drafts.move(path, renamed(path))
        self.settings.update(recent_files=[renamed(path) for path in self.settings.current.recent_files])
