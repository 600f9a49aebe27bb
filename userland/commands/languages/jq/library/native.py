"""How a builtin that is written in Python describes itself."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from userland.commands.languages.jq.code import ONE, Kind


@dataclass(frozen=True, slots=True)
class Native:
    function: Callable[..., Any]
    """Takes the input, then the value of each argument."""
    kind: Kind = ONE
    needs_runtime: bool = False
    """The `Runtime` comes before the input."""


NativeLike = Native | Callable[..., Any]
"""A bare function has one output."""
