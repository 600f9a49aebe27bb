"""What the Runtime panel asks of the kernel."""

import httpx
import pytest

from kernel.network import Gate, Policy, Service
from system.protocol import runtime
from system.protocol.client import CallError
from system.protocol.shell import Exec


async def test_tasks_are_listed_as_a_tree_with_their_own_namespaces_and_can_be_killed(client):
    await client.call(Exec("(mount -t ramfs /mnt; sleep 98; :) >&- 2>&- & sleep 99 >&- 2>&- & sleep 0.01"))
    rows = await client.call(runtime.ListTasks())
    inner = next(row for row in rows if row.command == "sleep 98")
    assert rows[rows.index(inner) - 1].depth == inner.depth - 1
    assert (await client.call(runtime.ListMounts(inner.pid)))[-1].target == "/mnt"
    assert "/mnt" not in [row.target for row in await client.call(runtime.ListMounts())]
    await client.call(runtime.SignalTask(inner.pid, 9))
    await client.call(Exec("sleep 0.01"))
    with pytest.raises(CallError, match="has ended"):
        await client.call(runtime.ListMounts(inner.pid))


async def test_a_restore_is_previewed_and_can_be_undone(client):
    await client.call(Exec("echo 1 > changed; touch removed"))
    await client.call(runtime.CreateCheckpoint("before"))
    await client.call(Exec("echo 2 > changed; rm removed; touch added"))
    (row,) = await client.call(runtime.ListCheckpoints())
    assert await client.call(runtime.PreviewRestore(row.id)) == {
        "/home/user/added": "delete",
        "/home/user/changed": "change",
        "/home/user/removed": "create",
    }
    undo = await client.call(runtime.RestoreCheckpoint(row.id))
    assert (await client.call(Exec("echo *"))).stdout == b"changed removed\n"
    await client.call(runtime.RestoreCheckpoint(undo))
    assert (await client.call(Exec("echo *"))).stdout == b"added changed\n"
    await client.call(runtime.DeleteCheckpoint(row.id))
    with pytest.raises(CallError, match="no checkpoint"):
        await client.call(runtime.RestoreCheckpoint(row.id))


async def test_the_network_log_has_outcomes_and_no_secrets(client, system):
    def answer(request):
        if request.url.path == "/down":
            raise httpx.ConnectError(f"cannot reach {request.url}")
        return httpx.Response(204)

    gate = system.kernel.gate = Gate(lambda: httpx.MockTransport(answer))
    model = Service("https://model.test/v1", {"Authorization": "Bearer sk-dummy"})
    policy = Policy(frozenset({"https://a.test"}), {"model": model})
    await gate.client(policy, "model").post("https://model.test/v1/chat", content=b"private")
    await gate.client(policy).get("https://me:password@a.test/sk-dummy/typing_extensions?token=private#x")
    await gate.client(policy).get("https://a.test/hooks/T0aB1cD2eF3gH4iJ5kL6")
    for address in ("https://a.test/down?private", "https://b.test/"):
        with pytest.raises(httpx.TransportError):
            await gate.client(policy).get(address)
    rows = await client.call(runtime.ListRequests())
    assert [(row.method, row.address, row.by, row.outcome) for row in reversed(rows)] == [
        ("POST", "https://model.test/v1/chat", "model", "204"),
        ("GET", "https://a.test/…/typing_extensions?…", "", "204"),
        ("GET", "https://a.test/hooks/…", "", "204"),
        ("GET", "https://a.test/down?…", "", "failed"),
        ("GET", "https://b.test/", "", "refused"),
    ]
    assert await client.call(runtime.ListRequests(clear=True)) == []
