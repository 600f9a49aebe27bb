"""What `echo` and `printf` print, for the builtins and for callers that want only the text."""

from __future__ import annotations

from typing import TYPE_CHECKING

from userland.printf.escapes import echo_escapes
from userland.printf.formatter import Printed, bash_printf

if TYPE_CHECKING:
    from userland.shell.state import Shell


def echo_text(sh: Shell, arguments: list[str]) -> str:
    text = " ".join(arguments)
    if text[:1] != "-" and "\\" not in text:
        return text + "\n"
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


def printed_by(sh: Shell, argv: list[str]) -> str | None:
    """Returns a command's output if it is one of these builtins, and would do nothing but print it."""
    if argv[0] == "echo":
        return echo_text(sh, argv[1:])
    if argv[0] != "printf" or len(argv) < 2 or argv[1][:1] == "-":
        return None
    printed = formatted(sh, argv[1:])
    return None if printed.status or printed.errors or printed.counts else printed.text
