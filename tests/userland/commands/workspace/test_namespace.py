import pytest

from kernel.network import Policy
from tests.servers.pages import PageServer

FILES = {"a/both": "A\n", "a/only-a": "", "b/both": "B\n", "b/only-b": ""}


@pytest.mark.parametrize(
    ("script", "output"),
    [
        ("bind a b; ls b; unbind b; ls b", "both\nonly-a\nboth\nonly-b\n"),
        ("bind -b a b; cat b/both; ls b; touch b/new; ls a/new", "A\nboth\nonly-a\nonly-b\na/new\n"),
        ("bind -a a b; cat b/both; unbind a b; ls b", "B\nboth\nonly-b\n"),
        ("bind -c a b; echo C > b/both; rm b/only-a; cat a/both b/both; ls a", "A\nC\nboth\nonly-a\n"),
        ("bind -r a a; echo C > a/both || cat a/both", "A\n"),
        ("(bind a b); bash -c 'bind a b'; cat b/both; bind a b; bash -c 'cat b/both'", "B\nA\n"),
        ("bind -c / /; echo x > /dev/null && echo fine", "fine\n"),
        ("bind a/both new; ls; cat new", "a\nb\nnew\nA\n"),
        ("bind a /mnt; mv a moved; cat /mnt/both", "A\n"),
        ("bind -r a a; bind . /mnt; touch /mnt/a/x || echo refused", "refused\n"),
        ("mount -t ramfs b; ls b; rmdir b || mv b c || echo busy", "busy\n"),
        (
            "mount -t inline 'some text' note; cat note; ns | tail -1",
            "some texttext on /home/user/note type inline (rw)\n",
        ),
        ("tar czf x.tgz a; mount -t archive x.tgz /mnt; cat /mnt/a/both", "A\n"),
    ],
)
async def test_binds(sh, script, output):
    assert (await sh(script, files=FILES)).out == output


@pytest.mark.parametrize(
    ("script", "why"),
    [
        ("bind missing a", "missing: No such file"),
        ("bind a/both b", "b: Is a directory"),
        ("bind -b a/both b/both", "two directories"),
        ("unbind a", "Nothing is bound"),
        ("unbind /tmp", "not permitted"),
        ("mount -t archive a/both /mnt", "Not a readable tar or zip"),
        ("mount -t nfs x /mnt", "unknown type"),
    ],
)
async def test_mistakes_are_explained(sh, script, why):
    result = await sh(script, files=FILES)
    assert result.status == 1
    assert why in result.err


async def test_a_fetched_file_obeys_the_network_policy(sh, task):
    with PageServer({"/f": b"remote\n"}) as server:
        script = f"mount -t fetch {server.origin}/f f && cat f; mount -t fetch {server.origin}/g g"
        assert "not allowed" in (await sh(script)).err
        assert not server.requests
        task.network = Policy(frozenset([server.origin]))
        result = await sh(script)
    assert result.out == "remote\n"
    assert "404" in result.err
