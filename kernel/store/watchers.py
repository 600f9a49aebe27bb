"""Change notifications for a tree, gathered for a moment so that a burst arrives as one."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field

from kernel.driver import Listener
from kernel.store.inode import Inode

GATHER_SECONDS = 0.03


@dataclass(eq=False, slots=True)
class _Watch:
    listener: Listener
    recursive: bool
    paths: set[str] = field(default_factory=set)


class Watchers:
    def __init__(self) -> None:
        self.active: dict[Inode, list[_Watch]] = {}
        self._notes: set[tuple[Inode, str]] = set()

    def add(self, inode: Inode, listener: Listener, recursive: bool) -> Callable[[], None]:
        watch = _Watch(listener, recursive)
        self.active.setdefault(inode, []).append(watch)

        def stop() -> None:
            self.active[inode].remove(watch)
            if not self.active[inode]:
                del self.active[inode]

        return stop

    def note(self, inode: Inode, name: str = "") -> None:
        """`inode` changed, or its entry `name` did."""
        if not self._notes:
            asyncio.get_running_loop().call_later(GATHER_SECONDS, self._deliver)
        self._notes.add((inode, name))

    def _deliver(self) -> None:
        notes, self._notes = self._notes, set()
        told: set[_Watch] = set()
        for changed, path in notes:
            inode: Inode | None = changed
            while inode:
                for watch in self.active.get(inode, ()):
                    if watch.recursive or "/" not in path:
                        watch.paths.add(path)
                        told.add(watch)
                path = f"{inode.name}/{path}" if path else inode.name
                inode = inode.parent if inode.nlink else None
        for watch in told:
            paths, watch.paths = watch.paths, set()
            watch.listener(paths)
