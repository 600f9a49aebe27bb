"""Remembers which names are Pinion's own commands, for as long as a search of PATH would find the same."""

from __future__ import annotations

from collections.abc import Container, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from kernel.drivers.folder import Folder
from userland.command import CommandProgram

if TYPE_CHECKING:
    from userland.shell.state import Shell

HOME = "/usr/bin"


@dataclass(slots=True, eq=False)
class View:
    """What a command's name means to a shell. For as long as the same view is given, it means the same."""

    programs: dict[str, CommandProgram]
    functions_version: object
    environment: dict[str, str]


class KnownPrograms:
    """Shared by a shell and its subshells. While no file changes, asking costs four comparisons."""

    __slots__ = ("_checked", "_fragile", "_gaps", "_hashed", "_namespace", "_path", "_programs", "_view")

    def __init__(self) -> None:
        self._programs: dict[str, CommandProgram] = {}
        self._gaps: dict[str, tuple[Folder, set[str]]] = {}
        """For each directory that comes earlier on PATH: a folder, and the names that must not appear in it."""
        self._fragile = False
        """Some directory cannot be watched in that way, so any change to any file ends what is known."""
        self._path: object = None
        self._namespace: object = None
        self._hashed: object = None
        self._checked = 0
        self._view: View | None = None

    def of(self, sh: Shell) -> dict[str, CommandProgram]:
        task = sh.task
        if (
            self._checked != task.kernel.clock.last
            or self._path != sh.values.get("PATH")
            or self._namespace is not task.namespace
            or self._hashed is not sh.settings.hashed
        ):
            self._check(sh)
        return self._programs

    def view(self, sh: Shell) -> View:
        programs, view = self.of(sh), self._view
        if (
            view is None
            or view.environment is not sh.exported
            or view.functions_version is not sh.functions_version
        ):
            view = self._view = View(programs, sh.functions_version, sh.environment())
        return view

    def note(self, sh: Shell, name: str, path: str, program: CommandProgram) -> None:
        """A search has just found `name` at `path`."""
        programs, namespace = self.of(sh), sh.task.namespace
        directories = self._directories()
        if path != f"{HOME}/{name}" or program.command.in_shell or not directories:
            return
        if namespace.locate(path)[0].name == "commands" and all(each[:1] == "/" for each in directories):
            programs[name] = program
            self._watch(sh, [name])

    def _directories(self) -> list[str]:
        """PATH, as far as Pinion's own commands."""
        directories = self._path.split(":") if isinstance(self._path, str) else []
        return directories[: directories.index(HOME) + 1] if HOME in directories else []

    def _check(self, sh: Shell) -> None:
        task, hashed, programs = sh.task, sh.settings.hashed, self._programs
        self._checked = task.kernel.clock.last
        if self._path != sh.values.get("PATH") or self._namespace is not task.namespace:
            self._path, self._namespace, self._fragile = sh.values.get("PATH"), task.namespace, True
        if self._hashed is not hashed:
            self._hashed = hashed
            for name in _found_elsewhere(programs, hashed.items()):
                del programs[name]
                self._view = None
        for folder, names in self._gaps.values():
            if folder.generation != folder.tree.generation or not folder.entries.keys().isdisjoint(names):
                self._gaps = {}
                self._watch(sh, programs)
                break
        if self._fragile:
            programs.clear()
            self._gaps, self._fragile, self._view = {}, False, None

    def _watch(self, sh: Shell, names: Iterable[str]) -> None:
        """Finds what would have to change for a rival to come first."""
        for directory in self._directories()[:-1]:
            if gap := sh.task.fs.gap(directory.rstrip("/"), set(names)):
                self._gaps.setdefault(directory, gap)[1].update(gap[1])
            else:
                self._fragile = True


def _found_elsewhere(programs: Container[str], hashed: Iterable[tuple[str, str]]) -> list[str]:
    return [name for name, path in hashed if name in programs and path != f"{HOME}/{name}"]
