"""Changing a task's namespace."""

from __future__ import annotations

import errno
from shlex import quote
from typing import TYPE_CHECKING

from kernel.driver import Driver, ReadOnly
from kernel.drivers.overlay import Overlay
from kernel.errors import error
from kernel.namespace import Access, Bind, Placement

if TYPE_CHECKING:
    from kernel.task import Task


async def bind(
    task: Task,
    source: str,
    target: str,
    placement: Placement = "replace",
    access: Access = "rw",
    lender: Task | None = None,
) -> None:
    """Show `source`, with whatever is bound inside it, at `target`. The source is named by `lender` or `task`."""
    lender = lender or task
    whole = (await lender.fs.realpath(source)).rstrip("/")
    driver, inner = lender.namespace.locate(whole)
    drivers = {"": await driver.attach(lender, inner), **lender.namespace.mounts_below(whole)}
    await mount(task, drivers, shown(whole), target, placement, access)


async def mount(
    task: Task,
    drivers: dict[str, Driver],
    source: str,
    target: str,
    placement: Placement = "replace",
    access: Access = "rw",
) -> None:
    """Show drivers at `target`, which need not exist if its directory does. `source` is their label."""
    is_dir = (await drivers[""].stat(task, "", False)).is_dir
    covered = await task.fs.try_stat(target)
    where = (await task.fs.realpath(target)).rstrip("/") if covered else await task.fs.resolve_parent(target)
    if placement != "replace" and not (covered and covered.is_dir and is_dir):
        raise error(errno.ENOTDIR, "A union needs two directories")
    if covered and covered.is_dir != is_dir:
        failure = error(errno.EISDIR if covered.is_dir else errno.ENOTDIR)
        failure.filename = target
        raise failure
    if access != "rw":
        now = task.kernel.now
        drivers = {
            below: Overlay(driver, now) if access == "cow" else ReadOnly(driver)
            for below, driver in drivers.items()
        } | {
            below: driver for below, driver in drivers.items() if driver.name == "dev"
        }  # As on Linux, devices work.
    task.namespace = task.namespace.with_bind(Bind(where, source, drivers, placement, access))


async def unbind(task: Task, target: str, source: str | None = None) -> None:
    """Undo the latest bind at `target`, or the one there from `source`."""
    where = await task.fs.resolve_parent(target)
    if where not in task.namespace.mounts:
        where = (await task.fs.realpath(target)).rstrip("/")
    labels = [bind.source for bind in task.namespace.binds if bind.target == where]
    if source is not None and source not in labels:
        source = shown(await task.fs.resolve_parent(source))
    task.namespace = task.namespace.without_bind(where, source)


def require_device(task: Task, name: str) -> None:
    """For a command that uses a device directly: a task that cannot name the device may not use it that way."""
    driver = task.namespace.mounts.get(f"/#{name}")
    if driver is None or driver.name != name:
        raise error(errno.EPERM, f"This task's namespace has no #{name} device")


def shown(path: str) -> str:
    """A path in the namespace's own form, as a user writes it."""
    return path[1:] if path.startswith("/#") else path or "/"


def describe(task: Task) -> str:
    """A task's bind table, a line for each bind, in the order in which they apply."""
    lines = []
    for each in task.namespace.binds:
        options = ",".join([each.access, *([each.placement] if each.placement != "replace" else [])])
        lines.append(
            f"{quote(each.source)} on {quote(shown(each.target))} type {each.drivers[''].name} ({options})\n"
        )
    return "".join(lines)
