"""Setting out the cells of a listing: in columns, in rows, or with commas."""

from collections.abc import Sequence

_GAP = 2
_NARROWEST = 3


def in_columns(cells: Sequence[str], widths: Sequence[int], across: bool, limit: int, tab: int) -> list[str]:
    """The lines of the layout with the most columns that fits in `limit`."""
    total = len(cells)
    for count in range(max(1, min(total, -(-limit // _NARROWEST))), 0, -1):
        rows = -(-total // count)
        sizes = _column_sizes(widths, count, rows, across, limit)
        if sizes:
            break
    lines = []
    for row in range(rows):
        indexes = range(row * count, min(total, row * count + count)) if across else range(row, total, rows)
        line: list[str] = []
        position = 0
        for size, index in zip(sizes, indexes[:-1], strict=False):
            line += cells[index], _padding(position + widths[index], position + size, tab)
            position += size
        lines.append("".join(line) + cells[indexes[-1]])
    return lines


def _column_sizes(widths: Sequence[int], count: int, rows: int, across: bool, limit: int) -> list[int]:
    """Each column's width with its gap, or nothing if they do not fit."""
    sizes, used = [], count * _NARROWEST
    for column in range(count):
        members = widths[column::count] if across else widths[column * rows : column * rows + rows]
        size = max(_NARROWEST, max(members, default=0) + (_GAP if column < count - 1 else 0))
        sizes.append(size)
        used += size - _NARROWEST
        if size > _NARROWEST and used >= limit and count > 1:
            return []
    return sizes


def _padding(start: int, end: int, tab: int) -> str:
    padding = ""
    while tab and end // tab > (start + 1) // tab:
        padding += "\t"
        start += tab - start % tab
    return padding + " " * (end - start)


def separated(cells: Sequence[str], widths: Sequence[int], separator: str, limit: int) -> list[str]:
    """Filled lines, with `separator` after each cell but the last. A `limit` of 0 gives one line."""
    lines: list[list[str]] = [[cells[0]]]
    position = widths[0]
    for cell, width in zip(cells[1:], widths[1:], strict=True):
        if limit and position + width + _GAP >= limit:
            lines[-1].append(separator)
            lines.append([cell])
            position = width
        else:
            lines[-1] += separator, " ", cell
            position += width + _GAP
    return ["".join(line) for line in lines]
