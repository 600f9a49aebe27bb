"""Smart HTTP, against real `git http-backend`."""

import pytest

from kernel.network import Policy
from tests.servers.smart_http import SmartServer

TEXT = "".join(f"line {number}\n" for number in range(300))


@pytest.fixture
def server(task, github):
    with SmartServer() as server:
        task.network = Policy(frozenset([server.origin]), task.network.services)
        server.repo.commits([({"a.txt": TEXT + str(n), "d/b": bytes([n, 0])}, f"Step {n}") for n in range(5)])
        server.repo.git("tag", "-am", "Note", "v1", "main~")
        server.repo.git("repack", "-qadf")
        yield server
        assert not any("Bearer" in headers.get("Authorization", "") for *_, headers in server.requests)


async def test_clone_pull_and_push(server, do, download, real):
    repo = server.repo
    await do(
        f"git clone {server.url} demo; cd demo; echo c > c; git add c; git commit -m Mine; git tag -am N v2"
    )
    repo.commit({"e": "e"}, "Theirs")
    assert "(fetch first)" in (await do("git push", status=1)).err
    await do("git pull --no-edit; git push --atomic origin main v2 main:topic; git push origin :topic")
    assert (await do("git ls-remote origin")).out.strip() == repo.git("ls-remote", ".")
    assert {"Mine", "Theirs"} <= set(repo.subjects())
    repo.check()
    await download("demo")
    checked = real("git", "-C", "demo", "fsck", "--strict")
    assert (checked.status, checked.out + checked.err) == (0, "")


async def test_shallow(server, do):
    assert (
        await do(f"git clone --depth 1 {server.url} demo; git -C demo rev-list --count HEAD")
    ).out == "1\n"
    server.repo.commit({"e": "e"})
    result = await do(
        "git pull -q; git commit -q --allow-empty -m Mine; git push; git fetch --unshallow; git log --format=%s"
    )
    assert result.out.splitlines() == server.repo.subjects()


async def test_the_servers_refusal_and_messages_are_shown(server, do):
    hook = server.repo.path / "hooks/pre-receive"
    hook.parent.mkdir()
    hook.write_text("#!/bin/sh\necho not today\nexit 1\n")
    hook.chmod(0o755)
    result = await do(
        f"git clone -q {server.url} demo; cd demo; git commit -q --allow-empty -m x; git push", status=1
    )
    assert "remote: not today\n" in result.err
    assert "[remote rejected] main -> main (pre-receive hook declined)" in result.err


async def test_a_login_and_a_proxy(server, do):
    server.login, server.prefix = "me:p@ss", "/git.example.org"
    proxy = f"git config --global http.corsProxy {server.origin}"
    result = await do(f"{proxy}; git clone https://git.example.org/project.git", status=128)
    assert "Authentication failed" in result.err
    result = await do("git clone https://me:p%40ss@git.example.org/project.git demo; git -C demo fetch -v")
    assert "From https://git.example.org/project\n" in result.err


@pytest.mark.parametrize(
    "tamper", [lambda data: data[:-300], lambda data: data[:-300] + b"x" * 50 + data[-250:]]
)
async def test_a_damaged_answer_leaves_nothing(server, do, fs, tamper):
    server.tamper = tamper
    await do(f"git clone {server.url} demo", status=128)
    assert not await fs.try_stat("demo")


async def test_the_tasks_policy_applies(server, do, task):
    task.network = Policy()
    assert "not allowed to reach" in (await do(f"git clone {server.url}", status=128)).err
    assert server.requests == []
