"""Commands that run code which Pinion did not write, in the sandbox, and those that fetch or install it."""

COMMANDS = {
    "js": "js:js",
    "node": "js:js",
    "pkg": "pkg:pkg",
    "pip": "pip.command:pip",
    "pip3": "pip.command:pip",
    "python": "python:python",
    "python3": "python:python",
    "python3.14": "python:python",
    "sqlite3": "python:sqlite3",
    "venv": "venv:venv",
}
