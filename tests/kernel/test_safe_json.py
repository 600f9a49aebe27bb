import pytest

from kernel.safe_json import MAX_DEPTH, loads


def test_depth_is_bounded_but_breadth_and_strings_are_not():
    assert len(loads("[" + ",".join(["[]"] * 5000) + "]")) == 5000
    assert loads('"\\"' + "[" * 5000 + '"') == '"' + "[" * 5000
    with pytest.raises(ValueError, match="nested"):
        loads("[" * (MAX_DEPTH + 1) + "]" * (MAX_DEPTH + 1))
