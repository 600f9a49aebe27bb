"""Compiles the `s` command to a function of the pattern space."""

import re
from collections.abc import Callable
from itertools import islice

from userland.commands.search.sed.script import CaseChange, Replacement, Substitution
from userland.locale import recase
from userland.regex import LONG_LINE, Regex

Expand = Callable[[re.Match[str]], str]
Substitute = Callable[[str], tuple[str, int]]
"""Gives the new text, and a count that is zero if nothing was replaced."""


def _template(replacement: Replacement) -> str | None:
    """The replacement as `re` spells it, if it changes no case."""
    if any(isinstance(part, CaseChange) for part in replacement):
        return None
    return "".join(
        part.replace("\\", "\\\\") if isinstance(part, str) else f"\\g<{part}>" for part in replacement
    )


_CASES = {"U": str.upper, "u": str.upper, "L": str.lower, "l": str.lower}


def expander(replacement: Replacement) -> Expand:
    def expand(found: re.Match[str]) -> str:
        result = lasting = once = ""
        for part in replacement:
            if isinstance(part, CaseChange):
                if not part.letter:
                    lasting = once = ""
                elif part.letter in "ul":
                    once = part.letter
                else:
                    lasting = part.letter.strip("E")
                continue
            text = part if isinstance(part, str) else found[part] or ""
            if lasting:
                text = recase(text, _CASES[lasting])
            if once and text:
                text, once = recase(text[0], _CASES[once]) + text[1:], ""
            result += text
        return result

    return expand


def substituter(regex: Regex, command: Substitution) -> Substitute:
    parts = tuple(part for part in command.replacement if not isinstance(part, int) or part <= regex.groups)
    expand = expander(parts)
    if command.occurrence > 1 or (command.every and regex.nullable):
        return _by_matches(regex, expand, max(command.occurrence, 1), command.every)
    spelt = _template(parts)
    replacement = expand if spelt is None or not regex.direct else spelt
    count = 0 if command.every else 1
    if regex.literal and all(isinstance(part, str) for part in parts):
        old, new = regex.literal, "".join(map(str, parts))
        return lambda text: (text.replace(old, new, count or -1), 1) if old in text else (text, 0)
    narrow = regex.ascii.subn

    def substitute(text: str) -> tuple[str, int]:
        usual = text.isascii() and len(text) < LONG_LINE
        return (narrow if usual else regex.for_text(text).subn)(replacement, text, count)

    return substitute


def _by_matches(regex: Regex, expand: Expand, first: int, every: bool) -> Substitute:
    def substitute(text: str) -> tuple[str, int]:
        pieces: list[str] = []
        position = 0
        start = min(first - 1, len(text) + 1)
        for found in islice(regex.matches(text), start, None if every else start + 1):
            pieces += text[position : found.start()], expand(found)
            position = found.end()
        return "".join(pieces) + text[position:], len(pieces)

    return substitute
