"""Commands that are languages of their own."""

COMMANDS = {
    "jq": "jq.command:jq",
}
