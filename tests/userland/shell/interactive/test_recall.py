"""History expansion, compared with an interactive Bash."""

import pytest

PAST = ["echo /usr/lib/x.tar.gz 'a b' c>/dev/null", "true one two three; true"]
LINES = r"""
!! !-2 !1 !tr !?lib? !?two?%
!$ !^ !* !!:0 !!:1-2 !!:2* !!:1- !!:-2 !e:$ !e:2
!e:1:h !e:1:t !e:1:r !e:1:e !e:1:r:r !e:2:q !t:1-2:x
!!:s/one/1/ !!:gs/t/[&]/ !!:& !!:s|o|/
a !#:1
"!!" '!!' \!! "'!!'"
"hi!" x
! x a!=b $! ${!x} [!a]* # !!
!nothing
!!:9
!!:s/absent/x/
""".strip().split("\n")


@pytest.mark.parametrize("line", [*(f": {line}" for line in LINES), "^one^1^ more", "^zz^y"])
async def test_expands_as_bash_does(same_when_typed, line):
    await same_when_typed("\n".join([*PAST, line, "history 2"]))
