"""Tilde expansion: where a `~` counts, and the directory that it names."""

from __future__ import annotations

import re
from enum import IntEnum, auto
from typing import TYPE_CHECKING

from userland.shell.syntax.scanner import NAME
from userland.shell.syntax.words import Part, Substitution, Text

if TYPE_CHECKING:
    from userland.shell.state import Shell

_USER, _USER_HOME = "user", "/home/user"
_match_assignment = re.compile(rf"{NAME}(?:\[[^]]*\])?\+?=").match
_match_stack_entry = re.compile(r"[-+]?[0-9]{1,9}").fullmatch
_PREFIX = re.compile(r"~([^/:]*)")


class Tildes(IntEnum):
    LEADING = auto()
    ASSIGNMENT = auto()  # Also after each colon.
    ARGUMENT = auto()  # As in an assignment, if the word looks like one.


def mark_tildes(parts: list[Part], tildes: Tildes) -> list[Part]:
    """Splits each tilde prefix out of the unquoted text, as a Substitution of kind `~`."""
    start, after_colons = 0, tildes is Tildes.ASSIGNMENT
    first = parts[0]
    if tildes is Tildes.ARGUMENT and isinstance(first, Text) and (head := _match_assignment(first.text)):
        start, after_colons = head.end(), not first.quoted
    marked: list[Part] = []
    for part in parts:
        if not isinstance(part, Text) or part.quoted:
            marked.append(part)
            continue
        position = 0
        for prefix in _PREFIX.finditer(part.text):
            begin, end = prefix.span()
            leads = (part is first and begin == start) or (after_colons and part.text[:begin].endswith(":"))
            if leads and (end < len(part.text) or part is parts[-1]):
                marked += Text(part.text[position:begin], False), Substitution("~", prefix[1])
                position = end
        marked.append(Text(part.text[position:], False))
    return [part for part in marked if part != Text("", False)]


def tilde_directory(sh: Shell, prefix: str) -> str:
    directory = None
    if not prefix:
        home = sh.get("HOME")
        directory = _USER_HOME if home is None else home
    elif prefix in ("+", "-"):
        directory = sh.get("PWD" if prefix == "+" else "OLDPWD")
    elif _match_stack_entry(prefix):
        stack = [sh.settings.directory, *sh.settings.directory_stack]
        index = len(stack) - 1 + int(prefix) if prefix[0] == "-" else int(prefix)
        directory = stack[index] if 0 <= index < len(stack) else None
    elif prefix in (_USER, "root"):
        directory = _USER_HOME if prefix == _USER else "/root"
    return "~" + prefix if directory is None else directory
