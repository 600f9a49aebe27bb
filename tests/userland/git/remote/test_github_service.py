"""The tests that need no injected fault, and so can run against GitHub itself. See docs/github.md."""

import base64
import os

import pytest

from kernel.network import Policy, Service
from tests.servers.github import TOKEN
from tests.servers.repository import BareRepository, executable, link
from tests.userland.git.remote.steps import COMMIT, in_step


class Mirror(BareRepository):
    """Real git's copy of a remote repository. It catches up before it answers, and pushes what it commits."""

    def __init__(self, path, url, address, token):
        super().__init__(path)
        self.url, self._address, self._synchronised = url, address, False
        header = "Authorization: Basic " + base64.b64encode(f"x-access-token:{token}".encode()).decode()
        self._login = {
            "GIT_CONFIG_COUNT": "1",
            "GIT_CONFIG_KEY_0": "http.extraHeader",
            "GIT_CONFIG_VALUE_0": header,
        }

    def _exchange(self, verb):
        specs = "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"
        self.git(verb, "--prune", self._address, *specs, env=self._login)

    def id(self, revision="main"):
        if self._synchronised:
            self._exchange("fetch")
        return super().id(revision)

    def commits(self, *arguments):
        self.id()
        self._synchronised = False
        id = super().commits(*arguments)
        self._exchange("push")
        self._synchronised = True
        return id

    def subjects(self, revision="main"):
        return super().subjects(self.id(revision))

    def refs(self):
        self._exchange("fetch")
        return super().refs()


@pytest.fixture
def repo(request, task, tmp_path):
    """Whatever the repository held is replaced by one commit on `main`."""
    if name := os.environ.get("PINION_SCRATCH_REPO"):
        assert "scratch" in name.partition("/")[2], (
            "These tests erase the repository, so its name must say so."
        )
        token, url = os.environ["GITHUB_TOKEN"], f"https://github.com/{name}"
        service = Service("https://api.github.com", {"Authorization": f"Bearer {token}"})
        task.network = Policy(services={"github": service})
        mirror = Mirror(tmp_path / "mirror", url, url, token)
    else:
        served = request.getfixturevalue("github").create()
        mirror = Mirror(tmp_path / "mirror", served.url, str(served.path), TOKEN)
    files = {"a.txt": "one\n", "src/b.py": executable("b = 1\n"), "to-a": link("a.txt"), "ü.bin": b"\0\xff"}
    mirror.commit(files, "Begin", zone="+0545")
    return mirror


async def test_a_clone_has_the_same_objects(cloned, do):
    await in_step(cloned, do)
    assert (await do("git cat-file commit HEAD")).stdout == cloned.bytes("cat-file", "commit", "main")


async def test_300_files_in_one_commit(cloned, do):
    await do("for n in {1..300}; do echo $n > src/$n; done; git add -A; git commit -qm Many; git push")
    await in_step(cloned, do)


async def test_commits_keep_their_ids_modes_and_bytes(cloned, do):
    result = await do(
        r"""printf '\0\1\377' > bin; printf 'a\r\n' > dos; ln -s a.txt link; echo x > 'é #.sh'; chmod +x é*; : > empty
        git add -A; git update-index --add --cacheinfo 160000,1111111111111111111111111111111111111111,sub; mkdir sub
        git commit -qm One; git mv src lib; git commit -qm Two; git commit -q --allow-empty -m Three
        git rm -qr lib a.txt; echo file > lib; mkdir a.txt; echo in > a.txt/f; git add -A; git commit -qm Swap
        git push"""
    )
    assert "warning" not in result.err
    assert cloned.subjects() == ["Swap", "Three", "Two", "One", "Begin"]
    await in_step(cloned, do)
    await do("git rm -qrf .; git commit -qm Nothing; git push")
    await in_step(cloned, do)


async def test_a_moved_branch_is_refused_then_merged(cloned, do):
    cloned.commit({"theirs.bin": b"\0"}, "Theirs")
    assert "! [rejected]        main -> main (fetch first)" in (await do(f"{COMMIT}; git push", status=1)).err
    await do("git pull; git push")
    assert set(cloned.subjects()) == {
        f"Merge branch 'main' of {cloned.url}",
        "More",
        "Theirs",
        "Begin",
    }
    await in_step(cloned, do)


async def test_branches_tags_force_and_deletion(cloned, do):
    await do(f"git switch -qc 'topic/#1'; {COMMIT}; git tag -am Note v1; git push -u --atomic origin HEAD v1")
    assert cloned.id("v1") == (await do("git rev-parse v1")).out.strip()
    await do("git commit -q --amend -m Again; git push", status=1)
    assert "(forced update)" in (await do("git push --force-with-lease")).err
    await do("git commit -q --amend -m Third; git push -f")
    await in_step(cloned, do, "topic/#1")
    await do("git push origin -d 'topic/#1' v1")
    assert list(cloned.refs()) == ["refs/heads/main"]
