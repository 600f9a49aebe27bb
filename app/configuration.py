"""A workspace's settings, and its model key, which is stored apart so that the rest can be shared."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from app.errors import UserError
from app.signal import Signal
from app.storage import Record, Storage
from system.protocol.session import ModelSettings

RECENT_FILES = 8


@dataclass(frozen=True)
class Configuration:
    # "dark", "light" or "system".
    theme: str = "dark"
    model_url: str = ""
    model_name: str = ""
    recent_files: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class ModelKey:
    secret: str = field(repr=False)
    # False if the key is gone when this tab closes.
    lasting: bool


def origin(url: str) -> str:
    return "/".join(url.split("/")[:3]).lower()


class Settings:
    def __init__(self, lasting: Storage, for_tab: Storage, report: Callable[[Exception], None]) -> None:
        self._record = Record(lasting, "configuration", "this workspace’s configuration")
        self._keys = {
            False: Record(for_tab, "model-key", "the model key"),
            True: Record(lasting, "model-key", "the model key"),
        }
        self._report = report
        self.current = Configuration()
        self.changed: Signal[[]] = Signal()
        self.reload()

    def reload(self) -> None:
        try:
            self.current = self._read()
        except UserError as error:
            self._report(error)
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

    def key_for(self, url: str) -> ModelKey | None:
        """The stored key, if it was given for the service at `url`. It is never offered to another."""
        for lasting, record in self._keys.items():
            try:
                stored = record.load() or {}
            except UserError as error:
                self._report(error)
                continue
            if stored.get("origin") == origin(url) and isinstance(stored.get("secret"), str):
                return ModelKey(stored["secret"], lasting)
        return None

    def model(self) -> ModelSettings | None:
        url, name = self.current.model_url, self.current.model_name
        key = self.key_for(url)
        return ModelSettings(url, name, key.secret if key else "") if url and name else None

    def set_model(self, url: str, name: str, key: ModelKey | None) -> None:
        for lasting, record in self._keys.items():
            if key and key.lasting == lasting:
                record.save({"origin": origin(url), "secret": key.secret})
            else:
                record.remove()
        self.update(model_url=url, model_name=name)

    def _read(self) -> Configuration:
        defaults = asdict(Configuration())
        stored = self._record.load() or {}
        values = {name: stored.get(name, default) for name, default in defaults.items()}
        if any(type(values[name]) is not type(default) for name, default in defaults.items()):
            raise self._record.damaged()
        if not all(isinstance(path, str) for path in values["recent_files"]):
            raise self._record.damaged()
        return Configuration(**values)
