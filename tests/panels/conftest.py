import asyncio

import pytest

from system.protocol.client import Client
from system.protocol.session import Hello
from system.server import Server


class ReadyClient(Client):
    async def ready(self):
        pass


async def connect(server, name):
    later = asyncio.get_running_loop().call_soon
    client = ReadyClient(lambda frame: later(server.receive, name, frame), pytest.fail)
    server.connect(name, client.receive)
    await client.call(Hello())
    return client


@pytest.fixture
def server(system):
    return Server(system)


@pytest.fixture
async def kernel(server):
    """A client of a real kernel, as the panels have one."""
    yield await connect(server, "page")
    await asyncio.sleep(0)
    server.disconnect("page")
