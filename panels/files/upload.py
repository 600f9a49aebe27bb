"""Copies files and folders from the user's computer, in batches, and never over a file without consent."""

import asyncio
import posixpath
from collections.abc import Awaitable, Iterator, Sequence
from dataclasses import dataclass, field

from pyodide.ffi import JsException

from app.components import count
from app.dialogs import Choice
from app.dom import Js, js, make_blob
from app.errors import UserError
from app.workbench import Workbench
from panels.files.operations import name_list
from panels.files.progress import ProgressBar
from system.protocol.files import AbandonUploads, Existing, MakeDirectory, Piece, Upload

BATCH_BYTES = 4 << 20
BATCH_FILES = 250
# The page stands still while the browser asks the disk for a file's size.
SIZES_AT_A_TIME = 50
REPLACE, SKIP = Choice("Replace", "danger"), Choice("Skip those")


@dataclass(frozen=True)
class LocalFile:
    # Relative to the folder that it is uploaded to.
    path: str
    size: int
    handle: Js


@dataclass
class Selection:
    files: list[LocalFile] = field(default_factory=list)
    empty_folders: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Part:
    file: LocalFile
    start: int
    end: int


async def picked(handles: Sequence[Js]) -> Selection:
    """What the user chose in a file input."""
    selection = Selection()
    for number, handle in enumerate(handles):
        selection.files.append(LocalFile(handle.webkitRelativePath or handle.name, handle.size, handle))
        if number % SIZES_AT_A_TIME == 0:
            await asyncio.sleep(0)
    return selection


def dropped(data: Js) -> Awaitable[Selection]:
    """What the user dropped. The browser shows it only during the event, so that part is not deferred."""
    items = [item for item in data.items if item.kind == "file"]
    entries = [item.webkitGetAsEntry() for item in items]
    loose = [item.getAsFile() for item, entry in zip(items, entries, strict=True) if not entry]
    return _walk([entry for entry in entries if entry], loose)


async def _outcome(target: Js, method: str) -> Js:
    """Call a method that takes one function for success and one for failure."""
    return await js.Promise.new(getattr(target, method).bind(target))


async def _walk(entries: list[Js], loose: list[Js]) -> Selection:
    selection = await picked(loose)
    while entries:
        files = [entry for entry in entries if entry.isFile]
        handles = await asyncio.gather(*(_outcome(entry, "file") for entry in files))
        selection.files += (
            LocalFile(entry.fullPath[1:], handle.size, handle)
            for entry, handle in zip(files, handles, strict=True)
        )
        folders, entries = [entry for entry in entries if entry.isDirectory], []
        for folder in folders:
            reader, before = folder.createReader(), len(entries)
            while page := list(await _outcome(reader, "readEntries")):
                entries += page
            if len(entries) == before:
                selection.empty_folders.append(folder.fullPath[1:])
    return selection


async def upload(
    workbench: Workbench, selection: Selection, folder: str, progress: ProgressBar
) -> int | None:
    """Return how many files were written, or None if the user declined."""
    call, files = workbench.kernel.call, selection.files
    taken = set(await call(Existing([posixpath.join(folder, file.path) for file in files])))
    clashing = [file for file in files if posixpath.join(folder, file.path) in taken]
    files = [file for file in files if posixpath.join(folder, file.path) not in taken]
    if clashing:
        question = f"Replace {count(len(clashing), 'file')}?"
        body = ["The workspace already has:", name_list([file.path for file in clashing])]
        answer = await workbench.dialogs.choose(question, body, *([SKIP] if files else []), REPLACE)
        if answer is None:
            return None
        clashing = clashing if answer == REPLACE.label else []

    progress.begin(len(files) + len(clashing), sum(file.size for file in files + clashing))
    for name in selection.empty_folders:
        await call(MakeDirectory(posixpath.join(folder, name), exist_ok=True))
    # Consent covers only the files that were listed, not one that appears in the meantime.
    try:
        for group, overwrite in ((files, False), (clashing, True)):
            for batch in _batches(group):
                pieces = await _read(batch, folder)
                await call(Upload(pieces, overwrite))
                progress.advance(
                    sum(piece.last for piece in pieces), sum(len(piece.data) for piece in pieces)
                )
    except (asyncio.CancelledError, UserError):
        large = [posixpath.join(folder, file.path) for file in files + clashing if file.size > BATCH_BYTES]
        await call(AbandonUploads(large))
        raise
    return len(files) + len(clashing)


def _batches(files: Sequence[LocalFile]) -> Iterator[list[Part]]:
    batch: list[Part] = []
    size = 0
    for file in files:
        for start in range(0, max(file.size, 1), BATCH_BYTES):
            part = Part(file, start, min(start + BATCH_BYTES, file.size))
            if batch and (size + part.end - start > BATCH_BYTES or len(batch) == BATCH_FILES):
                yield batch
                batch, size = [], 0
            batch.append(part)
            size += part.end - start
    if batch:
        yield batch


async def _read(batch: list[Part], folder: str) -> list[Piece]:
    """Read a whole batch as one blob: a read of each small file would take many times as long."""
    blob = make_blob([part.file.handle.slice(part.start, part.end) for part in batch])
    try:
        content = (await blob.arrayBuffer()).to_bytes()
    except JsException as error:
        raise UserError(
            f"The upload stopped at or soon after {batch[0].file.path}. {error.message}"
        ) from error
    pieces, position = [], 0
    for part in batch:
        file, length = part.file, part.end - part.start
        path, data = posixpath.join(folder, file.path), content[position : position + length]
        pieces.append(Piece(path, data, part.start, part.end == file.size, int(file.handle.lastModified)))
        position += length
    return pieces
