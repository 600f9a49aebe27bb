"""Myers's linear-space search for a shortest edit script."""

from collections.abc import Generator, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")

# The search is quadratic in the number of edits. After this many rounds it settles for a good split, and
# each time that it does so it becomes less patient.
_MOST_ROUNDS, _FEWEST_ROUNDS = 800, 100
_ROUNDS_BETWEEN_PAUSES = 16


def common_prefix(old: Sequence[T], x: int, new: Sequence[T], y: int, limit: int) -> int:
    """How many items agree from `old[x]` and `new[y]` onwards. Long runs are compared as slices."""
    length, stride = 0, 1
    while length < limit and old[x + length] == new[y + length]:
        end = length + stride
        if stride == 1 or (end <= limit and old[x + length : x + end] == new[y + length : y + end]):
            length, stride = end, stride * 4
        else:
            stride = max(1, stride // 16)
    return length


def common_suffix(old: Sequence[T], x: int, new: Sequence[T], y: int, limit: int) -> int:
    """How many items agree just before `old[x]` and `new[y]`."""
    length, stride = 0, 1
    while length < limit and old[x - length - 1] == new[y - length - 1]:
        end = length + stride
        if stride == 1 or (end <= limit and old[x - end : x - length] == new[y - end : y - length]):
            length, stride = end, stride * 4
        else:
            stride = max(1, stride // 16)
    return length


def mark_edits(
    old: Sequence[T], new: Sequence[T], deleted: bytearray, inserted: bytearray, minimal: bool
) -> Iterator[None]:
    """Sets the flags of the items outside a longest common subsequence, pausing now and then."""
    patience = len(old) + len(new) if minimal else _MOST_ROUNDS
    boxes = [(0, len(old), 0, len(new))]
    while boxes:
        left, right, top, bottom = boxes.pop()
        same = common_prefix(old, left, new, top, min(right - left, bottom - top))
        left, top = left + same, top + same
        same = common_suffix(old, right, new, bottom, min(right - left, bottom - top))
        right, bottom = right - same, bottom - same
        if left == right or top == bottom:
            deleted[left:right] = b"\1" * (right - left)
            inserted[top:bottom] = b"\1" * (bottom - top)
        else:
            x, y, best = yield from _middle(old, new, left, right, top, bottom, patience)
            patience = patience if best else max(_FEWEST_ROUNDS, patience // 2)
            boxes += (x, right, y, bottom), (left, x, top, y)


def _widen(reach: dict[int, int], span: range, lowest: int, highest: int, unreached: int) -> range:
    """The diagonals of the next round, highest first."""
    high = span[0] + (1 if span[0] < highest else -1)
    low = span[-1] - (1 if span[-1] > lowest else -1)
    reach.setdefault(high + 1, unreached)
    reach.setdefault(low - 1, unreached)
    return range(high, low - 1, -2)


def _middle(
    old: Sequence[T], new: Sequence[T], left: int, right: int, top: int, bottom: int, patience: int
) -> Generator[None, None, tuple[int, int, bool]]:
    """Where searches from both corners meet, and whether they did. Diagonal `d` is where x - y = d."""
    first, last = left - top, right - bottom
    forward, backward = {first: left}, {last: right}
    ahead, behind = range(first, first - 1, -2), range(last, last - 1, -2)
    odd = (first - last) & 1
    for rounds in range(1, patience + 1):
        ahead = _widen(forward, ahead, left - bottom, right - top, -1)
        for diagonal in ahead:
            below, above = forward[diagonal - 1], forward[diagonal + 1]
            x = above if below < above else below + 1
            y = x - diagonal
            if x < right and y < bottom and old[x] == new[y]:
                x += common_prefix(old, x, new, y, min(right - x, bottom - y))
            forward[diagonal] = x
            if odd and diagonal in behind and backward[diagonal] <= x:
                return x, x - diagonal, True
        behind = _widen(backward, behind, left - bottom, right - top, right + bottom + 1)
        for diagonal in behind:
            below, above = backward[diagonal - 1], backward[diagonal + 1]
            x = below if below < above else above - 1
            y = x - diagonal
            if x > left and y > top and old[x - 1] == new[y - 1]:
                x -= common_suffix(old, x, new, y, min(x - left, y - top))
            backward[diagonal] = x
            if not odd and diagonal in ahead and x <= forward[diagonal]:
                return x, x - diagonal, True
        if rounds % _ROUNDS_BETWEEN_PAUSES == 0:
            yield
    reached = ((min(forward[diagonal], right, bottom + diagonal), diagonal) for diagonal in ahead)
    return max(((x, x - diagonal, False) for x, diagonal in reached), key=sum)
