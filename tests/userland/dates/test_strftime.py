"""Date formats and time zones, compared with GNU date."""

import subprocess

import pytest

from userland.dates.strftime import format_time
from userland.dates.zones import zone_for

LETTERS = [*"aAbBcCdDeFgGhHIjklmMNpPqrRsStTuUVwWxXyYzZ", ":z", "::z", ":::z"]
FLAGS = ["", "-", "_", "0", "^", "#", "3", "12", "_12", "012", "+6"]
MOMENTS = [0, 1, 951782400, 1104537600, 1720000000, 1735603200, 4102444800, 300000000000]
ZONES = ["UTC", "Europe/Berlin", "Asia/Kolkata", "XYZ3:30", "AAA5BBB,M4.1.0,M10.5.0", "Nowhere/Land", ""]


@pytest.mark.parametrize("tz", ZONES)
def test_formats_as_gnu_date_does(tz):
    formats = [f"%{flag}{letter}" for flag in FLAGS for letter in LETTERS] + ["%%", "%Ey", "%Od", "%Q", "%"]
    result = subprocess.run(
        ["date", "-f", "-", "+" + "|".join(formats)],
        input="".join(f"@{seconds}.0123\n" for seconds in MOMENTS),
        env={"TZ": tz, "PATH": "/usr/bin:/bin"},
        capture_output=True,
        text=True,
    )
    for seconds, line in zip(MOMENTS, result.stdout.splitlines(), strict=True):
        ours = {format: format_time(format, seconds, zone_for(tz), 12_300_000) for format in formats}
        assert ours == dict(zip(formats, line.split("|"), strict=True))


def test_the_c_library_lacks_the_extensions():
    assert format_time("%N %:z %z", 0, zone_for(None), gnu=False) == "%N %:z +0000"
