"""Commands that are languages of their own."""

COMMANDS = {
    "awk": "awk.command:awk",
    "bc": "bc.command:bc",
    "gawk": "awk.command:awk",
    "jq": "jq.command:jq",
}
