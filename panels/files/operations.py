"""Creates, renames, copies and moves, asking the user for names."""

import posixpath
from collections.abc import Awaitable, Callable, Sequence

import htpy as h

from app.dialogs import Choice
from app.dom import js
from app.errors import UserError
from app.paths import HOME, abbreviated, is_within, resolved
from app.workbench import Workbench
from panels.files.mounts import KINDS
from system.protocol.client import CallError
from system.protocol.files import ABSENT, Copy, Existing, MakeDirectory, WriteFile

MOST_LISTED = 8
MOST_COPIES = 100
MOVE, COPY = Choice("Move", "danger"), Choice("Copy", "primary")


def name_list(names: Sequence[str]) -> h.Element:
    more = len(names) - MOST_LISTED
    return h.ul[(h.li[name] for name in names[:MOST_LISTED]), more > 0 and h.li[f"and {more:,} more"]]


class Operations:
    def __init__(self, workbench: Workbench, reveal: Callable[[str], None]) -> None:
        self._workbench = workbench
        self._call = workbench.kernel.call
        self._reveal = reveal

    async def new_file(self, folder: str) -> None:
        async def create(path: str) -> None:
            await self._call(WriteFile(path, b"", ABSENT))

        if path := await self._ask_path("New file", "Create", folder, create):
            await self._workbench.open_file(path)

    async def new_folder(self, folder: str) -> None:
        await self._ask_path("New folder", "Create", folder, lambda path: self._call(MakeDirectory(path)))

    async def rename(self, source: str) -> None:
        folder, name = posixpath.split(source)
        await self._ask_path(
            "Rename", "Rename", folder, lambda path: self._workbench.move(source, path), name
        )

    async def copy(self, sources: Sequence[str], folder: str) -> None:
        """Copy each of `sources` into `folder`, under another name if its own is taken."""
        if any(is_within(folder, source) for source in sources):
            raise UserError("A folder cannot be copied into itself.")
        for source in sources:
            stem, suffix = posixpath.splitext(posixpath.join(folder, posixpath.basename(source)))
            endings = ["", " copy", *(f" copy {number}" for number in range(2, MOST_COPIES))]
            names = [stem + ending + suffix for ending in endings]
            taken = await self._call(Existing(names))
            target = next((name for name in names if name not in taken), names[0])
            await self._call(Copy(source, target))
            self._reveal(target)

    async def move(self, sources: Sequence[str], folder: str) -> None:
        """Move each of `sources` into `folder`, or none if one of them cannot go there."""
        moves = {
            source: posixpath.join(folder, posixpath.basename(source))
            for source in sources
            if posixpath.dirname(source) != folder and source != folder
        }
        if any(is_within(folder, source) for source in moves):
            raise UserError("A folder cannot be moved into itself.")
        if mount := self._mount_left(list(moves), folder):
            body = f"Moving deletes the originals from {mount}, and the trash does not keep them."
            answer = await self._workbench.dialogs.choose("Copy or move?", body, MOVE, COPY)
            if answer == COPY.label:
                await self.copy(list(moves), folder)
            if answer != MOVE.label:
                return
        if taken := await self._call(Existing(list(moves.values()))):
            raise UserError(f"Nothing was moved: {abbreviated(taken[0])} already exists.")
        for source, target in moves.items():
            await self._workbench.move(source, target)
            self._reveal(target)

    async def copy_paths(self, paths: Sequence[str]) -> None:
        await js.navigator.clipboard.writeText("\n".join(paths))

    def _mount_left(self, sources: Sequence[str], folder: str) -> str | None:
        """The mount, if any, that a move to `folder` would take files out of."""
        binds = self._workbench.setups.current.system_binds
        for mount in (resolved(each.target, HOME) for each in binds if each.enabled and each.type in KINDS):
            if not is_within(folder, mount) and any(is_within(source, mount) for source in sources):
                return mount
        return None

    async def _ask_path(
        self, title: str, verb: str, folder: str, apply: Callable[[str], Awaitable[None]], name: str = ""
    ) -> str | None:
        """Ask for a name in `folder` until `apply` succeeds with its path, or the user gives up."""

        async def attempt(typed: str) -> str | None:
            path = resolved(f"./{typed}", folder)
            if not typed.strip():
                return "Type a name."
            if typed == name:
                return None
            try:
                if await self._call(Existing([path])):
                    return f"“{typed}” already exists. Choose another name."
                await apply(path)
            except CallError as error:
                return str(error)
            return None

        typed = await self._workbench.dialogs.ask(
            title, f"Name, in {abbreviated(folder)}", verb, attempt, name
        )
        if typed is None:
            return None
        self._reveal(path := resolved(f"./{typed}", folder))
        return path
