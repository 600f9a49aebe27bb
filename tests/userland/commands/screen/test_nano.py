"""nano on a terminal."""

import pytest

from tests.terminal import DOWN, ESCAPE, LEFT, control, paste

SAVE, LEAVE = control("s"), control("x")


@pytest.fixture
def nano(seat, fs):
    async def nano(contents, *options):
        if contents is not None:
            await fs.write_file("f", contents)
        user = await seat("nano", *options, "f", columns=80)
        await user.see("Exit|Recover")
        return user

    return nano


@pytest.mark.parametrize(
    ("before", "keys", "after"),
    [
        (None, "one\rtwo\r", b"one\ntwo\n"),
        (b"a\r\nb\r\n", "x\r", b"x\r\na\r\nb\r\n"),
        (b"a\r\nb\n\xff\xfe\0\tend", "é", b"\xc3\xa9a\r\nb\n\xff\xfe\0\tend"),
        (b"1\n2\n3\n", control("k") * 2 + DOWN + control("u"), b"3\n1\n2\n"),
        (b"1\n2\n", DOWN + LEFT + "!", b"1!\n2\n"),
        (
            b"one two\n",
            ESCAPE + "a" + "\x1b[C" * 4 + control("k") + control("e") + control("u"),
            b"twoone \n",
        ),
        (b"a\n", "junk" + ESCAPE + "u" + "ok", b"oka\n"),
        (b"a\n", "b" + ESCAPE + "u" + ESCAPE + "e", b"ba\n"),
        (b"x\nFind me\n", control("w") + "find\r>", b"x\n>Find me\n"),
        (b"a a a a\n", control("\\") + "a\rbb\ryna", b"bb a bb bb\n"),
        (b"1\n2\n3\n", control("_") + "3,2\r!", b"1\n2\n3!\n"),
        (b"", paste("\tif x:\r\t\ty\r"), b"\tif x:\n\t\ty\n"),
    ],
)
async def test_edits_and_changes_no_other_byte(nano, fs, before, keys, after):
    user = await nano(before)
    assert await user.ends(after=keys + SAVE + LEAVE) == 0
    assert await fs.read_file("f") == after


async def test_asks_before_leaving_changes(nano, fs):
    user = await nano(b"old\n")
    await user.see("Modified(.*\n)*Save modified buffer", after="new " + LEAVE)
    await user.see("Cancelled", after=control("c"))
    await user.see("File Name to Write: f", after=LEAVE + "y")
    assert await user.ends(after="\r") == 0
    assert await fs.read_file("f") == b"new old\n"


async def test_a_failed_write_keeps_the_text(nano, fs):
    user = await nano(b"old\n")
    await user.see("Error writing f/x: Not a directory", after="new " + LEAVE + "y/x\r")
    await user.see("Wrote 1 line", after=SAVE)
    assert await fs.read_file("f") == b"new old\n"


async def test_does_not_overwrite_a_change_from_elsewhere_unasked(nano, fs):
    user = await nano(b"old\n")
    await fs.write_file("f", b"theirs\n")
    await user.see("has changed", after="mine " + SAVE)
    await user.see("Exit", after="n")
    assert await fs.read_file("f") == b"theirs\n"


async def test_unsaved_text_outlives_the_terminal(nano, fs):
    user = await nano(b"old\n")
    await user.see("precious old", after="precious ")
    user.terminal.hang_up()
    await user.ends()
    user = await nano(None)
    await user.see("precious old", after="y")
    await user.ends(after=SAVE + LEAVE)
    assert await fs.read_file("f") == b"precious old\n"
    assert await fs.list(".local/state/nano") == {}


async def test_view_changes_nothing(nano):
    user = await nano(b"old\n", "-v")
    assert await user.ends(after="x" + control("k") + LEAVE) == 0


async def test_alt_enter_does_not_empty_the_text(nano, fs):
    user = await nano(b"old\n")
    await user.ends(after=ESCAPE + "\r" + "x" + SAVE + LEAVE)
    assert await fs.read_file("f") == b"\nxold\n"
