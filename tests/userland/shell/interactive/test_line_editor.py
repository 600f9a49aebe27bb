"""Typing at the prompt."""

import asyncio
import errno

from kernel.errors import error
from tests.terminal import ESCAPE, LEFT, READY, RIGHT, UP, control, paste


async def test_runs_a_command_and_marks_its_parts(user):
    assert await user.enter("echo hello; (exit 3)") == "hello\n"
    assert user.rows[:3] == ["~ $ echo hello; (exit 3)", "hello", "~ $"]
    assert b"\x1b]133;D;3\x07" in user.output
    assert b"\x1b]7;file://pinion/home/user\x07" in user.output
    assert await user.ends(after=control("d")) == 3


async def test_emacs_keys(user):
    keys = "cho one two" + control("w") + control("a") + "e" + control("e") + "é" + LEFT + control("y")
    assert await user.enter(keys) == "one twoé\n"
    assert await user.enter("echo " + ESCAPE + ".!") == "twoé!\n"


async def test_vi_keys(user):
    await user.enter("set -o vi")
    assert await user.enter("echo one two" + ESCAPE + "bcwthree") == "one three\n"
    assert await user.enter(ESCAPE + "kA four") == "one three four\n"


async def test_continuation_lines(user):
    await user.see(r"^> do$", after="for x in 1 2\rdo\r")
    assert await user.enter("echo $x; done") == "1\n2\n"
    assert await user.enter("cat <<END\r\ta 'b\rEND") == "\ta 'b\n"
    assert await user.enter("echo a\\\rb") == "ab\n"


async def test_a_paste_waits_for_enter(user):
    await user.see("^> echo two", after=paste("echo one\recho two\r"))
    assert "\none" not in user.text
    assert await user.enter("") == "one\ntwo\n"


async def test_keys_typed_ahead_reach_whoever_reads_next(user):
    await user.see("^got a b\n(.*\n)*third$", after="read x; echo got $x\ra b\rcat >f\rthird\r\x04cat f\r")
    await user.until(lambda: user.output.count(READY) == 4)
    await user.see("^late$", after="sleep 0.05\r" + "echo late\r")


async def test_ctrl_c_drops_the_line(user):
    await user.see(r"^~ \$ echo no\^C\n~ \$", after="echo no" + control("c"))
    assert await user.enter("echo $?") == "130\n"


async def test_output_with_no_newline_is_not_overwritten(user):
    await user.enter("printf unfinished")
    assert user.rows[1:3] == ["unfinished", "~ $"]


async def test_a_long_line_wraps_and_follows_a_resize(user):
    await user.see("x{51}\nx{19}$", after="echo " + "x" * 70)
    user.resize(16, 80)
    await user.see(r"\A~ \$ echo x{70}\Z")


async def test_search_and_suggestions(user):
    for word in ("apple", "banana", "apricot"):
        await user.enter(f"echo {word}")
    await user.see("reverse-i-search.`ap': echo apricot", after=control("r") + "ap")
    assert await user.enter(control("r")) == "apple\n"
    await user.see(r"\$ echo banana\Z", after="echo b")
    assert await user.enter(RIGHT + "s") == "bananas\n"
    await user.see(r"\$ echo bananas\Z", after="echo b")
    assert await user.enter("") == "b\n"
    assert user.text.endswith("$ echo b\nb\n~ $")


async def test_highlighting(user):
    await user.see("done", after='echo "a $b"; nope done')
    colours = [user.screen.buffer[0][column].fg for column in (4, 10, 12, 17, 22)]
    assert colours == ["green", "brown", "cyan", "red", "default"]


async def test_terminals_share_the_history_file(user, seat, fs):
    other = await seat("bash", "-l")
    await other.until(lambda: READY in other.output)
    await user.enter("echo 'one\rtwo'")
    await other.enter("echo other")
    await user.enter(" echo secret")
    user.terminal.hang_up()
    later = await seat("bash", "-l")
    await later.until(lambda: READY in later.output)
    assert await later.enter("history") == "    1  echo 'one\ntwo'\n    2  echo other\n    3  history\n"
    assert (await fs.stat(".bash_history")).mode & 0o777 == 0o600


async def test_a_long_history_file_is_shortened(seat, fs):
    await fs.write_file(".bash_history", b"echo 1\necho 2\necho 3\n")
    user = await seat("bash", "-l", env={"HISTFILESIZE": "2"})
    await user.see("echo 3", after=UP)
    assert await fs.read_file(".bash_history") == b"echo 2\necho 3\n"


async def test_start_up_files_and_prompts(seat, fs):
    await fs.write_file(
        "rc", rb"PROMPT_COMMAND='n=$((n+1))'; PS1='top\n\[\e[31m\]$n:$?:\W\[\e[m\]> '; PS2='... '"
    )
    await fs.mkdir("$(echo no)")
    user = await seat("bash", "--rcfile", "rc")
    await user.see(r"\Atop\n1:0:~>")
    await user.see(r"^\.\.\. false\ntop\n2:1:\$\(echo no\)>", after="cd '$'* &&\rfalse\r")


async def test_errors_do_not_end_the_shell(user):
    assert "syntax error" in await user.enter("fi")
    assert "unbound variable" in await user.enter("set -u; echo $none")
    await user.enter("PS1='${'; kill $$; kill -QUIT $$")
    assert await user.enter("echo alive") == "alive\n"


async def test_hints(user, fs):
    await fs.write_file("job.sh", b"")
    assert await user.enter("gerp x") == "bash: gerp: command not found\nDid you mean grep?\n"
    assert "Try nano" in await user.enter("vim")
    assert "chmod +x job.sh; ./job.sh" in await user.enter("job.sh")


async def test_no_prompt_before_the_flush_and_its_failure_is_shown(user, system, monkeypatch):
    flushing = asyncio.Event()

    async def sync():
        await flushing.wait()
        raise error(errno.ENOSPC)

    monkeypatch.setattr(system.kernel, "sync", sync)
    await user.see("^written$", after="echo x >f; echo written\r")
    assert user.output.count(READY) == 1
    flushing.set()
    await user.see(r"have not been saved: No spa(.*\n)+~ \$")
