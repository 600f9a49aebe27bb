"""grep against GNU grep."""

import random
import shlex

import pytest

FILES = {
    "a": "alpha beta\nGamma\n\nfoo_bar foo\n10.0.0.1 x=12\nabab\n  indented\nlast",
    "b": "naïve café\nÉCOLE école\nпривет мир\n日本語 text\nfoo\n",
    "bin": b"one\0foo\ntwo foo\n",
    "latin": b"caf\xe9 foo\nfoo plain\n",
    "d/e/x.py": "foo = 1\n",
    "100%": "foo\n",
    "patterns": "foo\nGamma\n",
    "empty": "",
}
COMMANDS = r"""
foo a b
-n foo a b 100%
-c foo a b empty
-vc foo a
-vn a a
-l foo a b empty
-L foo a empty
-lZ foo a b
-q foo missing a
foo missing a
-s foo missing
foo d
-c foo d
-w foo a
-wo 'foo[a-z]*' a
-x -e Gamma -e '' a
-Fx -e Gamma -e last a
-Fxo -e Gamma -e last a
-i gamma a
-io école b
-ob 'é\|и' b
-o '[[:upper:]]\+' b
-o '\<\w' b
-c '^.\{10\}$' b
-Eo 'a|ab|aba' a
-Eo '(a|ab)(c|bab)?' a
-o '\(ab\)\1' a
-o 'x*' a
-E '^(\w+\s*)+$' a
-Eo '([0-9]{1,3}\.){3}[0-9]+' a
-Po 'x=\K\d+' a
-Po '(?<=x=)\d+|(?i)GAM(?=ma)' a
-Po '\p{Lu}+' b
-Pzo '(?s)beta.*?foo' a
-z '^alpha.*last$' a
-f patterns a
-f empty a
-vf empty a
-m1 a a b
-m2 -A1 -n a a
-m0 a a
-cm2 a a
-A1 -n foo a b
-B2 -b last a
-1 -H Gamma a
-C0 a a
-C1 --group-separator=== -e alpha -e last a
-C1 --no-group-separator -e alpha -e last a
-voC1 a a
-nT foo a b
--color=always -n -C1 foo a b
--color=always -o o a
--color=always -c o a b
foo bin
-c foo bin
-a foo bin
-I foo bin a
foo latin
'caf.' latin
-ac '[^ -~]' b
-r foo d
-rh foo d/
-rn --include='*.py' foo .
-r --include='*.py' --exclude-dir=e foo
-r --include=x.py foo
--exclude=a foo a b
-d skip foo d a
-E 'a{1' a
-E '*a' a
'a\{1' a
'\(' a
'[[:foo:]]' a
'[:space:]' a
'[z-a]' a
-E -F a a
-A x a a
--label=in -H one -
-vnz one a -
"""


@pytest.mark.parametrize("command", COMMANDS.strip().split("\n"))
async def test_matches_gnu(same, command):
    await same("grep", *shlex.split(command), files=FILES, stdin="one\ntwo\n")


async def test_context_and_numbers_carry_across_blocks(same):
    rng = random.Random(1)
    words = ["ab", "cd", "é", "12", "x" * 60, "y" * 200]
    text = "".join(" ".join(rng.choices(words, k=rng.randrange(5))) + "\n" for _ in range(6000))
    await same("grep", "-c", "", "f", files={"f": text})
    for options in (
        "-nb -C3 '12 12 12'",
        "-n 'cd é'",
        "-vn -B2 y",
        "-vnH ab",
        "-n .",
        "-Ewn 'ab|12|é'",
        r"-Eo '\b(a|cd|1)\b.'",
        "-Eo '[^ ]+$'",
        "-vn ''",
        "-c ' '",
        "-on '^é.'",
        "-m900 -A2 ab",
    ):
        await same("grep", *shlex.split(options), "f")


@pytest.mark.parametrize(
    "command", ["-o 'caf.'", "-n '[^ -~]'", r"-Pbo '[\x80-\xff]+'", "-io é", r"-Eo '\W|\W.'"]
)
async def test_c_locale_matches_bytes(same, command):
    await same("grep", *shlex.split(command), "b", "latin", files=FILES, env={"LC_ALL": "C"})


async def test_stops_reading_after_the_last_wanted_line(sh):
    assert (await sh("{ grep -m1 b; cat; } < f", files={"f": "a\nb\nc\n"})).out == "b\nc\n"


async def test_many_words(same):
    words = [f"{'ab' * (n % 4)}{n * 7}" for n in range(300)]
    files = {"words": "\n".join(words), "f": "".join(f"{'AB' * (n % 3)}{n} ab{n}\n" for n in range(400))}
    for options in ("-Fo", "-Fwo", "-io", "-Fvc"):
        await same("grep", options, "-f", "words", "f", files=files)


async def test_variants(run):
    assert (await run("egrep", "a+|b", stdin="aa\nc\n")).out == "aa\n"
    assert (await run("fgrep", "a.", stdin="ab\na.\n")).out == "a.\n"


async def test_link_loop_is_reported_and_skipped(run, fs):
    await fs.makedirs("d")
    await fs.symlink(".", "d/again")
    result = await run("grep", "-R", "x", "d", files={"d/f": "x\n"})
    assert (result.out, result.status) == ("d/f:x\n", 0)
    assert "recursive directory loop" in result.err
