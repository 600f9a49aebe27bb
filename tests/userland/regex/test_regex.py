"""The translation of expressions: dialects, longest matches, UTF-8, limits."""

import random
import re

import pytest

from userland import regex
from userland.regex import Syntax
from userland.regex.lines import line_finder


@pytest.mark.parametrize(
    ("syntax", "pattern", "subject", "expected"),
    [
        (Syntax.BASIC, r"*a\{2\}^\+$b", "*aa^^$b", "*aa^^$b"),
        (Syntax.BASIC, r"\(a\|ab\)\1*", "abab", "abab"),
        (Syntax.BASIC, r"\(a*\)\(ab\)*\1\?", "aabab", "aabab"),
        (Syntax.EXTENDED, r"[]\-]+", "a]\\-", "]\\-"),
        (Syntax.EXTENDED, "a$", "a\n", None),
        (Syntax.EXTENDED, "a.b", "a\nb", "a\nb"),
        (Syntax.EXTENDED, "a?(ab)?", "ab", "ab"),
        (Syntax.EXTENDED, r"(a|ab)\b|a", "abc ab", "a"),
        (Syntax.EXTENDED, "[[:alpha:]-]+", "1é-ß_", "é-ß"),
        (Syntax.EXTENDED, "[^[:punct:][:upper:]]+", "«Éa1»", "a1"),
        (Syntax.EXTENDED, "a.*", "aé\udce9b", "aé"),
        (Syntax.AWK, r"\y\101[\t\]]\/{", " A]/{", "A]/{"),
        (Syntax.AWK, r"\303\251+", "éé", "éé"),
        (Syntax.EMACS, r"\(a\|b\)+c{", "abc{", "abc{"),
        (Syntax.FIXED, "a.*", "ab a.*", "a.*"),
        (Syntax.PERL, "a|ab", "ab", "a"),
        (Syntax.PERL, r"(?x) (?<n>\d) + \k<n> \Q.*\E # note", "122.*", "122.*"),
        (Syntax.PERL, r"(?<=a|bc)\w+?", "bcéde axy", "x"),
        (Syntax.RUST, r"[\p{Greek}\d]+", "aαβ1b", "αβ1"),
        (Syntax.ONIGURUMA, r"a(?i)b[^\W]", "AB_ aBé", "aBé"),
    ],
)
def test_dialects(syntax, pattern, subject, expected):
    found = regex.compile(pattern, syntax).search(subject)
    assert (found and found[0]) == expected


@pytest.mark.parametrize(
    ("syntax", "pattern", "message"),
    [
        (Syntax.EXTENDED, "(a", r"Unmatched ( or \("),
        (Syntax.EXTENDED, "*a", "Invalid preceding regular expression"),
        (Syntax.EXTENDED, "a{99999}", "Regular expression too big"),
        (Syntax.EXTENDED, "(" * 5000, "nested more than 100 deep"),
        (Syntax.EXTENDED, "a" + "*" * 5000, "nested more than 100 deep"),
        (Syntax.BASIC, r"\(a\)\|\1", "Invalid back reference"),
        (Syntax.PERL, "(?:" * 5000, "nested more than 100 deep"),
        (Syntax.PERL, "(?<=a+)b", "look-behind requires fixed-width pattern"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_errors(syntax, pattern, message):
    with pytest.raises(regex.RegexError, match=re.escape(message)):
        regex.compile(pattern, syntax)


def test_the_deepest_nesting_allowed_works():
    assert regex.compile("(a|" * 99 + "ab" + ")" * 99).search("ab")[0] == "ab"


@pytest.mark.parametrize("pattern", ["(foo|ba+r)+", r"[0-9]+(\.[0-9]+)?", "a|ab|abc", "^.*=(.*)$", "(a|ab)c"])
def test_common_expressions_need_no_automaton(pattern):
    assert isinstance(regex.compile(pattern).ascii, re.Pattern)


@pytest.mark.parametrize("pattern", ["(a*)*b", r"^(\w+\s*)+$", "(a|aa)+b"])
def test_ambiguous_loops_do_not_backtrack_for_ever(pattern):
    assert regex.compile(pattern).search("a" * 200 + "!") is None
    assert not regex.compile(pattern).test("a" * 200 + "!")


def _random_expression(rng, depth=2):
    def piece():
        if depth and rng.random() < 0.35:
            atom = "(" + "|".join(_random_expression(rng, depth - 1) for _ in range(rng.randint(1, 3))) + ")"
        else:
            atom = rng.choice(["a", "b", "é", ".", "[ab]", "[^a]"])
        return atom + rng.choice(["", "", "", "*", "+", "?", "{1,2}"])

    return "".join(piece() for _ in range(rng.randint(1, 3)))


def test_matches_are_leftmost_and_longest():
    rng = random.Random(1)
    for _ in range(150):
        pattern = _random_expression(rng, 1)
        ours, whole = regex.compile(pattern), re.compile(pattern).fullmatch
        for _ in range(8):
            text = "".join(rng.choices("aabbé", k=rng.randrange(7)))
            spans = (
                (start, end) for start in range(len(text) + 1) for end in range(len(text), start - 1, -1)
            )
            found = ours.search(text)
            assert (found and found.span()) == next((span for span in spans if whole(text, *span)), None), (
                pattern
            )


def test_an_expression_of_sets_finds_the_same_lines_in_a_large_block(effort):
    rng = random.Random(3)
    sets = ["[0-9]", "[a-c]", "[A-C]", "[^a-c]", "[b-x]", ".", r"\w", r"\s", "[é1]", "([0-9]|[A-C] )"]
    for _ in range(120 * effort):
        parts = [
            rng.choice(sets) + rng.choice(["", "", "+", "*", "?", "{3}", "{2,}", "{2,4}"]) for _ in "abc"
        ]
        parts[0] = rng.choice(["", "", r"\b"]) + parts[0]
        pattern = "".join(parts[: rng.randint(1, 3)]) + rng.choice(["", "", "$", r"\b", "|^[0-9]{2}"])
        alphabet = rng.choice(
            ["abcxyz1A \0", "xyz" * 9 + "abAB12 ", "xyz-" * 5 + "aA1é", "xyz-" * 9 + "aA1é\u2003"]
        )
        lines = ["".join(rng.choices(alphabet, k=rng.randrange(9))) for _ in range(150)]
        block = "".join(line + "\n" for line in lines).encode() * 80
        search, finder = re.compile(pattern).search, line_finder((pattern,), Syntax.EXTENDED, 0)
        for invert in (False, True):
            chosen = "".join(line + "\n" for line in lines if bool(search(line)) != invert).encode() * 80
            assert finder.select(block, invert) == chosen, pattern
            assert b"".join(block[a:b] for a, b in finder.spans(block, invert)) == chosen, pattern
        assert finder.count(block) == len(finder.indexes(block)) == len(lines) * 80 - chosen.count(10), (
            pattern
        )


def test_every_route_through_a_block_finds_the_same_lines():
    rng = random.Random(2)
    for _ in range(150):
        pattern = rng.choice(["", "", "^", r"\b"]) + _random_expression(rng, 1) + rng.choice(["", "$", "c"])
        alphabet, fold = rng.choice(["abc", "abéc", "aAbBcéÉ xyz", "abcdefghijklm "]), rng.random() < 0.3
        lines = ["".join(rng.choices(alphabet, k=rng.randrange(5))) for _ in range(40)]
        lines *= rng.choice([1, 4, 4, 80])
        expected = [index for index, line in enumerate(lines) if re.search(pattern, line, re.I * fold)]
        block = "".join(line + "\n" for line in lines).encode()
        finder = line_finder((pattern,), Syntax.EXTENDED, regex.IGNORE_CASE * fold)
        selected = "".join(lines[index] + "\n" for index in expected).encode()
        assert finder.indexes(block) == expected, pattern
        assert finder.count(block) == len(expected), pattern
        assert finder.select(block) == b"".join(block[a:b] for a, b in finder.spans(block)) == selected, (
            pattern
        )
        assert len(finder.select(block, invert=True)) == len(block) - len(selected), pattern


def test_leaping_finds_the_matches_that_a_plain_search_does(effort):
    rng = random.Random(4)
    for _ in range(300 * effort):
        run = rng.choice(["[0-9]", "[0-9a]", "[0-9.]"]) + rng.choice(["+", "*", "?", "{2}", "{1,3}", "{2,}"])
        shape = rng.choice(
            [r"R\.", r"R\.R", r"(R\.){2}R", r"(R)(\.a?){1,2}", r"(R\.)+", r"1?R(?=\.a)", r"R(?=a)", "R$"]
        )
        pattern = shape.replace("R", run)
        text = "".join(rng.choices("0123..a \n", k=300)) + "\n"
        finder = line_finder((pattern,), Syntax.PERL, 0)
        if not (finder.regex.nullable or finder.regex.explosive):
            expected = [found[0].encode() for found in re.finditer(pattern, text, re.M)]
            assert finder.parts(text.encode()) == expected, pattern
