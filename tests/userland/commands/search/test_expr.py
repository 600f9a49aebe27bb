"""expr against GNU expr."""

import shlex

import pytest

COMMANDS = r"""
1 + 2 * 3 - 4
( 1 + 2 ) * -3
-7 / 2
-7 % 2
99999999999999999999 * 99999999999999999999
1 / 0
a + 1
10 < 9
10 < 9a
01 = 1
'' | 00
1 | 1 / 0
0 & 1 / 0
a & b
-0
-
café : '.*'
abc : 'a\(.\)'
abc : 'x\(.\)'
abc : 'a\|ab'
match abc b
abc : '\('
length café
substr hello 2 3
substr hello 0 3
index hello ol
+ length
1 +
( 1
1 2
-- 5
"""


@pytest.mark.parametrize("command", COMMANDS.strip().split("\n"))
async def test_matches_gnu(run, real, command):
    assert await run("expr", *shlex.split(command)) == real("expr", *shlex.split(command))


async def test_deep_nesting_is_refused(run):
    result = await run("expr", *["("] * 500, "1", *[")"] * 500)
    assert (result.status, result.err) == (2, "expr: expression is nested more than 100 deep\n")
