"""ls against GNU's."""

import pytest

from kernel.runtimes import launch
from kernel.terminal import Terminal
from tests.userland.twins import cases


@cases("""
    ls && ls -a && ls -A && ls -r && ls -F && ls -p && ls --file-type && ls -d && ls -d d e a
    ls a d missing e && ls to-d && ls -F to-d && ls -d to-d/ && ls broken && ls -L broken && ls -HF to-d
    ls -R && ls -R d/ e && ls -RL d && ls -Ra d
    ls -t && ls -tr && ls -X && ls -v && ls -S a b.txt empty && ls --sort=width
        && ls --group-directories-first
    ls -C && ls -x && ls -m && ls -Cw 20 && ls -xw 31 && ls -mw 25 && ls -Cw 0 && ls -CF -w 44 -T 4
        && ls -Cw 1
    ls -l a b.txt to-a broken && ls -lF to-d run.sh && ls -go a && ls -lh 'two words' && ls -lL to-a
        && ls -l e
    ls -l --full-time a && ls -l --time-style=iso a && ls -l --time-style=+%s a && ls -lu a
    ls -s a 'two words' && ls -sh a empty && ls -l --block-size=K a && ls -l d/sub
    ls -Q && ls -b && ls -C --quoting-style=shell-escape && ls --quoting-style=shell-always && ls --zero
    ls -I '*.*' && ls --hide='?' && ls -A --hide='?' && ls --color=always && ls -l --color to-d a
""")
async def test_matches_gnu(twins, command):
    await twins.check(command)


@pytest.mark.parametrize("width", [10, 23, 40, 57, 80])
async def test_columns_of_awkward_names(twins, width):
    await twins.plant({f"e/{'n' * (index * 7 % 11)}{index}": b"" for index in range(40)})
    await twins.plant({"e/日本語": b"", "e/it's": b"", "e/new\nline": b""})
    await twins.check(f"ls -Cq -w {width} e && ls -x --quoting-style=shell-escape -w {width} e")


async def test_colours(twins):
    env = {"LS_COLORS": "or=31:*.txt=35", "TERM": "xterm"}
    for argv in (["ls", "--color", "-CF"], ["ls", "--color", "-go", "to-d", "broken", "run.sh"]):
        assert (await twins.run(*argv, env=env)).out == twins.real(*argv, env=env).out


async def test_a_terminal_gets_columns_and_quotes(twins, task):
    terminal = Terminal(task.kernel, 9, columns=40)
    with terminal.open() as screen:
        await (await launch(task, ["ls"], fds={1: screen, 2: screen})).wait()
        shown = await terminal.read_output()
    assert shown.replace(b"\r", b"") == twins.real("ls", "-Cw40", "--quoting-style=shell-escape").stdout


async def test_bad_values(twins):
    await twins.check("ls --sort=odd && ls -w x && ls --color=maybe && ls -y", messages=False)
