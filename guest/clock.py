"""Sleeping, and the time zone that `TZ` names."""

import io
import operator
import os
import struct
import time
from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

from pyodide.ffi import create_proxy

from .kernel import Kernel
from .patching import provide

_SECOND = timedelta(seconds=1)
_RANGE = (-62135500000, 253402200000)


def install(kernel: Kernel) -> None:
    now = time.monotonic

    @provide(time)
    def sleep(seconds: float, /) -> None:
        seconds = seconds if isinstance(seconds, float) else operator.index(seconds)
        if not seconds >= 0:
            raise ValueError("sleep length must be non-negative")
        if seconds > 2**33:
            raise OverflowError("timestamp out of range for platform time_t")
        end = now() + seconds
        while (left := end - now()) > 0:
            try:
                kernel.try_call("sleep", left)
            except InterruptedError:
                pass

    @provide(time)
    def tzset() -> None:
        _use_zone(kernel, _find_zone(os.environ.get("TZ", "").removeprefix(":")))

    tzset()


def _find_zone(name: str) -> tzinfo:
    if name in ("", "UTC"):
        return UTC
    try:
        return ZoneInfo.no_cache(name)
    except (ValueError, LookupError, OSError):
        pass
    # A rule such as EST5EDT,M3.2.0,M11.1.0 is what ends a zone file, so make one with no history.
    block = struct.pack(">5s15x6l6x4s", b"TZif2", 0, 0, 0, 0, 1, 4, b"UTC")
    try:
        return ZoneInfo.from_file(io.BytesIO(b"%b%b\n%b\n" % (block, block, os.fsencode(name))))
    except ValueError:
        return UTC


def _use_zone(kernel: Kernel, zone: tzinfo) -> None:
    # Libraries that freeze time replace the module's class.
    def offset_and_summer(seconds: int, at: type[datetime] = datetime) -> int:
        moment = at.fromtimestamp(min(max(seconds, _RANGE[0]), _RANGE[1]), zone)
        return 2 * ((moment.utcoffset() or timedelta()) // _SECOND) + bool(moment.dst())

    year = datetime.now(UTC).year
    seasons = [datetime(year, month, 1, tzinfo=zone) for month in (1, 7)]
    winter, summer = sorted(seasons, key=lambda moment: bool(moment.dst()))
    time.timezone, time.altzone = (
        -(moment.utcoffset() or timedelta()) // _SECOND for moment in (winter, summer)
    )
    time.daylight = int(time.timezone != time.altzone)
    time.tzname = (winter.tzname() or "", summer.tzname() or "")
    kernel.process.nameZone(*time.tzname)
    kernel.process.zone = None if zone is UTC else create_proxy(offset_and_summer)
