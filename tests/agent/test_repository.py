"""The agent's git tools, on a clone from the tests' GitHub."""

import pytest

from agent.history import Asking, CallResult
from tests.servers.github import GitHubServer
from tests.servers.model import Say, call

FILES = {
    "a.txt": "one\n",
    "src/b.py": "b = 1\n",
    "same.txt": "same\n",
    ".env.test": "API_KEY=committed-9f8e7d6c\n",
}
EDIT = call("edit_file", path="a.txt", old_string="one", new_string="two")
COMMIT = call("git_commit", message="Count on")


@pytest.fixture
def github(seat):
    with GitHubServer() as github:
        github.connect(seat.task)
        yield github


@pytest.fixture
async def repo(github, sh):
    repo = github.create(files=FILES, private=True)
    identity = "git config --global user.name Tester; git config --global user.email t@example.org"
    assert (await sh(f"{identity}; git clone -q {repo.url} .")).status == 0
    return repo


async def use(seat, *calls):
    await seat.turn(Say("", *calls))
    return seat.of(CallResult)[-len(calls) :]


async def test_status_and_listings_mark_what_changed(seat, repo):
    change = call("run_command", command="echo 2 >> src/b.py; echo n > new.txt; git rm -q same.txt")
    *_, status, top, inner = await use(
        seat, EDIT, change, call("git_status"), call("list_dir"), call("list_dir", path="src")
    )
    assert status.output == "## main...origin/main\n M a.txt\nD  same.txt\n M src/b.py\n?? new.txt\n"
    assert [line for line in top.output.split("\n") if "[" in line] == [
        "a.txt (4) [modified]",
        "new.txt (2) [new]",
        "src/ [modified]",
    ]
    assert inner.output == "b.py (8) [modified]"


async def test_one_commit_has_every_change_and_no_secret(seat, repo, fs, sh):
    await fs.write_file(".env", b"TOKEN=untracked-1a2b3c4d\n")
    await fs.write_file(".env.test", b"API_KEY=changed-5e6f7a8b\n")
    seat.answers = [True]
    made = call(
        "run_command", command="rm same.txt; echo n > new.txt; echo PASSWORD=made-up-by-it > .env.local"
    )
    *_, result = await use(seat, EDIT, made, COMMIT)
    assert result.ok, result.output
    assert repo.subjects() == ["Count on", "Begin"]
    assert repo.git("show", "--name-status", "--format=%an", "main").split() == [
        *("Tester", "M", "a.txt", "A", "new.txt", "D", "same.txt")
    ]
    assert "-one\n+two\n" in seat.of(Asking)[0].detail
    assert (await sh("git status --short")).out == " M .env.test\n?? .env\n?? .env.local\n"
    repo.check()


async def test_a_secret_that_the_user_staged_is_not_committed_either(seat, repo, sh):
    await sh("echo TOKEN=staged-1a2b3c4d > .env; echo API_KEY=staged-5e6f7a8b > .env.test; git add -A")
    seat.answers = [True]
    await use(seat, EDIT, COMMIT)
    assert repo.git("show", "--name-only", "--format=", "main") == "a.txt"


async def test_a_refused_push_sends_nothing(seat, repo, github):
    seat.answers = [False]
    _, result = await use(seat, EDIT, COMMIT)
    assert not result.ok
    assert "kept, but was not pushed" in result.output
    assert github.count("^(POST|PATCH|PUT|DELETE) /repos") == 0


async def test_a_moved_branch_refuses_the_commit_until_it_is_synced(seat, repo):
    repo.commit({"same.txt": "theirs\n"}, "Theirs")
    seat.answers = [True, True]
    _, refused = await use(seat, EDIT, COMMIT)
    assert (refused.ok, repo.subjects()) == (False, ["Theirs", "Begin"])
    assert "Call sync_repo" in refused.output
    assert [result.ok for result in await use(seat, call("sync_repo"), COMMIT)] == [True, True]
    assert repo.subjects() == ["Count on", "Theirs", "Begin"]
    assert (repo.read("a.txt"), repo.read("same.txt")) == (b"two\n", b"theirs\n")


async def test_a_conflict_is_never_committed_with_its_markers(seat, repo, sh):
    repo.commit({"a.txt": "theirs\n"}, "Theirs")
    seat.answers = [True, True]
    _, synced, committed = await use(seat, EDIT, call("sync_repo"), COMMIT)
    assert (synced.ok, committed.ok, repo.subjects()) == (False, False, ["Theirs", "Begin"])
    assert "a.txt" in committed.output
    await use(seat, call("run_command", command="echo both > a.txt; git add a.txt"), COMMIT)
    assert repo.read("a.txt") == b"both\n"


async def test_syncing_leaves_hidden_files_alone(seat, repo, fs):
    await fs.write_file(".env.test", b"API_KEY=changed-5e6f7a8b\n")
    repo.commit({"same.txt": "theirs\n"}, "Theirs")
    (result,) = await use(seat, call("sync_repo"))
    assert result.ok, result.output
    assert await fs.read_file("same.txt") == b"theirs\n"
    assert await fs.read_file(".env.test") == b"API_KEY=changed-5e6f7a8b\n"


async def test_a_committed_secret_is_readable_but_never_reaches_the_model(seat, repo):
    shown = call("run_command", command="git show HEAD:.env.test; git log -p")
    results = await use(seat, call("read_file", path=".env.test"), shown, call("search", pattern="API_KEY"))
    assert all("API_KEY=[redacted secret]" in result.output for result in results)
    assert "9f8e7d6c" not in str(seat.model.requests)


@pytest.mark.parametrize("push", [False, True])
async def test_undo_takes_back_a_commit_and_redo_restores_it(seat, repo, sh, push):
    seat.answers = [True]
    await use(seat, EDIT, call("git_commit", message="Count on", push=push))
    report = "git log --format=%s; git status --short; cat a.txt"
    await seat.agents.history(seat.task, seat.conversation).revert()
    assert (await sh(report)).out == "Begin\none\n"
    await seat.agents.history(seat.task, seat.conversation).revert(redo=True)
    assert (await sh(report)).out == "Count on\nBegin\ntwo\n"
    assert len(repo.subjects()) == 1 + push


async def test_undo_passes_over_a_turn_that_only_looked(seat, repo, fs):
    await use(seat, EDIT)
    await fs.write_file("same.txt", b"same\n")  # So git status has something to note in the index.
    await use(seat, call("git_status"))
    steps = await seat.agents.history(seat.task, seat.conversation).revert()
    assert [step.path for step in steps] == ["/home/user/p/a.txt"]


async def test_a_conflicting_commit_is_finished_through_the_rebase(seat, repo):
    repo.commit({"a.txt": "theirs\n"}, "Theirs")
    seat.answers = [True, True]
    resolve = call("run_command", command="echo both > a.txt; git add a.txt")
    finish = call("run_command", command="git rebase --continue")
    results = await use(seat, EDIT, COMMIT, call("sync_repo"), resolve, COMMIT, finish, COMMIT)
    assert [result.ok for result in results] == [True, False, False, True, False, True, True], results
    assert (repo.subjects(), repo.read("a.txt")) == (["Count on", "Theirs", "Begin"], b"both\n")
