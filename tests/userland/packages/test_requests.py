"""Requirements files, paths, hashes and settings."""

import pytest

from tests.servers.index import make_wheel


@pytest.fixture(autouse=True)
def _projects(index):
    for name in "abc":
        index.publish(name, "1")
        index.publish(name, "2")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
async def test_requirements_files(pip, frozen, encoding):
    text = (
        "# café\r\n\r\na \\\r\n  <2  # old\r\n-r sub/more.txt\r\nabsent; python_version < '3'\r\nc==${WHICH}"
    )
    files = {
        "r.txt": text.encode(encoding),
        "sub/more.txt": "b\n-c limits.txt\n",
        "sub/limits.txt": "b<2\nabsent==1",
    }
    await pip("install -r r.txt", files=files, env={"WHICH": "2"})
    assert await frozen() == ["a==1", "b==1", "c==2"]
    await pip("uninstall -y -r r.txt", env={"WHICH": "2"})
    assert await frozen() == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"a\nb=1\n", "Invalid requirement: 'b=1'"),
        (b"a\n--wat\n", "unrecognized option '--wat' (from line 2 of /home/user/r.txt)"),
        (b"-r r.txt", "includes itself"),
        (b"-r gone.txt", "gone.txt does not exist"),
        (b"# caf\xe9\n", "save it as UTF-8"),
        (b"a --hash=md5:00", "A --hash is sha256"),
        (b"-i 'open", "No closing quotation"),
        (b"./gone", "/home/user/gone does not exist"),
        (b".", "neither 'setup.py' nor 'pyproject.toml'"),
        (b"-e a", "not a directory"),
        (b"a @ http://[", "ERROR: "),
        (b"a; " + b"(" * 5000, "Invalid requirement"),
    ],
)
async def test_bad_files(pip, frozen, text, message):
    assert message in (await pip("install -r r.txt", 1, files={"r.txt": text})).err
    assert await frozen() == []


async def test_hashes(index, pip, frozen):
    needy = index.publish("needy", "1", "a==1")
    line = f"needy==1 \\\n --hash=sha256:{'0' * 64} \\\n --hash=sha256:{needy.sha256}\n"
    right = index.files["a-1-py3-none-any.whl"].sha256
    assert f"--hash=sha256:{right}" in (await pip("install -r r", 1, files={"r": line})).err
    said = (await pip("install -r r", 1, files={"r": f"{line}a==1 --hash=sha256:{'1' * 64}"})).err
    assert f"Got sha256:{right}" in said
    assert "Hashes are required" in (await pip("install --require-hashes a==1", 1)).err
    assert await frozen() == []
    await pip("install -r r", files={"r": f"{line}a==1 --hash=sha256:{right}"})
    assert await frozen() == ["a==1", "needy==1"]


async def test_the_indexes_own_hash_is_checked(index, pip, frozen):
    index.files["a-2-py3-none-any.whl"].data = make_wheel("a", "2", files={"other.py": ""})[1]
    assert "does not match its hash" in (await pip("install a b", 1)).err
    assert (
        "does not match its hash"
        in (await pip(f"install {index.origin}/files/b-1-py3-none-any.whl#sha256=0", 1)).err
    )
    assert await frozen() == []


async def test_local_wheels_and_freeze_round_trip(index, pip, frozen):
    filename, data = make_wheel("mine", "1", "a; extra == 'x'", fields="Provides-Extra: x\n")
    index.publish("user", "1", "mine")
    await pip(f"install user 'my dir/{filename}[x]'", files={f"my dir/{filename}": data})
    listed = (await pip("freeze")).out
    assert f"a==2\nmine @ file:///home/user/my%20dir/{filename}#sha256=" in listed
    await pip("uninstall -y a mine user")
    await pip("install -r r", files={"r": listed})
    assert await frozen() == ["a==2", "mine==1", "user==1"]


async def test_saved_wheels_install_with_no_index(index, pip, frozen):
    index.publish("needy", "1", "a")
    await pip("download -d saved needy")
    index.requests.clear()
    await pip("install --no-index -f saved needy")
    assert (await frozen(), index.requests) == (["a==2", "needy==1"], [])


async def test_dependency_groups(pip, frozen):
    groups = '[dependency-groups]\ntest = ["a<2"]\ndev = ["b", {include-group = "test"}]'
    await pip("install --group dev", files={"pyproject.toml": groups})
    assert await frozen() == ["a==1", "b==2"]
    assert "cannot be read" in (await pip("install --group none", 1)).err


async def test_settings_come_from_file_then_environment_then_words(index, pip):
    files = {".config/pip/pip.conf": f"[global]\nindex_url = {index.origin}/wrong\n"}
    await pip("index versions a", 1, files=files)
    await pip("--isolated index versions a")
    await pip("index versions a", env={"PIP_INDEX_URL": index.url})
    await pip("index versions a", 1, env={"PIP_INDEX_URL": index.url, "PIP_NO_INDEX": "1"})
    shown = await pip(f"index versions a -i {index.url}/", env={"PIP_INDEX_URL": f"{index.origin}/wrong"})
    assert shown.out == "a (2)\nAvailable versions: 2, 1\n"


async def test_usage(pip):
    assert "--no-deps" in (await pip("install -h")).out
    assert "uninstall" in (await pip("")).out
    assert "(python 3.14)" in (await pip("--version")).out
    assert "unrecognized option" in (await pip("install --wat a", 2)).err
    assert 'unknown command "wat"' in (await pip("wat", 1)).err
    assert "at least one requirement" in (await pip("install", 1)).err
