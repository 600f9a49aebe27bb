"""The `sqlite3` command, after SQLite's own shell."""
