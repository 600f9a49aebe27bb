"""Reads a builtin's options as Bash does: single letters, which end at the first operand."""

from collections.abc import Callable
from functools import lru_cache

from userland.shell.arithmetic.numbers import decimal
from userland.shell.errors import AbortError, HelpRequest, ShellError, UsageError
from userland.shell.state import Shell


def parse_options(arguments: list[str], letters: str, plus: bool = False) -> tuple[dict[str, str], list[str]]:
    """Returns the options, in order of last use, and the operands.

    In `letters`, a colon follows each letter that takes a value. With `plus`, `+x` is the key "+x".
    """
    options: dict[str, str] = {}
    if not arguments or arguments[0][:1] not in ("-", "+"):
        return options, arguments[:]
    index = 0
    while index < len(arguments):
        word = arguments[index]
        if len(word) < 2 or not (word[0] == "-" or (plus and word[0] == "+")):
            break
        index += 1
        if word == "--":
            break
        if word == "--help":
            raise HelpRequest
        keys, used = _cluster(word, letters)
        for key in keys:
            options.pop(key, None)
            options[key] = ""
        if used == len(word):
            if index == len(arguments):
                raise UsageError(f"-{word[-1]}: option requires an argument")
            options[keys[-1]] = arguments[index]
            index += 1
        elif used:
            options[keys[-1]] = word[used:]
    return options, arguments[index:]


@lru_cache(maxsize=256)
def _cluster(word: str, letters: str) -> tuple[list[str], int]:
    """The keys in a word of options and, if the last takes a value, where that starts."""
    keys = []
    for position, letter in enumerate(word[1:], 2):
        if letter == ":" or letter not in letters:
            raise UsageError(f"{word[0]}{letter}: invalid option")
        keys.append(letter if word[0] == "-" else "+" + letter)
        if letter + ":" in letters:
            return keys, position
    return keys, 0


def last_of(options: dict[str, str], letters: str) -> str:
    """Returns whichever of these options came last, or ""."""
    return next((key for key in reversed(options) if key in letters), "")


def for_each(sh: Shell, command: str, operands: list[str], action: Callable[[str], None]) -> int:
    """Applies an action to every operand, going on after a failure, and returns the status."""
    status = 0
    for operand in operands:
        try:
            action(operand)
        except ShellError as failure:
            if isinstance(failure, AbortError) or len(operands) == 1:
                raise
            sh.warn(f"{command}: {failure}")
            status = 1
    return status


def whole_number(text: str, complaint: str = "invalid number") -> int:
    number = decimal(text)
    if number is None or number < 0:
        raise ShellError(f"{text}: {complaint}")
    return number
