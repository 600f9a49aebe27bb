"""The variables that a shell starts with: its environment, Bash's own, and those computed on use."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from kernel.runtimes import DEFAULT_PATH
from userland.shell.arithmetic.numbers import decimal
from userland.shell.execution.functions import Call, import_function
from userland.shell.options import SET_OPTIONS, SHOPT_OPTIONS
from userland.shell.syntax.printer import command_text
from userland.shell.variables.values import (
    ASSOCIATIVE,
    EXPORT,
    INDEXED,
    INTEGER,
    READONLY,
    AssociativeArray,
    Computed,
    IndexedArray,
    Value,
)

if TYPE_CHECKING:
    from userland.shell.state import Shell

USER_ID = 1000
MACHINE = "wasm32-unknown-linux-gnu"
VERSION = "5.2.15(1)-release"

_FIXED: dict[str, tuple[Value, int]] = {
    "BASH": ("/bin/bash", 0),
    "BASH_VERSION": (VERSION, 0),
    "IFS": (" \t\n", 0),
    "OPTERR": ("1", 0),
    "OPTIND": ("1", INTEGER),
    "UID": (str(USER_ID), INTEGER | READONLY),
    "EUID": (str(USER_ID), INTEGER | READONLY),
}
_UNLESS_INHERITED = {
    "HOSTNAME": "pinion",
    "HOSTTYPE": "wasm32",
    "MACHTYPE": MACHINE,
    "OSTYPE": "linux-gnu",
    "PATH": DEFAULT_PATH,
    "PS4": "+ ",
    "SHELL": "/bin/bash",
    "TERM": "dumb",
}


def _calls(sh: Shell) -> Iterator[Call]:
    call = sh.call
    while call:
        yield call
        call = call[3]


def _function_names(sh: Shell) -> IndexedArray | None:
    return IndexedArray([call[0] for call in _calls(sh)]) if sh.function_scope >= 0 else None


def _random(sh: Shell) -> str:
    """Bash's generator, so that a seeded script prints the same numbers."""
    state, previous = sh.random_state or (int.from_bytes(os.urandom(4)), 0)
    number = previous
    while number == previous:
        state = (state or 123459876) * 16807 % 0x7FFFFFFF
        number = (state >> 16 ^ state & 0xFFFF) & 0x7FFF
    sh.random_state = state, number
    return str(number)


def _seed_random(sh: Shell, text: str) -> None:
    sh.random_state = (decimal(text) or 0) & 0xFFFFFFFF, 0


def _set_seconds(sh: Shell, text: str) -> None:
    sh.settings = sh.settings.changed(seconds_origin=time.time() - (decimal(text) or 0))


def _set_name(sh: Shell, text: str) -> None:
    sh.name = text


def _statuses(sh: Shell) -> IndexedArray:
    return IndexedArray([str(sh.statuses)] if isinstance(sh.statuses, int) else list(map(str, sh.statuses)))


def _enabled(names: list[str]) -> Callable[[Shell], str]:
    return lambda sh: ":".join(name for name in names if name in sh.options)


_COMPUTED: dict[str, tuple[Value, int]] = {
    "_": (Computed(lambda sh: sh.last_argument), 0),
    "BASHOPTS": (Computed(_enabled(SHOPT_OPTIONS)), READONLY),
    "BASHPID": (Computed(lambda sh: str(sh.task.pid)), INTEGER),
    "BASH_ALIASES": (Computed(lambda sh: AssociativeArray(dict(sh.aliases))), ASSOCIATIVE),
    "BASH_ARGV0": (Computed(lambda sh: sh.name, _set_name), 0),
    "BASH_CMDS": (
        Computed(lambda sh: AssociativeArray(dict(sh.settings.hashed))),
        ASSOCIATIVE,
    ),
    "BASH_COMMAND": (
        Computed(
            lambda sh: command_text(sh.trapped_command or sh.current).partition("\n")[0].removesuffix(";")
        ),
        0,
    ),
    "BASH_LINENO": (Computed(lambda sh: IndexedArray([str(call[2].line) for call in _calls(sh)])), INDEXED),
    "BASH_SOURCE": (Computed(lambda sh: IndexedArray([call[1] for call in _calls(sh)])), INDEXED),
    "BASH_SUBSHELL": (Computed(lambda sh: str(sh.subshell_level)), 0),
    "DIRSTACK": (
        Computed(lambda sh: IndexedArray([sh.settings.directory, *sh.settings.directory_stack])),
        INDEXED,
    ),
    "EPOCHREALTIME": (Computed(lambda sh: f"{time.time():.6f}"), 0),
    "EPOCHSECONDS": (Computed(lambda sh: str(int(time.time()))), 0),
    "FUNCNAME": (Computed(_function_names), INDEXED),
    "GROUPS": (Computed(lambda sh: IndexedArray([str(USER_ID)])), INDEXED),
    "LINENO": (Computed(lambda sh: str(sh.current.line)), 0),
    "PIPESTATUS": (Computed(_statuses), INDEXED),
    "RANDOM": (Computed(_random, _seed_random), INTEGER),
    "SECONDS": (
        Computed(lambda sh: str(int(time.time() - sh.settings.seconds_origin)), _set_seconds),
        INTEGER,
    ),
    "SHELLOPTS": (Computed(_enabled(SET_OPTIONS)), READONLY),
    "SRANDOM": (Computed(lambda sh: str(int.from_bytes(os.urandom(4)))), INTEGER),
}
_OWN = _FIXED | _COMPUTED
_OWN_VALUES = {name: value for name, (value, _) in _OWN.items()}
_OWN_FLAGS = {name: flags for name, (value, flags) in _OWN.items() if flags or isinstance(value, Computed)}


def define_variables(sh: Shell) -> None:
    task, values, flags = sh.task, sh.values, sh.flags
    values.update(_UNLESS_INHERITED)
    for name, text in task.env.items():
        if "%" in name and name.startswith("BASH_FUNC_") and name.endswith("%%"):
            import_function(sh, name[10:-2], text)
        else:
            values[name], flags[name] = text, EXPORT  # One that is no identifier is only passed on.
    inherited = flags.keys() & _OWN_FLAGS.keys()
    values.update(_OWN_VALUES)
    flags.update(_OWN_FLAGS)
    for name in inherited:
        flags[name] |= EXPORT
    flags["_"] = 0
    values["PWD"] = task.cwd
    values["SHLVL"] = str((decimal(task.env.get("SHLVL", "")) or 0) + 1)
    values["PPID"], flags["PPID"] = str(task.parent.pid if task.parent else 0), INTEGER | READONLY
    values["BASH_VERSINFO"] = IndexedArray(["5", "2", "15", "1", "release", MACHINE])
    flags["BASH_VERSINFO"] = INDEXED | READONLY
    flags["PWD"] = flags["OLDPWD"] = flags["SHLVL"] = EXPORT
    for variable, names in (("SHELLOPTS", SET_OPTIONS), ("BASHOPTS", SHOPT_OPTIONS)):
        for option in task.env.get(variable, "").split(":"):
            if option in names:
                sh.set_option(option, True)
