"""Calls on a terminal that the program has open."""

import errno
from dataclasses import asdict, replace
from typing import Any

from kernel.errors import error
from kernel.runtimes.sandbox.process import Process
from kernel.runtimes.sandbox.table import call, flag, record, small
from kernel.terminal import Mode, Terminal


def _terminal(process: Process, fd: int) -> Terminal:
    found = process.task.file(fd).terminal
    if found is None:
        raise error(errno.ENOTTY)
    return found


@call(small)
async def terminal(process: Process, fd: int) -> dict[str, Any]:
    found = _terminal(process, fd)
    return {
        "name": found.name,
        "rows": found.rows,
        "columns": found.columns,
        "foreground": found.foreground,
        "mode": asdict(found.mode),
    }


@call(small, record(dict, **dict.fromkeys(asdict(Mode()), flag)))
async def set_mode(process: Process, fd: int, changes: dict[str, bool]) -> None:
    found = _terminal(process, fd)
    found.mode = replace(found.mode, **changes)
