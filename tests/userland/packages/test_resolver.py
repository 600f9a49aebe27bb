"""Which versions pip chooses, and what it says when there are none."""

import json
import re
import sys
from hashlib import sha256

import pytest

from tests.servers.index import PYTEST, make_wheel, real_files, zipped
from tests.servers.pages import PageServer
from userland.packages.target import PLATFORM

LINUX, WASM = "cp314-cp314-manylinux_2_28_x86_64", f"cp314-cp314-{PLATFORM}"


@pytest.mark.parametrize("modern", [True, False])
async def test_real_wheels(index, pip, frozen, modern):
    index.modern = modern
    for filename, data in real_files(*PYTEST).items():
        index.add(filename, data)
    await pip("install pytest")
    assert sorted(map(str.lower, await frozen())) == sorted(PYTEST)
    assert (await pip("check")).out == "No broken requirements found.\n"
    assert len(index.requests) == len(set(index.requests))
    index.requests.clear()
    assert "Requirement already satisfied: pytest" in (await pip("install pytest")).out
    assert index.requests == []


@pytest.mark.parametrize(
    "words",
    ["app", "app core<2", "app[fast]", "app[fast,docs] util==1.0", "tool app", "app==1.0 --no-deps", "--pre core",
     "core>=3.0a1", "app[fast]==2.0 core==1.0", "core==2.5", "core!=2.0", "Core~=1.0", "app[none]", "loop-a", "absent"],
)  # fmt: skip
async def test_choices_match_real_pip(index, run, real, words):
    extras = "Provides-Extra: fast\nProvides-Extra: docs\n"
    index.publish("app", "1.0", "core", "util; extra == 'fast'", fields=extras)
    index.publish(
        "app", "2.0", "core>=2", "util[more]; extra == 'fast'", "tool; extra == 'docs'", fields=extras
    )
    for version in ("1.0", "2.0", "3.0a1"):
        index.publish("core", version)
    index.publish("core", "2.5", yanked="broken")
    index.publish("core", "2.6", requires_python=">=4")
    index.publish("util", "1.0", fields="Provides-Extra: more\n")
    index.publish("util", "2.0", "loop-a; extra == 'more'", fields="Provides-Extra: more\n")
    index.publish("tool", "1.0", "core<2", "absent; sys_platform == 'win32'")
    index.publish("loop-a", "1.0", "loop_b")
    index.publish("loop-b", "1.0", "Loop.A")
    arguments = ["install", "--dry-run", "-I", "-i", index.url, *words.split()]
    ours = await run("pip", *arguments)
    alone = {"PIP_CONFIG_FILE": "/dev/null", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
    theirs = real(sys.executable, "-m", "pip", *arguments, env=alone)
    chosen = [sorted(" ".join(re.findall("Would install (.*)", each.out)).split()) for each in (ours, theirs)]
    assert (chosen[0], ours.status) == (chosen[1], theirs.status)


async def test_markers_are_the_sandboxes(index, pip, frozen):
    here = "sys_platform == 'emscripten' and python_version == '3.14' and platform_machine == 'wasm32'"
    index.publish("a", "1", f"b; {here}", "absent; sys_platform == 'linux' or python_version < '3.12'")
    index.publish("b", "1")
    await pip("install a \"absent; os_name == 'nt'\"")
    assert await frozen() == ["a==1", "b==1"]


async def test_upgrades(index, pip, frozen):
    index.publish("a", "1", "b")
    index.publish("b", "1")
    await pip("install a")
    index.publish("a", "2", "b")
    index.publish("b", "2")
    await pip("install a")
    assert await frozen() == ["a==1", "b==1"]
    assert (await pip("list --outdated")).out.split("\n")[2].split() == ["a", "1", "2", "wheel"]
    await pip("install -U a")
    assert await frozen() == ["a==2", "b==1"]
    await pip("install -U --upgrade-strategy eager a")
    assert await frozen() == ["a==2", "b==2"]
    assert "Successfully" not in (await pip("install -U a pip")).out
    assert "Successfully installed a-2 b-2" in (await pip("install --force-reinstall a")).out
    await pip("install 'a<2'")
    assert await frozen() == ["a==1", "b==2"]


async def test_breaking_another_package_is_reported(index, pip):
    index.publish("a", "1", "b<2")
    index.publish("b", "1")
    index.publish("b", "2")
    await pip("install a")
    assert "a 1 has requirement b<2, but you have b 2." in (await pip("install -U b")).err
    await pip("uninstall -y b")
    assert (await pip("check", 1)).out == "a 1 requires b, which is not installed.\n"


async def test_requires_python_that_only_the_metadata_has(index, pip, frozen):
    index.publish("a", "1")
    index.publish("a", "2", fields="Requires-Python: <3.14\n")
    index.publish("a", "3", "not a requirement!")
    assert "a 2 requires Python <3.14, and this is 3.14.2" in (await pip("install a>1", 1)).err
    await pip("install a")
    assert await frozen() == ["a==1"]


async def test_explanations(index, pip):
    index.publish("native", "1", tag=LINUX)
    index.publish("a", "1", "native")
    index.publish("b", "1", "c==1")
    index.publish("c", "1", yanked="leaks")
    index.publish("c", "2")
    said = (await pip("install a", 1)).err
    assert "requirement native (from a 1)" in said
    assert "native 1 has compiled code, and no wheel for WebAssembly" in said
    said = (await pip("install b c==2", 1)).err
    assert "The user requested c==2" in said
    assert "b 1 depends on c==1" in said
    assert "c 1 is yanked" in (await pip("install c<2", 1)).err
    assert "c 1 is a yanked version: leaks" in (await pip("install b")).err


async def test_backtracking_through_many_versions_downloads_only_metadata(index, pip, frozen):
    for version in range(1, 40):
        index.publish("a", str(version), f"b=={version}")
        index.publish("b", str(version))
    await pip("install a b<3")
    assert await frozen() == ["a==2", "b==2"]
    assert sum(path.endswith(".whl") for path in index.requests) == 2


async def test_a_wheel_for_webassembly_beats_pure_python_and_newer_source(index, pip, fs):
    index.publish("a", "1", files={"pure.py": ""})
    index.publish("a", "1", files={"fast.so": ""}, tag=WASM)
    index.publish("a", "2", tag=LINUX)
    index.add("a-2.tar.gz", b"")
    assert "a 2 has no wheel for WebAssembly; using 1" in (await pip("install a -t out")).err
    assert list(await fs.list("out")) == ["a-1.dist-info", "fast.so"]


async def test_pyodides_distribution_is_a_second_source(index, task, pip, frozen, fs):
    filename, wheel = make_wheel("core", "1", tag=WASM)
    library = zipped({"libgeo.so": "shared"})

    def entry(filename, data, kind, *depends):
        return {
            "file_name": filename,
            "sha256": sha256(data).hexdigest(),
            "package_type": kind,
            "depends": depends,
        }

    packages = {
        "core": entry(filename, wheel, "package", "libgeo"),
        "libgeo": entry("g.zip", library, "shared_library"),
    }
    pages = {
        "/pyodide-lock.json": json.dumps({"packages": packages}).encode(),
        f"/{filename}": wheel,
        "/g.zip": library,
    }
    index.publish("plain", "1")
    for version in "12":
        index.publish("app", version, f"core=={version}")
        index.publish("core", version, tag=LINUX)
        index.add(f"core-{version}.tar.gz", b"")
    with PageServer(pages) as pyodide:
        task.network.origins = frozenset([pyodide.origin])
        await pip(f"install --pyodide-url {pyodide.origin} plain")
        assert pyodide.requests == []
        await pip(f"install --pyodide-url {pyodide.origin} app")
    assert await frozen() == ["app==1", "core==1", "plain==1"]
    assert await fs.read_file(".local/lib/python3.14/site-packages/libgeo.so") == b"shared"
