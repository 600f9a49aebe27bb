"""Commands that make HTTP requests, through the kernel's gate."""

COMMANDS = {"curl": "curl.command:curl", "wget": "wget:wget"}
