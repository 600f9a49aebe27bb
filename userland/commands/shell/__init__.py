"""Commands: shell."""

COMMANDS: dict[str, str] = {}
