"""Pathname expansion, the last step in expanding a command's words."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from userland.glob import compile_pattern
from userland.glob.paths import Globber
from userland.shell.errors import ShellError
from userland.shell.expansion.code import Code, waits
from userland.shell.expansion.fields import Glob

if TYPE_CHECKING:
    from userland.shell.state import Shell

_ignored_patterns = re.compile(r"(?:\[(?:\[:\w+:\]|[^]])*\]|\\.|[^:])+").findall


async def expand_fields(sh: Shell, code: Code) -> list[str]:
    """Runs the code for a list of words to the end."""
    fields: list[str] = await code(sh) if waits(code) else code(sh)
    return await expand_globs(sh, fields) if sh.has_globs else fields


async def expand_globs(sh: Shell, fields: list[str]) -> list[str]:
    sh.has_globs = False
    options = sh.options
    extglob, ignore_case = "extglob" in options, "nocaseglob" in options
    ignored = [
        compile_pattern(pattern, extglob, ignore_case, True).matches
        for pattern in _ignored_patterns(sh.get("GLOBIGNORE") or "")
    ]
    hidden = "dotglob" in options or bool(ignored)
    dot_entries = "globskipdots" not in options and not ignored
    globber = Globber(sh.task.fs, extglob, "globstar" in options, hidden, ignore_case, dot_entries)
    expanded: list[str] = []
    for field in fields:
        if not isinstance(field, Glob):
            expanded.append(field)
            continue
        paths = await globber.expand(field.pattern)
        if ignored:
            paths = [path for path in paths if not any(matches(path) for matches in ignored)]
        if not paths and "failglob" in options:
            raise ShellError(f"no match: {field}")
        expanded += paths if paths or "nullglob" in options else [str(field)]
    return expanded
