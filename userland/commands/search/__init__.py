"""Commands that search, edit and compare text."""

COMMANDS = {
    "cmp": "cmp:cmp",
    "diff": "diff.command:diff",
    "egrep": "grep.command:egrep",
    "expr": "expr:expr",
    "fgrep": "grep.command:fgrep",
    "grep": "grep.command:grep",
    "patch": "patch.command:patch",
    "rg": "rg.command:rg",
    "sed": "sed.command:sed",
}
