"""Cloning and fetching through GitHub's API."""

import asyncio

import pytest

from kernel.network import Policy, Service
from kernel.runtimes import launch
from kernel.signals import SIGINT
from tests.servers.github import TOKEN
from tests.servers.repository import executable, link, submodule
from userland.git.remote import addresses

AWKWARD = {
    "run.sh": executable("#!/bin/sh\n"),
    "link": link("docs/naïve #1 100%.txt"),
    "image.bin": bytes(range(256)) * 8,
    "latin.txt": b"caf\xe9\n",
    "dos.txt": b"\xef\xbb\xbfa\r\nb\r\n",
    "big.txt": "line\n" * 150_000,
    "empty": "",
    "vendor/lib": submodule("1" * 40),
    "docs/naïve #1 100%.txt": "日本語\n",
}
MANY = {f"src/{number % 20}/{number}.py": f"n = {number}\n" for number in range(300)}


def long_history(repo, count):
    return repo.commits([({"a.txt": f"{number}\n"}, f"Step {number}") for number in range(count)])


async def test_a_clone_takes_few_requests_and_real_git_accepts_it(github, do, download, real):
    repo = github.create(files=AWKWARD | MANY, private=True)
    long_history(repo, 30)
    await do("git clone git@github.com:octo/demo.git")
    assert len(github.requests) < 16
    await download("demo")
    assert real("git", "-C", "demo", "rev-parse", "HEAD").out.strip() == repo.id()
    for words in (["status", "--porcelain"], ["fsck", "--strict"], ["diff", "HEAD"]):
        result = real("git", "-C", "demo", "-c", "protocol.allow=never", *words)
        assert (result.status, result.out + result.err) == (0, "")
    assert (await do(f"grep -rc {TOKEN} . | grep -vc :0", status=1)).out == "0\n"


async def test_a_public_repository_clones_without_a_token(github, task, do):
    repo = github.create(files=AWKWARD | {name: MANY[name] for name in list(MANY)[:70]})
    long_history(repo, 8)
    for number in range(30):
        repo.commit({"x": str(number)}, branch=f"topic-{number}", start="main")
    github.connect(task, token=None)
    result = await do(
        f"git clone {repo.url}; cd demo; git status --short; git show HEAD~3:a.txt; git checkout -q topic-1"
    )
    assert result.out == "4\n"
    assert "were left out" in result.err
    assert len(github.requests) < 40
    assert not any(headers["Authorization"] for _, headers in github.raw_requests)
    assert (await do("git fetch -q origin topic-9; git show origin/topic-9:x")).out == "9"


async def test_history_deepens_on_demand(github, repo, do):
    long_history(repo, 230)
    await do(f"git clone {repo.url}")
    github.offline = True
    await do(
        "git status; git log -50 --oneline; echo x > new; git add new; git commit -m New; git reset -q --hard @~"
    )
    assert "offline" in (await do("git log --oneline", status=128)).err
    github.offline = False
    assert (await do("git log --format=%H; test ! -e .git/shallow")).out.split() == repo.git(
        "rev-list", "main"
    ).split()
    assert (await do("git diff HEAD~201 HEAD~200 | tail -2")).out == "-28\n+29\n"


async def test_depth_is_kept(github, repo, do):
    long_history(repo, 40)
    assert (await do(f"git clone -q --depth 25 {repo.url}; git -C demo rev-list --count HEAD")).out == "25\n"
    assert (await do("git fetch --unshallow; git rev-list --count HEAD")).out == "41\n"


async def test_no_filter_makes_a_clone_that_needs_no_network(github, repo, do):
    long_history(repo, 25)
    await do(f"git clone --no-filter {repo.url}")
    github.offline = True
    assert (await do("git log -p | grep -c '^commit'")).out == "26\n"


SIGNATURE = "gpgsig -----BEGIN PGP SIGNATURE-----\n \n abc\n -----END PGP SIGNATURE-----\n \n"


@pytest.mark.parametrize(
    ("zones", "headers", "message", "exact"),
    [
        (("+0545", "-0800"), "", "Zones\n\nBody\n", True),
        (("+1200", "+1200"), "", "No newline", True),
        (("+0117", "+0117"), SIGNATURE, "Signed\n", True),
        (("+0117", "+0000"), "", "Odd zone\n", False),
        (("+0000", "+0000"), "change-id abc\n", "Odd header\n", False),
    ],
)
async def test_commits_keep_their_ids(repo, do, download, real, zones, headers, message, exact):
    people = "author A <a@b.c> 1700000000 {}\ncommitter Zoë <z@b.c> 1700000999 {}\n".format(*zones)
    data = f"tree {repo.id('main^{tree}')}\nparent {repo.id()}\n{people}{headers}\n{message}"
    repo.git("update-ref", "refs/heads/main", id := repo.write("commit", data))
    result = await do(f"git clone -q {repo.url}; cd demo; git rev-parse HEAD; git cat-file commit {id[:8]}")
    assert result.out.startswith(id)
    assert (result.out[41:] == data) == exact
    await do("echo more >> a.txt; git commit -qam More; git push")
    assert repo.id("main~") == id
    await download("demo")
    assert real("git", "-C", "demo", "log", "--format=%H").out.split() == repo.git("rev-list", "main").split()


async def test_truncated_trees_are_walked(github, do):
    repo = github.create(files={f"{a}/{b}/{c}": a + b + c for a in "abc" for b in "de" for c in "fgh"})
    github.tree_limit = 5
    assert (await do(f"git clone -q {repo.url}; cd demo; git write-tree")).out.strip() == repo.id(
        "main^{tree}"
    )


async def test_tags_branches_and_pruning(cloned, do):
    cloned.commit({"c": "c"}, branch="topic", start="main")
    cloned.git("tag", "-am", "Release", "v1", "topic", env={"GIT_COMMITTER_DATE": "1700000000 +0930"})
    cloned.git("tag", "light")
    assert (await do("git fetch")).err == (
        "From https://github.com/octo/demo\n"
        " * [new branch]      topic      -> origin/topic\n"
        " * [new tag]         light      -> light\n"
        " * [new tag]         v1         -> v1\n"
    )
    assert (await do("git ls-remote origin")).out.strip() == cloned.git("ls-remote", ".")
    assert (await do("git cat-file tag v1")).stdout == cloned.bytes("cat-file", "tag", "v1")
    cloned.git("branch", "-D", "topic")
    assert "[deleted]" in (await do("git fetch -p")).err


async def test_pulling_far_behind(cloned, do):
    long_history(cloned, 130)
    await do("echo mine > mine; git add mine; git commit -qm Mine; git pull --rebase; git push")
    assert cloned.subjects()[:2] == ["Mine", "Step 129"]


async def test_failed_batches_fall_back(github, repo, do):
    github.fail("graphql", 502, times=99)
    assert (await do(f"git clone -q {repo.url}; cat demo/src/b.py")).out == "b = 1\n"


@pytest.mark.parametrize(
    ("switch", "value", "words"),
    [
        ("tamper", lambda data: data + b"!", "does not match"),
        ("offline", True, "offline"),
        ("token", "another", "expired"),
        ("repositories", {}, "not found"),
    ],
)
async def test_a_failed_clone_names_the_cause_and_leaves_nothing(github, repo, do, fs, switch, value, words):
    setattr(github, switch, value)
    result = await do(f"git clone {repo.url}", status=128)
    assert words in result.err
    assert TOKEN not in result.err
    assert not await fs.try_stat("demo")


async def test_a_clone_that_was_cut_off_is_no_repository_and_can_be_repeated(github, repo, do, task, fs):
    github.limit("graphql", seconds=600)
    child = await launch(task, ["git", "clone", repo.url])
    while not github.count("graphql"):
        await asyncio.sleep(0.01)
    await do("cp -r demo as-if-the-tab-closed")
    child.signal(SIGINT)
    assert await child.wait() == 130
    assert not await fs.try_stat("demo")
    await do("git -C as-if-the-tab-closed status", status=128)
    result = await do(f"git clone -q {repo.url} as-if-the-tab-closed; ls -A as-if-the-tab-closed")
    assert result.out == ".git\na.txt\nsrc\n"


@pytest.mark.parametrize("primary", [False, True])
async def test_a_rate_limit_is_waited_out(github, cloned, do, primary):
    github.limit(primary=primary)
    assert "going on in 0:01" in (await do("git fetch")).err


async def test_a_token_in_the_address_is_dropped(repo, do):
    result = await do("git clone https://me:hunter2@github.com/octo/demo; ! grep -r hunter2 demo")
    assert "hunter2" not in result.out + result.err


async def test_a_name_that_would_leave_the_work_tree_is_refused(repo, do, fs):
    inner = repo.write("tree", b"100644 config\0" + bytes.fromhex(repo.id("main:a.txt")))
    tree = repo.write("tree", b"40000 .git\0" + bytes.fromhex(inner))
    repo.git("update-ref", "refs/heads/main", repo.git("commit-tree", "-m", "Bad", tree))
    assert "invalid path" in (await do(f"git clone {repo.url}", status=128)).err
    assert not await fs.try_stat("demo")


async def test_a_supervised_task_asks_about_other_repositories(github, cloned, do, supervise):
    other = github.create("octo/secret", {"key": "k"}, private=True).url
    await do(f"git init -q /tmp/r; git -C /tmp/r remote add origin {other}")
    asked = supervise(False)
    await do("git fetch; git pull; git ls-remote git@github.com:Octo/../octo/demo || true")
    assert asked == []
    for script in (
        f"git clone {other} /tmp/c",
        f"git fetch {other}",
        f"git ls-remote {other}",
        f"git -c remote.x.url={other} fetch x",
        f"git -c url.{other}.insteadOf={cloned.url} fetch",
        "git -C /tmp/r fetch",
    ):
        assert "not approved" in (await do(script, status=128)).err
    assert [(crossing.kind, crossing.subject[-12:]) for crossing in asked] == [
        ("network", "/octo/secret")
    ] * 6
    assert not github.count("secret")


async def test_a_stale_read_does_not_undo_a_pull(cloned, do):
    before = cloned.refs()
    cloned.commit({"b": "b"})
    await do("git pull")
    cloned.stale = before
    assert "is stale" in (await do("git pull --rebase; test -e b")).err


async def test_enterprise_into_the_current_directory(github, repo, task, do):
    task.network = Policy(
        services={"github": Service(f"{github.origin}/api/v3", {"Authorization": f"Bearer {TOKEN}"})}
    )
    result = await do(
        f"mkdir here; cd here; git clone -q {github.origin}/octo/demo.git .; git status -sb; ls -A"
    )
    assert result.out == "## main...origin/main\n.git\na.txt\nsrc\n"
    assert (github.count("graphql"), github.count("blobs")) == (1, 0)


async def test_with_no_service_the_tasks_own_policy_decides(github, repo, task, do, monkeypatch):
    monkeypatch.setattr(addresses, "PUBLIC_API", github.origin)
    task.network = Policy()
    assert "not allowed to reach" in (await do(f"git clone {repo.url}", status=128)).err
    task.network = Policy(frozenset([github.origin]))
    assert "needs a GitHub token" in (await do(f"git clone {repo.url}; git -C demo push", status=128)).err
    assert github.raw_requests == []


async def test_a_terminal_shows_the_countdown(github, repo, system, seat):
    github.connect(system.init)
    github.limit(seconds=2)
    user = await seat("git", "clone", repo.url)
    await user.see(r"\.\.\.\nGitHub's rate limit is reached; going on in 0:02\Z")
    await user.see(r"\.\.\.\nGitHub's rate limit is reached; going on in 0:01\Z")
    assert await user.ends() == 0
    assert "rate limit" not in user.text
