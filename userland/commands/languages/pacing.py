"""Tells a hot loop when to look at the clock, at a cost of one C call a turn."""

from collections.abc import Iterator
from itertools import chain
from time import monotonic

MAX_STRIDE = 512
INTERVAL = 0.001


def heartbeat() -> Iterator[bool]:
    """An endless run of False with a True about every millisecond, however long a turn of the loop takes."""
    return chain.from_iterable(_strides())


def _strides() -> Iterator[list[bool]]:
    stride, last = 8, monotonic()
    while True:
        yield [False] * stride + [True]
        now = monotonic()
        stride = min(stride * 2 + 1, MAX_STRIDE) if now - last <= INTERVAL * 2 else stride // 4
        last = now
