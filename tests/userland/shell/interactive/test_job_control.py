"""Ctrl-C, Ctrl-Z, fg and bg."""

import pytest

from kernel.terminal import Mode
from tests.terminal import READY, control


async def start(user, line):
    """Run a line that prints `go` and then blocks."""
    await user.see("^go$", after=line + "\r")


async def press(user, letter):
    prompts = user.output.count(READY)
    user.type(control(letter))
    await user.until(lambda: user.output.count(READY) > prompts)


@pytest.mark.parametrize(
    "command",
    [
        "sleep 99",
        "while :; do :; done",
        "while :; do sleep 9; done",
        "x=$(sleep 99)",
        "read x",
        "cat | cat",
        "(cat)",
    ],
)
async def test_ctrl_c_abandons_the_line(user, system, command):
    await start(user, f"echo go; {command}; after=1")
    await press(user, "c")
    assert await user.enter("echo $? $after") == "130\n"
    assert list(system.kernel.tasks.values()) == [user.task]


async def test_stop_and_continue(user):
    await start(user, "echo go; cat | cat")
    await press(user, "z")
    assert "[1]+  Stopped                 cat | cat" in user.text
    assert await user.enter("echo $?") == "148\n"
    await user.see(r"fg\ncat \| cat$", after="fg\r")
    await user.see("^back\nback$", after="back\r")
    await press(user, "d")
    assert await user.enter("jobs") == ""


async def test_bg_and_notices(user):
    await start(user, "echo go; sleep 0.2")
    await press(user, "z")
    assert await user.enter("bg") == "[1]+ sleep 0.2 &\n"
    await user.enter("sleep 0.25")
    assert "[1]+  Done                    sleep 0.2" in user.text


@pytest.mark.parametrize("command", ["cat", "nano", "bash"])
async def test_a_background_job_cannot_take_the_keys(user, command):
    await user.enter(f"{command} & sleep 0.05")
    assert f"Stopped                 {command}" in user.text
    assert await user.enter("echo mine") == "mine\n"


async def test_full_screen_programs_suspend(user, fs):
    await user.see("Exit", after="nano f\r")
    await user.see("kept", after="kept")
    await press(user, "z")
    assert await user.enter("echo between") == "between\n"
    await user.see("^kept(.*\n)*.*Exit", after="fg\r")
    user.type(control("s"))
    await press(user, "x")
    assert await fs.read_file("f") == b"kept"


async def test_ctrl_z_does_not_hang_a_substitution(user):
    await start(user, "echo go; echo $(sleep 0.1; echo end)")
    await user.see("end\n~", after=control("z"))


async def test_warns_before_leaving_stopped_jobs(user, system):
    await start(user, "echo go; sleep 99")
    await press(user, "z")
    assert "There are stopped jobs." in await user.enter("exit")
    await user.ends(after="exit\r")
    await user.until(lambda: not system.kernel.tasks)
    assert user.terminal.mode == Mode()


async def test_a_shell_inside_a_shell(user):
    await user.enter("bash")
    await start(user, "echo go; sleep 99")
    await press(user, "c")
    assert await user.enter("echo $SHLVL") == "2\n"
    await user.enter("exit")
    assert await user.enter("echo $SHLVL") == "1\n"


async def test_kill_ends_a_stopped_job(user):
    await start(user, "echo go; sleep 99")
    await press(user, "z")
    await user.enter("kill %1; sleep 0.01")
    assert "Terminated              sleep 99" in user.text


async def test_a_pager_ends_an_endless_pipeline(user):
    await user.see("^y\n:", after="yes | less\r")
    user.type("G")
    user.type(control("c"))
    await user.enter("q")
    assert await user.enter("echo back") == "back\n"


async def test_ctrl_c_ends_a_completion_that_hangs(user):
    await user.enter("f() { echo; echo go; sleep 99; }; complete -F f x")
    await user.see("^go$", after="x \t")
    await press(user, "c")
    assert await user.enter("echo back") == "back\n"
