"""Version control."""

COMMANDS = {
    "gh": "gh:gh",
    "git": "git:git",
}
