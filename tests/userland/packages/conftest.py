"""A local index as the task's own, and pip to use it with."""

import shlex

import pytest

from kernel.network import Policy, Service
from tests.servers.index import IndexServer


@pytest.fixture
def index(task):
    with IndexServer() as server:
        task.network = Policy(frozenset(), {"packages": Service(server.url)})
        yield server
        server.flowing.set()


@pytest.fixture
def pip(run, index):
    """`await pip("install a")` checks the status, 0 unless one is given, and returns the result."""

    async def pip(words, status=0, **keywords):
        result = await run("pip", *shlex.split(words), **keywords)
        assert result.status == status, result.out + result.err
        return result

    return pip


@pytest.fixture
def frozen(pip):
    async def frozen():
        return (await pip("list --format=freeze")).out.split()

    return frozen


@pytest.fixture
def everything(sh):
    """The name, mode and contents of all in the home directory and /tmp."""

    async def everything():
        return (await sh("find ~ /tmp -printf '%p %m\\n'; find ~ -type f -exec md5sum {} +")).out

    return everything
