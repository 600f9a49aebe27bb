"""Quoting and escapes, compared with Bash."""

import subprocess

import pytest

from userland.printf import escapes, quoting

TEXTS = [
    "",
    "plain",
    "a b",
    "'",
    "it's",
    'say "$x" `y` \\',
    "a\nb\x1b\x7f",
    "é\u00a0\udcff",
    "#a",
    "a#",
    "x=~",
    "a,b",
]
ESCAPED = [
    r"\101\0101\08",
    r"\x4\x{41}\xg",
    r"\u00e9\ud800\U7fffffff",
    r"\cA\c?\c\\z",
    r"\"\?\q\E",
    r"a\0b",
    r"\xc3\xa9",
]


def bash(script, *arguments):
    command = ["bash", "-c", script, "-", *arguments]
    output = subprocess.check_output(command, env={"PATH": "/usr/bin:/bin", "LC_ALL": "C.UTF-8"})
    return output.decode("utf-8", "surrogateescape")


@pytest.mark.parametrize("text", TEXTS)
def test_quotes_as_bash_does(text):
    assert quoting.backslash_quote(text) == bash('printf %q "$1"', text)
    assert quoting.reusable_quote(text) == bash('printf %s "${1@Q}"', text)
    assert f"declare -- x={quoting.double_quote(text)}\n" == bash("x=$1; declare -p x", text)
    assert f"+ : {quoting.trace_quote(text)}\n" == bash('exec 2>&1; set -x; : "$1"', text)


@pytest.mark.parametrize("text", ESCAPED)
def test_unescapes_as_bash_does(text):
    assert escapes.ansi_c(text) == bash(f"printf %s $'{text}'")
    assert escapes.echo_escapes(text)[0] == bash('echo -ne "$1"', text)
