import asyncio

import pytest

from system.protocol.client import Client
from system.protocol.session import Hello
from system.server import Server


@pytest.fixture
def server(system):
    return Server(system)


@pytest.fixture
def connect(server):
    """`await connect(name, **hello)` gives a client whose frames cross the event loop, as they do in a browser."""

    async def connect(name="tab", **hello):
        later, notices = asyncio.get_running_loop().call_soon, asyncio.Queue()
        client = Client(lambda frame: later(server.receive, name, frame), notices.put_nowait)
        client.notices = notices
        server.connect(name, lambda frame: later(client.receive, frame))
        await client.call(Hello(**hello))
        return client

    return connect


@pytest.fixture
async def client(connect):
    return await connect()
