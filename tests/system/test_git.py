import asyncio

import pytest

from system.protocol.client import CallError
from system.protocol.git import (
    STAGED,
    UNSTAGED,
    ChangedFile,
    CheckGitHub,
    Discard,
    FollowRepositories,
    ReadCommit,
    ReadDiff,
    ReadHistory,
    RunGit,
    UndoDiscard,
)
from system.protocol.session import GitHubSettings
from tests.servers.github import TOKEN, GitHubServer

FOLDER = "/home/user/p"
SNAPSHOT = (
    "cd p; git status --short; find . -name .git -prune -o ! -type d -printf '%p %m %s %l\\n' | sort; cat a"
)


@pytest.fixture
async def project(sh):
    result = await sh(
        "git init -q p; cd p; seq 30 > a; echo b > b; echo c > c; git add .; git commit -qm Begin"
    )
    assert result.status == 0


async def test_repositories_are_followed_as_they_come_change_and_go(client, sh):
    events = asyncio.Queue()
    following = asyncio.ensure_future(client.call(FollowRepositories(["/home/user"]), events.put_nowait))

    async def until(wanted):
        while [
            (s.folder, s.staged, s.unstaged) for s in (await asyncio.wait_for(events.get(), 20)).states
        ] != wanted:
            pass

    await until([])
    await sh("mkdir -p p/d; echo x > p/d/f; git init -q p")
    await until([(FOLDER, [], [ChangedFile("d/f", "?")])])
    assert (await client.call(RunGit(FOLDER, ["add", "--", "d/*"]))).status == 128
    await client.call(RunGit(FOLDER, ["add", "--", "d/f"]))
    await until([(FOLDER, [ChangedFile("d/f", "A")], [])])
    await sh("mv p q")
    await until([("/home/user/q", [ChangedFile("d/f", "A")], [])])
    await sh("rm -rf q/.git")
    await until([])
    following.cancel()


async def test_a_discard_can_be_undone_exactly(client, sh, project):
    await sh(
        "cd p; echo staged >> a; git add a; echo more >> a; chmod +x a; rm b c; ln -s a c; mkdir n; echo s > n/.env"
    )
    before = await sh(SNAPSHOT)
    await client.call(Discard(FOLDER, ["a", "b", "c", "n/.env"]))
    assert (
        await sh(
            "cd p; git status --short; tail -1 a; ls; git cat-file -e $(echo s | git hash-object --stdin)"
        )
    ).out == ("M  a\nstaged\na\nb\nc\n")
    await client.call(UndoDiscard(FOLDER))
    assert await sh(SNAPSHOT) == before
    with pytest.raises(CallError, match="no discard"):
        await client.call(UndoDiscard(FOLDER))


async def test_neither_discard_nor_undo_destroys_other_work(client, sh, project):
    await sh("cd p; echo first > b; rm c; mkdir c; echo inside > c/f")
    with pytest.raises(CallError, match="changed places"):
        await client.call(Discard(FOLDER, ["b", "c"]))
    await client.call(Discard(FOLDER, ["b"]))
    await sh("echo second > p/b")
    with pytest.raises(CallError, match="changed since"):
        await client.call(UndoDiscard(FOLDER))
    assert (await sh("cat p/b p/c/f ~/.local/state/discarded/1/files/b")).out == "second\ninside\nfirst\n"


async def test_diffs_and_history(client, sh, project):
    await sh(r"cd p; sed -i '10s/.*/ten\nmore/; 30d' a; printf '\0' > b; git mv c d; git add b")
    rows = (await client.call(ReadDiff(FOLDER, "a", UNSTAGED))).rows
    assert [row.skipped for row in rows if row.skipped] == [6, 13]
    assert [(r.old_number, r.old, r.new_number, r.new) for r in rows if r.changed] == [
        (10, "10", 10, "ten"),
        (0, "", 11, "more"),
        (30, "30", 0, ""),
    ]
    assert "binary" in (await client.call(ReadDiff(FOLDER, "b", STAGED))).notes[0]
    await client.call(RunGit(FOLDER, ["commit", "-F", "-"], b"Second\n"))
    latest, first = await client.call(ReadHistory(FOLDER, 10))
    assert (latest.subject, first.subject) == ("Second", "Begin")
    assert await client.call(ReadCommit(FOLDER, latest.id)) == [
        ChangedFile("b", "M"),
        ChangedFile("d", "R", "c"),
    ]
    assert (await client.call(ReadDiff(FOLDER, "d", latest.id, "c"))).notes == ["Renamed from c."]


async def test_a_token_is_checked(client):
    with GitHubServer() as github:
        assert await client.call(CheckGitHub(GitHubSettings(github.origin, TOKEN))) == "octo"
        assert await client.call(CheckGitHub(GitHubSettings(github.origin))) == ""
        with pytest.raises(CallError, match="expired"):
            await client.call(CheckGitHub(GitHubSettings(github.origin, "wrong")))
        github.limit(seconds=600)
        with pytest.raises(CallError, match="rate limit"):
            await client.call(CheckGitHub(GitHubSettings(github.origin, TOKEN)))
