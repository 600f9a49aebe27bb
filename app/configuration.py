"""A workspace's settings."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from app.accounts import Accounts
from app.errors import UserError
from app.signal import Signal
from app.storage import Record, Storage

RECENT_FILES = 8


@dataclass(frozen=True)
class Configuration:
    # "dark", "light" or "system".
    theme: str = "dark"
    recent_files: list[str] = field(default_factory=list)


class Settings:
    def __init__(self, lasting: Storage, for_tab: Storage, report: Callable[[Exception], None]) -> None:
        self._record = Record(lasting, "configuration", "this workspace’s configuration")
        self._report = report
        self.current = Configuration()
        self.changed: Signal[[]] = Signal()
        self.accounts = Accounts(lasting, for_tab, report, self.changed.emit)
        self.reload()

    def reload(self) -> None:
        try:
            self.current = self._read()
        except UserError as error:
            self._report(error)
        self.accounts.reload()
        self.changed.emit()

    def update(self, **changes: Any) -> None:
        """Apply `changes`. If they cannot be stored, this raises and they hold until the page is left."""
        self.current = replace(self.current, **changes)
        try:
            self._record.save(asdict(self.current))
        finally:
            self.changed.emit()

    def note_recent(self, path: str) -> None:
        others = [each for each in self.current.recent_files if each != path]
        try:
            self.update(recent_files=[path, *others][:RECENT_FILES])
        except UserError as error:
            self._report(error)

    def _read(self) -> Configuration:
        defaults = asdict(Configuration())
        stored = self._record.load() or {}
        values = {name: stored.get(name, default) for name, default in defaults.items()}
        if any(type(values[name]) is not type(default) for name, default in defaults.items()):
            raise self._record.damaged()
        if not all(isinstance(path, str) for path in values["recent_files"]):
            raise self._record.damaged()
        return Configuration(**values)
