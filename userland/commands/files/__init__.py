"""Commands that list, find, make, copy, move and remove files."""

COMMANDS = {
    "basename": "names:basename",
    "chgrp": "chmod:chgrp",
    "chmod": "chmod:chmod",
    "chown": "chmod:chown",
    "cp": "cp:cp",
    "dirname": "names:dirname",
    "link": "ln:link",
    "ln": "ln:ln",
    "ls": "ls.command:ls",
    "mkdir": "mkdir:mkdir",
    "mkfifo": "mkdir:mkfifo",
    "mktemp": "mktemp:mktemp",
    "mv": "mv:mv",
    "readlink": "names:readlink",
    "realpath": "names:realpath",
    "rm": "rm:rm",
    "rmdir": "rm:rmdir",
    "touch": "touch:touch",
    "unlink": "rm:unlink",
}
