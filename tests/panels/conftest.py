import asyncio

import pytest

from system.protocol.client import Client
from system.protocol.session import Hello
from system.server import Server


class ReadyClient(Client):
    async def ready(self):
        pass


@pytest.fixture
async def kernel(system):
    """A client of a real kernel, as the panels have one."""
    server = Server(system)
    later = asyncio.get_running_loop().call_soon
    client = ReadyClient(lambda frame: later(server.receive, "page", frame), pytest.fail)
    server.connect("page", client.receive)
    await client.call(Hello())
    yield client
    await asyncio.sleep(0)
    server.disconnect("page")
