"""How `bash` and `sh` are invoked."""

import pytest


@pytest.mark.parametrize(
    "arguments",
    [
        ["-c", "echo $0 $# $1", "name", "a"],
        ["-euo", "pipefail", "-c", "false | true; echo no"],
        ["--norc", "--noprofile", "--posix", "-c", "shopt -o posix"],
        ["+B", "-c", "echo {a,b}"],
        ["--", "script", "-x"],
        ["-n", "script"],
        ["-c"],
        ["--nonsense"],
        ["."],
    ],
    ids=" ".join,
)
async def test_invocation(same, arguments):
    await same("bash", *arguments, files={"script": 'echo "$0" "$@"\n'})


async def test_commands_on_standard_input_can_read_the_lines_after_them(same):
    long_function = "f() {\n" + "  n=$((n + 1))\n" * 3000 + "}\n"
    await same(
        "bash", stdin=long_function + "read -r line\nsome data\nf; echo $n $line $LINENO\nfalse\n\n# end\n"
    )


async def test_bash_env_is_read_first(same):
    await same("bash", "-c", "greet", env={"BASH_ENV": "./start"}, files={"start": "greet() { echo hi; }\n"})


async def test_an_exported_function_cannot_carry_commands(run):
    result = await run("bash", "-c", "type -t f", env={"BASH_FUNC_f%%": "() { :; }; echo injected"})
    assert (result.out, result.status) == ("", 1)


async def test_version_and_help(run):
    assert (await run("bash", "--version")).out.startswith("GNU bash, version 5.2")
    assert "--rcfile" in (await run("sh", "--help")).out
