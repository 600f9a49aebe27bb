"""What keeps an agent inside its project: its namespace, the guard on its files, and redaction."""
