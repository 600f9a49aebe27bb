"""Lists of positions such as `1,3-5,8-`, as cut and numfmt take them."""

import re
import sys

from userland.options import UsageError
from userland.printf.quoting import locale_quote

END = sys.maxsize
_RANGE = re.compile(r"([0-9]*)(-?)([0-9]*)")

Ranges = list[tuple[int, int]]
"""Slice bounds, in order and without overlaps."""


def parse_ranges(text: str, fields: bool = True) -> Ranges:
    ranges = sorted(_parse_range(item, fields) for item in re.split(r"[, \t]", text))
    merged = ranges[:1]
    for start, stop in ranges[1:]:
        if start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(stop, merged[-1][1])
        else:
            merged.append((start, stop))
    return merged


def _parse_range(item: str, fields: bool) -> tuple[int, int]:
    unit = "field" if fields else "byte/character position"
    match = _RANGE.fullmatch(item)
    if not match:
        raise UsageError(f"invalid {unit}{' value' * fields} {locale_quote(item)}")
    first, dash, last = match.groups()
    if item == "-":
        raise UsageError("invalid range with no endpoint: -")
    for number in (first, last):
        if len(number) > 20 or int(number or 0) >= 2**64 - 1:
            raise UsageError(f"{unit} {locale_quote(number)} is too large")
    start = int(first or len(dash))
    if not start:
        raise UsageError(f"{unit}s are numbered from 1")
    if last and int(last) < start:
        raise UsageError("invalid decreasing range")
    return min(start - 1, END - 1), min(int(last or END) if dash else start, END)


def complement(ranges: Ranges) -> Ranges:
    bounds = [0, *(bound for pair in ranges for bound in pair), END]
    return [(start, stop) for start, stop in zip(bounds[::2], bounds[1::2], strict=True) if start < stop]
