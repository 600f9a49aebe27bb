"""pkg, against a local registry. The programs are shell scripts, so that they run on CPython."""

import json

import pytest

from kernel.network import Policy
from tests.servers.index import zipped
from tests.servers.npm import NpmServer, tarball
from userland.pkg.manifest import hash_of

SNAPSHOT = "find .local ! -type d -printf '%p %l %s\\n' | sort; ls -A .local/lib/pkg/.versions"


def says(word):
    return f"#!/bin/sh\necho {word}\n"


@pytest.fixture
def registry(task):
    with NpmServer() as server:
        task.network = Policy(frozenset([server.origin]))
        task.env = {**task.env, "NPM_CONFIG_REGISTRY": server.origin, "R": server.origin}
        server.publish("@s/tool", "1.0.0", {"a": says(1)}, bin={"tool": "./a", "old": "a"})
        server.publish("@s/tool", "2.0.0", {"b": says(2)}, bin="b")
        yield server


async def test_install_upgrade_list_and_remove(sh, registry):
    result = await sh(
        f"""pkg install npm:@s/tool@1; tool; old; pkg install npm:@s/tool; tool; ls .local/bin; pkg list
        pkg remove s-tool; pkg list; {SNAPSHOT}; pkg remove s-tool"""
    )
    assert result.out == (
        "Installed s-tool 1.0.0: tool old\n1\n1\nInstalled s-tool 2.0.0: tool\n2\ntool\n"
        "s-tool  2.0.0  tool\nRemoved s-tool\n"
    )
    assert (result.err, result.status) == ("pkg: s-tool is not installed\n", 1)


async def test_dependencies_are_placed_and_pinned(sh, registry):
    for version in ("1.0.0", "1.2.0", "2.0.0"):
        registry.publish("leaf", version)
    registry.publish("mid", "1.0.0", dependencies={"leaf": "^2", "app": "*"})
    needs = {"leaf": "^1.0.0", "mid": "1", "alias": "npm:leaf@1.0.0", "native": "1"}
    registry.publish(
        "app", "1.0.0", {"a": ""}, bin="a", dependencies=needs, optionalDependencies={"native": "1"}
    )
    lock = (await sh("pkg install npm:app > /dev/null; pkg show app | tee lock.json")).out
    assert {
        source["into"].replace("node_modules/", ""): source["npm"] for source in json.loads(lock)["sources"]
    } == {
        "app": "app@1.0.0",
        "leaf": "leaf@1.2.0",
        "mid": "mid@1.0.0",
        "alias": "leaf@1.0.0",
        "mid/leaf": "leaf@2.0.0",
    }
    registry.publish("leaf", "1.3.0")
    assert (
        await sh("pkg remove app > /dev/null; pkg install lock.json > /dev/null; pkg show app")
    ).out == lock
    registry.publish("leaf", "1.2.0", {"changed": ""})
    assert "leaf@1.2.0 does not have the hash" in (await sh("pkg install lock.json")).err


async def test_files_archives_and_manifests(sh, registry):
    archive = tarball({"x-1/run": says("tar"), "x-1/big": ""})
    source = {"url": "x.tgz", "hash": hash_of(archive), "only": ["x-1/run"]}
    manifest = {"name": "m", "version": "1", "sources": [source], "files": {"w": says("own")}}
    registry.files |= {
        "one.sh": says("url").encode(),
        "z.zip": zipped({"d/z": says("zip")}),
        "x.tgz": archive,
    }
    registry.files["m.json"] = manifest | {"bin": {"x": "x-1/run", "w": "w"}}
    result = await sh(
        f"""{{ pkg install $R/one.sh --name first --hash {hash_of(says("url").encode())}
        pkg install $R/z.zip --bin z=d/z; pkg install $R/m.json ./local.sh; }} > /dev/null
        first; z; x; w; .local/bin/local; find .local -name big""",
        files={"local.sh": says("path")},
    )
    assert (result.out, result.err) == ("url\nzip\ntar\nown\npath\n", "")


async def test_the_prefix_can_be_an_agents_own(sh, registry):
    result = await sh(
        "PYTHONUSERBASE=/tmp/p pkg install npm:@s/tool; mv /tmp/p /tmp/q; /tmp/q/bin/tool; ls -A"
    )
    assert (result.out, result.err) == (
        "Installed s-tool 2.0.0: tool\n2\n",
        "pkg: /tmp/p/bin is not on PATH\n",
    )


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (f"npm:@s/tool --hash sha256:{'0' * 64}", "does not have the hash"),
        ("npm:@s/tool --hash md5:00", "is not a hash"),
        ("npm:@s/tool@3", "no version of @s/tool matches 3"),
        ("npm:@s/tool --name other", "tool belongs to s-tool"),
        ("npm:@s/tool --bin mine=b", "exists, and pkg did not put it there"),
        ("npm:@s/tool --bin tool=none", "has no file"),
        ("npm:@s/tool --name ../x", "is not a name"),
        ("npm:none", "the registry has no package none"),
        ("npm:odd", "the registry's answer for odd cannot be read"),
        ("npm:needy", "only versions from the registry"),
        ("$R/out.tgz --bin o=a", "leads outside the package"),
        ("$R/cut.tgz --bin o=a", "cannot be unpacked"),
        ("$R/out.tgz", "provides no command"),
        ("$R/odd.json", "is not a manifest: 'sources' must be a list"),
        ("$R/loose.json", "each source needs a hash"),
        ("$R/local.json", "names a local file"),
        ("$R/none.wasm", "404"),
        ("unknown", "for npm, write npm:unknown"),
    ],
)
async def test_a_failed_install_changes_nothing(sh, registry, words, reason):
    loose = {"name": "n", "version": "1", "bin": {"n": "n"}}
    registry.publish("needy", "1.0.0", dependencies={"x": "github:a/b"})
    registry.files |= {
        "odd": [1],
        "odd.json": {"sources": 1},
        "loose.json": loose | {"sources": [{"url": "n"}]},
        "local.json": loose | {"sources": [{"url": "file:///etc/passwd"}]},
        "out.tgz": tarball({"a": "", "../../../../../bin/x": ""}),
        "cut.tgz": tarball({"a": str(list(range(9999)))})[:-2000],
    }
    before = await sh(f"pkg install npm:@s/tool@1 > /dev/null; touch .local/bin/mine; {SNAPSHOT}")
    result = await sh(f"pkg install {words}")
    assert (result.status, reason in result.err) == (1, True), result.err
    assert await sh(SNAPSHOT) == before


async def test_an_interrupted_upgrade_leaves_the_old_version(sh, registry):
    source = {"url": "pipe", "hash": hash_of(b"")}
    manifest = {"name": "s-tool", "version": "3", "sources": [source], "bin": {"tool": "pipe"}}
    before = await sh(f"pkg install npm:@s/tool@1 > /dev/null; {SNAPSHOT}")
    script = f"mkfifo pipe; pkg install m.json & exec 3> pipe; kill $!; wait; tool; {SNAPSHOT}"
    assert (await sh(script, files={"m.json": json.dumps(manifest)})).out == "1\n" + before.out
