"""What `echo` and `printf` print, for the builtins and for callers that want only the text."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from userland.printf.escapes import echo_escapes
from userland.printf.formatter import Printed, bash_printf, plainly_formatted

if TYPE_CHECKING:
    from userland.shell.state import Shell


WRITE_FAILURES = (OSError, KeyError, UnicodeEncodeError)
"""When a direct write raises one of these, nothing has been written, and the builtin knows what to do."""


def echo_text(sh: Shell, arguments: list[str]) -> str:
    text = " ".join(arguments)
    if text[:1] != "-" and "\\" not in text:
        return text + "\n"
    if arguments[0] == "-n" and text[3:4] != "-" and "\\" not in text:
        return text[3:]
    escapes, ending, start = "xpg_echo" in sh.options, "\n", 0
    for word in arguments:
        if len(word) < 2 or word[0] != "-" or word[1:].strip("neE"):
            break
        start += 1
        ending = "" if "n" in word else ending
        if letters := word[1:].replace("n", ""):
            escapes = letters[-1] == "e"
    text = " ".join(arguments[start:])
    if escapes:
        text, stopped = echo_escapes(text)
        ending = "" if stopped else ending
    return text + ending


def formatted(sh: Shell, arguments: list[str]) -> Printed:
    return bash_printf(arguments[0], arguments[1:], sh.time_zone, sh.family.started)


def printf_text(sh: Shell, arguments: list[str]) -> str | None:
    """Gives `None` unless `printf` would do nothing but print."""
    if not arguments or arguments[0][:1] == "-":
        return None
    if (text := plainly_formatted(arguments[0], arguments[1:])) is not None:
        return text
    printed = formatted(sh, arguments)
    return None if printed.status or printed.errors or printed.counts else printed.text


def _directory_text(sh: Shell, arguments: list[str]) -> str | None:
    return None if arguments or "physical" in sh.options else sh.settings.directory + "\n"


PRINTERS: dict[str, Callable[[Shell, list[str]], str | None]] = {
    "echo": echo_text,
    "printf": printf_text,
    "pwd": _directory_text,
}
