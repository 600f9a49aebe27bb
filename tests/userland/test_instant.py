"""A command's instant form gives what its ordinary form does, and the shell uses it only where that is safe."""

import shlex

import pytest

from userland import commands

INPUTS = [
    b"",
    b"\n",
    b"a,b c",
    b"one,two\n\nTwo,2\r\n3 x  y\n",
    "é,ü\nb\n".encode(),
    b"a\xff,b\n\0,\n",
    b"x\n" * 200,
    b"YWI=\n",
]
FILTERS = """
cat
awk -F, '{ n[$1]++; print NR, $2, $NF } END { for (k in n) print k, n[k] }'
awk -v x=2 'BEGIN { print x++ } /a/,/3/ { $2 = x; print }'
cut -d, -f2
cut -c2-3
cut -s -d, -f1,2
tr a-z A-Z
tr -s ' x'
tr -cd a-z
head -n 2
head -c 3
head -1
tail -n 2
tail -n +2
tail -c 2
wc -l
wc -w
wc -m
wc -c
wc -L
grep b
grep -i two
grep -v x
grep -c ,
grep -m1 o
grep -vm2 two
grep -m-1 o
grep -q 2
grep -qv x
grep -oE '[a-z]+'
grep -e one -e 3
grep -x ''
egrep 'o|x'
sed 's/[a-z]/<&>/g'
sed -n 2p
sed -E '/^$/d; s/(.),/\\1;/'
sed -n '/two/,/Two/p'
sed y/ab/xy/
sort
sort -ru
sort -t, -k2,2n
uniq -c
uniq -d
md5sum
paste -sd+
sha256sum
base64
base64 -w0
base64 -d
sed '/a/s/,/;/'
sed '/b/a added'
sed '/b/!i added'
rev
"""


def program_for(name):
    return commands.load(commands.registry()[name])


@pytest.mark.parametrize("line", FILTERS.strip().split("\n"))
@pytest.mark.parametrize("locale", ["C.UTF-8", "C"])
async def test_a_filter_answers_as_its_command_does(task, run, line, locale):
    name, *words = shlex.split(line)
    instant, env, answered = program_for(name).instant, {"LC_ALL": locale}, 0
    for data in INPUTS:
        await task.fs.write_file("file", data)
        for arguments, given in ((words, data), ([*words, "file"], None)):
            if result := instant(task, env, arguments, given):
                ordinary = await run(name, *arguments, stdin=given or b"", env=env)
                assert (*result, b"") == (ordinary.stdout, ordinary.status, ordinary.stderr), (
                    data,
                    arguments,
                )
                answered += 1
    assert answered or (name, locale) == ("awk", "C")


SCRIPTS = {
    "statuses": 'echo a | grep b | cat; echo "${PIPESTATUS[@]}"; x=$(echo a | grep b); echo $?; grep -q z f || echo no',
    "pipefail": "set -o pipefail; x=$(echo a | grep b | cat); echo $?",
    "errexit": "(set -e; grep -q z f; echo reached); echo $?",
    "errors": "cat missing; echo $?; cut -f0 f; echo $?; wc -l < missing; echo $?; x=$(< missing); echo $?",
    "side effects": 'n=0; basename a$((n++)); x=$(echo $((n++)) | cat); echo $((n++)) >> g; echo $n "$_"; cat g',
    "a file as its own output": "echo a > g; cat g >> g; grep a g >> g; cat g > g; wc -c < g",
    "shared input": "{ head -n 1; cat; } < f; while read -r l; do echo $l | cat; done < f",
    "redirections": "cat <<< a > g; cat >> g <<END\n$i\nEND\ncat g 2>&1; cat f > /dev/null; echo a > d/x; echo $?",
    "noclobber": "echo a > g; (set -C; echo b > g; echo $?); cat g",
    "globs": "cat f*; echo f* | cat; echo f* > g; cat g; wc -l < f*",
    "functions": "cat f; cat() { echo mine; }; cat f; echo | cat; echo $(cat f); unset -f cat",
    "output to a file": (
        "cp f g; ln -f g h; ln -sf g l; sed s/o/0/ f > out; head -n 1 f >> out; grep z f > none; echo $? $_\n"
        "cat out none; for name in g h l; do cp f g; sed p $name > g; wc -c < g; cp f g; sed p g > $name\n"
        "wc -c < g; done; cat new > new; echo $?; rm new; cat f > d; echo $?; basename a/b > out; cat out"
    ),
    "directories with parents": (
        "mkdir -p p/$i/a q/./b/ p/../r$i; mkdir -p s/t f/u v; echo $?; mkdir -p ''; echo $?; mkdir -p /\n"
        "(umask 277; mkdir -p w$i/x; stat -c %a w$i w$i/x); find p q r* s v | sort"
    ),
    "moving over a file": (
        "echo $i > a; echo old > b; ln -f b c; mv b c; echo $?; ln -sf a l; mv l a; echo $?; mv a a; echo $?\n"
        "exec 3< b; mv a b; cat b c - <&3; cp b a; mv a l; cat l; ls"
    ),
    "a rival on PATH": (
        "x=$(echo a | tr a b); mkdir -p bin; printf '#!/bin/sh\\necho rival' > bin/tr; chmod +x bin/tr\n"
        "echo $x $(echo a | tr a b); rm -r bin"
    ),
    "hash": "(x=$(basename a); hash -p /bin/echo basename; basename a/b); basename a/b",
    "traps": "(trap 'echo failed' ERR; grep -q z f; echo a | grep z; x=$(grep z f))",
    "substituted functions": (
        "f() { local a=$1; g=$a; a=(1); echo $a $BASH_SUBSHELL; exit 3; }; g=0; x=$(f 5); echo $? $x $g\n"
        "h() { cd /; umask 77; exec 3> /dev/null; echo $1; }; x=$(h 1); ls f; umask; echo >&3\n"
        "p() { echo $BASHPID; }; [ $(p) != $BASHPID ] && echo apart; n() { y=$(f 1); echo $y | cat; cat f; }; echo $(n)"
    ),
    "globs before a substitution": "echo f* $(echo a) f* `basename b`; x=(f* $(cat f | cat)); echo ${x[@]}",
    "nested substitutions": (
        'false; echo "$(basename "$(dirname "$(echo $? a/b/c)")")" $?; x=$(echo $(grep z f) $?); echo $? $x\n'
        "x=$(echo $(echo a >> g) b | cat); cat g; echo $(cat g) > g; x=$(cat <(echo c)); cat - g <<< $(echo $x)"
    ),
    "changing files": (
        "mkdir d; mkdir d; echo $?; mkdir -p d; mkdir -p f; echo $?; cp f d; cp f d/g; cp f f; echo $?; chmod 700 d/g\n"
        "cp f d/g; cp d/g d/h; mv d/f d/g; mv d/h d/; echo $?; mv d/h .; touch d/new h; ln -s gone d/l; touch d/l\n"
        "stat -c '%n %a %s' h d/[gn]*; rm d/none; echo $?; rm -f d/none d/g d; echo $?; rm d/l; rm h; ls d; rm -r d"
    ),
    "subscripts": (
        "a=(x y); declare -A m=([1]=p [k]=q); k=k; n=1; echo ${a[n]} ${a[$n]} ${a[$k]} ${m[n]} ${m[$n]} ${m[$k]}\n"
        "echo ${#a[-1]}; (echo ${#a[-3]}; echo next); (set -e; echo ${a[-3]}; echo next); echo $?"
    ),
    "reading a string": (
        "for s in 'a b  c ' '' $'a\\nb' 'a\\ b' 12; do read x y <<< $s; IFS=, read -ra z <<< \"$s\"\n"
        'echo "$? $x|$y|${z[*]}"; done'
    ),
    "the usual redirections": (
        "{ echo a >&2; ls none; } 2> /dev/null; read x < /dev/null; echo $?; { echo b >&2; } 2>&1 | cat\n"
        "(exec 2>&-; echo c >&2; echo $?)\n"
        "mkdir -p d; ln -sfn d l; (cd l; x=$(pwd); echo ${x##*/}; set -P; x=$(pwd); echo ${x##*/})"
    ),
    "closed output": "cat f >&-; echo $?; (exec >&-; cat f; echo $? >&2; echo a | cat) 2>&1 | grep -c .",
}


@pytest.mark.parametrize("name", SCRIPTS)
async def test_a_command_that_the_shell_has_met_before_behaves_as_in_bash(same, name):
    script = f"PATH=$PWD/bin:/usr/bin\nfor i in 1 2 3; do\n{SCRIPTS[name]}\ndone"
    await same("bash", "-c", script, files={"f": "a\nb\n"})


async def test_a_rival_that_a_restore_brings_back_is_found(sh):
    done = await sh(
        "mkdir -p ~/.local/bin; printf '#!/bin/sh\\necho rival' > ~/.local/bin/tr; chmod +x ~/.local/bin/tr\n"
        "checkpoint create with > /dev/null; rm ~/.local/bin/tr\n"
        "for i in 1 2; do echo a | tr a b; done; checkpoint restore with > /dev/null; echo a | tr a b"
    )
    assert (done.out, done.err) == ("b\nb\nrival\n", "")
