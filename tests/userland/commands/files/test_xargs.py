"""xargs against GNU's."""

import shlex

import pytest

from tests.userland.twins import cases

INPUTS = [
    b"",
    b"a b\n c\t d \ne\n\n  f",
    b"'a b' \"c'd\" e\\ f '' g\\\nh\n",
    b"a\0b c\0\0d\r\n",
    b"a\nb 'c\nd\n",
]


@pytest.mark.parametrize("stdin", INPUTS)
@cases(r"""
    xargs printf [%s] && xargs -r printf [%s] && xargs -n2 printf '%s|%s\n' && xargs -0 printf [%s]
    xargs -L2 printf '%s|%s|%s|%s|%s|%s\n' && xargs -I{} printf [%s] x{} && xargs -n1 -i printf [%s] {}
    xargs -d '\n' -n1 printf [%s] && xargs -E e printf [%s] && xargs -s 24 printf [%s]/
""")
async def test_matches_gnu(run, real, command, stdin):
    for argv in map(shlex.split, command.split(" && ")):
        ours, theirs = await run(*argv, stdin=stdin), real(*argv, stdin=stdin)
        assert (ours.stdout, ours.status) == (theirs.stdout, theirs.status), argv


@cases("""
    xargs false && xargs missing && xargs ./a && xargs -t -n1 basename && xargs -n0 && xargs -d ab
    xargs -s 5 basename && xargs -a b.txt basename -a && xargs -a missing && xargs -x -n2 -s 13 basename
""")
async def test_statuses(twins, command):
    await twins.check(command, stdin=b"one two\n")


async def test_commands_run_at_once(run):
    """Each end of a named pipe waits for the other, so this ends only if both are running."""
    await run("mkfifo", "pipe", files={"in": "through\n"})
    result = await run("xargs", "-P2", "-L1", "dd", "status=none", stdin="if=pipe\nif=in of=pipe\n")
    assert (result.out, result.status) == ("through\n", 0)
