"""What the calls do, and what they must not reach. tests/browser/python compares them with Linux."""

import pytest

from kernel.binding import bind
from kernel.network import Policy, Service
from kernel.terminal import Terminal
from tests.servers.pages import PageServer

POLLIN, POLLOUT, POLLERR, POLLHUP = 1, 4, 8, 16


async def test_open_can_bring_the_contents_without_moving_the_position(guest, fs):
    data = bytes(range(256)) * 3000
    await fs.write_file("f", data)
    opened = await guest.call("open", "f", 0, 0, len(data))
    assert opened["data"] == data == await guest.call("read", opened["fd"], 1 << 20)
    assert "data" not in await guest.call("open", "f", 0, 0, len(data) - 1)
    assert await guest.failure("open", "f", 0o200000) == "ENOTDIR"
    assert [name for name, *_ in (await guest.call("open", ".", 0o200000, 0, 1))["entries"]] == ["f"]


async def test_the_version_changes_with_any_file_and_only_then(guest, fs):
    async def version():
        await guest.call("stat_each", ["f", "/tmp"], True)
        return guest.version

    changes = [fs.write_file("f", b"x"), fs.chmod("f", 0o600), fs.utime("f", 1, 1), fs.link("f", "g")]
    for change in [*changes, fs.rename("g", "h"), fs.unlink("h"), fs.mkdir("/tmp/d")]:
        before = await version()
        await fs.read_file("/etc/passwd")
        assert await version() == before
        await change
        assert await version() != before


async def test_each_program_has_its_own_namespace_and_descriptors(guest, new_guest, fs):
    await fs.makedirs("d")
    await bind(guest.task, "d", "d", "replace", "ro")
    other = new_guest()
    fd = (await other.call("open", "d/f", 0o102))["fd"]
    assert await guest.failure("write", fd, data=b"x") == "EBADF"
    assert await guest.failure("unlink", "d/f") == "EROFS"


async def test_tasks_outside_the_realm_are_out_of_reach(guest, new_guest):
    outsider = new_guest().task
    guest.task.realm = (1,)
    for words in (["kill", outsider.pid, 9], ["watch_exit", outsider.pid], ["group", outsider.pid]):
        assert await guest.failure(*words) == "ESRCH"
    outsider.pgid = outsider.pid
    assert await guest.failure("spawn", ["true"], {"group": outsider.pid}) == "EPERM"
    assert await guest.failure("wait", outsider.pid) == "ECHILD"


async def test_spawn_wait_and_exec(guest, system):
    reading, writing = await guest.call("pipe")
    how = {"fds": [[1, writing]], "env": [["V", "v"]], "cwd": "/tmp"}
    pid = await guest.call("spawn", ["sh", "-c", "echo $V $PWD; exit 3"], how)
    await guest.call("close", writing)
    assert (await guest.read_all(reading), await guest.call("wait", -1)) == (b"v /tmp\n", [pid, 3, 0])
    before = set(system.kernel.tasks)
    assert await guest.failure("exec", ["nonesuch"]) == "ENOENT"
    assert set(system.kernel.tasks) == before
    guest.send("exec", ["echo", "became"])
    assert (await guest.task.wait(), guest.output.value(), guest.closed) == (0, b"became\n", True)


async def test_poll(guest):
    reading, writing = await guest.call("pipe")
    both = POLLIN | POLLOUT
    assert await guest.call("poll", [[reading, both], [writing, both], [99, POLLIN]], 0) == [0, POLLOUT, 32]
    guest.send("poll", [[reading, POLLIN], [1, POLLIN]], None)
    assert await guest.is_waiting()
    guest.send("close", writing, id=None)
    assert await guest.reply() == [POLLIN | POLLHUP, 0]


async def test_polling_a_terminal_does_not_lose_its_end_of_file(guest, system):
    terminal = Terminal(system.kernel, 1)
    guest.task.fds[5] = terminal.open()
    terminal.feed(b"\x04line\r")
    assert await guest.call("poll", [[5, POLLIN]], 0) == [POLLIN]
    assert [await guest.call("read", 5, 9) for _ in range(2)] == [b"", b"line\n"]


async def test_locks_on_ranges(guest, new_guest):
    other = new_guest()
    for program in (guest, other):
        await program.call("open", "f", 0o102)
    await guest.call("lock", 3, "exclusive", 0, 30, False)
    await guest.call("lock", 3, "none", 10, 10, False)
    outcomes = [await other.failure("lock", 3, "shared", start, 10, False) for start in (0, 10, 20, 30)]
    assert outcomes == ["EAGAIN", None, "EAGAIN", None]
    assert await other.call("lock_holder", 3, "shared", 0, 0) == ["exclusive", guest.task.pid]
    other.send("lock", 3, "exclusive", 0, 0, True)
    assert await other.is_waiting()
    await guest.call("close", 3)
    assert await other.reply() is None


@pytest.fixture
def servers(guest):
    """One that the policy allows, and one that only Pinion's own code may call, with a key."""
    with PageServer({"/": b"page"}) as allowed, PageServer({"/": b"secret"}) as model:
        allowed.pages |= {"/moved": "/", "/away": model.origin}
        services = {"model": Service(model.origin, {"Authorization": "Bearer dummy"})}
        guest.task.network = Policy(frozenset({allowed.origin}), services)
        yield allowed, model
        assert model.requests == []


async def test_fetch_obeys_the_policy(guest, servers):
    allowed, model = servers
    head = await guest.call("fetch", "POST", allowed.origin + "/moved", [["X-A", "b"]], data=b"body")
    assert (head["status"], head["url"]) == (200, allowed.origin + "/")
    assert await guest.read_all(head["fd"]) == b"page"
    assert (allowed.requests[0][1]["X-A"], allowed.requests[0][2]) == ("b", b"body")
    for url in (model.origin, allowed.origin + "/away"):
        assert await guest.failure("fetch", "GET", url, []) == "EACCES"
    assert sorted(guest.task.fds) == [0, 1, 2, 3]


async def test_a_connection_goes_only_where_it_was_made_to(guest, servers):
    allowed, model = (int(server.origin.rpartition(":")[2]) for server in servers)

    async def exchange(port, request):
        fd = await guest.call("connect", "127.0.0.1", port)
        await guest.call("write", fd, data=request)
        await guest.call("shutdown", fd)
        return await guest.read_all(fd)

    disguised = b"GET / HTTP/1.1\r\nHost: 127.0.0.1:%d\r\n\r\n" % model
    assert (await exchange(allowed, disguised * 2)).count(b"\r\n\r\npage") == 2
    for port, request, code in [
        (model, disguised, "EACCES"),
        (allowed, b"GET http://127.0.0.1:%d/ HTTP/1.1\r\nHost: x\r\n\r\n" % model, "EPROTO"),
        (allowed, b"SSH-2.0\r\n\r\n", "EPROTO"),
    ]:
        with pytest.raises(Exception, match=code):
            await exchange(port, request)
