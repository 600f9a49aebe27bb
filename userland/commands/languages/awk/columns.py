"""Picks the few fields that a program reads out of a whole block at once.

Making a string for every field is most of what splitting costs. One regular expression over the block makes
only the wanted ones, provided that the block is regular: every line has them, with single separators.
"""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from operator import itemgetter
from typing import Any

LAST = 0
"""Stands for `$NF` among the wanted fields, which are in ascending order."""
MAX_COLUMN = 40
WORTHWHILE_LINES = 100


@lru_cache(maxsize=64)
def _picker(separator: str, wanted: tuple[int, ...]) -> re.Pattern[str]:
    # A class of one character is much the quickest in `re`, so only the last field stops at a newline.
    # A line that lacks fields then takes them from the next, and the count of matches gives that away.
    mark, repeat = re.escape(separator), "++" if separator == " " else "*+"
    inner, final = f"[^{mark}]{repeat}", f"[^{mark}\\n]{repeat}"
    fields = [inner] * (wanted[-1] - 1) + [final] * (wanted[-1] != LAST)
    pattern = mark.join(f"({field})" if at in wanted else field for at, field in enumerate(fields, 1))
    if LAST in wanted:
        pattern = f"(?=.*{mark}({final})\\n){pattern}"
    return re.compile(pattern + r".*+\n|(?s:.+)")


def _pick_from_table(block: str, lines: int, separator: str, wanted: tuple[int, ...]) -> Iterable[Any] | None:
    """For few fields, most of them wanted, it is quicker to split them all."""
    width = block.count(separator, 0, block.index("\n")) + 1
    if not wanted[-1] <= width <= 2 * len(wanted) or len(wanted) < 2 or separator == " ":
        return None
    fields = block.replace("\n", f"{separator}\n{separator}").split(separator)
    end = lines * (width + 1)
    if fields[width : end : width + 1].count("\n") != lines:
        return None
    return zip(*[fields[(number or width) - 1 : end : width + 1] for number in wanted], strict=True)


def pick_from_block(block: str, lines: int, separator: str, wanted: tuple[int, ...]) -> Iterable[Any] | None:
    """A row for each of the first `lines` lines, or None if they are not regular."""
    if separator == "\n" or (separator == " " and "\t" in block):
        return None
    if table := _pick_from_table(block, lines, separator, wanted):
        return table
    # What follows the last line matches as one more row, unless an irregular line has swallowed it.
    rows = _picker(separator, wanted).findall(block + ".")
    return rows if len(rows) == lines + 1 else None


def pick_from_lines(
    lines: list[str], split: Callable[[str], list[str]], wanted: tuple[int, ...]
) -> Iterable[Any]:
    """The same rows, for any lines: a tuple of fields, or the field itself if only one is wanted."""
    pick = itemgetter(*[number - 1 for number in wanted])
    padding, needed = [""] * wanted[-1], max(wanted[-1], 1)
    for line in lines:
        fields = split(line)
        if len(fields) < needed:
            fields += [*padding, fields[-1] if fields else line]
        yield pick(fields)
