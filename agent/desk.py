"""Where an agent works: a task of its own, a shell that lasts, and what it has read."""

from hashlib import sha256

from kernel.network import Policy
from kernel.task import Task
from userland.session import Session


class Desk:
    def __init__(self, owner: Task, project: str) -> None:
        self.project = project
        self.task = task = owner.fork(["agent"], fds={}, listed=False)
        task.cwd, task.terminal, task.realm = project, None, (*owner.realm, task.pid)
        task.network = Policy()
        self.session = Session(task)
        self._read: dict[str, bytes] = {}

    def credit(self, author: str) -> None:
        """From now on, the store records changes made here under this name."""
        for task in [self.task, *self.task.kernel.descendants([self.task])]:
            task.author = author

    async def remember(self, path: str, data: bytes) -> None:
        self._read[await self.task.fs.realpath(path)] = sha256(data).digest()

    async def changed_since_read(self, path: str, data: bytes) -> bool:
        return self._read.get(await self.task.fs.realpath(path)) not in (None, sha256(data).digest())

    def close(self) -> None:
        self.session.close()
