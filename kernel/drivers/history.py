"""#checkpoint, with a read-only directory for each checkpoint, and #fork, with a writable one for each fork."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping

from kernel.driver import Driver, ReadOnly
from kernel.drivers.synthetic import Directory
from kernel.drivers.tree import TreeDriver
from kernel.store.checkpoints import Checkpoints
from kernel.store.versions import View
from kernel.store.workspace import Workspace


class _Trees(Mapping[str, Driver]):
    """Opens only the tree that is asked for, and keeps its driver, as a rename needs the same one twice."""

    def __init__(self, workspace: Workspace, views: Callable[[], dict[str, View]]) -> None:
        self._workspace = workspace
        self._views = views
        self._drivers: dict[View, Driver] = {}

    def __getitem__(self, name: str) -> Driver:
        views = self._views()
        view = views[name]
        if view not in self._drivers:
            self._drivers = {kept: self._drivers[kept] for kept in self._drivers.keys() & views.values()}
            driver = TreeDriver(self._workspace.branch(view).tree, "fork" if view.fork else "checkpoint")
            self._drivers[view] = driver if view.fork else ReadOnly(driver)
        return self._drivers[view]

    def __iter__(self) -> Iterator[str]:
        return iter(self._views())

    def __len__(self) -> int:
        return len(self._views())


def checkpoint_device(workspace: Workspace) -> Driver:
    checkpoints = Checkpoints(workspace)
    trees = _Trees(workspace, lambda: {str(each.id): checkpoints.view(each) for each in checkpoints.all()})
    return Directory(trees, "checkpoint")


def fork_device(workspace: Workspace) -> Driver:
    return Directory(_Trees(workspace, Checkpoints(workspace).forks), "fork")
