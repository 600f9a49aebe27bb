"""Commands that search, edit and compare text."""

COMMANDS = {
    "egrep": "grep.command:egrep",
    "fgrep": "grep.command:fgrep",
    "grep": "grep.command:grep",
    "rg": "rg.command:rg",
    "sed": "sed.command:sed",
}
