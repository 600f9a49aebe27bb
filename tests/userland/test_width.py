import pytest

from userland.width import display_width


@pytest.mark.parametrize("text", ["", "plain", "日本語", "e\u0301", "a\x01b", "😀", "bad\udcff"])
def test_agrees_with_the_c_library(real, text):
    assert display_width(text) == int(real("wc", "-L", stdin=text).out)
