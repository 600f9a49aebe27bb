"""The folders and files that the user has starred."""

from app.errors import UserError
from app.storage import Record
from app.workbench import Workbench


class Favourites:
    def __init__(self, workbench: Workbench) -> None:
        self._record = Record(workbench.storage, "favourites", "the favourites")
        self.paths: list[str] = []
        try:
            self._load()
        except UserError as error:
            workbench.notices.report(error)

    def toggle(self, path: str) -> None:
        if self.paths:
            self._load()  # Another tab may have changed them.
        paths = sorted(set(self.paths) ^ {path})
        self._record.save({"paths": paths})
        self.paths = paths

    def _load(self) -> None:
        paths = (self._record.load() or {}).get("paths", [])
        if not isinstance(paths, list) or not all(isinstance(path, str) for path in paths):
            raise self._record.damaged()
        self.paths = paths
