"""Runs the scripts in `scripts/` and compares their output and status with real Bash's.

A line `#### title` starts each script. Each runs as it normally would, and again with every loop and
function compiled whole from its first turn.
"""

import re
from pathlib import Path

import pytest

from userland.shell.execution import script as running
from userland.shell.execution import steps, substitutions

SCRIPTS = [
    pytest.param(text, id=f"{path.stem}: {title}")
    for path in sorted(Path(__file__).with_name("scripts").glob("*.sh"))
    for title, text in re.findall(r"^#### (.*)\n((?:(?!####).*\n)*)", path.read_text("utf-8"), re.MULTILINE)
]


@pytest.mark.parametrize("script", SCRIPTS)
async def test_agrees_with_bash(script, run, real, task, monkeypatch):
    files, environment = {"case.sh": script}, {"LC_ALL": "C.UTF-8", "PATH": "/usr/bin:/bin"}
    theirs = real("bash", "case.sh", files=files)
    for threshold in (steps.HOT, 1):
        monkeypatch.setattr(steps, "HOT", threshold)
        running.compile_text.cache_clear()
        substitutions._stages.cache_clear()
        await task.fs.mkdir(f"/tmp/{threshold}")
        await task.fs.chdir(f"/tmp/{threshold}")
        ours = await run("bash", "case.sh", files=files, env=environment)
        assert (ours.out, ours.status) == (theirs.out, theirs.status), ours.err
        assert bool(ours.err) == bool(theirs.err), (ours.err, theirs.err)
