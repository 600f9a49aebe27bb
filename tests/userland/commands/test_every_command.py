import pytest

from tests import manual
from userland import commands

# These read their own options in the sandbox, so the browser tests cover them.
SANDBOXED = {"python", "python3", "python3.14", "sqlite3"}
DECLARED = {
    name: commands.load(place).command for name, place in commands.registry().items() if name not in SANDBOXED
}


def test_the_manual_is_current():
    assert manual.PAGE.read_text() == manual.generate(), "run: python -m tests.manual"


@pytest.mark.parametrize("name", sorted(DECLARED.keys() - {"test"}))  # To `test`, --help is just a string.
async def test_it_has_help(run, name):
    result = await run(name, "--help")
    assert (result.status, result.err) == (0, "")
    assert result.out.lower().startswith("usage: ")


@pytest.mark.parametrize("name", sorted(name for name, command in DECLARED.items() if not command.raw))
async def test_it_rejects_an_option_that_it_lacks(run, name):
    result = await run(name, "--no-such-option")
    assert result.status != 0
    assert "no-such-option" in result.err
