"""cmp against GNU cmp."""

import pytest

FILES = {"a": "one\ntwo\n", "b": b"one\ntw\xe9\n\x01ore text", "c": "one\n", "d": "one\nt", "empty": ""}
COMMANDS = (
    "a a,a b,-b a b,-l a b,-lb b a,-s a b,a c,d a,empty a,-n6 a b,-i 4:0 a c,a b 7 7,a -,a missing,-ls a b"
)


@pytest.mark.parametrize("command", COMMANDS.split(","))
async def test_matches_gnu(run, real, command):
    arguments, keywords = ["cmp", *command.split()], {"files": FILES, "stdin": "one\nx"}
    ours, theirs = await run(*arguments, **keywords), real(*arguments, **keywords)
    assert (ours.out, ours.status) == (theirs.out, theirs.status)
    assert ours.err.splitlines()[:1] == theirs.err.splitlines()[:1]
