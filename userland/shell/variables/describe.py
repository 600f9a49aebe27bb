"""Writes variables as the commands that would recreate them."""

import re
from collections.abc import Callable

from userland.printf.quoting import double_quote
from userland.shell.variables.store import Variables
from userland.shell.variables.values import ATTRIBUTE_LETTERS, Array, AssociativeArray, Reference

_needs_quotes = re.compile(
    r"""[\s'"\\|&;()<>!{}*\[?\]^$`\x00-\x1f\x7f\udc80-\udcff]|^[~#]|[=:]~|^@\Z"""
).search


def attribute_letters(flags: int) -> str:
    return "".join(letter for letter, flag in ATTRIBUTE_LETTERS.items() if flags & flag)


def quoted_key(key: int | str) -> str:
    return double_quote(key) if isinstance(key, str) and _needs_quotes(key) else str(key)


def array_literal(array: Array) -> str:
    items = [f"[{quoted_key(key)}]={double_quote(value)}" for key, value in array.ordered().items()]
    padding = " " if items and isinstance(array, AssociativeArray) else ""
    return f"({' '.join(items)}{padding})"


def assignment_text(variables: Variables, name: str, quote: Callable[[str], str] = double_quote) -> str:
    """Returns `name=value`, or just the name if it has no value. A nameref is not followed."""
    stored = variables.values.get(name)
    value = stored.target if isinstance(stored, Reference) else variables.lookup(name)
    if value is None:
        return name
    return f"{name}={quote(value) if isinstance(value, str) else array_literal(value)}"


def declaration(variables: Variables, name: str, quote: Callable[[str], str] = double_quote) -> str:
    letters = attribute_letters(variables.flags.get(name, 0))
    return f"declare -{letters or '-'} {assignment_text(variables, name, quote)}"
