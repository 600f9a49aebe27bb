"""Commands: workspace."""

COMMANDS: dict[str, str] = {}
