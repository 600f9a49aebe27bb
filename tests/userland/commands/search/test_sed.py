"""sed against GNU sed."""

import shlex

import pytest

FILES = {
    "f": "one two\n  three four  \n\nfive/six\ncafé É\nseven 77\neight\n",
    "g": "a\nb\nlast",
    "latin": b"caf\xe9 x\r\n\0y\n",
    "script": "#n\n/e/ {\n  s/e/E/gp # comment\n  a\\\n  one\\\ntwo\n}\n",
}
COMMANDS = r"""
s/e/E/ f g
s/e/E/g f
s/e/E/2 f
s/e/E/2g f
's/x*/-/g' g
-E 's/\b(one|t|two|four)\b( *)/\2<\1>/g' f
-E 's/^[[:space:]]+|[[:space:]]+$//g' f g latin
-E 's/(^ *|[^ ]*$)//g' f g
-E 's/^[a-e]|.$//g' f g
-E 's/^ +| +$//' f
-En 's/^ +|e+$//gp' f
's/ [^ ]*$//' f g latin
's/e[^e]\+$/<&>/g' f
-E 's/( )([^ f]*)$/\2\n\1/' f
's/é[^é]*$/\U&/' f
's/ [^x]*$//' f
-n '/e/p;/t/p;/^$/p' f g
-n '/e/p;//p' f
-n '/e/p;/t/!p' f
's/e*/-/2' f
's/^/> /;s/$/;/' f g
's/^ *//;s/ *$//' f
's/^\(.\)./&\1/' f
's/\w\+/\u&/g' f
's/\(.\)\(.*\)/\U\1\E\2\l/' f
's/[a-z]*/\U&/' f
's/ /\n/;s/^f/F/' f
's/\bs/\t&\&/g' f
's/É/x/I;s/[[:alpha:]]$/_/' f
-E 's/(o|on|one)( t)?/[\1]/' f
-E 's/t(w|o?)+/[\1]/' f
-n '2,~2p' f
's/\xc3//g' f
'2,4s/e/E/;1d' f
-n '/two/,/five/{/r/p}' f g
'/two/,/five/!d' f f
's|/|\||;s,[,/],x,' f
's/\x65/\x26/;s/\d111/\o101/' f
-n 's/e\(.\)/\1/p' f
-n '/e/p' f
-n '/e/!p' f
'/^$/d;/e/!d;y/eo/EO/' f
'/e/s//X/g' f
-n '/three/,/five/{//!p}' f
-n '2,4p;6,3p;$=' f g
-n '0,/o/p;1,/o/p' f
-n '/three/,+1p;5,~2p' f
'0~3d;2~0s/^/x/' f
'2,4!d' f
-n '1{n;n};2,5p' f
2,4cX f
'2,4!cX' f
'$!N;s/\n/+/' f
'N;P;D' f g
':a;N;$!ba;s/\n/,/g' f
'1!G;h;$!d' g
'H;$!d;x' g
'n;d' g
'x;G' g
':a;s/e/E/;ta;s/o/0/;Tb;s/$/!/;:b' f
'N;N;s/^/>/Mg;s/e$/E/Mg' f
'2q5' f
'2Q' f
'$q' g
'1i\  top' g
'$a end' g
'$a\' g
-e '1a\' -e 'text' g
'1a one\ntwo\tx' g
'1r g' g
'0r g' g
'R g' f
-n '/e/w /dev/stdout' f
-n l f latin
-n 'l 5' f
-n -l 4 l g
's/.*/[&]/' latin
-z 's/\n/,/g' f latin
-s -n '1p;$F' f g
-s 'x' g g
'=;z' g
-f script f
p missing g
-n '{p};{;p;}' g
'{p' g
'p}' g
k g
s/a/b g
s/a/b/x g
's/a/\1/' g
's/\(/x/' g
y/ab/c/ g
bnowhere g
0p g
1,p g
s//x/ g
"""


@pytest.mark.parametrize("command", COMMANDS.strip().split("\n"))
async def test_matches_gnu(same, command):
    await same("sed", *shlex.split(command), files=FILES)


@pytest.mark.parametrize("script", ["s/a/b", "p;k", "s/a/b/gg", "/x", "1,2q", "pp", "{p", "y/a/bc/"])
async def test_errors_are_worded_as_gnu(run, real, script):
    assert (await run("sed", "-e", "p", "-e", script)).err == real("sed", "-e", "p", "-e", script).err


@pytest.mark.parametrize(
    "script", ["s/./x/g", r"s/[\x80-\xff]/?/g", "s/é*$//;s/[^a]/&&/2", "y/é/ab/", "G;s/É./é/"]
)
async def test_c_locale_edits_bytes(same, script):
    await same("sed", script, "f", "latin", files=FILES, env={"LC_ALL": "C"})


async def test_runs_commands(same):
    await same("sed", "-e", "1e echo first", "-e", "s/^b/echo &&/e", "g", files=FILES)


async def test_in_place_leaves_other_links_alone(run, fs):
    await fs.write_file("f", b"a\n")
    await fs.link("f", "hard")
    await run("sed", "-i", "s/a/b/", "f", "g", files={"g": "aa\n"})
    assert [await fs.read_file(name) for name in ("f", "hard", "g")] == [b"b\n", b"a\n", b"ba\n"]


async def test_state_carries_across_blocks(same):
    await same("sed", "-n", "$=", "f", files={"f": "".join(f"{n} {'x' * (n % 90)}\n" for n in range(14_000))})
    for script in (
        "5000,9000d",
        "/^4999 /,/^11000 /s/x/y/",
        "$d",
        "0~997{N;s/\\n//}",
        "13000q",
        "$!N;/77/P;D",
    ):
        await same("sed", script, "f")


async def test_in_place_keeps_mode_and_backup(run, fs):
    await fs.write_file("f", b"a\nb", 0o750)
    await run("sed", "-i.bak", "1s/a/x/;$s/$/!/", "f", "g", files={"g": "a\n"})
    assert [await fs.read_file(name) for name in ("f", "g", "f.bak")] == [b"x\nb!", b"x!\n", b"a\nb"]
    assert (await fs.stat("f")).mode & 0o777 == 0o750


async def test_in_place_failure_leaves_the_file_alone(run, fs):
    await fs.makedirs("d")
    result = await run("sed", "-i", "2s//x/", "d/f", files={"d/f": "a\nb\n"})
    assert result.status == 1
    assert list(await fs.list("d")) == ["f"]
    assert await fs.read_file("d/f") == b"a\nb\n"
