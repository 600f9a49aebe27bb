"""Commands: search."""

COMMANDS: dict[str, str] = {}
