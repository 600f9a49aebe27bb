"""Commands that take over the screen."""

COMMANDS = {
    "less": "less:less",
    "more": "less:more",
    "nano": "nano:nano",
    "watch": "watch:watch",
}
