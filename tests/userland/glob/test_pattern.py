"""Pattern matching: its options, and random patterns against real Bash."""

import random

import pytest

from userland.glob import compile_pattern, escape, fnmatch, has_wildcards, unescape

ATOMS = ["a", "b", "ab", ".", "*", "*", "?", "[ab]", "[!a]", "[[:alpha:]]", "\\*"]


@pytest.mark.parametrize(
    ("text", "pattern", "options", "expected"),
    [
        ("a/b.py", "*.py", {}, True),
        ("a/b.py", "*.py", {"pathname": True}, False),
        ("a/b", "a?b", {"pathname": True}, False),
        (".rc", "*rc", {"period": True}, False),
        (".rc", ".*", {"period": True}, True),
        ("É.TXT", "é.t[w-y]t", {"ignore_case": True}, True),
        ("]", "[]a]", {}, True),
        ("-", "[a-]", {}, True),
        ("[a", "[a", {}, True),
        ("b", "[z-a]", {}, False),
        ("a\nb", "a*b", {}, True),
    ],
)
def test_fnmatch(text, pattern, options, expected):
    assert fnmatch(text, pattern, **options) is expected


@pytest.mark.parametrize(
    ("path", "expected"), [("a/z.c", True), ("a/b/c/z.c", True), ("ab/z.c", False), ("a/z.c/d", False)]
)
def test_a_double_star_spans_directories(path, expected):
    assert bool(compile_pattern("a/**/*.c", pathname=True, globstar=True).matches(path)) is expected


def test_escaped_text_matches_only_itself():
    text = "a*[b]?\\+(c|d)"
    assert not has_wildcards(escape(text), extglob=True)
    assert unescape(escape(text)) == text
    assert compile_pattern(escape(text), extglob=True).matches(text)


@pytest.mark.parametrize("pattern", ["*a" * 30 + "b", "+(+(a)|aa)b", "*(a)" * 20 + "b"])
def test_ambiguous_patterns_do_not_backtrack_without_end(pattern):
    assert not compile_pattern(pattern, extglob=True).matches("a" * 80)


def random_pattern(rng):
    if rng.random() < 0.6:
        return "".join(rng.choices(ATOMS, k=rng.randint(1, 4)))
    group = f"{rng.choice('?*+@!')}({rng.choice(ATOMS[:4])}|{rng.choice(ATOMS)}b)"
    return rng.choice(["", "a", "?"]) + group + rng.choice(["", "b", "."])


async def test_random_patterns(same):
    rng = random.Random(2)
    lines = ["shopt -s extglob"]
    for _ in range(400):
        text, pattern = "".join(rng.choices("aab.", k=rng.randint(1, 7))), random_pattern(rng)
        operators = ["#", "##", "%", "%%", *([] if "(" in pattern or "\\" in pattern else ["/", "//"])]
        results = " ".join(f"[${{s{operator}{pattern}}}]" for operator in operators)
        lines.append(f'''s={text}; [[ $s == {pattern} ]]; echo '{pattern}' "$s $? {results}"''')
    await same("bash", "s", files={"s": "\n".join(lines)})
