import pytest

from userland.options import Option, Parser, UsageError

PARSER = Parser(
    [
        Option("-a, --all", ""),
        Option("--allow-empty", ""),
        Option("-n, --lines=NUM", ""),
        Option("-i[SUFFIX], --in-place[=SUFFIX]", ""),
    ],
    digits="lines",
)


@pytest.mark.parametrize(
    ("words", "given", "operands"),
    [
        ("x -an5 - y", [("all", None), ("lines", "5")], ["x", "-", "y"]),
        ("--li -3 --all -- -a", [("lines", "-3"), ("all", None)], ["-a"]),
        ("-i x -i.bak --in=", [("in-place", None), ("in-place", ".bak"), ("in-place", "")], ["x"]),
        ("-12a", [("lines", "12"), ("all", None)], []),
    ],
)
def test_parses_as_getopt_long_does(words, given, operands):
    args = PARSER.parse(words.split())
    assert (args.given, args.operands) == (given, operands)


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("-z", "invalid option -- 'z'"),
        ("--nope", "unrecognized option '--nope'"),
        ("--al", "option '--al' is ambiguous"),
        ("--all=1", "doesn't allow an argument"),
        ("-n", "option requires an argument -- 'n'"),
    ],
)
def test_mistakes_get_gnu_wording(word, message):
    with pytest.raises(UsageError, match=message):
        PARSER.parse([word])
