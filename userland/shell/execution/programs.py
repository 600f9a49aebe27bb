"""Finds and runs the commands that are files."""

from __future__ import annotations

import errno
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from kernel import runtimes
from kernel.runtimes import Executable
from kernel.task import Program
from userland.command import CommandProgram
from userland.shell.errors import ShellExit
from userland.shell.execution import functions, script, subshells, traps

if TYPE_CHECKING:
    from userland.shell.state import Shell

_SYSTEM_DIRECTORIES = frozenset(
    {"/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin"}
)
_NOT_FOUND_HANDLER = "command_not_found_handle"


@dataclass(frozen=True, slots=True)
class SystemProgram:
    """A command in a system directory. `rivals` are the user's own paths that would come before it."""

    path: str
    program: Program
    rivals: list[str]


def hashed(sh: Shell) -> dict[str, str]:
    """Returns a copy of the table of remembered commands, which a change of PATH empties."""
    return dict(sh.settings.hashed) if sh.settings.hashed_path == sh.get("PATH") else {}


def set_hashed(sh: Shell, table: dict[str, str]) -> None:
    sh.settings = replace(sh.settings, hashed=table, hashed_path=sh.get("PATH"))


async def locate(sh: Shell, name: str) -> str | None:
    remembered = hashed(sh).get(name)
    if remembered and await sh.task.fs.try_stat(remembered):
        return remembered
    path = sh.get("PATH")
    return await runtimes.search(sh.task, name, "." if path is None else path)


async def _load(sh: Shell, name: str, path: str) -> Executable:
    try:
        executable = await runtimes.load(sh.task, path)
    except OSError as failure:
        if failure.errno != errno.ENOEXEC:
            raise
        with await sh.task.fs.open(path) as file:
            if b"\0" in (await file.read(runtimes.HEAD)).partition(b"\n")[0]:
                raise
        return Executable((await runtimes.load(sh.task, "/bin/bash")).program, ("bash", path))
    program = executable.program
    if "/" not in name and not executable.prefix and not _runs_in_shell(program):
        _note_system_program(sh, name, path, program)
    return executable


def _runs_in_shell(program: Program) -> bool:
    return isinstance(program, CommandProgram) and program.command.in_shell


def _note_system_program(sh: Shell, name: str, path: str, program: Program) -> None:
    search_path = sh.get("PATH") or ""
    directories, home = search_path.split(":"), path.removesuffix("/" + name)
    if home in _SYSTEM_DIRECTORIES and home in directories:
        earlier = [
            folder for folder in directories[: directories.index(home)] if folder not in _SYSTEM_DIRECTORIES
        ]
        sh.family.programs[name, search_path] = SystemProgram(
            path, program, [f"{folder or '.'}/{name}" for folder in earlier]
        )


async def system_program(sh: Shell, name: str) -> SystemProgram | None:
    """Returns what `name` was found to be before, if a search would still find the same."""
    known = sh.family.programs.get((name, sh.get("PATH")))
    if known is None:
        return None
    if name in sh.settings.hashed and sh.settings.hashed_path == sh.get("PATH"):
        return known if sh.settings.hashed[name] == known.path else None
    for rival in known.rivals:
        if await sh.task.fs.try_stat(rival):
            return None
    return known


async def run_file(
    sh: Shell, argv: list[str], search_path: str | None = None, replacing: str | None = None
) -> int:
    """Runs a command that is a file. `replacing` is the name that `exec` gives it."""
    name = argv[0]
    arguments = argv if replacing is None else [replacing, *argv[1:]]
    if not search_path and (known := await system_program(sh, name)):
        path, program = known.path, known.program
    else:
        found = await (runtimes.search(sh.task, name, search_path) if search_path else locate(sh, name))
        if found is None:
            return await _not_found(sh, argv, replacing is not None)
        try:
            executable = await _load(sh, name, found)
        except OSError as failure:
            return await _cannot_run(sh, found, failure)
        path, program, arguments = found, executable.program, executable.arguments(arguments)
        if isinstance(program, CommandProgram) and _runs_in_shell(program) and not executable.prefix:
            sh.task.env = sh.environment()
            sh.family.programs.clear()
            return await program.run(sh.task, argv[1:])
    if (sh.final is sh.current or (replacing is not None and sh.subshell_level)) and not sh.traps:
        sh.task.argv, sh.task.env = arguments, sh.environment()
        return await program(sh.task) & 255
    if path != name and "hashall" in sh.options and not sh.subshell_level:
        _remember(sh, name, path)
    task = subshells.fork(sh, arguments)
    return (await subshells.run_foreground(sh, [task], lambda: task.start(program), sh.current))[0]


def _remember(sh: Shell, name: str, path: str) -> None:
    if sh.settings.hashed.get(name) != path or sh.settings.hashed_path != sh.get("PATH"):
        set_hashed(sh, {**hashed(sh), name: path})
        sh.family.hits[path] = 0
    sh.family.hits[path] += 1


async def _cannot_run(sh: Shell, path: str, failure: OSError) -> int:
    stat = await sh.task.fs.try_stat(path)
    reason = "Is a directory" if stat and stat.is_dir else failure.strerror
    if failure.errno == errno.ENOEXEC:
        reason = f"cannot execute binary file: {reason}"
    sh.warn(f"{path}: {reason}")
    return 127 if failure.errno == errno.ENOENT else 126


async def _not_found(sh: Shell, argv: list[str], by_exec: bool) -> int:
    name, handler = argv[0], sh.functions.get(_NOT_FOUND_HANDLER)
    if handler and not by_exec:
        task = subshells.fork(sh)
        subshells.start(sh, task, subshells.Stage(lambda child: _handle(child, handler, argv)))
        return (await subshells.wait_for([task]))[0]
    if by_exec:
        sh.warn(f"exec: {name}: not found")
    elif name.endswith("\r"):
        sh.warn(f"$'{name[:-1]}\\r': command not found ({script.CRLF_ADVICE})")
    else:
        sh.warn(f"{name}: command not found")
        if "interactive" in sh.options and not sh.source:
            from userland.shell.interactive.hints import advise

            await advise(sh, name)
    return 127


async def _handle(sh: Shell, handler: functions.Function, argv: list[str]) -> int:
    functions.set_function(sh, _NOT_FOUND_HANDLER, None)
    return await functions.call_function(sh, handler, argv, True)


async def replace_shell(sh: Shell, argv: list[str], name: str) -> int:
    """Runs `exec command`. Returns only if the command cannot be run and `execfail` is set."""
    exit_trap = sh.traps.get(traps.EXIT)
    runnable = await locate(sh, argv[0])
    stat = await sh.task.fs.try_stat(runnable) if runnable else None
    traps.set_trap(sh, traps.EXIT, None)
    status = await run_file(sh, argv, replacing=name)
    if not (stat and stat.is_file and stat.mode & 0o100):
        traps.set_trap(sh, traps.EXIT, exit_trap)
        if not sh.options.isdisjoint(("execfail", "interactive")):
            return status
    raise ShellExit(status)
