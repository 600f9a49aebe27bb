"""Append-only records that belong to a workspace but are not among its files."""

from kernel.store.workspace import Workspace


class Journal:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._database = workspace.database

    def append(self, topic: str, data: bytes) -> None:
        """Files are flushed first, so a record never tells of a change that a crash then loses."""
        self._workspace.commit()
        with self._database.transaction():
            self._database.insert("INSERT INTO journal (topic, data) VALUES (?, ?)", topic, data)

    def read(self, topic: str) -> list[bytes]:
        return [
            data
            for (data,) in self._database.rows("SELECT data FROM journal WHERE topic = ? ORDER BY id", topic)
        ]

    def first_records(self, prefix: str) -> list[bytes]:
        """The first record of each topic that starts with `prefix`, the topic last added to first."""
        query = """
            SELECT data FROM journal JOIN (
                SELECT min(id) AS id, max(id) AS latest FROM journal WHERE topic GLOB ? GROUP BY topic
            ) USING (id) ORDER BY latest DESC
        """
        return [data for (data,) in self._database.rows(query, prefix + "*")]

    def delete(self, topic: str) -> None:
        with self._database.transaction():
            self._database.rows("DELETE FROM journal WHERE topic = ?", topic)
