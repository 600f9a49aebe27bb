"""Commands that run code which Pinion did not write, in the sandbox, and those that fetch or install it."""

COMMANDS = {
    "python": "python:python",
    "python3": "python:python",
    "python3.14": "python:python",
    "sqlite3": "python:sqlite3",
}
