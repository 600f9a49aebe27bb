"""`localStorage` and `sessionStorage`, as a `Storage` for one workspace."""

from pyodide.ffi import JsException

from app.dom import Js, js
from app.errors import UserError


class WebStorage:
    def __init__(self, area: Js, workspace: str) -> None:
        self._area = area
        self._prefix = f"pinion/{workspace}/"

    def get(self, key: str) -> str | None:
        value = self._area.getItem(self._prefix + key)
        return value if isinstance(value, str) else None

    def set(self, key: str, value: str) -> None:
        try:
            self._area.setItem(self._prefix + key, value)
        except JsException as error:
            raise UserError("The browser’s storage for settings and unsaved text is full.") from error

    def remove(self, key: str) -> None:
        self._area.removeItem(self._prefix + key)

    def keys(self) -> list[str]:
        every = js.Object.keys(self._area).to_py()
        return [key.removeprefix(self._prefix) for key in every if key.startswith(self._prefix)]

    def is_key(self, browser_key: object, *keys: str) -> bool:
        """Whether the key of a `storage` event is one of this storage's `keys`."""
        return any(browser_key == self._prefix + key for key in keys)
