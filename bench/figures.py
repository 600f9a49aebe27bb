"""Turns timings into the figures that the benchmark prints."""

import statistics
from collections.abc import Sequence


def spread(values: Sequence[float], unit: str, digits: int = 0) -> str:
    """Give the median, then the lowest and the highest."""
    return f"{statistics.median(values):.{digits}f}{unit} ({min(values):.{digits}f}-{max(values):.{digits}f})"


def ratios(tops: Sequence[float], bottoms: Sequence[float]) -> list[float]:
    """Divide round by round, so that a change in the machine's load falls on both sides."""
    return [top / bottom for top, bottom in zip(tops, bottoms, strict=True)]


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))
