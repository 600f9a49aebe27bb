import pytest

from panels.terminal.places import find_places


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("./src/a.py:12:def f():", [("./src/a.py:12", "./src/a.py", 12)]),
        ('  File "/tmp/é.py", line 3, in f', [('/tmp/é.py", line 3', "/tmp/é.py", 3)]),
        (
            "Makefile:4: see ~/notes.txt.",
            [("Makefile:4", "Makefile", 4), ("~/notes.txt", "~/notes.txt", None)],
        ),
        ("plain words... https://example.org/a", []),
    ],
)
def test_places(text, expected):
    assert [(text[each.start : each.end], each.path, each.line) for each in find_places(text)] == expected
