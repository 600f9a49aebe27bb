"""Text tools choose other routes when a block is large."""

import pytest


@pytest.mark.parametrize(
    "command",
    [
        ["sed", "s/ *#.*//"],
        ["sed", "-E", r"s/([a-z]+)=7/<\1>/g"],
        ["sed", "-n", "/=70/,/#/p"],
        ["grep", "-v", "-e", "1", "-e", "é"],
        ["sed", "/other/s/[0-9]$/#/"],
        ["sed", "/=77/y/ky/KY/"],
        ["sed", "/=77/a after"],
        ["grep", "e"],
        ["grep", "-oE", "[a-z]+=7[0-9]*"],
        ["grep", "-o", "[^ ]*=1.*é"],
        ["grep", "-c", "missing.*word"],
        ["grep", "^other=1.*2$"],
        ["grep", "-v", "^ *key=[0-9]*1 .$"],
        ["grep", "-c", "^[a-z ]*=7.*e$"],
        ["grep", "-n", "^  key=.* .  #"],
        ["grep", r"^other=\([0-9]\)\1"],
        ["grep", "-E", "^(other|  key)=(12|34)+( .)?$"],
        ["grep", "-E", "^other=12|7 .$"],
        ["grep", "-vE", "(=1|=2)7"],
        ["grep", "-iv", "NOTE"],
        ["grep", "-A2", "-B1", "77"],
        ["grep", "-nb", "-C2", "77"],
        ["grep", "-m9", "-A30", "7"],
        ["sed", "/^other=1/d; /^ *key=2.*é$/d"],
        ["awk", "-F=", "{ print $2, $1 }"],
        ["awk", "-F", "e", "{ print $1, $2, $NF } END { print NF, $1 }"],
        ["awk", "{ print $1 $2 } END { print NF }"],
        ["sed", "s/[[:alpha:]]*$//"],
        ["sed", "-E", "s/=([0-9]*)7+$/<\\1>/I"],
        ["sed", "s/7*$//g"],
        ["sed", "s/1/-/2"],
        ["sed", "s/11/-/2g"],
        ["sed", "s/$/-/2"],
        ["sed", "s/.*/\\U&/"],
        ["sed", "/77/G"],
        ["sed", "s/e/E/; G"],
        ["sed", "-n", "20005~7p"],
        ["sed", "-n", "0~3!p"],
        ["sed", "2~3d"],
        ["sed", "2~3!d; 1~2d"],
        ["sort", "-uV", "-k1.3,1.8"],
        ["sort", "-sh", "-t=", "-k2.2"],
        ["xargs", "-n", "701"],
        ["grep", "-o", "[a-z]*=1[0-9]*$"],
        ["grep", "-o", "[0-6]*7"],
        ["grep", "-cw", "é"],
        ["sed", "-n", "/^other=.*00$/,/^[ k]/p"],
        ["awk", "/^ *key=7+ /, $1 ~ /(x|r)=1?8/"],
        ["cut", "-d=", "-f1"],
        ["cut", "-d#", "-f1"],
    ],
)
async def test_they_agree_with_gnu(same, command):
    lines = (f"  key={n} é{'  # note' * (n % 9 == 0)}\n" if n % 2 else f"other={n}\n" for n in range(30_000))
    await same(*command, stdin="".join(lines))


@pytest.mark.parametrize("space", ["\xa0", "\u2003", "\u3000", "\x85", "\v"])
@pytest.mark.parametrize("program", ["{ print $2 }", "{ print NF }"])
async def test_awk_splits_only_at_blanks(same, program, space):
    await same("awk", program, stdin="é b c\n" * 20_000 + f"é{space}b  c\n" * 3)
