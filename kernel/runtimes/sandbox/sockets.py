"""A pair of connected two-way streams."""

from __future__ import annotations

import errno
from collections.abc import Callable
from stat import S_IFSOCK

from kernel.errors import error
from kernel.files import BLOCK, File, Stat
from kernel.pipe import CAPACITY, Pipe
from kernel.waiters import Waiters


class Socket(File):
    peer: Socket

    def __init__(self, changes: Waiters) -> None:
        super().__init__()
        self._changes = changes
        self._received = Pipe()
        self._sending = True
        self.on_close: Callable[[], object] = lambda: None
        self.failure: OSError | None = None
        """What the peer gets in place of the end of the stream."""

    def stat(self) -> Stat:
        return Stat(S_IFSOCK | 0o777)

    def shut_down(self) -> None:
        """Send nothing more."""
        self._sending = False
        self._changes.wake()

    def close(self) -> None:
        self.on_close()
        self._received.clear()
        self.shut_down()

    async def changed(self) -> None:
        await self._changes.wait()

    def _raise_failure(self) -> None:
        if failure := self.peer.failure:
            raise error(failure.errno or errno.EIO, failure.strerror)

    def try_read(self, size: int = BLOCK) -> bytes | None:
        if self._received.size:
            self._changes.wake()
            return self._received.take(size)
        self._raise_failure()
        return None if self.peer._sending else b""

    def unread(self, data: bytes) -> None:
        if data:
            self._received.put_back(data)

    def try_write(self, data: bytes) -> bool:
        if not (self._sending and self.peer.references):
            self._raise_failure()
            raise error(errno.EPIPE)
        if self.peer._received.size >= CAPACITY:
            return False
        if data:
            self.peer._received.put(data)
            self._changes.wake()
        return True


def make_sockets() -> tuple[Socket, Socket]:
    changes = Waiters()
    first, second = Socket(changes), Socket(changes)
    first.peer, second.peer = second, first
    return first, second
