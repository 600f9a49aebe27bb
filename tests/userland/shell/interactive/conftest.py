import pytest

from tests.terminal import seat

__all__ = ["seat"]


@pytest.fixture
async def user(seat):
    """Someone at a login shell's first prompt."""
    user = await seat("bash", "-l", rows=16)
    await user.see(r"^~ \$")
    return user


@pytest.fixture
def same_when_typed(run, real):
    """Asserts that `bash -i` prints what the real one does, which is kept away from any real terminal."""

    async def compare(typed):
        keywords = {"stdin": typed + "\n", "env": {"HISTFILE": "/dev/null"}}
        ours = await run("bash", "--norc", "-i", **keywords)
        assert ours.out == real("setsid", "-w", "bash", "--norc", "-i", **keywords).out

    return compare
