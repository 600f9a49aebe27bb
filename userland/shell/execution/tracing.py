"""The output of `set -x`, and the expansion of prompt strings such as PS4."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kernel.text import encode
from userland.shell.arithmetic.numbers import decimal
from userland.shell.errors import ShellError
from userland.shell.expansion.code import value_of
from userland.shell.expansion.word import string_piece
from userland.shell.syntax.words import Context

if TYPE_CHECKING:
    from userland.shell.state import Shell


async def expand_prompt(sh: Shell, text: str) -> str:
    if "\\" in text:
        from userland.shell.interactive.prompt import decode_prompt

        text = decode_prompt(sh, text)
    if "promptvars" not in sh.options:
        return text
    saved = sh.options, sh.status, sh.substitution_status
    sh.options -= {"xtrace"}
    try:
        with sh.expanding(text):
            expanded: str = await value_of(string_piece(text, Context.DOUBLE_QUOTED).code, sh)
    finally:
        sh.options, sh.status, sh.substitution_status = saved
    return expanded


async def trace(sh: Shell, line: str) -> None:
    if "xtrace" not in sh.options:
        return
    prompt = sh.get("PS4") or ""
    try:
        prompt = await expand_prompt(sh, prompt)
    except ShellError as failure:
        sh.warn(str(failure))
    file = sh.task.fds.get(decimal(sh.get("BASH_XTRACEFD") or "") or 2)
    try:
        if file:
            await file.write(encode(f"{prompt[:1] * (sh.trace_level - 1)}{prompt}{line}\n"))
    except OSError:
        pass
