"""Each script gives the same output, statuses and object ids as under real git, and leaves a sound repository."""

from pathlib import Path

import pytest

from tests.userland.git.twin import Twin

SCRIPTS = sorted(Path(__file__).with_name("scripts").glob("*.sh"))


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: path.stem)
async def test_script(fs, sh, real, tmp_path, script):
    twin = Twin(fs, sh, real, tmp_path)
    await twin.agree(script.read_text())
    await twin.check_with_fsck()
