"""The backslash escapes of PS1 and the other prompts."""

import re
import time

from userland.printf.escapes import byte_character, join_bytes
from userland.screen.rows import visible
from userland.shell.arithmetic.numbers import decimal
from userland.shell.interactive.session import session_of
from userland.shell.state import Shell
from userland.shell.variables.startup import VERSION

_ESCAPE = re.compile(r"\\(?:([0-7]{3})|D\{([^}]*)\}?|(.))", re.DOTALL)
_FIXED = {"a": "\a", "e": "\x1b", "n": "\n", "r": "\r", "\\": "\\", "u": "user", "v": VERSION[:3]}
_TIMES = {"d": "%a %b %d", "t": "%H:%M:%S", "T": "%I:%M:%S", "@": "%I:%M %p", "A": "%H:%M"}


def decode_prompt(sh: Shell, text: str) -> str:
    """What comes from outside, such as a directory's name, is protected from the expansion that follows."""

    def decoded(match: re.Match[str]) -> str:
        octal, time_format, letter = match.groups()
        if octal:
            return byte_character(int(octal, 8)).strip("\0")
        if letter in _FIXED:
            return _FIXED[letter]
        value = _now(sh, time_format or "%X") if letter is None else _value(sh, letter)
        if value is None:
            return match[0]
        return re.sub(r'[$`"\\]', r"\\\g<0>", value) if "promptvars" in sh.options else value

    return join_bytes(_ESCAPE.sub(decoded, text))


def _value(sh: Shell, letter: str) -> str | None:
    match letter:
        case "w" | "W":
            return "".join(map(visible, _directory(sh, whole=letter == "w")))
        case "[" | "]":
            return ("\x01" if letter == "[" else "\x02") if "interactive" in sh.options else ""
        case "$":
            return "$"
        case "h" | "H":
            return "pinion"
        case "s":
            return sh.name.rpartition("/")[2] if "interactive" in sh.options else "bash"
        case "V":
            return VERSION.partition("(")[0]
        case "j":
            return str(len(sh.job_table.jobs) if sh.job_table else 0)
        case "l":
            return str(sh.task.terminal.number) if sh.task.terminal else "tty"
        case "!":
            history = session_of(sh).history
            return str(max(history.next_number - history.holds_current, 1))
        case "#":
            return str(session_of(sh).command_number if "interactive" in sh.options else sh.current.line)
    return _now(sh, _TIMES[letter]) if letter in _TIMES else None


def _now(sh: Shell, format: str) -> str:
    return local_time(sh, format, int(time.time()))


def local_time(sh: Shell, format: str, seconds: int) -> str:
    from userland.dates.strftime import format_time
    from userland.dates.zones import zone_for

    return format_time(format, seconds, zone_for(sh.environment().get("TZ")), gnu=False)


def _directory(sh: Shell, whole: bool) -> str:
    path, home = sh.get("PWD") or sh.settings.directory, (sh.get("HOME") or "").rstrip("/")
    if home and f"{path}/".startswith(home + "/"):
        path = "~" + path[len(home) :]
    names = path.split("/")
    if not whole:
        return names[-1] or path
    kept = decimal(sh.get("PROMPT_DIRTRIM") or "") or 0
    if 0 < kept < len(names) - 1 and len("/".join(names[1:-kept])) + bool(not names[0]) > len("..."):
        return "/".join([*filter(None, names[:1]), "...", *names[-kept:]])
    return path
