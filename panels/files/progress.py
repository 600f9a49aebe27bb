"""The progress bar of an upload or a download, with a button that cancels it."""

import asyncio
from types import TracebackType

import htpy as h

from app.components import byte_size, count, tool
from app.dom import Js, create, js
from app.notices import Notices
from app.scope import Scope

# A file takes about as long to create as this many bytes take to copy.
BYTES_PER_FILE = 20_000


class ProgressBar:
    """Shows for the length of a `with` block. Cancelling ends the task that entered the block."""

    def __init__(self, parent: Js, verb: str, notices: Notices) -> None:
        self._parent = parent
        self._verb = verb
        self._notices = notices
        self._scope = Scope(notices.report)
        self._files = self._bytes = self._total_files = 0
        self._element = create(
            h.div(".transfer")[
                h.span(".clipped")[f"{verb}…"], tool("Cancel", "cancel", "x"), h.progress(aria_label=verb)
            ]
        )

    def __enter__(self) -> "ProgressBar":
        task = asyncio.current_task()
        assert task is not None
        self._scope.actions(self._element, {"cancel": lambda _: task.cancel()})
        self._scope.listen(js.window, "beforeunload", lambda event: event.preventDefault())
        self._parent.append(self._element)
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        self._element.remove()
        self._scope.close()
        if error:
            self._notices.toast(f"{self._verb} stopped after {self._progress()}.", "warning")

    def begin(self, files: int, size: int) -> None:
        self._total_files = files
        self._element.lastChild.max = max(1, size + files * BYTES_PER_FILE)
        self.advance(0, 0)

    def advance(self, files: int, size: int) -> None:
        self._files += files
        self._bytes += size
        size_text = f", {byte_size(self._bytes)}" if self._bytes else ""
        self._element.firstChild.textContent = f"{self._verb}: {self._progress()}{size_text}"
        self._element.lastChild.value = self._bytes + self._files * BYTES_PER_FILE

    def _progress(self) -> str:
        return f"{self._files:,} of {count(self._total_files, 'file')}"
