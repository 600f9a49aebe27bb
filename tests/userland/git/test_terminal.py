"""Git on a terminal: colour, the pager and the editor."""

from tests.terminal import control, seat  # noqa: F401


async def test_a_long_log_is_paged_in_colour(twin, seat):  # noqa: F811
    await twin.here("for n in 1 2 3 4 5 6; do step f$n; done")
    user = await seat("git", "-C", "repo", "log", columns=80)
    await user.see(r"^commit \w{40} \(HEAD -> main\)")
    assert user.screen.buffer[0][0].fg == "brown"
    assert " f1" not in user.text
    await user.see("^    f1", after="G")
    assert await user.ends(after="q") == 0


async def test_a_short_diff_needs_no_key(twin, seat):  # noqa: F811
    await twin.here("step f; put f changed")
    user = await seat("git", "-C", "repo", "diff")
    assert await user.ends() == 0
    await user.see(r"^\+changed")


async def test_the_message_is_written_in_the_editor(twin, seat):  # noqa: F811
    await twin.here("put f text; git add f")
    user = await seat("git", "-C", "repo", "commit", rows=24, columns=80)
    await user.see("new file:   f")
    assert await user.ends(after="Typed in nano" + control("s") + control("x")) == 0
    assert (await twin.here("git log --format=%B")).out == "Typed in nano\n\n"


async def test_without_a_terminal_no_editor_is_awaited(twin):
    result = await twin.here("put f text; git add f; unset GIT_EDITOR; git commit")
    assert (result.status, "-m or -F" in result.err) == (1, True)
