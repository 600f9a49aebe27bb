import pytest


@pytest.mark.parametrize(
    "line", ["wc a", "wc -l", "wc -c a", "wc -m", "wc -L", "wc -w", "wc a b", "wc -w a missing", "wc -l ."]
)
async def test_counts(agrees, awkward, line):
    for data in awkward:
        await agrees(line, data, a=data, b="second\nfile\n")


async def test_unicode_spaces_and_widths(agrees):
    await agrees("wc -wmL a", a="a\xa0b\u2003c \x85 d\u3000日本 e\u0301\n")


async def test_names_from_a_file(agrees):
    await agrees("wc --files0-from=names", names="a\0b\0", a="1 2\n", b="3\n")
