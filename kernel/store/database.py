"""The SQLite database of a workspace: its format version, its transactions and its errors."""

import errno
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib.resources import files
from typing import Any

from kernel.errors import error

FORMAT = 1
SHRINK_PAGES = 512
APPLICATION_ID = int.from_bytes(b"Pini")


class UnreadableStore(Exception):
    """The database cannot be used, and has been left as it was."""


class Database:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        connection.isolation_level = None
        try:
            self._prepare()
        except sqlite3.DatabaseError as failure:
            raise UnreadableStore(f"The workspace's database cannot be opened: {failure}.") from failure

    def _prepare(self) -> None:
        execute = self._connection.execute
        execute("PRAGMA locking_mode = exclusive")  # Lets WAL work without shared memory.
        version = execute("PRAGMA user_version").fetchone()[0]
        empty = not execute("SELECT count(*) FROM sqlite_master").fetchone()[0]
        if not empty and execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise UnreadableStore("The workspace's database was not made by Pinion.")
        if version > FORMAT:
            raise UnreadableStore(
                f"This workspace was saved by a newer Pinion (format {version}; this one reads {FORMAT}). "
                "Nothing was changed. Reload to get the newer version."
            )
        if empty:
            execute(
                "PRAGMA page_size = 16384"
            )  # Each page is a call to OPFS, which is dear whatever its size.
            execute("PRAGMA auto_vacuum = incremental")
        execute("PRAGMA journal_mode = wal")
        execute("PRAGMA synchronous = full")
        execute("PRAGMA temp_store = memory")
        execute("PRAGMA cache_size = -8192")
        execute("PRAGMA wal_autocheckpoint = 400")
        execute(f"PRAGMA journal_size_limit = {8 << 20}")
        if empty:
            schema = files(__package__).joinpath("schema.sql").read_text("utf-8")
            marks = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT};"
            self._connection.executescript(f"BEGIN; {schema} {marks} COMMIT;")

    def rows(self, query: str, *parameters: object) -> list[Any]:
        try:
            return self._connection.execute(query, parameters).fetchall()
        except sqlite3.DatabaseError as failure:
            raise _translate(failure) from failure

    def value(self, query: str, *parameters: object) -> Any:
        """The first column of the first row, or `None`."""
        rows = self.rows(query, *parameters)
        return rows[0][0] if rows else None

    def insert(self, query: str, *parameters: object) -> int:
        return self._connection.execute(query, parameters).lastrowid or 0

    def each(self, query: str, rows: Iterable[Sequence[object]]) -> None:
        self._connection.executemany(query, rows)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, and flushed when it ends. Every write goes inside one."""
        try:
            self._connection.execute("BEGIN")
            yield
            self._connection.execute("COMMIT")
        except sqlite3.DatabaseError as failure:
            raise _translate(failure) from failure
        finally:
            if self._connection.in_transaction:
                self._connection.execute("ROLLBACK")

    def size(self) -> int:
        pages: int = self.value("PRAGMA page_count") - self.value("PRAGMA freelist_count")
        page_size: int = self.value("PRAGMA page_size")
        return pages * page_size

    def shrink(self) -> bool:
        """Give some free pages back to the browser, if there are enough to be worth it, and say whether it did."""
        worthwhile: bool = self.value("PRAGMA freelist_count") > SHRINK_PAGES
        if worthwhile:
            self._connection.executescript(f"PRAGMA incremental_vacuum({SHRINK_PAGES})")
        return worthwhile

    def close(self) -> None:
        self._connection.close()


def _translate(failure: sqlite3.DatabaseError) -> OSError:
    if getattr(failure, "sqlite_errorcode", 0) == sqlite3.SQLITE_FULL:
        return error(errno.ENOSPC)
    return error(errno.EIO, f"Input/output error in the store ({failure})")
