"""Programs that Pinion did not write: which runtime a file needs, and running it under a named one."""

from __future__ import annotations

import errno
from functools import partial
from typing import TYPE_CHECKING

from kernel.errors import error
from kernel.runtimes import Executable, find, search
from kernel.runtimes.sandbox import run_sandboxed

if TYPE_CHECKING:
    from kernel.task import Program, Task

TYPES = ("auto", "python", "wasi", "js", "gojs")
WASM_MAGIC = b"\0asm"
_SUFFIXES = {"js": "js", "mjs": "js", "cjs": "js", "py": "python"}


class Foreign:
    """Knows WebAssembly by its first bytes, and a script with no `#!` line by its suffix."""

    def recognise(self, path: str, head: bytes) -> Program | None:
        if head.startswith(WASM_MAGIC):
            return partial(_run_wasm, path, "auto")
        _, dot, suffix = path.rpartition(".")
        if dot and suffix in _SUFFIXES and not head.startswith(b"#!"):
            return partial(_run_script, path, _SUFFIXES[suffix])
        return None


async def find_as(task: Task, name: str, runtime: str) -> Executable:
    """As `find`, under one of `TYPES`. Unless that is `auto`, the file need not be executable or on `PATH`."""
    if runtime not in TYPES:
        raise unknown_type()
    if runtime == "auto":
        return await find(task, name)
    path = await search(task, name, task.env.get("PATH")) or name
    if (await task.fs.stat(path)).is_dir:
        raise error(errno.EISDIR)
    return Executable(partial(_run_script if runtime in ("python", "js") else _run_wasm, path, runtime))


def unknown_type() -> OSError:
    return error(errno.EINVAL, f"Invalid argument (the type is one of {', '.join(TYPES)})")


async def _run_script(path: str, runtime: str, task: Task) -> int:
    interpreter = await find(task, f"/usr/bin/{runtime}")
    task.argv = [runtime, "--", path, *task.argv[1:]]
    return await interpreter.program(task)


async def _run_wasm(path: str, runtime: str, task: Task) -> int:
    from kernel.runtimes.wasm import runtime_for

    try:
        with await task.fs.open(path) as file:
            needed = await runtime_for(task, file)
        if runtime not in ("auto", needed):
            raise error(errno.ENOEXEC, f"this is a {needed} program, not a {runtime} one")
        return await run_sandboxed(task, needed, {"path": path})
    except OSError as failure:
        await task.warn(f"{task.argv[0]}: {failure.strerror}")
        return 126
