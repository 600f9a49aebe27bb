import pytest

from userland.sizes import human_size, parse_size


@pytest.mark.parametrize(
    ("text", "size"), [("12", 12), ("2K", 2048), ("2kB", 2000), ("1MiB", 1 << 20), ("3b", 1536), ("K", 1024)]
)
def test_parses(text, size):
    assert parse_size(text) == size


@pytest.mark.parametrize("text", ["", "-1", "1.5K", "1X", "1Ki", "1 ", "٣"])
def test_rejects(text):
    with pytest.raises(ValueError):
        parse_size(text)


@pytest.mark.parametrize(("base", "unit"), [(1024, "iec"), (1000, "si")])
def test_rounds_up_as_gnu_does(real, base, unit):
    sizes = [0, 999, 1000, 1024, 1025, 10137, 10239, 10241, 999_001, 1_047_553, 5 * 10**12]
    expected = real("numfmt", f"--to={unit}", *map(str, sizes)).out.split()
    assert [human_size(size, base).upper() for size in sizes] == expected
