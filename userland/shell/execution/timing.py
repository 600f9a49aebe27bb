"""The `time` keyword."""

from __future__ import annotations

import re
from time import monotonic, process_time
from typing import TYPE_CHECKING

from userland.shell.execution.steps import Step, settled

if TYPE_CHECKING:
    from userland.shell.state import Shell

_DEFAULT_FORMAT = "\nreal\t%3lR\nuser\t%3lU\nsys\t%3lS"
_PORTABLE_FORMAT = "real %2R\nuser %2U\nsys %2S"
_DIRECTIVE = re.compile(r"%([0-9]?)(l?)([RUSP%])")


def minutes_and_seconds(seconds: float, digits: int = 3) -> str:
    return f"{int(seconds // 60)}m{seconds % 60:.{digits}f}s"


def timed_step(step: Step, portable: bool) -> Step:
    async def run(sh: Shell) -> int:
        clock, processor = monotonic(), process_time()
        outcome = await settled(step(sh))
        template = _PORTABLE_FORMAT if portable else sh.get("TIMEFORMAT")
        if template != "":
            report = _report(template or _DEFAULT_FORMAT, monotonic() - clock, process_time() - processor)
            sh.write_error(report + "\n")
        return outcome

    return run


def _report(template: str, real: float, user: float) -> str:
    def field(directive: re.Match[str]) -> str:
        digits, long, letter = directive.groups()
        if letter in "%P":
            return "%" if letter == "%" else f"{100 * user / real if real else 0:.2f}"
        seconds, precision = {"R": real, "U": user, "S": 0.0}[letter], min(int(digits or 3), 3)
        return minutes_and_seconds(seconds, precision) if long else f"{seconds:.{precision}f}"

    return _DIRECTIVE.sub(field, template)
