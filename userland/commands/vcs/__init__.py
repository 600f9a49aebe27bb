"""Version control."""

COMMANDS = {
    "git": "git:git",
}
