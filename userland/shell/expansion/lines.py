"""Splits text at IFS: into all its fields or, as `read` does, into so many that the last takes the rest."""

import re
import sys
from collections.abc import Callable
from functools import lru_cache

DEFAULT_IFS = " \t\n"
ALL_FIELDS = sys.maxsize


@lru_cache(maxsize=32)
def delimiter_regex(ifs: str) -> re.Pattern[str]:
    """Matches one field delimiter. Its group is the part that is not white space."""
    blanks = re.escape("".join(char for char in ifs if char in DEFAULT_IFS))
    others = re.escape("".join(char for char in ifs if char not in DEFAULT_IFS))
    blank, other = (f"[{chars}]" if chars else r"[^\s\S]" for chars in (blanks, others))
    return re.compile(f"{blank}*({other}){blank}*|{blank}+")


def split_line(text: str, mask: str, ifs: str, limit: int) -> list[str]:
    """Separators are looked for in `mask`, which is as long as the text."""
    blanks = "".join(char for char in DEFAULT_IFS if char in ifs)
    start, end = len(mask) - len(mask.lstrip(blanks)), len(mask.rstrip(blanks))
    search, fields = delimiter_regex(ifs).search, list[str]()
    while start < end:
        found = search(mask, start, end)
        if not found or (len(fields) + 1 == limit and found.end() < end):
            return [*fields, text[start:end]]
        fields.append(text[start : found.start()])
        start = found.end()
    return fields


@lru_cache(maxsize=128)
def line_splitter(ifs: str, limit: int) -> Callable[[str], list[str]]:
    """For lines in which nothing is escaped."""
    splits = limit - 1

    def at_blanks(text: str) -> list[str]:
        # Of the spaces that `str.split` knows, only the plain one is printable.
        if text.isprintable() or text.replace("\t", " ").isprintable():
            return text.rstrip().split(None, splits)
        return split_line(text, text, ifs, limit)

    def at_one_blank(text: str) -> list[str]:
        fields = [*filter(None, text.split(ifs))]
        return fields if len(fields) <= limit else split_line(text, text, ifs, limit)

    def at_mark(text: str) -> list[str]:
        fields = text.split(ifs, limit)
        if not fields[-1]:
            return fields[:-1]
        return fields if len(fields) <= limit else text.split(ifs, splits)

    if limit == 1 and not ifs.strip(DEFAULT_IFS):
        return lambda text: [text.strip(ifs)]
    if len(ifs) == 1:
        return at_one_blank if ifs in DEFAULT_IFS else at_mark
    return at_blanks if ifs == DEFAULT_IFS else lambda text: split_line(text, text, ifs, limit)
