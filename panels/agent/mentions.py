"""`@file` in a task: finding the mention under the caret, and writing a chosen path in its place."""

import re

_AT_END = re.compile(r"(?<!\S)@([^\s\"]*)\Z")


def being_typed(before_caret: str) -> str | None:
    """What follows the `@`, if the caret is in a mention."""
    match = _AT_END.search(before_caret[-500:])
    return match[1] if match else None


def completed(before_caret: str, path: str) -> str:
    written = f'"{path}"' if re.search(r"\s", path) else path
    return f"{before_caret.removesuffix(being_typed(before_caret) or '')}{written} "
