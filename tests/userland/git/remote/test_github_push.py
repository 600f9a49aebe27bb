"""Pushing through GitHub's API, and `gh`."""

import random

import pytest

from tests.userland.git.remote.steps import COMMIT, in_step


async def test_300_files_take_few_requests(github, cloned, do):
    github.requests.clear()
    await do("for n in {1..300}; do echo $n > src/$n; done; git add -A; git commit -qm Many; git push")
    assert len(github.requests) < 10
    await in_step(cloned, do)


@pytest.mark.parametrize("options", ["", "--force-with-lease"])
async def test_a_push_that_is_overtaken_drops_nothing(github, cloned, do, options):
    github.before("PATCH|graphql", lambda: cloned.commit({"b": "b"}, "Theirs"))
    assert "rejected]" in (await do(f"{COMMIT}; git push {options}", status=1)).err
    assert cloned.subjects() == ["Theirs", "Begin"]


@pytest.mark.parametrize("request_", ["POST .*/trees", "POST .*/commits", "PATCH", "POST .*/refs", "graphql"])
async def test_a_lost_reply_repeats_nothing(github, cloned, do, request_):
    github.lose_reply(request_)
    await do(f"{COMMIT}; git push origin main main:new; {COMMIT}; git push --force-with-lease")
    assert (cloned.subjects(), cloned.subjects("new")) == (["More", "More", "Begin"], ["More", "Begin"])
    await in_step(cloned, do)


async def test_a_lost_reply_counts_as_success_although_others_have_pushed_since(github, cloned, do):
    github.lose_reply("PATCH")
    github.before("PATCH", lambda: cloned.commit({"b": "b"}, "Theirs"))
    await do(f"{COMMIT}; git push")
    assert cloned.subjects() == ["Theirs", "More", "Begin"]


async def test_other_ids_are_taken_over_even_if_no_reply_ever_comes(github, cloned, do):
    github.reword = lambda message: message.replace("More", "Reworded")
    github.lose_reply("PATCH", times=3)
    result = await do(f"{COMMIT}; {COMMIT}; git push", status=128)
    assert "with the same files" in result.err
    assert "Pushing again is safe" in result.err
    assert (await do("git push")).err == "Everything up-to-date\n"
    assert cloned.subjects() == ["Reworded", "Reworded", "Begin"]
    await in_step(cloned, do)


async def test_a_stale_read_does_not_undo_a_push(cloned, do):
    cloned.stale = cloned.refs()
    result = await do(
        f"{COMMIT}; git push origin main main:new; git pull --prune --rebase; {COMMIT}; git push"
    )
    assert "is stale" in result.err
    await do("git rev-parse origin/new")
    await in_step(cloned, do)


@pytest.mark.parametrize("interrupted", [False, True])
async def test_the_first_push_to_an_empty_repository(github, do, interrupted):
    repo = github.create()
    assert "empty repository" in (await do(f"git clone {repo.url}")).err
    await do("echo a > a.txt; git add .; git commit -qm First")
    github.lose_reply("PUT")
    if interrupted:
        github.fail("POST .*/commits", 500, times=3)
        await do("git push", status=128)
    assert "[new branch]" in (await do("git push")).err
    assert repo.subjects() == ["First"]
    await in_step(repo, do)


async def test_a_lazy_clone_goes_whole_to_another_repository(github, repo, do):
    repo.commits([({"a.txt": str(number)}, "Step") for number in range(21)])
    copy = github.create("octo/copy")
    await do(f"git clone {repo.url}; cd demo; git push {copy.url} main")
    assert copy.id() == repo.id()
    copy.check()


@pytest.mark.parametrize(
    ("switch", "value", "words"),
    [
        ("permissions", set(), "'Contents: write'"),
        ("permissions", {"contents"}, "'Workflows: write'"),
        ("token", "another", "expired"),
        ("offline", True, "offline"),
        ("upload_limit", 2, "'big.bin' (0.0 MB) is too large"),
    ],
)
async def test_a_failed_push_names_the_cause_and_changes_nothing(github, cloned, do, switch, value, words):
    await do(
        rf"{COMMIT}; mkdir -p .github/workflows; echo x > .github/workflows/ci.yml; printf '\0\0\0' > big.bin"
    )
    before, usual = (await do("git add -A; git commit -qm CI; git show-ref")).out, getattr(github, switch)
    setattr(github, switch, value)
    assert words in (await do("git push", status=128)).err
    assert (cloned.subjects(), (await do("git show-ref")).out) == (["Begin"], before)
    setattr(github, switch, usual)
    await do("git push")
    await in_step(cloned, do)


async def test_a_protected_branch(cloned, do):
    cloned.protected.add("main")
    assert (
        "[remote rejected] main -> main (Protected branch" in (await do(f"{COMMIT}; git push", status=1)).err
    )


async def test_a_supervisor_sees_the_diff_and_may_refuse(github, cloned, do, supervise):
    asked = supervise(False)
    await do(f"git switch -qc fix; {COMMIT}")
    github.requests.clear()
    assert "not approved" in (await do("git push origin HEAD", status=1)).err
    assert github.count("^GET") == len(github.requests)
    [crossing] = asked
    assert (crossing.kind, crossing.subject) == ("push", "origin fix")
    assert all(part in crossing.detail for part in (" More\n", "a.txt | 1 +", "\n+more\n"))
    asked = supervise(True)
    await do("seq 200000 > long; git add long; git commit -qm Long; git push origin HEAD")
    assert len(asked[0].detail) < 250_000
    assert "The diff is cut" in asked[0].detail
    cloned.commit({"b": "b"}, "Theirs", "fix")
    await do("git pull --rebase --autostash; test -e b")  # With no upstream, the branch of the same name.
    github.requests.clear()
    asked = supervise(False)
    await do("gh pr create --fill", status=1)
    assert "\n+more\n" in asked[0].detail
    assert not github.count("POST .*/pulls")


async def test_pull_requests(github, cloned, do):
    await do(f"git switch -qc fix; {COMMIT}")
    assert "must first push" in (await do("gh pr create --fill", status=1)).err
    assert "must provide" in (await do("git push -q origin HEAD; gh pr create", status=1)).err
    github.permissions.remove("pull_requests")
    assert "'Pull requests: write'" in (await do("gh pr create --fill", status=1)).err
    github.permissions.add("pull_requests")
    github.lose_reply("POST .*/pulls")
    assert (await do("echo Why | gh pr create -t 'Fix it' -F - --draft")).out == f"{cloned.url}/pull/1\n"
    [pull] = cloned.pulls
    assert (pull["body"], pull["head"]["ref"], pull["base"]["ref"]) == ("Why\n", "fix", "main")
    assert f"already exists:\n{cloned.url}/pull/1" in (await do("gh pr create --fill", status=1)).err
    assert (await do("gh pr list")).out.startswith("1\tFix it\tfix\tDRAFT\t")
    assert (await do("gh pr view")).out == (await do("cd /; gh pr view -R octo/demo 1")).out
    assert (
        "account octo"
        in (await do("gh auth status; gh repo clone octo/demo /tmp/d -- -q; test -e /tmp/d/a.txt")).out
    )
    assert "unsupported" in (await do("gh api /user", status=1)).err


async def test_random_changes_arrive_with_their_ids(cloned, do):
    chance = random.Random(5)
    steps = (
        "echo $RANDOM > {0}",
        r"printf '\0%s' $RANDOM > {0}",
        "ln -s x {0}",
        "echo > {0}; chmod +x {0}",
        ":",
    )
    script = []
    for _ in range(12):
        for _ in range(3):
            path = "/".join(chance.choices("ab", k=chance.randint(1, 3)))
            clear = (
                f"rm -rf {path}; [ -d {path[0]} ] || rm -f {path[0]}; [ -d {path[:3]} ] || rm -f {path[:3]}"
            )
            script.append(f"{clear}; mkdir -p $(dirname {path}); {chance.choice(steps).format(path)}")
        script.append("git add -A; git commit -q --allow-empty -m Step")
    assert "warning" not in (await do("\n".join([*script, "git push"]))).err
    await in_step(cloned, do)
