"""Each script gives the same output, statuses and object ids as under real git, and leaves a sound repository."""

from pathlib import Path

import pytest

from tests.userland.git import generated

SCRIPTS = sorted(Path(__file__).with_name("scripts").glob("*.sh"))


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: path.stem)
async def test_script(twin, script):
    await twin.agree(script.read_text())
    await twin.check_with_fsck()


@pytest.mark.parametrize("kind", ["graph", "edits", "work"])
@pytest.mark.parametrize("seed", [25, 39, 59])
async def test_generated_script(twin, kind, seed):
    await twin.agree(getattr(generated, kind)(seed))
