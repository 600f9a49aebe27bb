"""Byte counts as GNU tools read (`10K`, `2MB`, `1GiB`) and show (`1.5M`) them."""

import re

UNITS = "KMGTPEZY"
_SIZE = re.compile(r"[ \t-\r]*\+?([0-9]{0,100})(?:([A-Za-z])(iB|B|D)?)?")
_SMALL_UNITS = {"b": 512, "c": 1, "w": 2}


def parse_size(text: str, suffixes: str = "bkKmMGTPEZY") -> int:
    """A count with one of `suffixes`, or `ValueError`. `K` and `KiB` are 1024, `KB` is 1000, `b` is 512."""
    match = _SIZE.fullmatch(text)
    if not match or not (match[1] or (match[2] and text[0] == match[2])):
        raise ValueError(text)
    digits, unit, ending = match.groups()
    if not unit:
        return int(digits)
    if unit not in suffixes:
        raise ValueError(text)
    base = 1000 if ending in ("B", "D") else 1024
    scale: int = _SMALL_UNITS.get(unit) or base ** (UNITS.index(unit.upper()) + 1)
    return int(digits or 1) * scale


def human_size(size: int, base: int = 1024) -> str:
    """As `ls -h` (or `--si`, with base 1000): rounded up, with one decimal below ten."""
    if size < base:
        return str(size)
    scale = 1
    for unit in UNITS if base == 1024 else "k" + UNITS[1:]:
        scale *= base
        tenths = -(-size * 10 // scale)
        if tenths < 100:
            return f"{tenths // 10}.{tenths % 10}{unit}"
        whole = -(-size // scale)
        if whole < base:
            break
    return f"{whole}{unit}"
