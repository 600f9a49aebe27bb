"""Virtual environments and the user's base directory."""

import pytest


@pytest.fixture(autouse=True)
def _projects(index):
    index.publish("a", "1", scripts="a = a:main")
    index.publish("b", "1")


async def test_an_environment_has_its_own_packages(sh, fs):
    script = """
        pip -q install b; venv env; env/bin/pip -q install a; PS1='$ '; path=$PATH
        source env/bin/activate; source env/bin/activate
        pip freeze; which a python; echo "${PS1@P}"
        deactivate; pip freeze; [ "$PATH$PS1${VIRTUAL_ENV-}" = "$path$ " ]
    """
    result = await sh(script)
    assert result.out == "a==1\n/home/user/env/bin/a\n/home/user/env/bin/python\n(env) $ \nb==1\n"
    assert (result.err, result.status) == ("", 0)
    assert (await fs.read_file("env/bin/a")).startswith(b"#!/home/user/env/bin/python\n")
    assert await fs.readlink("env/bin/python") == "/usr/bin/python"


async def test_an_awkward_name_stays_text(run, sh):
    name = "my '$(touch x)' env"
    await run("venv", name)
    result = await sh('. "$NAME/bin/activate"; pip -q install a; echo "${PS1@P}"; ls', env={"NAME": name})
    assert result.out == f"({name}) \n{name}\n"


async def test_seeing_the_users_packages_does_not_change_them(sh):
    result = await sh("""
        pip -q install b; venv --system-site-packages env; . env/bin/activate
        pip -q install a b; pip freeze --local; pip -q uninstall -y a b; pip freeze
    """)
    assert result.out == "a==1\nb==1\n"
    assert "outside this environment" in result.err


async def test_another_user_base_sees_what_its_pth_files_add(sh):
    line = "import site; site.addsitedir('/home/user/.local/lib/python3.14/site-packages')\n"
    script = "pip -q install b; export PYTHONUSERBASE=~/own; pip -q install a; pip freeze; ls own/bin"
    result = await sh(script, files={"own/lib/python3.14/site-packages/user.pth": line})
    assert result.out == "a==1\nb==1\na\n"
    assert "not on PATH" in result.err


async def test_clear_empties_only_an_environment(sh):
    result = await sh(
        "venv env; env/bin/pip -q install a; venv --clear env; env/bin/pip freeze; venv --clear .; ls"
    )
    assert result.out == "env\n"
    assert "not a virtual environment" in result.err
