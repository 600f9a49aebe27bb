"""Builds a wheel from source. The project's back end is its own code, so it runs as a task in the sandbox."""

from __future__ import annotations

import json
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from importlib.resources import files
from os import urandom
from typing import Any

from kernel import safe_json
from kernel.files import Capture, SourceFile
from kernel.runtimes import find
from kernel.signals import SIGKILL
from kernel.task import Task
from kernel.text import decode
from userland.packages.console import Console
from userland.packages.environment import Environment, absolute
from userland.packages.errors import PackageError
from userland.packages.project import BuildSystem, build_system
from userland.packages.virtual import create_environment
from userland.packages.wheel import Wheel
from userland.trees.move import discard

_LINES_SHOWN = 40
_NO_COMPILER = re.compile(r"No such file or directory: '(cc|c\+\+|gcc|g\+\+|cargo|rustc)'")


@asynccontextmanager
async def scratch_directory(task: Task) -> AsyncIterator[str]:
    path = absolute(task, f"{task.env.get('TMPDIR') or '/tmp'}/pip-{urandom(6).hex()}")
    await task.fs.mkdir(path, 0o700)
    try:
        yield path
    finally:
        await discard(task, path)


async def run_step(
    console: Console, what: str, argv: list[str], directory: str, env: Mapping[str, str] | None = None
) -> None:
    """Run a command to its end. Its output is shown if it fails, or as it comes with -v."""
    task = console.task
    executable = await find(task, argv[0])
    with Capture() as captured:
        output = task.file(2) if console.verbosity > 0 else captured
        child = task.fork(executable.arguments(argv), env, {0: SourceFile(), 1: output, 2: output})
    child.cwd = directory
    try:
        status = await child.start(executable.program).wait()
    finally:
        for each in task.kernel.descendants([child]):
            each.signal(SIGKILL)
    if status:
        lines = decode(captured.value()).splitlines()[-_LINES_SHOWN:]
        raise PackageError(
            "\n    ".join([f"{what} failed with status {status}{':' if lines else ''}", *lines])
        )


async def unpack_source(console: Console, filename: str, data: bytes, scratch: str) -> str:
    """Gives the project's directory."""
    fs, source = console.task.fs, f"{scratch}/source"
    await fs.write_file(f"{scratch}/archive", data)
    await fs.mkdir(source)
    command = ["/usr/bin/unzip", "-q"] if data.startswith(b"PK") else ["/usr/bin/tar", "-xf"]
    await run_step(console, f"Unpacking {filename}", [*command, f"{scratch}/archive"], source)
    entries = await fs.scan(source)
    tops = [name for name, stat in entries.items() if stat.is_dir]
    return f"{source}/{tops[0]}" if len(entries) == len(tops) == 1 else source


@dataclass(frozen=True, slots=True)
class Builder:
    console: Console
    provide: Callable[[Environment, Sequence[str], str], Awaitable[None]]
    """Installs requirements in an environment, for the build of the project that it names."""
    own_environment: Environment | None = None
    """Build in this one as it is, instead of a new one."""
    settings: Mapping[str, str | list[str]] | None = None

    async def build(self, directory: str, title: str, editable: bool = False) -> Wheel:
        task, kind = self.console.task, "editable" if editable else "wheel"
        system = await build_system(task, directory, title)
        await self.console.say(f"  Building {kind} for {title}")
        async with scratch_directory(task) as scratch:
            environment = self.own_environment or await create_environment(task, f"{scratch}/environment")
            backend = _Backend(self.console, system, environment, directory, scratch, title)
            if not self.own_environment:
                await self.provide(environment, system.requires, title)
                more = await backend.call(f"get_requires_for_build_{kind}", self.settings)
                if more:
                    await self.provide(environment, [*system.requires, *map(str, more)], title)
            await task.fs.mkdir(f"{scratch}/wheel")
            name = str(await backend.call(f"build_{kind}", f"{scratch}/wheel", self.settings))
            if name not in await task.fs.list(f"{scratch}/wheel"):
                raise PackageError(f"The build of {title} made no wheel")
            return Wheel(name, await task.fs.read_file(f"{scratch}/wheel/{name}"))


@dataclass(frozen=True, slots=True)
class _Backend:
    console: Console
    system: BuildSystem
    environment: Environment
    directory: str
    scratch: str
    title: str

    async def call(self, hook: str, *arguments: object) -> Any:
        task, answer = self.console.task, f"{self.scratch}/{hook}.json"
        job = {"hook": hook, "arguments": arguments, "answer": answer}
        job |= {"backend": self.system.backend, "backend_path": self.system.backend_path}
        caller = f"{self.scratch}/call_backend.py"
        await task.fs.write_file(caller, files(__package__).joinpath("call_backend.txt").read_bytes())
        env = {**task.env, "PATH": f"{self.environment.prefix}/bin:{task.env.get('PATH', '/usr/bin')}"}
        if self.environment.prefix.startswith(self.scratch):
            env.pop("PYTHONPATH", None)
        argv = [self.environment.python, "-P", caller, json.dumps(job)]
        try:
            await run_step(self.console, f"Building {self.title}", argv, self.directory, env)
        except PackageError as failure:
            hint = (
                "\nIt needs a compiler, and there is none here." if _NO_COMPILER.search(str(failure)) else ""
            )
            raise PackageError(f"{failure}{hint}") from None
        try:
            return safe_json.loads(decode(await task.fs.read_file(answer)))
        except (FileNotFoundError, ValueError):
            raise PackageError(f"The build of {self.title} ended without a result") from None
