"""Versioned JSON in the browser's storage. What a newer Pinion wrote is neither read nor changed."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from app.errors import UserError

Fields = dict[str, Any]


class Storage(Protocol):
    def get(self, key: str) -> str | None: ...
    def set(self, key: str, value: str) -> None: ...
    def remove(self, key: str) -> None: ...
    def keys(self) -> list[str]: ...


class NewerDataError(UserError):
    pass


class DamagedDataError(UserError):
    pass


@dataclass(frozen=True)
class Record:
    storage: Storage
    key: str
    # What the user would call it, as in "the saved layout".
    description: str
    version: int = 1

    def load(self) -> Fields | None:
        """The stored fields, or None if there are none."""
        text = self.storage.get(self.key)
        if text is None:
            return None
        try:
            fields = json.loads(text)
        except (ValueError, RecursionError):
            raise self.damaged() from None
        if not isinstance(fields, dict) or not isinstance(version := fields.pop("version", None), int):
            raise self.damaged()
        if version > self.version:
            raise NewerDataError(
                f"A newer version of Pinion wrote {self.description}, so this one leaves it as it is."
                " Reload to update Pinion."
            )
        return fields

    def save(self, fields: Mapping[str, object]) -> None:
        self._refuse_if_newer()
        self.storage.set(self.key, json.dumps({"version": self.version, **fields}))

    def remove(self) -> None:
        self._refuse_if_newer()
        self.storage.remove(self.key)

    def damaged(self) -> DamagedDataError:
        return DamagedDataError(f"Pinion could not read {self.description}, and started afresh.")

    def _refuse_if_newer(self) -> None:
        # Another tab may run a newer Pinion, so this is asked before every change.
        try:
            self.load()
        except DamagedDataError:
            pass
