"""Commands: archives."""

COMMANDS: dict[str, str] = {}
