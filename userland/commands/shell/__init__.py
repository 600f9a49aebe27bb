"""The shell as a command, and the builtins that are also files."""

COMMANDS = {
    "[": "standalone:bracket",
    "bash": "bash:bash",
    "false": "truth:false",
    "kill": "standalone:kill",
    "pwd": "standalone:pwd",
    "sh": "bash:sh",
    "test": "standalone:test",
    "true": "truth:true",
}
