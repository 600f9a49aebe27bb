"""What an agent installs is kept for its project, and the index needs no leave."""

from agent.history import Asking
from kernel.network import Service
from tests.servers.index import IndexServer


async def test_an_agents_packages_are_its_own(seat, task, sh):
    with IndexServer() as index:
        index.publish("mine", "1")
        index.publish("its", "1", "mine", scripts="its = its:main")
        task.network.services = {**task.network.services, "packages": Service(index.url)}
        await sh("pip install mine")
        own, virtual, direct = await seat.shell(
            "pip -q install its; pip -q uninstall -y mine 2>&-; pip freeze; which its",
            "venv env; env/bin/pip -q install mine; env/bin/pip freeze",
            "PYTHONUSERBASE= pip install its",
        )
    assert own.startswith("its==1\nmine==1\n/var/lib/pinion/agent-packages/")
    assert virtual.startswith("mine==1\n")
    assert "Read-only file system" in direct
    assert (seat.of(Asking), (await sh("pip freeze")).out) == ([], "mine==1\n")
