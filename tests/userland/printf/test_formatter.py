"""Both printfs, compared with the real ones."""

import itertools
import random
import subprocess

import pytest

from userland.printf.formatter import bash_printf, gnu_printf

ENVIRONMENT = {"PATH": "/usr/bin:/bin", "LC_ALL": "C.UTF-8", "TZ": "UTC"}
FLAGS = ["", "-8", "08", "+", " ", ".0", "12.3", "+012.4", ".25"]
INTEGERS = ["0", "7", "-42", "010", "0x1F", "'A", "'é", "", " 5", "5 ", "12x", "09", "9223372036854775808"]
FLOATS = [
    "0",
    "-0",
    "1",
    "0.1",
    "2.675",
    "0.5",
    "1.005",
    "-1e-7",
    "123456789.125",
    "1e400",
    "0x1.8p1",
    "-inf",
    "x",
]
TEXTS = ["", "plain", "a b", "é€", "it's", "~x=~#", "a\tb\x1b", "\udcff", "a,b{}", "it's $x", "\n'a"]
ESCAPED = [
    r"a\tb\\",
    r"\101\0101\1",
    r"\x41\xc3\xa9",
    r"\u00e9\U0001F600",
    r"\q\"\'\?",
    r"\e\E",
    r"x\cy",
    r"\xg",
]
CASES = [
    *([f"%{flag}{letter}|", *INTEGERS] for flag, letter in itertools.product(FLAGS, "diouxX")),
    *([f"%#{flag}{letter}|", *INTEGERS] for flag, letter in itertools.product(FLAGS, "oxX")),
    *([f"%{flag}{letter}|", *FLOATS] for flag, letter in itertools.product([*FLAGS, "#", ".2"], "feEgGa")),
    *([f"%{flag}{letter}|", *TEXTS] for flag, letter in itertools.product(["", "6", "-6", ".1"], "sqcb")),
    *(
        [f"%{flag}{letter}|", text]
        for flag, letter, text in itertools.product(["", "6", "-06"], "qcb", [*TEXTS, ESCAPED[0]])
    ),
    *(
        [f"%{flag}{letter}|", width, "12"]
        for flag, width in itertools.product(["*", "-*", "0*", "*.1"], ["0", "5", "-5", "05", ""])
        for letter in "sdxfbc"
    ),
    *([text] for text in ESCAPED),
    *(["%b|%s\n", text, "next"] for text in ESCAPED),
    ["%s=%03d\n", "a", "1", "b", "20"],
    ["%s %s|", "a", "b", "c"],
    ["%*d|%-*.*s|", "-4", "1", "5", "2", "abc"],
    ["100%% %ld %z", "1"],
    ["a%"],
    ["a%yb", "1"],
    ["none", "extra"],
    ["%.2Q|%(%F (%T))T|%12(%Y)T", "a b", "86400", "0"],
]


def outcome(printed):
    return printed.text.encode("utf-8", "surrogateescape"), printed.status, len(printed.errors)


@pytest.mark.parametrize(
    ("ours", "command"), [(bash_printf, ["bash", "-c", 'printf "$@"', "-"]), (gnu_printf, ["printf"])]
)
def test_prints_what_the_original_prints(ours, command):
    wrong = []
    for case in CASES:
        real = subprocess.run([*command, *case], env=ENVIRONMENT, capture_output=True)
        expected = real.stdout, real.returncode, real.stderr.count(b"\n")
        if (got := outcome(ours(case[0], case[1:]))) != expected:
            wrong.append((case[0], got, expected))
    assert wrong == []


def test_counts_bytes_for_n():
    assert bash_printf("é%s%n", ["ab", "length"]).counts == [("length", 4)]


def test_refuses_a_field_that_would_fill_memory():
    for printed in bash_printf("%99999999999s", ["x"]), bash_printf("%*s", ["999999999", "x"]):
        assert (printed.text, printed.status) == ("", 1)


@pytest.mark.parametrize("format", ["%f", "%.0f", "%8.2f", "%+.3f", "%.12f"])
def test_short_decimals_round_as_long_doubles_do(format):
    rng = random.Random(1)
    numbers = [f"{rng.uniform(-1, 1) * 10 ** rng.randrange(9):.{rng.randrange(8)}f}" for _ in range(1500)]
    expected = subprocess.check_output(["printf", format + "\n", *numbers], env=ENVIRONMENT, text=True)
    assert "".join(bash_printf(format + "\n", [number]).text for number in numbers) == expected
