"""diff against GNU diff."""

import shlex

import pytest

FILES = {
    "a": "int main()\n{\n\tone;\n  two;\n\nthree\n4\n5\n6\n7\n8\n9\n10\n11\n.\nlast\n",
    "b": "int main()\n{\n        one;\n  Two; \nthree\n4\n5\n6\n7\n8\n9\n10\n# note\n11\n.\n.\nlast",
    "crlf": "x\r\ny\r\n",
    "lf": "x\ny\n",
    "wide": "日本語\tx\n" + "y" * 90 + "\n",
    "empty": "",
    "bin": b"\0a",
    "l/same": "s\n",
    "l/sub/f": "1\n",
    "l/only/g": "g\n",
    "l/kind": "k\n",
    "l/lf": "z\n",
    "r/same": "s\n",
    "r/sub/f": "2\n",
    "r/new file": "n\n",
    "r/kind/x": "x\n",
}
COMMANDS = r"""
a b
a a
-s a a
-q a b
-u -LA -LB a b
-U0 -LA -LB b a
-U1 -p -LA -LB a b
-u -LA -LB empty lf
-c -LA -LB a b
-C1 -F '^t' -LA -LB b a
-c -LA -LB lf empty
-uT -LA -LB a b
-t a b
-e lf a
-n a b
-y a b
-y -W40 wide a
-yt -W33 --suppress-common-lines a b
-y --left-column a b
-i a b
-b a b
-wi a b
-Z a b
-E a b
-B a b
-wiB -I '^[#.]' -s a b
-U2 -B -I '^#' -LA -LB a b
--strip-trailing-cr crlf lf
-DX a b
--unchanged-line-format= --old-line-format='-%3dn %L' --new-line-format='+%l|' a b
--changed-group-format='%df,%dL %(n=1?one:many)%c'"'\012'"'%>' --unchanged-group-format= a b
--color=always a b
--color=always -u -LA -LB a b
bin lf
-a bin lf
l r
-r l r/
-rq l r
-rNs l r
-r -x sub -x 'k*' l r
lf l
-N lf missing
lf missing
- lf
--from-file=lf crlf empty
a
-u -c a b
-U x a b
"""


@pytest.mark.parametrize("command", COMMANDS.strip().split("\n"))
async def test_matches_gnu(same, command):
    await same("diff", *shlex.split(command), files=FILES, stdin="x\n")


async def test_headers_show_times(run, fs):
    await fs.write_file("a b", b"x\n")
    await fs.utime("a b", None, 86_400 * 10**9 + 5)
    assert (await run("diff", "-uN", "a b", "c", env={"TZ": "UTC"})).out.splitlines()[:2] == [
        '--- "a b"\t1970-01-02 00:00:00.000000005 +0000',
        "+++ c\t1970-01-01 00:00:00.000000000 +0000",
    ]
