"""The `Shell` object: what lasts between runs, interruption, limits and messages."""

import asyncio

import pytest

from kernel.files import Capture, SourceFile
from kernel.signals import SIGINT, Killed
from userland.shell import Shell
from userland.shell.syntax.parser import is_incomplete


@pytest.fixture
def session(task):
    """Runs `work(run)` in a task of its own, where `await run(script)` gives output and status."""

    async def session(work):
        output, failures = Capture(), []

        async def program(child):
            shell = Shell(child)

            async def run(script, **keywords):
                start = len(output.value())
                status = await shell.run(script, **keywords)
                return output.value()[start:].decode(), status

            try:
                await work(run, child)
            except AssertionError as failure:
                failures.append(failure)
            return 0

        assert await task.spawn(program, ["bash"], None, {0: SourceFile(), 1: output, 2: output}).wait() == 0
        assert not failures, failures[0]

    return session


async def test_state_lasts_from_one_run_to_the_next(session):
    async def work(run, _):
        await run("mkdir d; cd d; v=1; f() { echo $v; }; shopt -s extglob; false")
        assert await run("echo $?; f; echo ${PWD##*/} ${v/@(1|2)/x}") == ("1\n1\nd x\n", 0)

    await session(work)


async def test_directory_and_environment_hold_for_one_call(session):
    async def work(run, _):
        await run("v=kept")
        assert await run("pwd; printenv v; cd /; w=1", cwd="/tmp", env={"v": "once"}) == ("/tmp\nonce\n", 0)
        assert await run("echo $PWD $(pwd -P) $v $w; printenv v") == ("/home/user /home/user kept 1\n", 1)
        assert await run("echo no", cwd="/nope") == ("bash: /nope: No such file or directory\n", 1)

    await session(work)


@pytest.mark.parametrize(("ending", "status"), [("exit 3", 3), ("set -e; false", 1), (": ${u?} 2>&-", 1)])
async def test_ending_a_run_leaves_the_shell_usable(session, ending, status):
    async def work(run, _):
        output, ended = await run(f"trap 'echo bye' EXIT; f() {{ local l=1; {ending}; }}; f; echo no")
        assert (output.splitlines()[-1], ended) == ("bye", status)
        assert await run('echo "[$l]" ${#FUNCNAME[@]}') == ("[] 0\n", 0)

    await session(work)


@pytest.mark.parametrize("busy", ["while :; do :; done", "sleep 9 | cat", "x=$(sleep 9)", "g 100"])
async def test_an_interrupted_run_is_unwound(session, busy):
    async def work(run, child):
        await run("g() { if (($1)); then g $(($1 - 1)); else sleep 9; fi; }")
        asyncio.get_running_loop().call_later(0.03, child.interrupt, Killed(SIGINT))
        with pytest.raises(Killed):
            await run(f"f() {{ local l=1; for i in 1; do {busy}; done; }}; t=1 f a > out")
        assert await run('sleep 0.01; echo "[$l$t$1]" ${#FUNCNAME[@]}') == ("[] 0\n", 0)
        assert child.kernel.descendants([child]) == [child]

    await session(work)


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("f() { f; }; f", "f: maximum function nesting level exceeded (5000)"),
        ("e='eval \"$e\"'; eval $e", "maximum function nesting level exceeded"),
        ("f() { f | cat; }; f", "subshells are nested more than 1000 levels deep"),
        ("echo {1..99999999999}", "brace expansion: too large"),
        ("{ " * 100 + ":" + "; }" * 100, "nested more than 64 levels deep"),
        ("echo $((" + "(" * 999 + "1" + ")" * 999 + "))", "expression nested too deeply"),
        ("r='a[${!r}]'; a=(1); echo ${!r}", "recursion level exceeded"),
        ("p='${p@P}'; echo ${p@P}", "recursion level exceeded"),
        ("declare -n r='a[r]'; a=(1); echo $r", "recursion level exceeded"),
        ("x=a; for i in {1..40}; do x=$x$x; done", "string too long"),
        ("r='a[$(sleep 1)]'; a=(1); echo ${!r}", "cannot wait"),
        ("if true; then\r\n:\r\nfi\r\n", "CRLF line endings"),
        ("echo a\r\n\r\n", "CRLF line endings"),
    ],
    ids=lambda text: repr(text[:24]),
)
async def test_refusals_say_why(sh, script, message):
    assert message in (await sh(script)).err


async def test_a_syntax_error_points_at_its_place(sh):
    result = await sh("echo a\nif x; then y; done")
    assert (result.out, result.status) == ("a\n", 2)
    assert result.err == (
        "bash: -c: line 2: syntax error near unexpected token `done'\n  if x; then y; done\n                ^\n"
    )


async def test_script_text_cannot_reach_generated_code(sh):
    hostile = "'\"\\\"); import os #{sh}'"
    result = await sh(
        f'for ((i = 0; i < 300; i++)); do x={hostile}$i; case $x in {hostile}*) n=$i; esac; done; echo "$x $n"'
    )
    assert result.out == '"\\"); import os #{sh}299 299\n'


async def test_a_subshell_keeps_its_namespace_to_itself(sh):
    result = await sh(
        "mkdir a b; touch a/f; (bind a b; ls b); x=$(bind a b); bind a b | cat; ls b; bind a b; ls b"
    )
    assert result.out == "f\nf\n"


@pytest.mark.parametrize(
    "text", ["if a; then", "a |", "a &&\n", "'a", "$(a", "cat <<E\nb\n", "a \\\n", "f() {", "a=(1"]
)
def test_unfinished_input_is_incomplete(text):
    assert is_incomplete(text)


@pytest.mark.parametrize("text", ["", "a\n", "a; fi", "cat <<E\nb\nE\n", "a \\\\\n", "# '"])
def test_finished_or_wrong_input_is_not(text):
    assert not is_incomplete(text)


@pytest.mark.parametrize(
    "job", ["sleep 99 >f 2>&1", "{ sleep 99; } >f", "(sleep 99) >f", "g() { sleep 99; }; g >f"]
)
async def test_a_redirected_background_job_does_not_hold_its_parents_pipe(sh, job):
    assert (await sh(f"x=$({job} & echo started); echo $x; pgrep -x sleep >/dev/null")).status == 0
