"""less, more and watch on a terminal of 10 rows and 60 columns."""

import pytest

from kernel.files import APPEND
from kernel.pipe import make_pipe
from kernel.terminal import Mode
from tests.terminal import DOWN, RIGHT, control

LINES = "".join(f"line {number}\n" for number in range(1, 20001)).encode()


@pytest.fixture
async def pager(seat, fs):
    await fs.write_file("long", LINES)
    user = await seat("less", "long")
    await user.see(r"\Aline 1\n(.*\n)*line 9\nlong\Z")
    return user


async def test_moves(pager):
    for keys, top in [
        (" ", 10),
        ("j" + DOWN, 12),
        ("3k", 9),
        ("d", 13),
        ("b", 4),
        ("15000g", 15000),
        ("g", 1),
    ]:
        await pager.see(rf"\Aline {top}\n", after=keys)
    await pager.see(r"\Aline 19992\n(.*\n)*\(END\)", after="G ")
    await pager.see("long lines 19992-20000 100%", after="=")
    assert await pager.ends(after="q") == 0
    assert pager.terminal.mode == Mode()


async def test_searches_both_ways(pager):
    await pager.see(r"\Aline 777\n", after="/7{3}$\r")
    assert pager.screen.buffer[0][5].reverse
    await pager.see(r"\Aline 1777\n", after="n")
    await pager.see(r"\Aline 19999\n", after="/19999\r")
    await pager.see(r"\Aline 2\n", after="?e 2$\r")
    await pager.see("Pattern not found", after="/absent\r")
    await pager.see("Unmatched", after="/(\r")


async def test_redraws_on_resize(pager):
    pager.resize(4, 60)
    await pager.see(r"\Aline 1\nline 2\nline 3\nlong\Z")


async def test_shows_any_bytes_without_obeying_them(seat, fs):
    await fs.write_file("odd", b"\x1b[31mred\x1b[m \x1b]0;title\x07 \xff\tx\r\n" + b"ab" * 40 + b"END\n")
    user = await seat("less", "-R", "odd")
    await user.see(r"\Ared ESC\]0;title\^G <FF> +x\n(ab){30}\n(ab){10}END\n~")
    assert user.screen.buffer[0][0].fg == "red"
    await user.see(r"^(ab){25}END\n~", after="-S" + RIGHT)


async def test_reads_a_pipe_as_it_comes_and_quits_while_it_is_quiet(seat):
    reader, writer = make_pipe()
    user = await seat("less", stdin=reader)
    await writer.write(b"first\n")
    await user.see(r"\Afirst$")
    await writer.write(b"second\n")
    await user.see(r"\Afirst\nsecond$")
    assert await user.ends(after="q") == 0


async def test_follows_a_growing_file(pager, fs):
    await pager.see("Waiting for data", after="F")
    with await fs.open("long", APPEND) as file:
        await file.write(b"appended\n")
    await pager.see("^appended$")
    await pager.see(r"^\(END\)", after=control("c"))


async def test_several_files(seat, fs):
    await fs.write_file("a", b"first\n")
    await fs.write_file("b", b"second\n")
    user = await seat("less", "-N", "a", "b")
    await user.see(r"\A +1 second(.*\n)*b \(file 2 of 2\)", after=":n")
    await user.see("No next file", after=":n")


async def test_more_prints_a_short_file_and_stops_in_a_long_one(seat, fs):
    await fs.write_file("short", b"only\n")
    user = await seat("more", "short")
    assert (await user.ends(), user.text) == (0, "only")
    await fs.write_file("long", LINES[:103])
    user = await seat("more", "long")
    await user.see("--More--", after="j")
    assert await user.ends(after=" ") == 0
    assert user.text.endswith("line 14")


async def test_copies_to_a_pipe(run):
    assert (await run("less", stdin=b"\xff\x1b")).stdout == b"\xff\x1b"


async def test_watch_shows_each_run(seat, fs):
    await fs.write_file("state", b"before\n")
    user = await seat("watch", "-n", "0.1", "-x", "cat", "state")
    await user.see(r"\AEvery 0.1s: cat state.*\n\nbefore")
    await fs.write_file("state", b"after\n")
    await user.see("^after")
    assert await user.ends(after=control("c")) == 130
    assert user.terminal.mode == Mode()
