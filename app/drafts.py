"""Unsaved text, kept in the browser's storage until it is saved or discarded."""

from dataclasses import asdict, dataclass

from app.signal import Signal
from app.storage import Record, Storage

PREFIX = "draft:"


@dataclass(frozen=True)
class Draft:
    text: str
    encoding: str
    # The version of the file that the editing began from.
    base: str


class Drafts:
    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        # Tells the path.
        self.changed: Signal[[str]] = Signal()

    def paths(self) -> list[str]:
        stored = self._storage.keys()
        return sorted(key.removeprefix(PREFIX) for key in stored if key.startswith(PREFIX))

    def load(self, path: str) -> Draft | None:
        record = self._record(path)
        if (fields := record.load()) is None:
            return None
        values = [fields.get(name) for name in ("text", "encoding", "base")]
        if not all(isinstance(value, str) for value in values):
            raise record.damaged()
        return Draft(*map(str, values))

    def save(self, path: str, draft: Draft) -> None:
        self._record(path).save(asdict(draft))
        self.changed.emit(path)

    def move(self, source: str, target: str) -> None:
        if draft := self.load(source):
            self.save(target, draft)
            self.remove(source)

    def remove(self, path: str) -> None:
        self._record(path).remove()
        self.changed.emit(path)

    def _record(self, path: str) -> Record:
        return Record(self._storage, PREFIX + path, f"the unsaved text of {path}")
