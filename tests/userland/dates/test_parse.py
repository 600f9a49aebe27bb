"""Date parsing, compared with GNU date."""

import subprocess
import time

import pytest

from userland.dates.parse import parse_date, parse_stamp
from userland.dates.zones import NANOSECONDS, UTC, zone_for

DATES = """\
2024-02-29|2023-02-29|2024-1-5 7:08|2024-03-10T01:02:03Z|2024-03-10T01:02:03.25+05:30
2024-03-10 01:02 -0800|2024-03-10T12-03|20240310|20240310 1530|240310|3/10/2024|3/10/24|2024/03/10|12/25
10 March 2024|10-Mar-2024|Mar-10-2024|March 10, 2024|Mar 10 2024 3pm|Sept 1 1999 12am
Sun Mar 10 15:04:05 UTC 2024|13pm|24:00|10:61|Sun, 10 Mar 2024 15:04:05 +0100|Mar 10 15:04:05 2024
5 Jan 12:00|@1700000000|@-1.5|@ 5|@5 +1 day|1 jan||2024-01-31 +1 month|2024-01-31 1 year ago
2024-01-31 12:00 +1 day|2024-01-31 12:00 UTC +1 day|2024-01-31 -2 weeks|2024-03-09 12:00 tomorrow
2024-03-09 12:00 24 hours|2024-11-02 12:00 1 day|2024-11-03 01:30|2024-03-10 02:30|2024-07-01 12:00 EDT
2024-07-01 12:00 EST|2024-07-01 12:00 CEST|2024-07-01 12:00 UTC+3|2024-07-01 12:00 CET DST
2024-07-01 1.5 seconds ago|2024-07-01 3 fortnights hence|2024-07-01 next year last month|20240701 -1 day
monday|next monday|last friday|third tue|this sat|2 wed|yesterday 10:00|tomorrow 6 p.m.|friday 2024-01-01
12|1230|2024-07-01 (a (nested) remark) 10:00|TZ="Asia/Tokyo" 2024-07-01 10:00|0001-01-01|12345-06-07
1890-01-01|68-01-01|nonsense|noon|2024-13-01|2024-01-01 2024-01-02|10:00 11:00|1 2 3|2024-01-01 +
2024-01-01T|2024-01-01 10:00 +2500|2024-01-15 6 months|2024-07-15 12:00 6 months ago
2024-01-01 99999999999999999999 days|69-01-01|2024-06-01 EST"""


def gnu(text, tz):
    command = ["date", "-d", text, "+%s %N"]
    result = subprocess.run(command, env={"TZ": tz, "PATH": "/usr/bin:/bin"}, capture_output=True, text=True)
    return tuple(map(int, result.stdout.split())) or None


def ours(text, tz):
    try:
        return divmod(parse_date(text, time.time_ns(), zone_for(tz)), NANOSECONDS)
    except ValueError:
        return None


@pytest.mark.parametrize("tz", ["UTC", "America/New_York", "<+0545>-5:45"])
def test_reads_dates_as_gnu_date_does(tz):
    dates = DATES.replace("\n", "|").split("|")
    assert {text: ours(text, tz) for text in dates} == {text: gnu(text, tz) for text in dates}


def test_a_bare_shift_keeps_the_time_of_day():
    now = 1_700_000_000_123_456_789
    assert parse_date("now", now, UTC) == now
    assert parse_date("90 minutes ago", now, UTC) == now - 5400 * NANOSECONDS
    assert parse_date("yesterday", now, UTC) == now - 86400 * NANOSECONDS


def test_stamps():
    now = parse_date("2021-06-01", 0, UTC)
    assert parse_stamp("02030405", now, UTC) == parse_date("2021-02-03 04:05", 0, UTC)
    assert parse_stamp("9902030405.06", now, UTC) == parse_date("1999-02-03 04:05:06", 0, UTC)
    assert parse_stamp("201612312359.60", now, UTC) == parse_date("2017-01-01", 0, UTC)
    with pytest.raises(ValueError, match="no such time"):
        parse_stamp("02300405", now, UTC)
