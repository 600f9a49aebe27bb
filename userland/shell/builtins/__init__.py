"""The table of builtins. Each is imported when a script first names it.

A builtin is `function(sh, arguments)`, plain or async, and gives a status. It reports a failure by raising
`ShellError`, which the shell prints after the builtin's name.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from userland.shell.execution.steps import Outcome
    from userland.shell.state import Shell

Builtin = Callable[["Shell", list[str]], "Outcome"]

# Each place is `module:function`, relative to `userland.shell`.
BUILTINS = {
    ".": "builtins.flow:source",
    ":": "builtins.flow:true",
    "[": "builtins.test:bracket",
    "alias": "builtins.lookup:alias",
    "bg": "interactive.job_control:bg",
    "break": "builtins.flow:break_",
    "builtin": "builtins.lookup:builtin",
    "caller": "builtins.flow:caller",
    "cd": "builtins.directories:cd",
    "command": "builtins.lookup:command",
    "compgen": "interactive.completion_builtins:compgen",
    "complete": "interactive.completion_builtins:complete",
    "compopt": "interactive.completion_builtins:compopt",
    "continue": "builtins.flow:continue_",
    "declare": "builtins.declare:declare",
    "dirs": "builtins.directories:dirs",
    "disown": "builtins.jobs:disown",
    "echo": "builtins.output:echo",
    "enable": "builtins.lookup:enable",
    "eval": "builtins.flow:eval_",
    "exec": "builtins.flow:exec_",
    "exit": "builtins.flow:exit_",
    "export": "builtins.declare:export",
    "false": "builtins.flow:false",
    "fc": "interactive.history_builtins:fc",
    "fg": "interactive.job_control:fg",
    "getopts": "builtins.getopts:getopts",
    "hash": "builtins.lookup:hash_",
    "help": "builtins.manual:help_",
    "history": "interactive.history_builtins:history",
    "jobs": "builtins.jobs:jobs",
    "kill": "builtins.signals:kill",
    "let": "builtins.settings:let",
    "local": "builtins.declare:local",
    "logout": "builtins.flow:logout",
    "mapfile": "builtins.read:mapfile",
    "popd": "builtins.directories:popd",
    "printf": "builtins.output:printf",
    "pushd": "builtins.directories:pushd",
    "pwd": "builtins.directories:pwd",
    "read": "builtins.read:read",
    "readarray": "builtins.read:mapfile",
    "readonly": "builtins.declare:readonly",
    "return": "builtins.flow:return_",
    "set": "builtins.settings:set_",
    "shift": "builtins.flow:shift",
    "shopt": "builtins.settings:shopt",
    "source": "builtins.flow:source",
    "suspend": "builtins.jobs:suspend",
    "test": "builtins.test:test",
    "times": "builtins.resources:times",
    "trap": "builtins.signals:trap",
    "true": "builtins.flow:true",
    "type": "builtins.lookup:type_",
    "typeset": "builtins.declare:declare",
    "ulimit": "builtins.resources:ulimit",
    "umask": "builtins.resources:umask",
    "unalias": "builtins.lookup:unalias",
    "unset": "builtins.settings:unset",
    "wait": "builtins.jobs:wait",
}
_SPECIAL = ". : break continue eval exec exit export readonly return set shift source times trap unset"
SPECIAL = frozenset(_SPECIAL.split())
_INLINED = ": [ break continue echo false let local printf pwd read return shift test true"
INLINED = frozenset(_INLINED.split())
"""Quick steps do the work of these themselves."""


def find(name: str) -> Builtin | None:
    return _load(BUILTINS[name]) if name in BUILTINS else None


@cache
def _load(place: str) -> Builtin:
    module, _, function = place.partition(":")
    builtin: Builtin = getattr(import_module(f"userland.shell.{module}"), function)
    return builtin
