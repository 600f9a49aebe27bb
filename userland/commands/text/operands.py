"""Checking counts, keywords and operands, with GNU's wording for those that are wrong."""

import re
import sys
from collections.abc import Sequence
from functools import lru_cache

from kernel.task import Task
from kernel.text import decode
from userland.choices import choose
from userland.commands.text.lines import split_lines
from userland.options import Arguments, CommandError, UsageError
from userland.printf.quoting import locale_quote
from userland.sizes import parse_size
from userland.streams import Reader, open_input

MAX_WIDTH = 1 << 16
"""The most padding that an option may ask for: it is built in memory for every line of a block."""


@lru_cache(maxsize=256)
def count(text: str, what: str, least: int = 0, most: int | None = None, suffixes: str = "") -> int:
    """A whole number. Otherwise the command ends with a message that starts `invalid WHAT:`."""
    try:
        value = parse_size(text, suffixes)
    except ValueError:
        raise CommandError(f"invalid {what}: {locale_quote(text)}") from None
    if value < least or (most is not None and value > most):
        raise CommandError(f"invalid {what}: {locale_quote(text)}: Numerical result out of range")
    return value


def index(text: str, what: str, least: int = 0) -> int:
    """As `count`, held to what can index a sequence."""
    return min(count(text, what, least), sys.maxsize)


def keyword(text: str, option: str, choices: Sequence[str]) -> str:
    """The one of `choices` that `text` is, or abbreviates."""
    return text if text in choices else choose(option, text, {choice: choice for choice in choices})


def operands(args: Arguments, least: int, most: int) -> list[str]:
    """Exactly `most` operands, with `-` for those left out."""
    given = args.operands
    if len(given) > most:
        raise UsageError(f"extra operand {locale_quote(given[most])}")
    if len(given) < least:
        raise UsageError(f"missing operand after {locale_quote(given[-1])}" if given else "missing operand")
    return given + ["-"] * (most - len(given))


async def read_operand(task: Task, name: str) -> bytes:
    """All of a file, or of standard input for `-`."""
    with await open_input(task, name) as file:
        return await Reader(task, file, name).read_all()


async def listed_files(task: Task, args: Arguments) -> list[str]:
    """The names in the file that `--files0-from` gives."""
    if args.operands:
        advice = "file operands cannot be combined with --files0-from"
        raise UsageError(f"extra operand {locale_quote(args.operands[0])}\n{advice}")
    names = await read_operand(task, args.get("files0-from", "-"))
    return [decode(name) for name in split_lines(names, b"\0")]


def c_count(text: str, what: str, most: int | None = None) -> int:
    """As `count`, with size suffixes, and in octal after `0` or hexadecimal after `0x`."""
    if match := re.fullmatch(r"\+?(?:0[xX]([0-9a-fA-F]{1,16})|0([0-7]{1,22}))(\D*)", text):
        text = f"{int(match[1], 16) if match[1] else int(match[2], 8)}{match[3]}"
    return count(text, what, most=most, suffixes="bkKmMGTPEZY")
