"""Finding, writing, reading and applying differences."""

import random

from userland.diff.apply import apply_hunks
from userland.diff.changes import find_changes
from userland.diff.hunks import unified_diff
from userland.diff.parse import parse_patch


def _line(rng):
    return rng.choice([b"\n", b"}\n", b"x\r\n", b"%d\n" % rng.randrange(20), b"%d\n" % rng.randrange(10**6)])


def _versions(rng):
    old = [_line(rng) for _ in range(rng.randrange(150))]
    new = list(old)
    for _ in range(rng.randint(1, 6)):
        at = rng.randint(0, len(new))
        new[at : at + rng.randrange(15)] = [_line(rng) for _ in range(rng.randrange(15))]
    return [b"".join(lines) + rng.choice([b"", b"", b"end"]) for lines in (old, new)]


def test_chooses_the_same_changes_as_gnu(real):
    rng = random.Random(1)
    for _ in range(60):
        old, new = _versions(rng)
        theirs = real("diff", "-u", "-La", "-Lb", "a", "b", files={"a": old, "b": new})
        assert unified_diff(old, new, "a", "b") == theirs.stdout


def test_a_patch_applies_in_both_directions():
    rng = random.Random(2)
    for _ in range(100):
        old, new = _versions(rng)
        for patch in parse_patch(unified_diff(old, new, "a", "b", rng.randrange(4))):
            assert apply_hunks(old, patch.hunks) == (new, [])
            patch.reverse()
            assert apply_hunks(new, patch.hunks) == (old, [])


def test_a_search_that_is_cut_short_is_still_right():
    old = list(range(1500))
    new = random.Random(3).sample(old, len(old))
    result = list(old)
    for change in reversed(find_changes(old, new)):
        result[change.old_start : change.old_end] = new[change.new_start : change.new_end]
    assert result == new
