"""An agent in its own namespace, where the repository's configuration is read-only, with GitHub as the remote."""

from agent.history import Asking
from tests.servers.github import GitHubServer


async def test_an_agent_pulls_and_pushes_but_asks_first(seat, sh, task):
    with GitHubServer() as github:
        repo, other = github.create(files={"a": "a\n"}), github.create("octo/other", {"b": "b\n"})
        github.connect(task)
        assert (await sh(f"git clone {repo.url} .")).status == 0
        repo.commits([({"a": f"{number}\n"}, "Theirs") for number in range(22)])
        seat.answers = [False, True, True]
        pulled, refused, pushed, cloned, inside = await seat.shell(
            "git switch -qc fix && echo c > c && git add c && git commit -qm Mine && git pull -qr origin main && cat a",
            "git push origin HEAD:main",
            "git push -u origin HEAD",
            f"git clone -q {other.url} /tmp/other && cat /tmp/other/b",
            f"git clone -q {other.url}; ls",
        )
        assert "21\n" in pulled
        assert "not approved" in refused
        assert "[new branch]" in pushed
        assert "will not track" in pushed
        assert cloned.startswith("b\n")
        assert "Clone into /tmp.\na\nc\n" in inside
        assert [asked.kind for asked in seat.of(Asking)] == ["push", "push", "network"]
        assert (repo.subjects()[0], repo.subjects("fix")[:2]) == ("Theirs", ["Mine", "Theirs"])
