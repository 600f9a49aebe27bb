"""The three-way merge, against `git merge-file`."""

import random

import pytest

from userland.diff.merge import is_binary, merge_texts


def edited(lines, rng, tag):
    lines = list(lines)
    for number in range(rng.randint(1, 4)):
        at = rng.randrange(len(lines) + 1)
        lines[at : at + rng.randint(0, 2)] = [f"{rng.choice([tag, 'both'])} {at} {number}"][
            : rng.randint(0, 1)
        ]
    return lines


@pytest.mark.parametrize(
    ("option", "keywords"),
    [
        ("-q", {}),
        ("--diff3", {"style": "diff3"}),
        ("--zdiff3", {"style": "zdiff3"}),
        ("--union", {"favour": "union"}),
        ("--theirs", {"favour": "theirs"}),
    ],
)
def test_merges_as_git_does(real, option, keywords):
    rng = random.Random(option)
    for _ in range(30):
        base = [f"line {number}" for number in range(rng.randint(2, 14))]
        newline = rng.choice(["\n", "\n", "\r\n"])
        versions = {"base": base, "ours": edited(base, rng, "ours"), "theirs": edited(base, rng, "theirs")}
        files = {name: "".join(line + newline for line in lines).encode() for name, lines in versions.items()}
        expected = real("git", "merge-file", "-p", option, "ours", "base", "theirs", files=files)
        assert merge_texts(*files.values(), **keywords) == (expected.stdout, expected.status), files


def test_a_marker_never_joins_an_unfinished_line():
    assert merge_texts(b"a", b"b", b"c") == (b"<<<<<<< ours\nb\n=======\nc\n>>>>>>> theirs\n", 1)


def test_binary_data_is_told_by_an_early_nul():
    assert is_binary(b"a\0")
    assert not is_binary(b"a" * 8000 + b"\0")
